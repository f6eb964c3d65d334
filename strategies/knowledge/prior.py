"""Bayes's rule: the chances that follow from what is known, under one set of failure figures.

Before any evidence the variables are independent. A possible world weighs the product of the
prior chances of its variables, times the likelihood of the readings of erring tests. `weighing.py`
sums those weights. Here "odds" are always a pair of chances: of being open, and of being closed.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...networks.arrays import Bools, Floats, Ints, Worlds
from ...networks.network import CLOSED, OPEN
from ..memo import Memo
from .evidence import UNKNOWN
from .functions import IF_CLOSED, IF_OPEN, IF_TRIGGER, LEVEL, TRUE
from .inference import Inference, Knowledge, Readings
from .weighing import LEAST_CHANCE, branch_chances, function_odds

_HAZARD_RANGE = 1e-12, 30
"""Keeps both chances of a switch above 0."""
_RATE_RANGE = 1e-300, 1e300
"""Keeps the ratios of rates defined."""
_LEAST_RELATIVE_RATE = 1e-30
_MOST_LOG_WEIGHT = 300
"""Keeps a weight from overflowing."""

# Rough loop steps for each node, from which a kernel tells whether it is worth compiling.
_BRANCH_CHANCES_STEPS = 15
_FUNCTION_ODDS_STEPS = 30


class Alarm(NamedTuple):
    """Each switch's figures at the moment of an alarm, before the alarm is taken into account.

    Until then the circuit was closed, with whatever hidden faults. Then one switch failed, the
    trigger, and opened it. So a set of open switches has the weight

        sum, over its members i whose repair alone closes the circuit, of
        (rate_i p_i) × (q_j for its other members) × (p_j for the switches outside it).
    """

    p: Floats
    """The chance that each switch has not failed since it was last seen good."""
    q: Floats
    """The chance that it has."""
    rates: Floats
    """Each switch's rate of failure now. Only their ratios matter."""

    @classmethod
    def after(cls, hazards: Floats, rates: Floats) -> "Alarm":
        """The figures with p = exp(-hazard), from each switch's cumulative hazard.

        The hazard counts from when the switch was last seen good, and at a constant rate it is
        rate × time. No figure is allowed to be 0, so that every alarm has an explanation.
        """
        hazards = hazards.clip(*_HAZARD_RANGE)
        rates = rates.clip(*_RATE_RANGE)
        relative_rates = np.maximum(rates / rates.max(), _LEAST_RELATIVE_RATE)
        return cls(np.exp(-hazards), -np.expm1(-hazards), relative_rates)


class Marginals(NamedTuple):
    """Rows of two chances, of being open and of being closed now. Only the impossible has 0."""

    switches: Floats
    stages: Floats
    tests: Floats
    """What each action would read if it never erred. A repair's row means nothing."""


class _WeightedEvidence(NamedTuple):
    """Evidence with its chances, in the order of the first arguments of `function_odds`."""

    evidence: Ints
    branches: Floats
    """The chance of each branch of each node."""
    weights: Floats
    """For each level, the chances of its variable where the evidence does not ask it."""
    by_level: Ints
    """The nodes, from the top level down."""


class Prior:
    """Failure figures for the switches, and the chances that they give to any `Knowledge`.

    Switch i is closed with chance `p[i]` and open with chance `q[i]`. The `rates` of failure count
    only where the knowledge includes an alarm: see `Alarm`.
    """

    def __init__(self, inference: Inference, p: Floats, q: Floats, rates: Floats | None) -> None:
        self.inference = inference
        # A truth variable follows from the others, so its two values keep equal weights.
        weights = np.full((inference.depth, 4), 0.5)
        weights[inference.levels, IF_OPEN] = q
        weights[inference.levels, IF_CLOSED] = p
        weights[inference.levels, IF_TRIGGER] = 1 if rates is None else rates * p
        for repair, level in inference.luck_levels.items():
            success = inference.actions[repair].success
            weights[level, IF_OPEN] = 1 - success
            weights[level, IF_CLOSED] = success
        self._log_weights = np.log(weights.clip(LEAST_CHANCE))

        self.rules = Memo(4)
        """Rules that were made on these figures, kept so that each works out a choice only once."""
        self._weights_memo = Memo(inference.memo_size)
        self._evidence_memo = Memo(16)  # its entries are large, and soon out of use
        self._roots_memo = Memo(inference.memo_size)
        self._odds_memo = Memo(inference.memo_size)
        self._marginals_memo = Memo(inference.memo_size)
        self._capacity = 64
        """The pairs of nodes that `function_odds` has room for. It doubles when it is too small."""

    def odds(self, known: Knowledge, *functions: int) -> Floats:
        """A row for each of `functions`, with the chances that it is open and closed now."""
        return self._odds_memo.of(self._odds, known, functions)

    def marginals(self, known: Knowledge) -> Marginals:
        """The odds of every switch, stage and test, from one pass over the evidence."""
        return self._marginals_memo.of(self._marginals, known)

    def draw(self, known: Knowledge, rng: np.random.Generator | None, count: int) -> Worlds:
        """Draw `count` worlds, each with its chance given `known`.

        A row holds OPEN or CLOSED for each switch as it is now, and then for the luck of each
        repair that may fail. With no `rng`, each row is the same likely world.
        """
        inference = self.inference
        closed = _draw_variables(self._weighted(known), rng, count)
        _, values = known.arrays()
        is_known = values != UNKNOWN
        closed[:, is_known] = values[is_known] == CLOSED
        for repair in known.tried:
            works = closed[:, [inference.luck_levels[repair]]]
            closed[:, inference.levels[inference.switches_of[repair]]] |= works
        luck_levels = [inference.luck_levels[repair] for repair in inference.unsure_repairs]
        return np.ascontiguousarray(closed[:, [*inference.levels, *luck_levels]]).view(np.uint8)

    def _marginals(self, known: Knowledge) -> Marginals:
        inference = self.inference
        functions = (*inference.switches, *inference.stages, *inference.reads.values())
        odds = self._odds(known, functions)
        first_stage = inference.size
        first_test = first_stage + len(inference.stages)
        return Marginals(odds[:first_stage], odds[first_stage:first_test], odds[first_test:])

    def _odds(self, known: Knowledge, functions: tuple[int, ...]) -> Floats:
        roots, places = self._roots_memo.of(self._sorted_roots, functions, known.tried)
        # Mending does not change the weighted evidence, so the key leaves out what it changes.
        observed = Knowledge(known.evidence, b"", (), known.readings)
        weighted = self._evidence_memo.of(self._weighted, observed)
        table = self.inference.functions.array
        _, values = known.arrays()
        run = function_odds.sized(_FUNCTION_ODDS_STEPS * (len(weighted.evidence) + len(roots)))
        while True:
            odds = run(*weighted, table, roots, values, self._capacity)
            if len(odds):
                return (odds / odds.sum(axis=1, keepdims=True))[places]
            self._capacity *= 2

    def _sorted_roots(self, functions: Sequence[int], tried: tuple[int, ...]) -> tuple[Ints, Ints]:
        """Prepare `functions` for `function_odds`, as they read after the `tried` repairs.

        Returns the distinct roots from the top level down, and the place of each function's root.
        """
        roots = [self.inference.after_repairs(function, tried) for function in functions]
        distinct = sorted(set(roots), key=self.inference.functions.rows.__getitem__)
        places = {root: place for place, root in enumerate(distinct)}
        return np.array(distinct, np.int64), np.array([places[root] for root in roots])

    def _weighted(self, known: Knowledge) -> _WeightedEvidence:
        evidence, _ = known.arrays()
        weights, log_weights = self._weights_memo.of(self._weights_given, known.readings)
        run = branch_chances.sized(_BRANCH_CHANCES_STEPS * len(evidence))
        branches = run(evidence, log_weights)
        return _WeightedEvidence(evidence, branches, weights, evidence[:, LEVEL].argsort())

    def _weights_given(self, readings: tuple[Readings, ...]) -> tuple[Floats, Floats]:
        """Each variable's weights after the readings of erring tests, and their logarithms.

        A tally multiplies the weight of each true value of its variable by the likelihood

            P(reads open | the value)^opens × P(reads closed | the value)^closeds.

        The weights are then scaled so that those of open and closed add up to 1 again.
        """
        logs = self._log_weights.copy()
        for level, test, opens, closeds, _ in readings:
            action = self.inference.actions[test]
            if_open = [1 - action.miss, action.miss]
            if_closed = [action.false_alarm, 1 - action.false_alarm]
            log_likelihoods = np.log(np.clip([if_open, if_closed], LEAST_CHANCE, 1))
            by_column = log_likelihoods[[OPEN, CLOSED, OPEN]]  # a trigger reads as an open switch
            logs[level, IF_OPEN:] += by_column @ (opens, closeds)
            logs[level] -= np.logaddexp(logs[level, IF_OPEN], logs[level, IF_CLOSED])
        return np.exp(logs.clip(max=_MOST_LOG_WEIGHT)), logs


def _draw_variables(
    weighted: _WeightedEvidence, rng: np.random.Generator | None, count: int
) -> Bools:
    """Whether each variable was closed when work began, in `count` worlds of the evidence.

    Every variable is first drawn on its own. Then each world takes a random path down the evidence,
    which sets the variables that it asks. With no `rng`, the path takes the likeliest branches and
    the other variables are closed.
    """
    evidence, branches, weights, _ = weighted
    shape = count, len(weights)
    closed = np.ones(shape, np.bool_) if rng is None else rng.random(shape) >= weights[:, IF_OPEN]
    worlds = np.arange(count)
    nodes = np.full(count, len(evidence) - 1)
    while (unfinished := nodes > TRUE).any():
        worlds = worlds[unfinished]
        nodes = nodes[unfinished]
        columns = IF_OPEN + _pick_columns(branches[nodes, IF_OPEN:], rng)
        closed[worlds, evidence[nodes, LEVEL]] = columns == IF_CLOSED
        nodes = evidence[nodes, columns]
    return closed


def _pick_columns(chances: Floats, rng: np.random.Generator | None) -> Ints:
    """Draw a column from each row of `chances`. With no `rng`, take the likeliest."""
    if rng is None:
        return chances.argmax(axis=1)
    thresholds = chances.cumsum(axis=1)[:, :-1]
    return (thresholds <= rng.random((len(chances), 1))).sum(axis=1)
