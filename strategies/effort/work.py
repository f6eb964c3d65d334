"""A cost model of the program itself: roughly how many microseconds each operation takes.

These figures are called *work*. They are counted, not timed, so that results repeat on every
machine. Searches charge them to their meters, and they set the sizes of samples and diagrams. A
wrong figure makes a job longer or shorter, but never biases what is estimated.

Each function has a default that suits any problem, and a kind of problem may register its own. The
numbers in the formulas are rough estimates of time. For example, `10 + len(names) / 2` means an
overhead of 10 microseconds, and one more for every 2 actions. `node_count` is the size of a
network's binary decision diagram (BDD).

A *walk* follows a plan through drawn incidents, and a *gauge* estimates its cost from them.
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
"""The work that laying a plan out as a flowchart may take, before its cost is sampled instead."""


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
    if matrix.has_unknowns:  # cells that may show any outcome
        return 150 + len(matrix.names) / 4
    return 50


def diagram_work(nodes: int) -> float:
    """The work of choosing a test on a BDD of so many nodes, and following both outcomes."""
    return 25 + nodes / 10


# One incident

_USUAL_PATH = 20
"""An incident is taken to have a step for each action, up to this many."""

_LOOK_UP_WORK = 0.2
"""The work of one incident where the plan has a diagram, in which its path is just looked up."""

_FAST_WALK_GAIN = 20
"""The walk of a rule on a network is taken to be this many times as fast as a step in Python for
each switch."""

_SMALL_NETWORK = 24
"""A general network with up to this many switches is taken to have a plan with a diagram."""

_SMALL_SERIES_PARALLEL = 40
"""The same for a series-parallel network."""


@singledispatch
def walk_work(problem: Problem) -> float:
    """The work of following a usual plan through one incident, for sizing a sample of them."""
    return min(len(problem.names), _USUAL_PATH) * step_work(problem)


@walk_work.register
def _network_walk(network: Network) -> float:
    size = len(network.names)
    if size <= _SMALL_NETWORK:
        return _LOOK_UP_WORK
    return size * step_work(network) / _FAST_WALK_GAIN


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
    """A lower bound on the steps of any plan's diagram. With room for fewer, none is attempted."""
    return 0


@fewest_steps.register
def _series_parallel_steps(network: SeriesParallel) -> int:
    # Banks's Theorem II: whatever the plan, some incident has every switch tested.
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
