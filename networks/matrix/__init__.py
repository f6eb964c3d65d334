"""Garey and Graham's problem: which fault is it, given each test's outcome under each fault?

That table is a *D-matrix* (dependency matrix). Its rows are the faults, and its columns the tests.
"""

from .coverage import Coverage, coverage
from .dmatrix import DMatrix
from .rows import UNKNOWN

__all__ = ["UNKNOWN", "Coverage", "DMatrix", "coverage"]
