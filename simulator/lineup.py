"""Which strategies take part in a comparison."""

from collections.abc import Sequence

from ..networks.errors import InputError
from ..networks.problem import Problem
from ..strategies.policy import Strategy
from ..strategies.registry import GENERAL, MATRIX, RESTORE, SERIES_PARALLEL, name_of
from .experiment import Entrant

BASELINE = "listed"
"""Today's practice, against which savings are reckoned."""

LEARNING, INFORMED = "learning", "informed"
"""The restore job's fast rule on learnt rates, and on the true ones."""

# The strategies of a default comparison, each with the most tests at which it stays quick.
_USUAL: dict[str, dict[str, float]] = {
    SERIES_PARALLEL: {
        "auto": 1e9,
        "berlekamp": 2000,
        "depth-first": 1e9,
        "test-at-a-time": 30,
        "merit": 2000,
        "resistor": 30,
        "cheapest": 2000,
    },
    GENERAL: {"auto": 1e9, "merit": 60, "cheapest": 1e9},
    MATRIX: {"auto": 1e9, "splitting": 1e9, "cheapest": 1e9},
    RESTORE: {"auto": 2 * 12, "suspect": 1e9, "cheapest": 2 * 500},
}


def lineup(
    problem: Problem, strategies: Sequence[str | Strategy] | None, misjudged: bool = False
) -> list[Entrant]:
    """The strategies asked for, or else the usual ones for this kind and size of problem."""
    if strategies is None:
        usual = [name for name, most in _USUAL[problem.kind].items() if len(problem.names) <= most]
        learns = misjudged and problem.kind == RESTORE
        strategies = [*usual, *[LEARNING] * learns, BASELINE]
    if isinstance(strategies, str):
        strategies = strategies.split(",")
    entrants: dict[str, Entrant] = {}
    for strategy in dict.fromkeys(map(_tidied, strategies)):
        name = name_of(strategy)
        name = f"{name} ({len(entrants) + 1})" if name in entrants else name
        if name:
            entrants[name] = Entrant(name, strategy, problem)
    if not entrants:
        raise InputError("no strategy is named; write them like auto,listed")
    if LEARNING in entrants:
        entrants.setdefault(INFORMED, Entrant(INFORMED, INFORMED, problem))
    return list(entrants.values())


def _tidied(strategy: str | Strategy) -> str | Strategy:
    if not isinstance(strategy, str):
        return strategy
    return strategy.strip() if ".py" in strategy else strategy.strip().casefold()


def with_yardstick(names: Sequence[str] | None) -> list[str]:
    """Strategies whose regret can be measured: these, or the usual three, and `informed`."""
    return [*(names or ("suspect", LEARNING, BASELINE)), INFORMED]
