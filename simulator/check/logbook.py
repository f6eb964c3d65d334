"""The events of the check job, for the log.

The simulation itself keeps only the totals of each check. So if a log is wanted, `experiment.py`
has each check followed through its plan once more here, step by step.
"""

from collections import Counter

from ...networks.arrays import Worlds
from ..events import Event, Log
from .batch import Checker
from .depot import OnStart


def check_logger(log: Log, checker: Checker, first_history: int, circuits: int) -> OnStart:
    """A function that logs one check of the strategy that `checker` holds.

    It serves the histories from `first_history` on that are simulated together, each of which has
    `circuits` circuits. It is given when the check arrived, when it began, its *lane* and its
    world. A lane is the history's place among those histories × `circuits` + the circuit.
    """
    entrant = checker.entrant
    problem = entrant.problem
    agreement = problem.agreement
    checks_so_far = Counter[int]()

    def write(arrived: float, time: float, lane: int, world: Worlds) -> None:
        if arrived < 0:  # the warm-up
            return
        history, circuit = divmod(lane, circuits)
        checks_so_far[history] += 1
        # The first four fields of each event: strategy, replication, circuit and check, from 1.
        source = entrant.name, first_history + history + 1, circuit + 1, checks_so_far[history]
        log(Event(*source, arrived, "arrival"))
        log(Event(*source, time, "start", cost=agreement.call_out))
        paths = entrant.walk(world[None])
        observe = problem.sampler.observer(world)
        state = problem.start
        # A path has its own durations and prices only where they depend on the state.
        durations = checker.durations[paths.tests] if paths.durations is None else paths.durations
        prices = problem.costs[paths.tests] if paths.prices is None else paths.prices
        steps = zip(paths.tests.tolist(), durations.tolist(), prices.tolist(), strict=True)
        for test, duration, price in steps:
            time += duration
            outcome = observe(state, test)
            reading = problem.outcomes(test)[outcome]
            log(Event(*source, time, "test", problem.names[test], reading, price))
            state = problem.after(state, test, outcome)
        penalty = agreement.penalty_after(float(durations.sum()))
        log(Event(*source, time, "verdict", "", str(problem.verdict(state)), penalty))

    return write
