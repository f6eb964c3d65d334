"""The least expected cost of one incident, by a dynamic program over all that a crew can know.

Which states can occur depends on the structure alone, so their graph is built once. An alarm only
weighs it. A state's value is its cost to go times its chance, so nothing is divided.
"""

from typing import NamedTuple

import numpy as np

from ...networks.arrays import Floats, Ints
from ...networks.errors import LimitError
from ...networks.kernels import kernel
from ..policy import Solution
from ..ties import TOLERANCE
from .fault_sets import MOST_ENUMERATED, fault_sets
from .problem import RestoreProblem
from .suspect import suspect
from .wiring import Known, Wiring

MOST_STATES = 60_000

NOWHERE = -1
"""For an outcome that ends the incident or cannot occur. It indexes a spare value of 0."""


class Graph(NamedTuple):
    """Every state comes before those that follow it."""

    step_start: Ints
    steps: Ints
    """State `s` offers `steps[step_start[s] : step_start[s + 1]]`."""
    if_good: Ints
    if_replaced: Ints
    """The next state for each of `steps`."""
    set_start: Ints
    sets: Ints
    """The fault sets that fit each state, laid out like its steps."""


class States(NamedTuple):
    graph: Graph
    numbers: dict[tuple[int, int], int]
    """By the masks of good and of replaced switches."""


def optimal(problem: RestoreProblem) -> Solution:
    if (solution := solved_within(problem, MOST_STATES)) is None:
        raise LimitError(
            f"an optimal restore plan needs at most {MOST_ENUMERATED} switches and "
            f"{MOST_STATES:,} states of knowledge, or a plain series; use auto or suspect"
        )
    return solution


def solved_within(problem: RestoreProblem, most_states: int) -> Solution | None:
    wiring, fast = problem.wiring, suspect(problem)
    if wiring.in_series:
        return Solution(fast, proven_optimal=True)
    if (states := states_of(wiring, most_states)) is None:
        return None
    graph, numbers = states
    weights = fault_sets(wiring).weights(problem.alarm).sum(axis=1)
    chances = np.append(np.add.reduceat(weights[graph.sets], graph.set_start) / weights.sum(), 0)
    best = _best_steps.sized(len(graph.steps))(graph, chances, np.array(problem.costs))

    def choose(state: Known) -> int:
        number = numbers.get((state.good, state.replaced))
        return fast(state) if number is None or state.found is not None else int(best[number])

    return Solution(choose, proven_optimal=True)


def states_of(wiring: Wiring, most: int) -> States | None:
    """None if there are more than `most`."""
    if (States, most) not in wiring.memo:
        small = wiring.size <= MOST_ENUMERATED
        wiring.memo[States, most] = _explore(wiring, most) if small else None
    return wiring.memo[States, most]


def _explore(wiring: Wiring, most: int) -> States | None:
    """Breadth first. Each step settles one more switch, so no step leads back."""
    faults = fault_sets(wiring)
    states = [wiring.start]
    sets: list[Ints] = [np.arange(len(faults.masks))]
    numbers = {(0, 0): 0}
    rows: list[tuple[int, int, int]] = []
    step_start = [0]

    def following(number: int, switch: int, is_good: bool) -> int:
        known, bit = states[number], 1 << switch
        key = (known.good | bit, known.replaced) if is_good else (known.good, known.replaced | bit)
        if key not in numbers:
            fitting = faults.fitting(*key, sets[number])
            numbers[key] = len(states) if len(fitting) else NOWHERE
            if len(fitting):
                rest = wiring.after_good(known, switch).rest
                states.append(known._replace(rest=rest, good=key[0], replaced=key[1]))
                sets.append(fitting)
        return numbers[key]

    for number, known in enumerate(states):
        if len(states) > most:
            return None
        for step in wiring.steps_in(known.rest):
            if step >= wiring.size:
                rows.append((step, NOWHERE, NOWHERE))
            else:
                rows.append((step, following(number, step, True), following(number, step, False)))
        step_start.append(len(rows))
    steps, if_good, if_replaced = np.array(rows).T.copy()
    set_start = np.cumsum([0, *map(len, sets[:-1])])
    graph = Graph(
        np.array(step_start), steps, if_good, if_replaced, set_start, np.concatenate(sets)
    )
    return States(graph, {key: number for key, number in numbers.items() if number != NOWHERE})


@kernel
def _best_steps(graph: Graph, chances: Floats, costs: Floats) -> Ints:
    size, count = len(costs) // 2, len(graph.set_start)
    values, best = np.zeros(count + 1), np.zeros(count, np.int64)
    for state in range(count - 1, -1, -1):
        values[state] = np.inf
        for slot in range(graph.step_start[state], graph.step_start[state + 1]):
            step, good = graph.steps[slot], graph.if_good[slot]
            value = chances[state] * costs[step] + values[good] + values[graph.if_replaced[slot]]
            if step < size:
                value += max(chances[state] - chances[good], 0.0) * costs[size + step]
            if value < values[state] * (1 - TOLERANCE):
                values[state], best[state] = value, step
    return best
