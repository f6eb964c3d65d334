"""The check job: is the circuit closed, or which fault is it?"""
