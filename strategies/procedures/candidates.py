"""The choice of the worlds of a network in which the audit follows a flowchart.

The audit looks for a world that *defeats* a written procedure, by making a crew end wrongly or too
soon, take a forbidden step, or go round for ever. `switches.py` asks this module which worlds to
try. The audit checks each one itself, so a poor choice can only make it miss a defeat.

A small network has few enough worlds to list. For a larger one, bounded model checking looks for a
defeat directly, with a SAT solver (`Clauses`). Random testing then covers the defeats that lie too
deep for that search. Whenever the solver runs out of effort, it raises `UndecidedError`, and that
source of worlds just ends.

A world is given here as the set of its open switches, by their levels in the BDD. A *drawn* world
is a row of an array instead. Its first columns are the switches in the network's order, with 1 for
closed.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import TypeAlias

import numpy as np

from ...networks.arrays import Bools, Worlds
from ...networks.network import CLOSED, OPEN
from ...networks.problem import Problem
from ..core.diagram import Diagram
from ..effort.budget import Meter
from ..jobs.outage.restoring import RestoreJob, is_restore_job
from ..knowledge import Inference, Prior
from ..knowledge.clauses import Clauses, UndecidedError, negated
from ..knowledge.encoding import Encoding
from .bounded_checking import JobLogic, defeating_levels
from .tuning import AuditTuning

OpenLevels: TypeAlias = frozenset[int]


def candidate_worlds(
    problem: Problem, diagram: Diagram, logic: JobLogic, meter: Meter, tuning: AuditTuning
) -> Iterator[OpenLevels]:
    """Possible worlds, in the order in which to try them. Each is found only when asked for."""
    if logic.inference.size <= tuning.few_switches:
        with suppress(UndecidedError):
            # The fewest faults come first, so that a refusal names the simplest defeat.
            yield from sorted(_every_world(logic, meter, tuning), key=len)
        return
    with suppress(UndecidedError):
        yield from _defeating_worlds(problem, diagram, logic, meter, tuning)
    rng = np.random.default_rng(0)
    if logic.restores:
        assert is_restore_job(problem)
        yield from _unrestored_outages(problem, diagram, rng, meter, tuning)
    yield from _rare_worlds(logic, rng, tuning)


def _every_world(logic: JobLogic, meter: Meter, tuning: AuditTuning) -> Iterator[OpenLevels]:
    """Every world that agrees with what is known at the start.

    This is all-solutions SAT with blocking clauses. After each solution, a new clause requires that
    some switch differs from it.
    """
    levels = logic.inference.levels.tolist()
    clauses = Clauses(tuning.search_effort, meter)
    world = Encoding(logic.inference.functions, clauses)
    world.require_possible(logic.known)
    is_open = [world.is_open(level) for level in levels]
    while clauses.is_satisfiable():
        yield frozenset(world.open_levels()).intersection(levels)
        differs = [negated(each) if clauses.holds(each) else each for each in is_open]
        clauses.require(*differs)


def _defeating_worlds(
    problem: Problem, diagram: Diagram, logic: JobLogic, meter: Meter, tuning: AuditTuning
) -> Iterator[OpenLevels]:
    """Search for a defeat with no repair or misreading on the way, then with one, and so on."""
    actions = map(problem.actions.__getitem__, set(diagram.tests.tolist()))
    has_events = any(action.mends or action.errs for action in actions)
    most_events = tuning.most_events if has_events else 0
    most_spent = meter.spent + tuning.search_effort
    for events in range(most_events + 1):
        clauses = Clauses(most_spent - meter.spent, meter)
        levels = defeating_levels(logic, diagram, events, clauses)
        if levels is not None:
            yield frozenset(levels).intersection(logic.inference.levels.tolist())


def _unrestored_outages(
    problem: RestoreJob,
    diagram: Diagram,
    rng: np.random.Generator,
    meter: Meter,
    tuning: AuditTuning,
) -> Iterator[OpenLevels]:
    """Draw many outages at their true chances, and yield those that the flowchart leaves open."""
    inference = problem.model.inference
    wanted = min(tuning.usual_sample, tuning.most_sampled_cells // inference.size)
    tried = 0
    while tried < wanted and not meter.stop:
        # The batches start small and double. A walk that goes round for ever takes long to be
        # broken off, so a large batch of those would waste much work.
        batch = min(max(tried, tuning.first_batch), tuning.largest_batch)
        worlds = problem.draw(rng, batch)
        tried += len(worlds)
        for world in worlds[~_is_restored(problem, diagram, worlds)]:
            yield _open_levels(inference, world)


def _is_restored(problem: RestoreJob, diagram: Diagram, worlds: Worlds) -> Bools:
    """Whether the circuit of each world is closed after the problem's own fast walk through it.

    The walk gives the actions of all worlds end to end, in `paths.tests`. Each mend among them
    closes its switches in a copy of its world. A repair that may fail has a column of the world,
    which says whether it works there.
    """
    inference = problem.model.inference
    paths = problem.sampler.walk(diagram.tests, diagram.children, worlds)
    world_of_step = np.repeat(np.arange(len(worlds)), paths.lengths)
    is_repair = ~problem.model.is_test[paths.tests]
    repairs = paths.tests[is_repair]
    world_of_repair = world_of_step[is_repair]
    switches = worlds[:, : inference.size].copy()
    for repair in np.unique(repairs).tolist():
        rows = world_of_repair[repairs == repair]
        if repair in inference.unsure_repairs:
            works = worlds[rows, problem.model.arrays.success_column[repair]] > 0
            rows = rows[works]
        switches[np.ix_(rows, inference.switches_of[repair])] = CLOSED
    return problem.model.plain.is_closed(switches)


def _rare_worlds(
    logic: JobLogic, rng: np.random.Generator, tuning: AuditTuning
) -> Iterator[OpenLevels]:
    """Distinct possible worlds with few faults and with many, whatever their true chances.

    Each sample gives every switch the same artificial chance of being open, and is drawn given what
    is known at the start.
    """
    inference = logic.inference
    samples = []
    for chance in (1 / inference.size, *tuning.rare_chances):
        q = np.full(inference.size, chance)
        prior = Prior(inference, 1 - q, q, None)
        samples.append(prior.draw(logic.known, rng, tuning.rare_sample))
    # The samples take turns, so that each is tried even if the work runs out early.
    interleaved = np.stack(samples, axis=1).reshape(-1, samples[0].shape[1])
    yield from dict.fromkeys(_open_levels(inference, world) for world in interleaved)


def _open_levels(inference: Inference, world: Worlds) -> OpenLevels:
    """The open switches of one drawn world, whose first columns are the switches."""
    is_open = world[: inference.size] == OPEN
    return frozenset(inference.levels[is_open].tolist())
