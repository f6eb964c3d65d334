"""Monte Carlo simulation of one plan: the steps that it takes in each of some drawn incidents.

A world is the truth of one incident, as a row of bytes that `Problem.draw` makes. It fixes the
outcome of every action that any plan could take, so plans can be compared on the same incidents.
"""

from bisect import bisect
from collections import Counter
from collections.abc import Callable
from itertools import accumulate
from typing import Any, TypeAlias

import numpy as np

from .arrays import Bools, Ints, Worlds
from .errors import InputError
from .luck import luck
from .paths import Paths, look_up_paths
from .process import Process

MOST_REPEATS = 100_000
"""Steps in one incident, past which a plan is taken never to end."""

Observer: TypeAlias = Callable[[Any, int], int]
"""One incident. It is told each state and action in turn, and answers with the outcome."""


class Sampler:
    """For any problem. A world is only a seed, and each outcome is drawn by its chance."""

    def __init__(self, problem: Process) -> None:
        self.problem = problem

    def observer(self, world: Worlds) -> Observer:
        attempts = Counter[int]()

        def observe(state: Any, test: int) -> int:
            attempts[test] += 1
            sums = list(accumulate(self.problem.chances(state, test)))
            drawn = luck(world, int(test), attempts[test]) * sums[-1]
            return bisect(sums, drawn, hi=len(sums) - 1)

        return observe

    def follow(self, policy: Callable[[Any], int], worlds: Worlds) -> Paths:
        """Ask `policy` for one action at a time in each world."""
        return self._step_through(worlds, lambda _, state: policy(state), lambda *_: 0)

    def walk(self, tests: Ints, children: Ints, worlds: Worlds) -> Paths:
        """Follow the arrays of a diagram that solves this problem, as they are written."""
        if not len(tests):
            return Paths(np.zeros(0, np.int32), np.zeros(len(worlds) + 1, np.int64))
        return self._step_through(worlds, lambda node, _: int(tests[node]), children.item)

    def mistakes(self, paths: Paths, worlds: Worlds) -> Bools:
        """Whether each path ends by guessing a verdict that is wrong in its world."""
        return np.zeros(len(worlds), np.bool_)

    def _step_through(
        self,
        worlds: Worlds,
        action_at: Callable[[int, Any], int],
        next_node: Callable[[int, int], int],
    ) -> Paths:
        """`action_at` takes a node and a state, and `next_node` a node and an outcome."""
        problem = self.problem
        steps: list[tuple[int, float, float]] = []
        starts = [0]
        for world in worlds:
            observe = self.observer(world)
            node = 0
            state = problem.start
            while node >= 0 and state is not None and not problem.verdict(state):
                test = action_at(node, state)
                outcome = observe(state, test)
                steps.append((test, problem.price(state, test), problem.duration(state, test)))
                node = next_node(node, outcome)
                state = problem.after(state, test, outcome)
                if len(steps) - starts[-1] > len(problem.names) + MOST_REPEATS:
                    name = problem.names[test]
                    raise InputError(f"the plan goes round for ever at {name}; mend it")
            starts.append(len(steps))
        tests, prices, durations = np.array(steps, float).reshape(-1, 3).T.copy()
        return Paths(tests.astype(np.int32), np.array(starts, np.int64), prices, durations)


class LookUpSampler(Sampler):
    """Where a world lists the outcome of each test, and each test has one price."""

    def observer(self, world: Worlds) -> Observer:
        return lambda state, test: int(world[test])

    def follow(self, policy: Callable[[Any], int], worlds: Worlds) -> Paths:
        paths = super().follow(policy, worlds)
        return Paths(paths.tests, paths.starts)

    def walk(self, tests: Ints, children: Ints, worlds: Worlds) -> Paths:
        return look_up_paths(tests, children, worlds)
