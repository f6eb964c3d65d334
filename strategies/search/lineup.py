"""The strategies of a default comparison, and the parts that some of them play in it."""

from math import inf
from typing import Literal, TypeAlias

from ...networks.problem import Problem
from ..kinds import kind_of
from ..registry import strategies_for

DEFAULT = "auto"
"""Its plan is the one that `plan` prints and that a report recommends."""

FILE_ORDER = "listed"
"""Savings are reckoned against it where no written procedure says what is done today."""

LEARNING, INFORMED = "learning", "informed"

Rates: TypeAlias = Literal["stated", "learnt", "true"]
"""The failure rates that a strategy plans on in a simulation."""

RATES: dict[str, Rates] = {LEARNING: "learnt", INFORMED: "true"}


def usual_strategies(problem: Problem, misjudged: bool = False) -> list[str]:
    """Those that suit the problem and its size. `misjudged`: the true rates are not the stated."""
    limits = kind_of(problem).usual.items()
    quick = [name for name, most in limits if len(problem.names) <= most]
    served = strategies_for(problem)
    return [name for name in (*quick, *[LEARNING] * misjudged, FILE_ORDER) if name in served]


def with_yardstick(names: list[str] | None) -> list[str]:
    """Strategies whose regret can be measured: these, or the usual four, and `informed`."""
    return [*(names or (DEFAULT, "suspect", LEARNING, FILE_ORDER)), INFORMED]


# The rules that a search must match, the cheapest to cost first. Each has the most actions at which
# it is tried: past those it would take longer to cost than the search itself.
_RIVALS: dict[str, float] = {
    "half-split": inf,
    "listed": inf,
    "cheapest": inf,
    "huffman": inf,
    "splitting": inf,
    "depth-first": inf,
    "field-merit": inf,
    "berlekamp": inf,
    "suspect": inf,
    "merit": 2000,
    "resistor": 2000,
    "resistor:current": 200,
    "resistor:voltage": 200,
    "test-at-a-time": 200,
}


def rival_rules(problem: Problem) -> list[str]:
    """The bundled rules that serve this problem, for `auto` to be no worse than."""
    served = strategies_for(problem)
    quick = [name for name, most in _RIVALS.items() if len(problem.names) <= most]
    return [name for name in quick if name.partition(":")[0] in served]


def first_rivals(problem: Problem) -> list[str]:
    """Those of them that are cheap to cost, so that a search that is cut short has them in hand."""
    rivals = rival_rules(problem)
    return [name for name in kind_of(problem).first_rivals if name in rivals]
