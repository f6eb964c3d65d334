"""What to test next: rules, exact search, the decision diagram and its cost."""

from .core.diagram import Diagram, unfold
from .core.evaluate import expected_cost
from .core.policy import Policy, Solution, Strategy
from .effort.budget import Budget
from .planning import plan
from .plans import Plan
from .registry import find_strategy, strategies_for

__all__ = [
    "Budget",
    "Diagram",
    "Plan",
    "Policy",
    "Solution",
    "Strategy",
    "expected_cost",
    "find_strategy",
    "plan",
    "strategies_for",
    "unfold",
]
