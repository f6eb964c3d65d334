"""Solvers for the check job, for isolation and for the repair of a D-matrix, with field work."""
