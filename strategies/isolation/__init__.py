"""Strategies for D-matrices: which fault is it?"""
