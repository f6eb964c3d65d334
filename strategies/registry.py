"""Strategies by name. A new one is a file and a line here."""

import inspect
from collections.abc import Callable
from functools import partial
from pkgutil import resolve_name
from typing import Any, NamedTuple, cast, get_args

from ..networks.errors import InputError, UnfitError, suggestion
from ..networks.problem import Problem
from .custom import checked, load_function
from .diagram import Diagram
from .policy import AnyStrategy, Criterion, Policy, Ready, Solution, Strategy
from .search.budget import Budget, Meter
from .search.driver import drive

SERIES_PARALLEL, GENERAL = "a series-parallel network", "a general network"
MATRIX, RESTORE = "a D-matrix", "the restore job"
DOWN, ANY = "a circuit that is down", "any problem"
FIELD_CHECK, FIELD_ISOLATION = "the check job with field work", "isolation with field work"
MATRIX_RESTORE = "the restore job on a D-matrix"
FIELD = FIELD_CHECK, FIELD_ISOLATION, MATRIX_RESTORE


class Search(NamedTuple):
    """A solver for the driver to run, and its effort where the budget states none."""

    solver: str
    effort: float


# For each kind of problem, the "module:function" of a rule, or a search. ANY serves the other
# kinds. Each is imported on first use, and `name:word` passes the word as its `variant`.
STRATEGIES: dict[str, dict[str, str | Search]] = {
    "auto": {
        SERIES_PARALLEL: Search("series_parallel.auto:auto", 5),
        GENERAL: Search("general.optimal:optimal", 2),
        MATRIX: Search("isolation.optimal:optimal", 10),
        **dict.fromkeys(FIELD, Search("field.optimal:optimal", 6)),
        RESTORE: Search("restore.search.optimal:optimal", 3),
        DOWN: Search("restore.down:auto", 3),
        ANY: Search("generic.optimal:optimal", 3),
    },
    "optimal": {
        SERIES_PARALLEL: Search("series_parallel.optimal:optimal", 60),
        GENERAL: Search("general.optimal:optimal", 60),
        MATRIX: Search("isolation.optimal:optimal", 60),
        **dict.fromkeys(FIELD, Search("field.optimal:optimal", 60)),
        RESTORE: Search("restore.search.optimal:optimal", 60),
        ANY: Search("generic.optimal:optimal", 60),
    },
    "exhaustive": {
        SERIES_PARALLEL: Search("series_parallel.optimal:exhaustive", 60),
        GENERAL: Search("general.optimal:exhaustive", 60),
        MATRIX: Search("isolation.optimal:exhaustive", 60),
        ANY: Search("generic.optimal:exhaustive", 60),
    },
    "rollout": {
        SERIES_PARALLEL: Search("series_parallel.rollout:rollout", 3),
        GENERAL: Search("general.rollout:rollout", 2),
        MATRIX: Search("isolation.rollout:rollout", 6),
        ANY: Search("generic.rollout:rollout", 3),
    },
    "berlekamp": {SERIES_PARALLEL: "series_parallel.berlekamp:berlekamp"},
    "depth-first": {SERIES_PARALLEL: "series_parallel.depth_first:depth_first"},
    "test-at-a-time": dict.fromkeys(
        (SERIES_PARALLEL, GENERAL), "series_parallel.look_ahead:look_ahead"
    ),
    "merit": {
        SERIES_PARALLEL: "series_parallel.merit:merit",
        GENERAL: "general.merit:merit",
        DOWN: "restore.down:merit",
    },
    "resistor": {SERIES_PARALLEL: "series_parallel.resistor:resistor"},
    "splitting": {MATRIX: "isolation.splitting:splitting"},
    "huffman": {MATRIX: "isolation.huffman:huffman"},
    "field-merit": dict.fromkeys((FIELD_CHECK, FIELD_ISOLATION), "field.rules:field_merit"),
    "suspect": {RESTORE: "restore.suspect:suspect", MATRIX_RESTORE: "field.rules:field_merit"},
    # The same rule, on the rates that the simulator has learnt so far, or on the true ones.
    "learning": {RESTORE: "restore.suspect:suspect"},
    "informed": {RESTORE: "restore.suspect:suspect"},
    "half-split": {
        RESTORE: "restore.baselines:half_split",
        MATRIX_RESTORE: "field.rules:half_split",
    },
    "cheapest": {RESTORE: "restore.baselines:cheapest", ANY: "generic.fixed_order:cheapest"},
    "listed": {RESTORE: "restore.baselines:listed", ANY: "generic.fixed_order:listed"},
}

CRITERIA: tuple[Criterion, ...] = get_args(Criterion)
"""Every search takes these as its variant, as in `auto:worst`."""

OBJECTIVE_EFFORT = 10
"""The least that is added to a search's effort for another objective, or for a penalty."""

# What generic code does in another way for some kinds of problem.
_MEANS = {
    "layout": {
        DOWN: "restore.down:lay_out",
        RESTORE: "restore.flowchart:flowchart",
        **dict.fromkeys(FIELD, "field.flowchart:flowchart"),
        ANY: "diagram:unfold",
    },
    "worlds": {
        **dict.fromkeys((SERIES_PARALLEL, GENERAL, FIELD_CHECK), "procedures.switches:of_check"),
        **dict.fromkeys((RESTORE, DOWN), "procedures.switches:of_outage"),
        **dict.fromkeys((MATRIX, FIELD_ISOLATION, MATRIX_RESTORE), "procedures.faults:Faults"),
        ANY: "procedures.worlds:unknown",
    },
    "first plan": {
        RESTORE: "restore.fallback:first_plan",
        **dict.fromkeys(FIELD, "field.first_plan:first_plan"),
        ANY: "generic.fixed_order:listed",
    },
    "short charts": {
        RESTORE: "restore.short:short_charts",
        **dict.fromkeys(FIELD, "field.flowchart:short_charts"),
        ANY: "editing.short:grafts",
    },
    "completed": {MATRIX_RESTORE: "field.flowchart:completed", ANY: "diagram:as_it_is"},
    "trials": {
        RESTORE: "restore.trials:trials_for",
        **dict.fromkeys(FIELD, "field.trials:trials_for"),
        ANY: "editing.trials:trials_for",
    },
    "in order": {
        SERIES_PARALLEL: "series_parallel.fixed_order:in_order",
        GENERAL: "general.fixed_order:in_order",
        ANY: "generic.fixed_order:stepwise",
    },
}


def means(name: str, problem: Problem) -> Callable[..., Any]:
    """The function of that name for this kind of problem."""
    return resolve_name(f"{__package__}.{_MEANS[name].get(problem.kind, _MEANS[name][ANY])}")


def lay_out(
    problem: Problem, policy: Policy, most_steps: float, meter: Meter | None = None
) -> Diagram | None:
    """`policy` as a diagram. None if it needs more steps, and they cannot be shared."""
    return means("layout", problem)(problem, policy, most_steps, meter)


def strategies_for(problem: Problem) -> list[str]:
    """The names of the strategies that serve this kind of problem."""
    served = {problem.kind, problem.simplest.kind, ANY}
    return [name for name, kinds in STRATEGIES.items() if kinds.keys() & served]


def fast_rule(problem: Problem) -> Solution:
    """The best rule that serves `problem` at any size. Generic searches start from it."""
    served = strategies_for(problem)
    rules = "suspect", "field-merit", "berlekamp", "splitting", "merit", "cheapest"
    return solve(problem, next(rule for rule in rules if rule in served))


def is_rule(name: str, problem: Problem) -> bool:
    """Whether it names a built-in strategy that makes no search."""
    return name in STRATEGIES and isinstance(_entry(name, problem), str)


def name_of(strategy: AnyStrategy) -> str:
    if isinstance(strategy, Ready):
        return strategy.name
    return strategy if isinstance(strategy, str) else getattr(strategy, "__name__", "custom")


def with_objective(strategy: AnyStrategy, objective: str) -> AnyStrategy:
    """The search `strategy`, set to minimise `objective`."""
    if (criterion := str(objective).strip().casefold()) not in CRITERIA:
        raise InputError(f"there is no objective {objective!r}; write {' or '.join(CRITERIA)}")
    if criterion == "mean":
        return strategy
    kinds = STRATEGIES.get(strategy.strip().casefold(), {}) if isinstance(strategy, str) else {}
    if not isinstance(kinds.get(ANY), Search):
        raise InputError(
            f"{name_of(strategy)} cannot be given an objective; use auto, optimal or exhaustive"
        )
    return f"{name_of(strategy).strip()}:{criterion}"


def objective_of(name: str) -> Criterion:
    """What the search of this name minimises: the reverse of `with_objective`."""
    variant = name.strip().casefold().partition(":")[2]
    return cast(Criterion, variant) if variant in CRITERIA else "mean"


def find_strategy(
    strategy: AnyStrategy, problem: Problem, budget: Budget | None = None
) -> Strategy:
    """The function for a name, `name:variant` or `file.py:function`, fitted to `problem`."""
    if isinstance(strategy, Ready):
        return strategy.solve
    if not isinstance(strategy, str):
        if not callable(strategy):
            raise InputError(f"{strategy!r} is no strategy; give a name, a function or a plan")
        return checked(strategy, name_of(strategy))
    file, _, function_name = strategy.rpartition(":")
    if file.endswith(".py"):
        return checked(load_function(file, function_name), strategy)

    name, _, variant = strategy.strip().casefold().partition(":")
    entry, variant = _entry(name, problem), variant.removeprefix("mean")
    if isinstance(entry, str) and problem.kind in FIELD and problem.kind not in STRATEGIES[name]:
        return partial(resolve_name(f"{__package__}.field.rules:borrowed"), name=strategy)
    function: Any = resolve_name(
        f"{__package__}.{entry if isinstance(entry, str) else entry.solver}"
    )
    if isinstance(entry, Search) and (variant or (problem.penalty and "mean")) in CRITERIA:
        from .objectives.search import seek

        criterion, variant = cast(Criterion, variant or "mean"), ""
        function = partial(seek, objective=criterion, usual=function, usual_effort=entry.effort)
        entry = entry._replace(effort=entry.effort + max(entry.effort, OBJECTIVE_EFFORT))
    if variant:
        if "variant" not in inspect.signature(function).parameters:
            raise InputError(f"the strategy {name} has no variants; leave out ':{variant}'")
        function = partial(function, variant=variant)
    if isinstance(entry, str):
        return function
    return lambda problem: drive(function, problem, (budget or Budget()).start(entry.effort))


def solve(problem: Problem, strategy: AnyStrategy, budget: Budget | None = None) -> Solution:
    """Apply a strategy, without working out what its plan costs."""
    policy = find_strategy(strategy, problem, budget)(problem)
    return policy if isinstance(policy, Solution) else Solution(policy)


def search(problem: Problem, name: str, meter: Meter) -> Solution:
    """Run a search as one stage of another, on a share of its budget."""
    entry = _entry(name, problem)
    assert isinstance(entry, Search)
    return drive(resolve_name(f"{__package__}.{entry.solver}"), problem, meter)


def _entry(name: str, problem: Problem) -> str | Search:
    if name.endswith(".py"):
        raise InputError(f"name a function in the file too, as in {name}:my_strategy")
    if name not in STRATEGIES:
        raise InputError(f"there is no strategy {name!r}; {suggestion(name, STRATEGIES)}")
    kinds = STRATEGIES[name]
    if (
        entry := kinds.get(problem.kind) or kinds.get(ANY) or kinds.get(problem.simplest.kind)
    ) is None:
        raise UnfitError(
            f"the strategy {name} needs {' or '.join(kinds)}, and this is {problem.kind}; "
            f"use {', '.join(strategies_for(problem))}"
        )
    return entry
