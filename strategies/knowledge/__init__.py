"""Exact Bayesian inference on a network of switches, with binary decision diagrams.

This package tracks what a crew knows as it tests and mends, and the chances that follow. It knows
nothing of prices, or of what the crew is trying to achieve. Read it in this order:

    functions   Boolean functions of the switches, in one shared decision diagram
    schematic   the circuit and each test as such a function
    evidence    the set of worlds that are still possible, and the kernels that narrow it
    inference   `Knowledge`, and how a test or a repair changes it; logic only
    weighing    the kernels that turn evidence and weights into chances
    prior       the chances under one set of failure figures, and random worlds
    suspicion   those chances for each switch, as a user asks for them
    encoding    the same functions as clauses, for a satisfiability solver
"""

from .inference import Inference, Knowledge
from .prior import Alarm, Prior
from .suspicion import Suspicion

__all__ = ["Alarm", "Inference", "Knowledge", "Prior", "Suspicion"]
