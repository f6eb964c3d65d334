"""Solvers for a circuit that is open: what to test and replace until it closes again."""
