"""The worlds of a network: the switches that are open, and the repairs that have failed."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ...networks.arrays import Worlds
from ...networks.errors import LimitError
from ...networks.network import CLOSED, OPEN, VERDICTS, only_open
from ...networks.problem import Problem, Verdict
from ..diagram import Diagram
from ..following import DONE
from ..knowledge import Inference, Prior
from ..knowledge.encoding import Encoding
from ..knowledge.functions import TRUE
from ..restore.outage import Outage, Situation
from ..search.budget import Meter
from ..search.clauses import Clauses, UndecidedError, negated
from .walks import Job, defeating_levels
from .worlds import Showing

FEW_SWITCHES = 8
"""Up to these, every world is tried."""

MOST_TURNS, SEARCH_EFFORT = 3, 1.0
"""The repairs and misreadings that the search allows before a defeat, and its work in all."""

SAMPLE, SAMPLED_CELLS, RARE_SAMPLE = 32_768, 3_000_000, 200
"""The usual incidents that are tried, unless they have more switches in all; and the rare ones."""


class Setting(NamedTuple):
    opened: frozenset[int]
    """The levels of the open switches."""
    failed: frozenset[int] = frozenset()


def of_check(problem: Problem, diagram: Diagram) -> "Switches | None":
    """None for a network that is too large for a decision diagram of its own."""
    network = problem.switch_network
    assert network is not None
    count = len(problem.names) - len(problem.conclusions)
    try:
        inference = Inference(network, [problem.action(test) for test in range(count)])
    except LimitError:
        return None
    right_where = _never_right if problem.conclusions else _right_verdicts
    job = Job(inference, inference.nothing, False, right_where)
    return Switches(problem, diagram, network.names, job)


def of_outage(problem: Outage, diagram: Diagram) -> "Switches | None":
    """None once something has been mended: what is known then speaks of a world that is past."""
    is_test = (problem.is_test[problem.test_named(name)] for name, _ in problem.history)
    if not isinstance(problem.start, Situation) or not all(is_test):
        return None
    restores = not problem.is_test.all()
    right_where = _never_right if restores else _right_if_said
    job = Job(problem.inference, problem.start.knowledge, restores, right_where, problem.barred)
    return Switches(problem, diagram, problem.network.names, job)


def _never_right(claim: Verdict | None) -> Sequence[int]:
    """Where only a repair or a conclusion ends the work."""
    return ()


def _right_verdicts(claim: Verdict | None) -> Sequence[int]:
    if claim in (None, DONE):
        return OPEN, CLOSED
    return [truth for truth in (OPEN, CLOSED) if VERDICTS[truth].allows(str(claim))]


def _right_if_said(claim: Verdict | None) -> Sequence[int]:
    return () if claim is None else (OPEN, CLOSED)


class Switches:
    def __init__(self, problem: Problem, diagram: Diagram, names: Sequence[str], job: Job) -> None:
        self._problem, self._diagram, self._names, self._job = problem, diagram, names, job
        self._inference = job.inference
        self._levels: list[int] = job.inference.levels.tolist()

    # The worlds to try

    def candidates(self, meter: Meter) -> Iterator[Setting]:
        if len(self._levels) <= FEW_SWITCHES:
            with suppress(UndecidedError):
                yield from sorted(self._every_world(meter), key=lambda world: len(world.opened))
            return
        with suppress(UndecidedError):
            yield from self._searched(meter)
        rng = np.random.default_rng(0)
        if self._job.restores:
            yield from self._unrestored(rng, meter)
        yield from self._rare(rng)

    def _every_world(self, meter: Meter) -> Iterator[Setting]:
        clauses = Clauses(SEARCH_EFFORT, meter)
        world = Encoding(self._inference.functions, clauses)
        world.require_possible(self._job.known)
        switches = [world.is_open(level) for level in self._levels]
        while clauses.is_satisfiable():
            yield Setting(frozenset(world.open_levels()).intersection(self._levels))
            clauses.require(*[negated(each) if clauses.holds(each) else each for each in switches])

    def _searched(self, meter: Meter) -> Iterator[Setting]:
        actions = map(self._problem.action, set(self._diagram.tests.tolist()))
        has_turns = any(action.mends or action.errs for action in actions)
        most_spent = meter.spent + SEARCH_EFFORT
        for turns in range(MOST_TURNS + 1 if has_turns else 1):
            clauses = Clauses(most_spent - meter.spent, meter)
            levels = defeating_levels(self._job, self._diagram, turns, clauses)
            if levels is not None:
                yield Setting(frozenset(levels).intersection(self._levels))

    def _unrestored(self, rng: np.random.Generator, meter: Meter) -> Iterator[Setting]:
        """The outages of a large sample that the problem's own quick walk leaves open."""
        problem, inference, diagram = self._problem, self._inference, self._diagram
        assert isinstance(problem, Outage)
        tried = 0
        while tried < min(SAMPLE, SAMPLED_CELLS // inference.size) and not meter.stop:
            # The batches start small, as a walk that goes round is only broken off late.
            worlds = problem.draw(rng, min(max(tried, 16), 4096))
            tried += len(worlds)
            paths = problem.walk(diagram.tests, diagram.children, worlds)
            incidents = np.repeat(np.arange(len(worlds)), paths.lengths)
            is_mend = ~problem.is_test[paths.tests]
            incidents, mends = incidents[is_mend], paths.tests[is_mend]
            closed = worlds[:, : inference.size].copy()
            for mend in np.unique(mends).tolist():
                rows = incidents[mends == mend]
                if mend in inference.chancy:
                    rows = rows[worlds[rows, problem.workplace.luck[mend]] > 0]
                closed[np.ix_(rows, inference.touched[mend])] = CLOSED
            yield from map(self._setting, worlds[~problem.network.is_closed(closed)])

    def _rare(self, rng: np.random.Generator) -> Iterator[Setting]:
        """Possible worlds with few faults and with many, whatever the figures of the switches."""
        size, drawn = self._inference.size, []
        for share in 1 / size, 0.1, 0.5, 0.9:
            q = np.full(size, share)
            prior = Prior(self._inference, 1 - q, q, None)
            drawn.append(prior.draw(self._job.known, rng, RARE_SAMPLE))
        in_turn = np.stack(drawn, axis=1).reshape(-1, drawn[0].shape[1])
        yield from dict.fromkeys(map(self._setting, in_turn))

    def _setting(self, world: Worlds) -> Setting:
        levels = self._inference.levels
        return Setting(frozenset(levels[world[: len(levels)] == OPEN].tolist()))

    # What is seen in one of them

    def showings(self, world: Setting, test: int) -> list[Showing]:
        inference = self._inference
        action = inference.actions[test]
        if not action.mends:
            truth = self._value(inference.reads[test], world)
            may_err = action.false_alarm if truth == CLOSED else action.miss
            misreading = [Showing(1 - truth, truth, world)] if may_err else []
            return [Showing(truth, truth, world), *misreading]
        left = world.opened.difference(self._levels[at] for at in inference.touched[test])
        if left == world.opened or test in world.failed:
            return [Showing(OPEN, OPEN, world)]
        mended = world._replace(opened=left)
        outcome = self._value(inference.circuit, mended)
        success = Showing(outcome, outcome, None if outcome == CLOSED else mended)
        failure = Showing(OPEN, OPEN, world._replace(failed=world.failed | {test}))
        return [success, failure] if action.success < 1 else [success]

    def is_in_doubt(self, world: Setting, test: int) -> bool:
        inference = self._inference
        if not inference.actions[test].needs_proof:
            return test in self._job.barred
        return self._levels[inference.touched[test][0]] not in world.opened

    def is_surely_right(self, world: Setting, claim: Verdict | None) -> bool:
        right = self._job.right_where(claim)
        return len(right) == 1 and self._value(self._inference.circuit, world) in right

    def in_words(self, world: Setting) -> str:
        pairs = zip(self._names, self._levels, strict=True)
        names = [name for name, level in pairs if level in world.opened]
        return f"{' and '.join(names)} open" if self._job.restores else only_open(names)

    def _value(self, function: int, world: Setting) -> int:
        rows = self._inference.functions.rows
        while function > TRUE:
            level, if_open, if_closed, _ = rows[function]
            function = if_open if level in world.opened else if_closed
        return function
