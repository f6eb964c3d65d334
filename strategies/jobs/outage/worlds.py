"""Simulating actions on an open circuit: one at a time, or a flowchart through many incidents.

`SwitchModel` reads its worlds through these kernels. A world is a row of bytes: 1 for each switch
that is closed, then 1 for each repair that may fail but will work, and then a seed for the luck of
erring tests. A mend changes the row. A test's *truth* is what it would read if it never erred.

The circuit and the sections that tests read are Boolean functions in one decision diagram. A
function is the number of its root, and the leaves 0 and 1 (TRUE) are also OPEN and CLOSED.
"""

from typing import NamedTuple

import numpy as np

from ....networks.arrays import Floats, Ints, Worlds
from ....networks.kernels import kernel
from ....networks.luck import luck
from ....networks.network import CLOSED, OPEN
from ....networks.paths import Paths
from ...knowledge import Inference
from ...knowledge.functions import IF_OPEN, LEVEL, TRUE

NONE = -1
"""In place of a function, a column or a step, where there is none."""


class CircuitArrays(NamedTuple):
    """The circuit and what each action does to it, for kernels."""

    functions: Ints
    """A row for each node: its LEVEL, its child IF_OPEN, and next to that its child if closed."""
    switch_at: Ints
    """The switch on each level of that diagram."""
    circuit: int
    """The root of the whole circuit."""
    reads: Ints
    """The root of the function that each test reads, and NONE for each mend."""
    errors: Floats
    """`errors[test, truth]` is the chance of a wrong reading, if the truth is OPEN or CLOSED."""
    success_column: Ints
    """The column of a world that says whether each repair works. NONE for one that always does."""
    mend_starts: Ints
    mends: Ints
    """Action `a` closes the switches `mends[mend_starts[a] : mend_starts[a + 1]]`."""


def circuit_arrays(inference: Inference) -> CircuitArrays:
    actions = inference.actions
    switch_at = np.zeros(inference.depth, np.int64)
    switch_at[inference.levels] = np.arange(inference.size)
    is_test = [action.verb == "test" for action in actions]
    success_column = np.full(len(actions), NONE)
    unsure = inference.unsure_repairs
    success_column[unsure] = inference.size + np.arange(len(unsure))
    mended = [[] if is_test[at] else switches for at, switches in enumerate(inference.switches_of)]
    return CircuitArrays(
        functions=inference.functions.array,
        switch_at=switch_at,
        circuit=inference.circuit,
        reads=np.where(is_test, [*inference.reads.values()], NONE),
        errors=np.array([(action.miss, action.false_alarm) for action in actions], float),
        success_column=success_column,
        mend_starts=np.cumsum([0, *map(len, mended)]),
        mends=np.array([switch for switches in mended for switch in switches], np.int64),
    )


def walk_flowchart(circuit: CircuitArrays, tests: Ints, children: Ints, worlds: Worlds) -> Paths:
    """The actions that a flowchart takes in each world. The worlds are left as they are.

    Step i takes the action `tests[i]` and goes on to `children[i, outcome]`. The first step is 0.
    """
    # A rough count of loop steps, from which the kernel tells whether it is worth compiling.
    work = len(worlds) * (40 + 10 * min(len(tests), worlds.shape[1]))
    tests = np.array(tests, np.int32)
    children = np.array(children, np.int32)
    return Paths(*_walk.sized(work)(circuit, tests, children, np.array(worlds, np.uint8)))


@kernel
def _value(circuit: CircuitArrays, function: int, world: Worlds) -> int:
    """OPEN or CLOSED: the leaf that `world` reaches from the node `function`."""
    functions = circuit.functions
    while function > TRUE:
        switch = circuit.switch_at[functions[function, LEVEL]]
        function = int(functions[function, IF_OPEN + world[switch]])
    return function


@kernel
def act(circuit: CircuitArrays, world: Worlds, attempts: Ints, action: int) -> int:
    """Take `action` in a `world` whose circuit is open, and return its outcome.

    A mend closes its switches in `world`, and its outcome is the state of the whole circuit. A test
    that may err adds 1 to `attempts[action]`. It errs if its `luck`, a uniform number fixed by the
    world's seed, the test and that count, is below its chance of error.
    """
    if circuit.reads[action] == NONE:
        is_changed = False
        if circuit.success_column[action] == NONE or world[circuit.success_column[action]]:
            for at in range(circuit.mend_starts[action], circuit.mend_starts[action + 1]):
                is_changed |= world[circuit.mends[at]] == OPEN
                world[circuit.mends[at]] = CLOSED
        return _value(circuit, circuit.circuit, world) if is_changed else OPEN
    truth = _value(circuit, int(circuit.reads[action]), world)
    if not circuit.errors[action, truth]:
        return truth
    attempts[action] += 1
    errs = luck(world, action, int(attempts[action])) < circuit.errors[action, truth]
    return 1 - truth if errs else truth


@kernel
def _walk(circuit: CircuitArrays, tests: Ints, children: Ints, worlds: Worlds) -> tuple[Ints, Ints]:
    """Follow a flowchart's `tests` and `children` in each of the `worlds`, which mends change.

    It returns `taken` and `starts`: incident i takes the actions
    `taken[starts[i] : starts[i + 1]]`. An incident ends when a mend closes the circuit, at a
    negative child, or after `most_steps`, a generous limit past which it is taken to be going round
    for ever.
    """
    taken = np.empty(len(worlds) + 16, np.int32)  # a first guess, which doubles when it is full
    starts = np.zeros(len(worlds) + 1, np.int64)
    attempts = np.zeros(len(circuit.reads), np.int64)
    most_steps = 1000 + 100 * len(tests)
    steps = 0
    for incident in range(len(worlds)):
        node = 0 if len(tests) else NONE
        while node >= 0 and steps - starts[incident] < most_steps:
            if steps == len(taken):
                taken = np.concatenate((taken, taken))
            action = int(tests[node])
            taken[steps] = action
            steps += 1
            outcome = act(circuit, worlds[incident], attempts, action)
            is_cured = outcome == CLOSED and circuit.reads[action] == NONE
            node = NONE if is_cured else int(children[node, outcome])
        for step in range(starts[incident], steps):
            attempts[taken[step]] = 0
        starts[incident + 1] = steps
    return taken[:steps], starts
