"""The check job with section tests, switches that have no test, and tests that err.

A state holds the circuit and each section as the switches that are known leave them. So states
merge as they do in Banks's problem. The odds come from all the facts, by `knowledge`.
"""

from collections.abc import Hashable, Sequence
from functools import cached_property
from math import inf
from typing import NamedTuple

import numpy as np

from ...networks.action import Action
from ...networks.arrays import Bools, Floats, Ints, Worlds
from ...networks.errors import InputError, some_of
from ...networks.network import CLOSED, OPEN, OUTCOMES, VERDICTS, Network, only_open
from ...networks.problem import Belief, Verdict, Way
from ..knowledge import Inference, Knowledge, Prior
from ..knowledge.functions import FALSE, IF_OPEN, LEVEL, TRUE
from ..knowledge.memo import Memo
from ..problems.access import Access
from ..search.work import step_work
from .plain import chance_of_hinging
from .problem import ROOM, FieldProblem
from .readings import MOST_READINGS, Counts, counted, luck, seeds
from .residues import Residues
from .visit import Facts, Visit, VisitKey

SURE = (MOST_READINGS * 99, 0), (0, MOST_READINGS * 99)
"""The counts of a reading that cannot be wrong, for each outcome."""


class Shown(NamedTuple):
    circuit: int
    sections: tuple[int, ...]
    """FALSE for one that can no longer tell anything of the circuit."""
    readings: tuple[tuple[int, Counts], ...]
    linked: int
    """A bit for the level of each switch in the circuit, or tied to it by sections."""


class SectionCheck(FieldProblem):
    plain: Network

    def __init__(
        self,
        network: Network,
        tests: Sequence[Action],
        access: Access,
        wrong_verdict_cost: float | None,
    ) -> None:
        self.inference = inference = Inference(network, tests)
        self.prior = Prior(inference, network.p, network.q, None)
        self.residues = Residues(inference.functions)
        self.sections = [at for at, test in enumerate(tests) if test.checks is not None]
        self._levels = inference.levels[[each[0] for each in inference.touched]].tolist()
        self.is_exact = not any(test.errs for test in tests)
        roots = [inference.circuit, *(inference.reads[at] for at in self.sections)]
        known = self._reduced(roots, {})
        if wrong_verdict_cost is None:
            self._refuse_blind_spots(network, known)
        super().__init__(network, tests, access, known, wrong_verdict_cost, VERDICTS)
        self._knowledge, self._steps = Memo(inference.room), Memo(ROOM)
        self._levels_ahead = Memo(inference.room)
        self._odds, self._readings, self._floors = Memo(ROOM), Memo(ROOM // 10), Memo(ROOM)

    def _refuse_blind_spots(self, network: Network, known: Shown) -> None:
        inference = self.inference
        own = {level for at, level in enumerate(self._levels) if at not in self.sections}
        blind = [level for level in inference.levels.tolist() if level not in own]
        if levels := self.residues.hidden(known.circuit, known.sections, blind):
            names = np.array(network.names)[np.isin(inference.levels, levels)]
            raise InputError(
                f"the tests cannot always tell whether the circuit is closed, as they can hide "
                f"{some_of(names.tolist())}; add a test, or set wrong_verdict_cost in "
                "[simulation] to let a plan guess"
            )

    # What is known

    def _reduced(
        self, roots: list[int], readings: dict[int, Counts], *fixed: tuple[int, int]
    ) -> Shown:
        """Put in the `fixed` levels and those that readings force, and drop what is not linked."""
        residues, pending = self.residues, list(fixed)
        sure = [
            (at, SURE.index(readings[test]))
            for at, test in enumerate(self.sections, 1)
            if readings.get(test) in SURE
        ]
        while pending or (
            pending := [x for at, way in sure for x in residues.forced(roots[at], way)]
        ):
            level, outcome = pending.pop()
            roots = [residues.given(root, level, outcome) for root in roots]
        supports = list(map(residues.support, roots))
        linked, before = supports[0], -1
        while linked != before:
            before = linked
            for support in supports:
                linked |= support if support & linked else 0
        pairs = zip(roots[1:], supports[1:], strict=True)
        sections = tuple(root if support & linked else FALSE for root, support in pairs)
        known = Shown(roots[0], sections, (), linked)
        in_play = self.in_play(known) if readings else ()
        kept = (pair for pair in sorted(readings.items()) if in_play[pair[0]])
        return known._replace(readings=tuple(kept))

    def in_play(self, known: Shown) -> Bools:
        in_play = np.array([known.linked >> level & 1 for level in self._levels], np.bool_)
        in_play[self.sections] = known.sections
        return in_play

    def learnt(self, visit: Visit, test: int, outcome: int) -> Shown | None:
        if not self.work_chances(visit, test)[outcome]:
            return None
        return self._steps.of(self._step, visit.known, test, outcome)

    def _step(self, known: Shown, test: int, outcome: int) -> Shown:
        action, readings = self.work[test], dict(known.readings)
        roots = [known.circuit, *known.sections]
        if action.false_alarm if outcome == OPEN else action.miss:
            if (counts := readings.pop(test, (0, 0))) not in SURE:
                counts = counted(counts, outcome, action.miss == action.false_alarm)
            readings |= {test: counts} if any(counts) else {}
        elif action.checks is None:
            return self._reduced(roots, readings, (self._levels[test], outcome))
        else:
            readings[test] = SURE[outcome]
        return self._reduced(roots, readings)

    def knowledge(self, facts: Facts) -> Knowledge:
        memo, done = self._knowledge, len(facts)
        while done and facts[:done] not in memo:
            done -= 1
        known = memo[facts[:done]] if done else self.inference.nothing
        for fact in facts[done:]:
            known = self.inference.after_test(known, *fact) or known
        if len(memo) >= memo.most:
            memo.clear()
        memo[facts] = known
        return known

    def _work_done(self, key: VisitKey | Visit) -> Knowledge:
        return self.knowledge(tuple(fact for fact in key.facts if fact[0] < len(self.work)))

    def forgotten(self, state: Visit, ahead: int) -> Hashable:
        """All that is known, but for the values of the switches that nothing ahead reads."""
        known = self._work_done(state)
        values = known.arrays()[1][self._levels_ahead.of(self._levels_read, ahead)]
        return super().forgotten(state, ahead), known._replace(values=values.tobytes())

    def _levels_read(self, ahead: int) -> Ints:
        inference, tests = self.inference, np.flatnonzero(self.work_among(ahead))
        return inference.levels[sorted({at for test in tests for at in inference.touched[test]})]

    def _tests(self, key: VisitKey) -> tuple[Floats, Bools]:
        """What each test would read if it never erred, and whether that holds for equal states."""
        return self.prior.survey(self._work_done(key)).tests, self.in_play(key.known)

    def work_chances(self, visit: Visit, test: int) -> Sequence[float]:
        truths, is_shared = self._readings.of(self._tests, key := VisitKey(visit))
        opened, closed = (truths if is_shared[test] else self._tests(key)[0])[test].tolist()
        action = self.work[test]
        return (
            opened * (1 - action.miss) + closed * action.false_alarm,
            opened * action.miss + closed * (1 - action.false_alarm),
        )

    def offered(self, key: VisitKey) -> Bools:
        truths, in_play = self._readings.of(self._tests, key)
        offered = in_play & truths.all(axis=1)
        offered[self.exhausted(key.known)] = False
        return offered

    def exhausted(self, known: Shown) -> list[int]:
        unsure = ((test, counts) for test, counts in known.readings if counts not in SURE)
        return [test for test, counts in unsure if sum(counts) >= MOST_READINGS]

    def doubt_of_truth(self, visit: Visit, test: int) -> float:
        truths, _ = self._readings.of(self._tests, VisitKey(visit))
        return float(truths[test].min())

    def odds(self, visit: Visit) -> Floats:
        return self._odds.of(self._circuit_odds, VisitKey(visit))

    def _circuit_odds(self, key: VisitKey) -> Floats:
        return self.prior.odds(self._work_done(key), self.inference.circuit)[0]

    def settled(self, visit: Visit) -> Verdict | None:
        if visit.known.circuit <= TRUE:
            return VERDICTS[visit.known.circuit]
        if visit.known.readings and not (odds := self.odds(visit)).all():
            return VERDICTS[int(odds.argmax())]
        return None

    def joint(self, visit: Visit) -> Floats:
        """For each test, the chance of each reading together with each state of the circuit."""
        known, joint = self._work_done(visit), np.zeros((len(self.work), 2, 2))
        for answer, chance in enumerate(self.odds(visit).tolist()):
            if given := self.inference.given(known, self.inference.circuit, answer):
                joint[:, :, answer] = chance * self.prior.survey(given).tests
        return self._errors.transpose(0, 2, 1) @ joint

    @cached_property
    def _errors(self) -> Floats:
        """For each test and each truth, the chance of each reading."""
        rates = ((test.miss, test.false_alarm) for test in self.work)
        return np.array([[[1 - miss, miss], [alarm, 1 - alarm]] for miss, alarm in rates]).reshape(
            -1, 2, 2
        )

    def beliefs(self, state: Visit) -> list[Belief]:
        opened, closed = self.odds(state).tolist()
        return [Belief("closed", closed), Belief("open", opened)]

    def example(self, state: Visit, way: Way) -> str:
        closed = self.prior.draw(self._work_done(state), None, 1)[0]
        return only_open(self.plain.names[switch] for switch in np.flatnonzero(closed == OPEN))

    def test_outcomes(self, test: int) -> Sequence[str]:
        return OUTCOMES

    # Floors

    @cached_property
    def _opens(self) -> Floats:
        opens = np.zeros(self.inference.depth)
        opens[self.inference.levels] = self.plain.q
        return opens

    def _level_prices(self, costs: Floats) -> Floats:
        """Prices at which no test costs less than working out its reading from its switches. So a
        plan here can be acted out in Banks's problem, for no more than it costs."""
        inference = self.inference
        prices = np.full(inference.depth, 1e3 * costs.sum() + (self.wrong_verdict_cost or 0))
        levels = [inference.levels[switches] for switches in inference.touched]
        for test, own in enumerate(levels):
            prices[own] = prices[own].clip(max=costs[test])
        for test in sorted(self.sections, key=lambda at: costs[at] / len(levels[at])):
            price = self.residues.reading_price(inference.reads[test], prices, self._opens)
            prices[levels[test]] *= costs[test] / price if price > costs[test] else 1
        return prices

    @cached_property
    def _prices(self) -> Floats:
        return self._level_prices(self.costs)

    def with_costs(self, costs: Floats) -> "SectionCheck":
        other = super().with_costs(costs)
        vars(other).pop("_prices", None)
        other._floors = Memo(ROOM)
        return other

    def relaxed(self) -> tuple[Network, float] | None:
        if self.start.facts or self.conclusions:
            return None
        return self.plain.with_costs(self._prices[self.inference.levels]), 0.0

    def work_floor(self, visit: Visit) -> float:
        """Each verdict is given with its own chance, give or take that of a wrong one."""
        read = tuple(test for test, _ in visit.known.readings)
        endings = self._floors.of(self._endings, visit.known.circuit, read)
        slack = abs(endings[0] - endings[1]) / (self.wrong_verdict_cost or inf)
        return float(self.odds(visit) @ endings) / (1 + slack)

    def _endings(self, circuit: int, read: tuple[int, ...]) -> list[float]:
        """The switches of a test that has been read count as paid for."""
        inference, prices = self.inference, self._prices.copy()
        prices[inference.levels[[at for test in read for at in inference.touched[test]]]] = 0
        fine = inf if self.wrong_verdict_cost is None else self.wrong_verdict_cost
        return self.residues.cheapest_endings(circuit, prices.tolist(), self._opens.tolist(), fine)

    def cost_floor(self) -> float:
        """Where plans may guess, by the OSSS inequality: the pqH of the switches that are tested,
        and the chance of a wrong verdict times max(P, Q), must together come to PQ."""
        network, costs = self.plain, self.costs[: len(self.work)].copy()
        if not self.conclusions or self.start.facts or network.formula.has_negated_switch:
            return super().cost_floor()
        for price, actions in self.errands():  # each is shared among the tests that it serves
            costs[actions] += price / max(actions.sum(), 1)
        closed, opened, birnbaum = network.odds
        gains = np.append(network.p * network.q * birnbaum, max(closed, opened))
        prices = self._level_prices(costs)[self.inference.levels]
        prices, gains = np.append(prices, self.wrong_verdict_cost or 0)[gains > 0], gains[gains > 0]
        order = (prices / gains).argsort()
        wanted = closed * opened - np.append(0, gains[order].cumsum()[:-1])
        return max(super().cost_floor(), float(prices[order] @ (wanted / gains[order]).clip(0, 1)))

    def unavoidable(self, actions: Bools) -> float:
        hidden = np.ones(self.inference.size, np.bool_)
        for test in np.flatnonzero(~actions):
            hidden[self.inference.touched[test]] = False
        return chance_of_hinging(self.plain, hidden)

    # Worlds

    def draw(self, rng: np.random.Generator, count: int) -> Worlds:
        switches = self.prior.draw(self._work_done(self.start), rng, count)
        return switches if self.is_exact else np.hstack((switches, seeds(rng, count)))

    def _values(self, worlds: Worlds, roots: Ints) -> Ints:
        rows, nodes = self.inference.functions.array, roots.copy()
        columns = np.zeros(self.inference.depth, np.int64)
        columns[self.inference.levels] = np.arange(self.inference.size)
        while len(going := np.flatnonzero(nodes > TRUE)):
            found = worlds[going, columns[rows[nodes[going], LEVEL]]]
            nodes[going] = rows[nodes[going], IF_OPEN + found]
        return nodes

    def read(self, worlds: Worlds, tests: Ints, times: Ints) -> Ints:
        truths = self._values(worlds, np.array([*self.inference.reads.values()], np.int64)[tests])
        if self.is_exact:
            return truths
        return (luck(worlds, tests, times) < self._errors[tests, truths, CLOSED]).astype(np.int64)

    def truths(self, worlds: Worlds) -> Ints:
        return self._values(worlds, np.full(len(worlds), self.inference.circuit))


step_work.register(
    SectionCheck, lambda job: 100 + job.inference.node_count / 2 + 2 * len(job.sections)
)
