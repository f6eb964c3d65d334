"""A circuit that is known to be open, and no repairs: which switches are to blame?"""

import re
from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np
from msgspec.structs import replace

from ...networks.arrays import Ints
from ...networks.errors import InputError, UnfitError, some_of
from ...networks.network import CLOSED, OPEN, OUTCOMES, Network
from ...networks.problem import Problem, Verdict
from ..diagram import Diagram, unfold
from ..generic.optimal import optimal
from ..knowledge import Knowledge
from ..knowledge.evidence import UNKNOWN
from ..knowledge.memo import Memo
from ..policy import Policy, Solution
from ..search.budget import Meter
from ..search.work import step_work
from ..ties import first_best, per_cost
from .outage import Outage, Situation, State

DOUBT = 1e-3
"""Where tests err, a switch counts as found once its chance of being closed is below this."""

_MOST_TO_THIN, _MOST_SEARCHED = 100, 100
_MOST_STEPS = 10_000
"""Few states merge, since each recalls its culprits. A longer plan seldom ends soon after."""

_LAYOUT_WORK = 2e5
"""Counted microseconds to score a plan of the search, for each unit of its effort."""


class DownProblem(Outage):
    """Test until the switches that are known, by test or by elimination, open the circuit.

    With n switches, action `i` tests switch `i`, and section tests follow. Other actions are left
    out. A verdict's `faults` are those switches, or the suspects that no test can tell apart.

        plan(DownProblem(parse("(AND a b c)", p=0.9, costs=[5, 1, 4])), "merit")
    """

    kind = "a circuit that is down"
    record_key = "down"
    verbs = ("test",)
    most_readings = 4

    @property
    def goal(self) -> str:
        return "find what opens the circuit"

    def conclusion(self, verdict: Verdict) -> str:
        """Where the user's own words give "open" another sense, the switch is named in those."""
        clause = f"the circuit is open because {verdict}"
        labels = {
            name: self.outcome_words(self.test_named(name)).labels[OPEN] for name in verdict.faults
        }
        own = [f"{name} {label}" for name, label in labels.items() if label != "open"]
        return f"{clause} (in your words: {some_of(own, 20)})" if own else clause

    def unexplained(self, test: int, outcome: int) -> InputError:
        return InputError(f"{super().unexplained(test, outcome)}, if the circuit is down")

    @cached_property
    def listed(self) -> list[int]:
        return [*self.network.listed, *range(self.size, len(self.actions))]

    @cached_property
    def _causes(self) -> Memo:
        return Memo(self.inference.room)

    def verdict(self, state: State) -> Verdict | None:
        if isinstance(state, Verdict):
            return state
        known, names = state.knowledge, self.network.names
        if causes := self._causes.of(self._causes_in, self._found(known).tobytes()):
            return causes
        if self.offered(known).any():
            return None
        is_open = self.prior.survey(known).switches[:, OPEN] * self.mattering(known)
        suspects = is_open > (DOUBT * is_open.max() if known.readings else 0)
        faults = tuple(names[switch] for switch in np.flatnonzero(suspects))
        return Verdict(f"one or more of {some_of(faults, 20)} is open", faults)

    def allows(self, state: State, test: int) -> bool:
        return test not in self.barred

    def is_over(self, state: State) -> bool:
        return isinstance(state, Verdict)

    def bears_out(self, state: State, words: str) -> bool:
        """Where more is known than the verdict needs, the words may name another cause."""
        if super().bears_out(state, words):
            return True
        if isinstance(state, Verdict):
            return False
        listed = re.sub(r"\s+(is|are) open$", "", words.strip(), flags=re.IGNORECASE)
        pieces, found = re.split(r",\s+|\s+and\s+", listed), self._found(state.knowledge)
        named = np.full(self.size, UNKNOWN, np.uint8)
        for piece in pieces:
            opened = np.flatnonzero(found == OPEN)
            meant = [at for at in opened if Verdict(self.network.names[at]).allows(piece)]
            if not meant:
                return False
            named[meant] = OPEN
        return self.inference.must_be(self.inference.circuit, OPEN, named)

    def deduced(self, state: State, test: int | None = None, outcome: int = 0) -> dict[int, int]:
        after = state if test is None else self.after(state, test, outcome)
        assert isinstance(state, Situation) and isinstance(after, Situation)
        before, now = (self.prior.survey(each.knowledge).switches for each in (state, after))
        is_news = ~now.all(axis=1) & (before.all(axis=1) | (test is None))
        return {
            at: int(now[at, OPEN] == 0) for at in np.flatnonzero(is_news).tolist() if at != test
        }

    def within_reach(self, state: State, skipped: frozenset[int]) -> bool:
        """At once, where switches that can be tested may be enough to open the circuit."""
        inference, lost = self.inference, [at for at in skipped | self.barred if at < self.size]
        if isinstance(state, Situation) and not self.network.formula.has_negated_switch:
            rest = inference.with_closed(inference.circuit, lost)
            if inference.given(state.knowledge, rest, OPEN):
                return True
        return super().within_reach(state, skipped)

    def _found(self, known: Knowledge) -> Ints:
        opened, closed = self.prior.survey(known).switches.T
        is_open = closed <= (DOUBT if known.readings else 0)
        return np.where(is_open, OPEN, np.where(opened, UNKNOWN, CLOSED)).astype(np.uint8)

    def _causes_in(self, found: bytes) -> Verdict | None:
        """Known switches that open the circuit by themselves; none to spare, unless many."""
        inference, values = self.inference, np.frombuffer(bytearray(found), np.uint8)
        may_open = OPEN in values or self.network.formula.has_negated_switch
        if not (may_open and inference.must_be(inference.circuit, OPEN, values)):
            return None
        only_open = np.where(values == OPEN, OPEN, UNKNOWN)
        if inference.must_be(inference.circuit, OPEN, only_open):
            values = only_open
        known = np.flatnonzero(values != UNKNOWN)
        for switch in known[::-1] if len(known) <= _MOST_TO_THIN else ():
            value, values[switch] = values[switch], UNKNOWN
            if not inference.must_be(inference.circuit, OPEN, values):
                values[switch] = value
        names = np.array(self.network.names, object)
        clauses = (_are(names[values == each].tolist(), OUTCOMES[each]) for each in (OPEN, CLOSED))
        words = ", and ".join(filter(None, clauses))
        return Verdict(words or "it is wired so", tuple(names[values != UNKNOWN]))

    def floor(self, state: State) -> float:
        if isinstance(state, Verdict) or self.verdict(state) is not None:
            return 0.0
        return float((self.costs + self.tolls(state.place))[self.offered(state.knowledge)].min())


def _are(names: list[str], outcome: str) -> str:
    if len(names) <= 1:
        return "".join(f"{name} is {outcome}" for name in names)
    every = f"{', '.join(names[:-1])} and {names[-1]}"
    return f"{every if len(names) <= 20 else some_of(names, 20)} are {outcome}"


def down_of(problem: Problem) -> Problem:
    """The question of why `problem`'s circuit is open, with an outage's own odds and prices."""
    if isinstance(problem, DownProblem):
        return problem
    if isinstance(problem, Outage):
        actions = (each for at, each in enumerate(problem.actions) if at not in problem.barred)
        parts = problem.network, actions, problem.access, problem.alarm
        down = DownProblem(*parts, problem.recovers).described((), problem.figure_units)
        down.call_out, down.call_out_time = problem.call_out, problem.call_out_time
        return down.given(dict(problem.history))
    if not isinstance(problem, Network):
        raise UnfitError(
            f"only a circuit can be down, and this is {problem.kind}; leave out --down"
        )
    tests = (replace(problem.action(at), cost=float(c)) for at, c in enumerate(problem.costs))
    return DownProblem(problem, tests).described((), problem.figure_units)


def auto(problem: DownProblem, meter: Meter) -> Iterator[Solution]:
    """The search for any problem, where it can get anywhere; else the rule."""
    if len(problem.useful_tests(problem.start)) > _MOST_SEARCHED:
        return iter([Solution(merit(problem))])
    most_steps = min(max(meter.effort, 0.1), 10) * _LAYOUT_WORK / step_work(problem)
    return optimal(problem, meter, lay_out=partial(unfold, most_nodes=most_steps))


def lay_out(
    problem: DownProblem, policy: Policy, most_steps: float, meter: Meter | None
) -> Diagram | None:
    return unfold(problem, policy, min(most_steps, _MOST_STEPS), meter)


def merit(problem: DownProblem) -> Policy:
    """Banks's pqH/C with the odds as the outage changes them, for sections as for switches.

    A test is worth the chance that it reads closed, times the chance that it reads open and the
    outage hangs on what it reads. An erring test is worth less by its Youden index, squared.
    """
    inference, size = problem.inference, problem.size
    trust = np.array([1 - action.miss - action.false_alarm for action in problem.actions]) ** 2

    def choose(state: Situation) -> int:
        known = state.knowledge
        survey, offered = problem.prior.survey(known), problem.offered(known)
        opened, closed = survey.tests.T
        hangs = opened.copy()
        blamed = np.append(survey.stages[:, OPEN], 0)[inference.stage_of]
        hangs[:size] = np.minimum(opened[:size], blamed) * inference.live(known, inference.circuit)
        gains = hangs * closed * trust
        tests = np.flatnonzero(offered & (gains > 0) if gains[offered].any() else offered)
        prices = problem.costs + problem.tolls(state.place)
        return int(tests[first_best(per_cost(gains[tests], prices[tests]))])

    return choose
