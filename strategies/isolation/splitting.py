"""Garey and Graham's splitting algorithm: always the test of most information per unit cost.

This greedy rule is a strategy for a D-matrix (`kind.py`), and is the plan that the searches start
from. A state is a bit set of the rows that are still possible. A test's *score* is the mutual
information of its outcome and the units to blame, over its cost (`information.py`).
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from ...networks.arrays import Floats, Ints
from ...networks.errors import InputError, LimitError
from ...networks.matrix import UNKNOWN, DMatrix
from ..core.policy import Policy
from ..effort.work import step_work
from ..ties import TOLERANCE
from .information import most_informative
from .tuning import DEFAULT_TUNING, IsolationTuning

_OpenBranches: TypeAlias = list[tuple[float, int]]
"""The chance and the state of each outcome of a test after which more tests are needed."""


class _ScoredTests(NamedTuple):
    best: int
    """The test that the rule makes."""
    tests: Ints
    """All the tests that may still be made."""
    scores: Floats
    """The information per unit cost of each of `tests`."""


def splitting(
    problem: DMatrix, variant: str = "", tuning: IsolationTuning = DEFAULT_TUNING
) -> Policy:
    """The rule as a policy. Ties go to the leftmost test, unless there is a `variant`.

    The variant "best" breaks ties so that the expected cost is least, which the paper calls K*. The
    variant "worst" makes it greatest, which is the paper's K′.
    """
    if not variant:
        return lambda state: _score_tests(problem, state).best
    if variant not in ("best", "worst"):
        raise InputError(f"splitting has no variant {variant!r}; choose best or worst")
    pick = min if variant == "best" else max
    return _break_ties(problem, pick, tuning.most_tie_work).__getitem__


def _score_tests(problem: DMatrix, state: int) -> _ScoredTests:
    members, weights = problem.suspects(state)
    tests = problem.tests_left(state)
    scores = np.empty(len(tests))
    scratch = np.empty(UNKNOWN)  # a place for each outcome, whose numbers are below UNKNOWN
    # A test takes a loop step for each row, and about 10 more. That tells whether to compile.
    run = most_informative.sized((len(members) + 10) * len(tests))
    best = run(problem.rows, members, weights, tests, problem.costs, scores, scratch)
    return _ScoredTests(int(best), tests, scores)


def _tied_tests(problem: DMatrix, state: int) -> dict[int, _OpenBranches]:
    """Each test that ties for the best score in `state`, with its branches."""
    _, tests, scores = _score_tests(problem, state)
    tied: dict[int, _OpenBranches] = {}
    is_tied = scores >= scores.max() * (1 - TOLERANCE)
    for test in tests[is_tied].tolist():
        tied[test] = []
        for outcome, chance in enumerate(problem.chances(state, test)):
            after = problem.after(state, test, outcome)  # None if no row allows the outcome
            if after and not problem.verdict(after):
                tied[test].append((chance, after))
    return tied


def _break_ties(problem: DMatrix, pick: Callable[..., int], most_work: float) -> dict[int, int]:
    """The test for each state, by dynamic programming over the tied tests alone.

    `pick` is `min` or `max`, and chooses among them by expected cost. Each state comes off the
    stack twice: first to push the states that follow it, and then, once they have their costs, to
    get its own. `most_work` is in counted microseconds.
    """
    choices: dict[int, int] = {}
    cost_to_go: dict[int, float] = {}
    waiting: dict[int, dict[int, _OpenBranches]] = {}  # the tied tests of states taken off once
    stack = [] if problem.verdict(problem.start) else [problem.start]
    work = 0.0
    while stack:
        state = stack.pop()
        if state in waiting:
            costs: dict[int, float] = {}
            for test, branches in waiting.pop(state).items():
                rest = sum(chance * cost_to_go[after] for chance, after in branches)
                costs[test] = problem.costs[test] + rest
            choices[state] = pick(costs, key=costs.__getitem__)
            cost_to_go[state] = costs[choices[state]]
        elif state not in choices:
            tied = _tied_tests(problem, state)
            waiting[state] = tied
            stack.append(state)
            for branches in tied.values():
                stack.extend(after for _, after in branches)
            scoring_work = state.bit_count() * len(problem.names) / 1000  # a nanosecond a cell
            work += step_work(problem) * len(tied) + scoring_work
            if work > most_work:
                raise LimitError("there are too many ties to try them all; use plain splitting")
    return choices
