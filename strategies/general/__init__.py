"""Strategies for networks beyond the series-parallel."""
