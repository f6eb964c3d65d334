"""A cost model of the program itself: roughly how many microseconds each operation takes.

These figures are called *work*. They are counted, not timed, so that results repeat on every
machine. They set the sizes of samples and tables, and never what is estimated.

Each function has a default that suits any problem, and a kind of problem may register its own.
The formulas are rough: a fixed overhead, and a part that grows with the size of the problem.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import singledispatch
from typing import Any, Generic, TypeVar

from ...networks.general import BddNetwork, KOutOfN
from ...networks.matrix import DMatrix
from ...networks.network import Network
from ...networks.problem import Problem
from ...networks.series_parallel import SeriesParallel

Result = TypeVar("Result")

MICROSECONDS_PER_EFFORT = 1e6
"""The work in one unit of a budget's effort, which is about a second."""

DIAGRAM_WORK = 3e6
"""The work that laying a plan out as a diagram may take, before its cost is sampled instead."""


# One step


@singledispatch
def step_work(problem: Problem) -> float:
    """The work of going from one state to the next."""
    return 10 + len(problem.names) / 2


@step_work.register
def _series_parallel_step(network: SeriesParallel) -> float:
    return 10 + len(network.names) / 200


@step_work.register
def _bdd_step(network: BddNetwork) -> float:
    return diagram_work(network.node_count)


@step_work.register
def _k_out_of_n_step(network: KOutOfN) -> float:
    return 15 + len(network.names) / 2 + network.node_count / 200


@step_work.register
def _matrix_step(matrix: DMatrix) -> float:
    return 150 + len(matrix.names) / 4 if matrix.has_unknowns else 50


def diagram_work(nodes: int) -> float:
    """The work of choosing a test on a binary decision diagram, and following both outcomes."""
    return 25 + nodes / 10


# One incident

_USUAL_PATH = 20
"""An incident is taken to have a step for each action, up to this many."""

_LOOK_UP_WORK = 0.2
"""The work of one incident where the plan has a diagram, in which its path is just looked up."""

_SMALL_NETWORK = 24
_SMALL_SERIES_PARALLEL = 40
"""With up to so many switches, a plan is taken to have a diagram."""


@singledispatch
def walk_work(problem: Problem) -> float:
    """The work of following a usual plan through one incident."""
    return min(len(problem.names), _USUAL_PATH) * step_work(problem)


@walk_work.register
def _network_walk(network: Network) -> float:
    size = len(network.names)
    return _LOOK_UP_WORK if size <= _SMALL_NETWORK else size * step_work(network) / 20


@walk_work.register
def _series_parallel_walk(network: SeriesParallel) -> float:
    size = len(network.names)
    return _LOOK_UP_WORK if size <= _SMALL_SERIES_PARALLEL else size / 4


@walk_work.register
def _matrix_walk(matrix: DMatrix) -> float:
    return _LOOK_UP_WORK + len(matrix.names) / 500


# One diagram


@singledispatch
def fewest_steps(problem: Problem) -> int:
    """A number of steps that every diagram must have. With room for fewer, none is attempted."""
    return 0


@fewest_steps.register
def _series_parallel_steps(network: SeriesParallel) -> int:
    # Theorem II: whatever the plan, some incident has every switch tested.
    return len(network.names)


# Functions that state their own work


@dataclass(frozen=True)
class Weighed(Generic[Result]):
    """A function that is labelled with its work, for `work_of` to read.

    For a policy that is the work of one choice. For a walk or a gauge it is that of one test.
    """

    function: Callable[[Any], Result]
    work: float

    def __call__(self, argument: Any) -> Result:
        return self.function(argument)


def work_of(function: object, usual: float = 0) -> float:
    """The work that `function` is labelled with, or `usual` if it is not `Weighed`."""
    return function.work if isinstance(function, Weighed) else usual


def choice_work(problem: Problem, policy: object) -> float:
    """The work of choosing an action by `policy`, and of taking it."""
    return step_work(problem) + work_of(policy)
