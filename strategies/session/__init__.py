"""Diagnosis one test at a time, with a person in the loop."""

from .advice import Advice, Belief, Prospect
from .course import CostToGo
from .session import QUICK, Fact, Session

__all__ = ["QUICK", "Advice", "Belief", "CostToGo", "Fact", "Prospect", "Session"]
