"""Diagnosis one test at a time, with a person in the loop.

`session.py` holds what is known, `replanner.py` decides which plan to follow, `cursor.py` keeps the
place in that plan, and `cost_to_go.py` prices the rest of it.
"""

from .advice import Advice, Prospect
from .cost_to_go import CostToGo
from .facts import Fact
from .session import Session
from .tuning import QUICK

__all__ = ["QUICK", "Advice", "CostToGo", "Fact", "Prospect", "Session"]
