"""Bayes's rule: the chances that follow from what is known, under one set of failure figures.

The models of jobs (in `strategies/jobs`) ask a `Prior` for the chances of outcomes, and for random
worlds. A world gives the value open or closed to each of three kinds of variable (schematic.py):

- A *switch* variable tells how a switch stood when work began.
- A *luck* variable belongs to a repair that may fail, and is closed if that repair works.
- A *truth* variable is tied to what an erring test should have read, so that the likelihood of
  that test's readings depends on one variable alone.

The variables are independent before anything is seen. Afterwards, by Bayes's rule, each world that
is still possible has a chance in proportion to the product of its variables' *weights*. A weight
is the prior chance of the variable's value, times the likelihood of the readings that depend on it.

What is known is a `Knowledge` (inference.py), which has four parts:

    evidence   the worlds that are still possible, as a decision diagram with its root last
    values     for each level, OPEN or CLOSED if its value is known now, and else UNKNOWN
    tried      the repairs that were made and may have failed
    readings   for each erring test, counts of how often it read open and closed

A *function* is a Boolean function of the variables, such as the circuit, and is known by the number
of its root node (functions.py). Arrays of nodes, weights and branch chances all have the columns
LEVEL, IF_OPEN, IF_CLOSED and IF_TRIGGER, of which only nodes use the first. The last is for a
switch that is the *trigger* of an alarm: see `Alarm`. Odds are rows of (open, closed).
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
"""A cumulative hazard is held within this range, so that neither p nor q is 0."""
_RATE_RANGE = 1e-300, 1e300
"""A rate is held within this range, so that no ratio of rates is 0/0 or inf/inf."""
_LEAST_RELATIVE_RATE = 1e-30
"""The least rate as a share of the largest, so that any switch can have been the trigger."""
_MOST_LOG_WEIGHT = 300
"""The logarithm of a weight is capped at this, so that the weight cannot overflow."""

_RULES_KEPT = 4
_WEIGHTED_EVIDENCE_KEPT = 16
"""The sizes of two memos whose entries are large, and are soon out of use."""
_FIRST_CAPACITY = 64
"""The pairs of nodes that `function_odds` has room for at first. It must be a power of two."""

# Rough loop steps for each node, from which a kernel tells whether it is worth compiling.
_BRANCH_CHANCES_STEPS = 15
_FUNCTION_ODDS_STEPS = 30


class Alarm(NamedTuple):
    """Each switch's figures at the moment of an alarm, before the alarm is taken into account.

    Until then the circuit was closed, though some switches may have failed unseen. Then one switch,
    the *trigger*, failed and opened it. Switch i fails at just this moment with the density
    rate_i × p_i. So a set of open switches that opens the circuit has the weight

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
    """The odds of each switch, stage and test, as a row of its chances to be open and closed now.

    A chance is 0 only if that outcome is impossible, and never through underflow.
    """

    switches: Floats
    stages: Floats
    tests: Floats
    """What each action would read if it never erred. A repair's row means nothing."""


class _WeightedEvidence(NamedTuple):
    """Evidence with its chances, in the order of the first arguments of `function_odds`."""

    evidence: Ints
    """A row for each node. Rows 0 and 1 are the terminals FALSE and TRUE, and the root is last."""
    branches: Floats
    """For each node, the chance of each branch, given that the world's path passes that node."""
    weights: Floats
    """For each level, the chances of its variable where the evidence does not ask it."""
    by_level: Ints
    """The nodes, from the top level down."""


class Prior:
    """Failure figures for the switches, and the chances that they give to any `Knowledge`.

    `inference` holds the network's functions and the level of each variable. Switch i is closed
    with chance `p[i]` and open with chance `q[i]`. The `rates` of failure count only where the
    knowledge includes an alarm (see `Alarm`), and may otherwise be None.
    """

    def __init__(self, inference: Inference, p: Floats, q: Floats, rates: Floats | None) -> None:
        self.inference = inference
        # A row for each level. Those of truth variables stay at a half: such a variable follows
        # from the others, so it must put the same factor on every world.
        weights = np.full((inference.depth, 4), 0.5)
        weights[inference.levels, IF_OPEN] = q
        weights[inference.levels, IF_CLOSED] = p
        weights[inference.levels, IF_TRIGGER] = 1 if rates is None else rates * p
        for repair, level in inference.luck_levels.items():
            success = inference.actions[repair].success
            weights[level, IF_OPEN] = 1 - success
            weights[level, IF_CLOSED] = success
        self._log_weights = np.log(weights.clip(LEAST_CHANCE))

        self.rules = Memo(_RULES_KEPT)
        """A place for restore/suspect.py to keep the rules that it makes on these figures, so that
        the choices which a rule has worked out are not lost between plans."""
        self._weights_memo = Memo(inference.memo_size)
        self._evidence_memo = Memo(_WEIGHTED_EVIDENCE_KEPT)
        self._roots_memo = Memo(inference.memo_size)
        self._odds_memo = Memo(inference.memo_size)
        self._marginals_memo = Memo(inference.memo_size)
        self._capacity = _FIRST_CAPACITY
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
        repair that may fail. With no `rng`, all rows are one world that is likely, though it need
        not be the likeliest.
        """
        inference = self.inference
        closed = _draw_variables(self._weighted(known), rng, count)
        # Known values override the draw: they were left out of the evidence, or have been mended.
        _, values = known.arrays()
        is_known = values != UNKNOWN
        closed[:, is_known] = values[is_known] == CLOSED
        # A repair that was tried has closed its switches in the worlds where its luck is good.
        for repair in known.tried:
            works = closed[:, [inference.luck_levels[repair]]]
            closed[:, inference.levels[inference.switches_of[repair]]] |= works
        luck_levels = [inference.luck_levels[repair] for repair in inference.unsure_repairs]
        worlds = np.ascontiguousarray(closed[:, [*inference.levels, *luck_levels]])
        return worlds.view(np.uint8)  # False is OPEN, and True is CLOSED

    def _marginals(self, known: Knowledge) -> Marginals:
        inference = self.inference
        functions = (*inference.switches, *inference.stages, *inference.reads.values())
        odds = self._odds(known, functions)
        first_stage = inference.size
        first_test = first_stage + len(inference.stages)
        return Marginals(odds[:first_stage], odds[first_stage:first_test], odds[first_test:])

    def _odds(self, known: Knowledge, functions: tuple[int, ...]) -> Floats:
        """The work of `odds`, without its memo."""
        roots, places = self._roots_memo.of(self._sorted_roots, functions, known.tried)
        # The evidence tells of the switches when work began, so its weights do not depend on
        # `values` or `tried`. Without those in the key, states before and after a mend share them.
        observed = Knowledge(known.evidence, b"", (), known.readings)
        weighted = self._evidence_memo.of(self._weighted, observed)
        table = self.inference.functions.array
        _, values = known.arrays()
        run = function_odds.sized(_FUNCTION_ODDS_STEPS * (len(weighted.evidence) + len(roots)))
        while True:
            odds = run(*weighted, table, roots, values, self._capacity)
            if len(odds):  # the kernel returns no rows if it has run out of room
                return (odds / odds.sum(axis=1, keepdims=True))[places]
            self._capacity *= 2

    def _sorted_roots(self, functions: Sequence[int], tried: tuple[int, ...]) -> tuple[Ints, Ints]:
        """Prepare `functions` for `function_odds`, as they read after the `tried` repairs.

        Returns the distinct root nodes from the top level down, which is the order that the kernel
        needs, and for each of `functions` the place of its root in that array.
        """
        roots = [self.inference.after_repairs(function, tried) for function in functions]
        # A node's row starts with its level, so to sort by rows is to sort by levels.
        distinct = sorted(set(roots), key=self.inference.functions.rows.__getitem__)
        places = {root: place for place, root in enumerate(distinct)}
        return np.array(distinct, np.int64), np.array([places[root] for root in roots])

    def _weighted(self, known: Knowledge) -> _WeightedEvidence:
        """The evidence of `known`, with the chance of each branch given its readings."""
        evidence, _ = known.arrays()
        weights, log_weights = self._weights_memo.of(self._weights_given, known.readings)
        run = branch_chances.sized(_BRANCH_CHANCES_STEPS * len(evidence))
        branches = run(evidence, log_weights)
        return _WeightedEvidence(evidence, branches, weights, evidence[:, LEVEL].argsort())

    def _weights_given(self, readings: tuple[Readings, ...]) -> tuple[Floats, Floats]:
        """Each variable's weights after the readings of erring tests, and their logarithms.

        Each item of `readings` says that one test read open `opens` times and closed `closeds`
        times, while the right reading was the value of the variable on `level`. Errors are
        independent, so the weight of each value of that variable is multiplied by the likelihood

            P(reads open | the value)^opens × P(reads closed | the value)^closeds.

        The weights are then scaled so that those of open and closed add up to 1 again, as the
        kernels assume. That scales all worlds alike, and so changes no chance.
        """
        logs = self._log_weights.copy()
        for level, test, opens, closeds, _ in readings:
            action = self.inference.actions[test]
            # The chances to read (open, closed), if the truth is open and if it is closed.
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
    """Whether each variable was closed when work began, with a row a world and a column a level.

    This is ancestral sampling. Each of the `count` worlds takes a random path from the root of the
    evidence to TRUE, by the chances of the branches, and that sets the variables which the path
    asks. The evidence says nothing of a variable that the path skips, so that keeps a value drawn
    by its own weights. With no `rng`, the path takes the likeliest branch at each node, and the
    skipped variables are closed.
    """
    evidence, branches, weights, _ = weighted
    shape = count, len(weights)
    closed = np.ones(shape, np.bool_) if rng is None else rng.random(shape) >= weights[:, IF_OPEN]
    # The worlds whose paths have not yet come to TRUE, and the node at which each stands.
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
    # Inverse transform sampling: count the cumulative chances that a uniform number has passed.
    thresholds = chances.cumsum(axis=1)[:, :-1]
    return (thresholds <= rng.random((len(chances), 1))).sum(axis=1)
