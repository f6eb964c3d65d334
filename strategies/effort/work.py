"""Rough microseconds that things take. They size samples and tables, and never shift an answer.

They are counted, not timed, so that results repeat on every machine.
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


@singledispatch
def step_work(problem: Problem) -> float:
    """For one step from state to state."""
    return 10 + len(problem.names) / 2


@singledispatch
def fewest_steps(problem: Problem) -> int:
    """In any diagram."""
    return 0


def diagram_work(nodes: int) -> float:
    """To choose a test on a binary decision diagram, and to follow both of its outcomes."""
    return 25 + nodes / 10


step_work.register(SeriesParallel, lambda network: 10 + len(network.names) / 200)
fewest_steps.register(SeriesParallel, lambda network: len(network.names))  # Theorem II
step_work.register(BddNetwork, lambda network: diagram_work(network.node_count))
step_work.register(KOutOfN, lambda network: 15 + len(network.names) / 2 + network.node_count / 200)
step_work.register(DMatrix, lambda dm: 150 + len(dm.names) / 4 if dm.has_unknowns else 50)


@singledispatch
def walk_work(problem: Problem) -> float:
    """For a usual plan to deal with one incident."""
    return min(len(problem.names), 20) * step_work(problem)


@walk_work.register
def _(network: Network) -> float:
    size = len(network.names)
    return 0.2 if size <= 24 else size * step_work(network) / 20


walk_work.register(SeriesParallel, lambda net: 0.2 if len(net.names) <= 40 else len(net.names) / 4)
walk_work.register(DMatrix, lambda matrix: 0.2 + len(matrix.names) / 500)


@dataclass(frozen=True)
class Weighed(Generic[Result]):
    """A policy with the work of one choice, or a walk with the work of one test."""

    function: Callable[[Any], Result]
    work: float

    def __call__(self, argument: Any) -> Result:
        return self.function(argument)


def work_of(function: object, usual: float = 0) -> float:
    return function.work if isinstance(function, Weighed) else usual


def choice_work(problem: Problem, policy: object) -> float:
    """To choose an action and take it."""
    return step_work(problem) + work_of(policy)
