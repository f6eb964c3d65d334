"""Following a flowchart through many worlds at once, and pricing the paths."""

from itertools import count
from typing import TYPE_CHECKING

import numpy as np

from ...networks.arrays import Ints, Worlds
from ...networks.errors import InputError
from ...networks.paths import Paths
from ...networks.problem import MOST_REPEATS

if TYPE_CHECKING:
    from .problem import FieldProblem


def walk(problem: "FieldProblem", tests: Ints, children: Ints, worlds: Worlds) -> Paths:
    """All incidents take their first step together, then their second, and so on."""
    going = np.arange(len(worlds) if len(tests) else 0)
    nodes, times = np.zeros_like(going), np.zeros((len(going), len(problem.names)), np.int32)
    mends = np.array([bool(action.mends) for action in problem.actions])
    incidents, taken = [going[:0]], [tests[:0]]
    # Where every action shows the same each time, a second visit to a step starts an endless round.
    most_steps = len(tests) if problem.is_exact else len(tests) + MOST_REPEATS
    while len(going):
        if len(taken) > most_steps:
            raise InputError(f"the plan goes round for ever at step {nodes[0] + 1}; mend it")
        incidents.append(going)
        taken.append(actions := tests[nodes])
        is_work = actions < len(problem.work)
        going, nodes, actions = going[is_work], nodes[is_work], actions[is_work].astype(np.int64)
        outcomes = problem.read(worlds[going], actions, times[going, actions])
        times[going, actions] += 1
        nodes = children[nodes, outcomes]
        goes_on = (nodes >= 0) & ~(mends[actions] & (outcomes == 1))
        going, nodes = going[goes_on], nodes[goes_on]
    owners = np.concatenate(incidents)
    starts = np.append(0, np.bincount(owners, minlength=len(worlds)).cumsum())
    return Paths(np.concatenate(taken)[owners.argsort(kind="stable")].astype(np.int32), starts)


def priced(problem: "FieldProblem", paths: Paths, worlds: Worlds) -> Paths:
    """With errands, and with the whole cost of each verdict that is wrong in its world."""
    tests, starts, lengths = paths.tests, paths.starts[:-1], paths.lengths
    spent = np.column_stack((problem.costs, problem.durations))[tests]
    numbers, places = {problem.start.place: 0}, np.zeros(len(worlds), np.int64)
    for depth in count() if problem.access.setups or problem.access.routes else ():
        if not len(going := np.flatnonzero(lengths > depth)):
            break
        steps, known = starts[going] + depth, list(numbers)
        moves, which = np.unique(places[going] * len(problem.names) + tests[steps], False, True)
        pairs = (divmod(move, len(problem.names)) for move in moves.tolist())
        errands = [problem.tariff.errand(known[place], test) for place, test in pairs]
        tolls = [(each.price, sum(chore.duration for chore in each.chores)) for each in errands]
        spent[steps] += np.array(tolls)[which]
        ends = [numbers.setdefault(each.place, len(numbers)) for each in errands]
        places[going] = np.array(ends)[which]
    if problem.conclusions:
        fines = problem.mistakes(paths, worlds) * (problem.wrong_verdict_cost or 0)
        spent[paths.starts[1:] - 1, 0] = fines
    return Paths(tests, paths.starts, *spent.T.copy())
