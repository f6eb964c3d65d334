"""Failures in time, crews, replications and statistics.

`scenarios.compare` and `scenarios.sweep` are the short ways in.
"""

from .events import Event
from .parts import Part
from .results import Comparison, Curve, Measure, StrategyResult, Upkeep
from .settings import CommonCause, Settings
from .spread import Spread

__all__ = [
    "CommonCause",
    "Comparison",
    "Curve",
    "Event",
    "Measure",
    "Part",
    "Settings",
    "Spread",
    "StrategyResult",
    "Upkeep",
]
