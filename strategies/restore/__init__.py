"""The circuit has just opened: what should a crew test and replace until it closes again?"""

from .alarm import Alarm, Suspicion
from .problem import RestoreProblem
from .wiring import RESTORED

__all__ = ["RESTORED", "Alarm", "RestoreProblem", "Suspicion"]
