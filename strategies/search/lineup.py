"""Which strategies run when the user names none, and which rules a search is held against.

`compare` runs the *usual* strategies of the problem's kind. `auto` and `optimal` also cost the
*rival* rules, and return a rival's plan if it is cheaper than their own. Both lists leave out a
rule where the problem has too many actions for it to be quick.
"""

from collections.abc import Mapping
from math import inf
from typing import Literal, TypeAlias

from ...networks.problem import Problem
from ..kinds import kind_of
from ..registry import strategies_for

DEFAULT = "auto"
"""Its plan is the one that `plan` prints and that a report recommends."""

FILE_ORDER = "listed"
"""Savings are reckoned against it where no written procedure says what is done today."""

LEARNING = "learning"
"""In a simulation, it plans on failure rates that it learns from the incidents so far."""

INFORMED = "informed"
"""In a simulation, it is told the true failure rates. What another costs more is its *regret*."""

Rates: TypeAlias = Literal["stated", "learnt", "true"]
"""The failure rates that a strategy plans on in a simulation."""

RATES: dict[str, Rates] = {LEARNING: "learnt", INFORMED: "true"}
"""Every other strategy plans on the stated rates."""


def usual_strategies(problem: Problem, misjudged: bool = False) -> list[str]:
    """The strategies that `compare` runs by default: those that suit the problem and its size.

    `misjudged` says that the true rates differ from the stated ones, so that learning may pay.
    """
    names = _quick_enough(kind_of(problem).usual, problem)
    if misjudged:
        names.append(LEARNING)
    names.append(FILE_ORDER)
    served = strategies_for(problem)
    return [name for name in names if name in served]


def with_yardstick(names: list[str] | None) -> list[str]:
    """`names`, or else the usual four, and `informed`, against which their regret is measured."""
    compared = names or [DEFAULT, "suspect", LEARNING, FILE_ORDER]
    return [*compared, INFORMED]


# The rules that a search must match, the cheapest to cost first. Each has the most actions at which
# it is tried: past those it would take longer to cost than the search itself. All kinds share
# the list, because a field kind needs its own rules and its borrowed ones in one order.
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
    quick = _quick_enough(_RIVALS, problem)
    # A variant, such as "resistor:current", is served wherever its rule is.
    return [name for name in quick if name.partition(":")[0] in served]


def first_rivals(problem: Problem) -> list[str]:
    """The rival rules that are cheap to cost, for a search that is cut short to have in hand."""
    rivals = rival_rules(problem)
    return [name for name in kind_of(problem).first_rivals if name in rivals]


def _quick_enough(most_actions: Mapping[str, float], problem: Problem) -> list[str]:
    """The strategies whose limit on the number of actions `problem` keeps within."""
    return [name for name, most in most_actions.items() if len(problem.names) <= most]
