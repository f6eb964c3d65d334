"""A user's own strategy: loading it, and catching its mistakes where they are made."""

import runpy
import traceback
from collections.abc import Callable
from dataclasses import replace
from itertools import count
from numbers import Integral
from pathlib import Path
from typing import Any

from ..networks.errors import InputError, located, suggestion
from ..networks.problem import Problem
from .core.policy import Policy, Solution, Strategy

DOUBTED_CHOICES = 20
"""This many first choices are asked for again, to catch a strategy that chooses at random."""

REPEATS = 12
"""How often each is asked for again. A fair coin gives the same every time once in 4,096 tries."""


def load_function(file: str, name: str) -> Strategy:
    """Run the Python file that the user named, and take one function from it."""
    if not Path(file).is_file():
        raise InputError(f"{file}: no such file; check the path of the strategy")
    members = _guarded(file, runpy.run_path, file)
    functions = [key for key, value in members.items() if callable(value)]
    if name not in functions:
        raise InputError(f"{file}: there is no function {name!r}; {suggestion(name, functions)}")
    return members[name]


def checked(strategy: Strategy, name: str) -> Strategy:
    """`strategy`, refusing any choice that is not a useful test. It may answer with a name."""
    place = f"strategy {name}"

    def solve(problem: Problem) -> Policy:
        policy = _guarded(place, strategy, problem)
        if not callable(policy):
            raise InputError(f"{place}: it must return a function from a state to a test")

        choose = _checked_policy(problem, policy, place)
        return replace(policy, policy=choose) if isinstance(policy, Solution) else choose

    return solve


def _checked_policy(problem: Problem, policy: Callable[[Any], Any], place: str) -> Policy:
    """`policy`, with each answer checked. `place` opens the message of any error."""
    choices_made = count()

    def choose(state: Any) -> int:
        choice = _guarded(place, policy, state)
        if next(choices_made) < DOUBTED_CHOICES:
            _refuse_if_random(policy, state, choice, place)
        if isinstance(choice, str):
            with located(place):
                choice = problem.test_named(choice)
        if not isinstance(choice, Integral) or not problem.is_useful(state, int(choice)):
            raise InputError(
                f"{place}: it chose {choice!r}; choose one of problem.useful_tests(state)"
            )
        return int(choice)

    return choose


def _refuse_if_random(policy: Policy, state: Any, first_choice: object, place: str) -> None:
    for _ in range(REPEATS):
        if _guarded(place, policy, state) != first_choice:
            raise InputError(
                f"{place}: it gives different answers in one state, so it has no one plan; "
                "let the state alone decide, or shuffle once before returning the policy"
            )


def _guarded(place: str, function: Callable[[Any], Any], argument: object) -> Any:
    """Call the user's `function`. Any error becomes an `InputError` that names its line."""
    try:
        return function(argument)
    except InputError:
        raise
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{Path(frame.filename).name}, line {frame.lineno}"
        raise InputError(f"{place}: {type(error).__name__}: {error} ({where})") from error
