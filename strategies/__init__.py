"""What to test next: rules, exact search, the decision diagram and its cost."""

from .diagram import Diagram, unfold
from .evaluate import expected_cost
from .planning import plan
from .plans import Plan
from .policy import Policy, Solution, Strategy
from .registry import find_strategy, strategies_for
from .search.budget import Budget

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
