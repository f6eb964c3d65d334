"""Strategies by name. A new one is a file and a line here."""

import inspect
from collections.abc import Callable
from functools import partial
from pkgutil import resolve_name
from typing import Any

from ..networks.errors import InputError, UnfitError, suggestion
from ..networks.problem import Problem
from .budget import Budget
from .custom import checked, load_function
from .policy import Strategy

SERIES_PARALLEL, GENERAL, MATRIX, RESTORE = "series-parallel", "general", "matrix", "restore"

KINDS = {
    SERIES_PARALLEL: "a series-parallel network",
    GENERAL: "a general network",
    MATRIX: "a D-matrix",
    RESTORE: "the restore job",
}

# Each strategy's "module:function" for each kind of problem, imported on first use. A function
# that has a `budget` parameter gets one, and `name:word` passes the word as its `variant`.
STRATEGIES: dict[str, dict[str, str]] = {
    "auto": {
        SERIES_PARALLEL: "auto:auto",
        GENERAL: "general.auto:auto",
        MATRIX: "isolation.auto:auto",
        RESTORE: "restore.auto:auto",
    },
    "optimal": {
        SERIES_PARALLEL: "search.optimal:optimal",
        GENERAL: "general.optimal:optimal",
        MATRIX: "isolation.optimal:optimal",
        RESTORE: "restore.optimal:optimal",
    },
    "exhaustive": {
        SERIES_PARALLEL: "search.optimal:exhaustive",
        GENERAL: "general.optimal:exhaustive",
        MATRIX: "isolation.optimal:exhaustive",
    },
    "rollout": {
        SERIES_PARALLEL: "rules.rollout:rollout",
        GENERAL: "general.rollout:rollout",
        MATRIX: "isolation.rollout:rollout",
    },
    "berlekamp": {SERIES_PARALLEL: "rules.berlekamp:berlekamp"},
    "depth-first": {SERIES_PARALLEL: "rules.depth_first:depth_first"},
    "test-at-a-time": dict.fromkeys((SERIES_PARALLEL, GENERAL), "rules.look_ahead:look_ahead"),
    "merit": {SERIES_PARALLEL: "rules.merit:merit", GENERAL: "general.merit:merit"},
    "resistor": {SERIES_PARALLEL: "rules.resistor:resistor"},
    "splitting": {MATRIX: "isolation.splitting:splitting"},
    "huffman": {MATRIX: "isolation.huffman:huffman"},
    "suspect": {RESTORE: "restore.suspect:suspect"},
    # The same rule, on the rates that the simulator has learnt so far, or on the true ones.
    "learning": {RESTORE: "restore.suspect:suspect"},
    "informed": {RESTORE: "restore.suspect:suspect"},
    "cheapest": dict.fromkeys(KINDS, "rules.fixed_order:cheapest"),
    "listed": dict.fromkeys(KINDS, "rules.fixed_order:listed"),
}


def strategies_for(problem: Problem) -> list[str]:
    """The names of the strategies that are made for this kind of problem."""
    return [name for name, kinds in STRATEGIES.items() if problem.kind in kinds]


def name_of(strategy: str | Strategy) -> str:
    return strategy if isinstance(strategy, str) else getattr(strategy, "__name__", "custom")


def find_strategy(
    strategy: str | Strategy, problem: Problem, budget: Budget | None = None
) -> Strategy:
    """The function for a name, `name:variant` or `file.py:function`, fitted to `problem`."""
    if not isinstance(strategy, str):
        return checked(strategy, name_of(strategy))
    file, _, function_name = strategy.rpartition(":")
    if file.endswith(".py"):
        return checked(load_function(file, function_name), strategy)

    name, _, variant = strategy.strip().casefold().partition(":")
    function = _implementation(name, problem)
    parameters = inspect.signature(function).parameters
    options: dict[str, Any] = {"budget": budget or Budget()} if "budget" in parameters else {}
    if variant:
        if "variant" not in parameters:
            raise InputError(f"the strategy {name} has no variants; leave out ':{variant}'")
        options["variant"] = variant
    return partial(function, **options)


def _implementation(name: str, problem: Problem) -> Callable[..., Any]:
    if name.endswith(".py"):
        raise InputError(f"name a function in the file too, as in {name}:my_strategy")
    if name not in STRATEGIES:
        raise InputError(f"there is no strategy {name!r}; {suggestion(name, STRATEGIES)}")
    if problem.kind not in STRATEGIES[name]:
        needs = " or ".join(KINDS[kind] for kind in STRATEGIES[name])
        raise UnfitError(
            f"the strategy {name} needs {needs}, and this is {KINDS[problem.kind]}; "
            f"use {', '.join(strategies_for(problem))}"
        )
    return resolve_name(f"{__package__}.{STRATEGIES[name][problem.kind]}")
