"""From what a user calls a strategy to the function that carries it out.

That may be a name such as `auto:worst`, a function, `file.py:function`, or a plan that is `Ready`:
one that is already made or written. Each kind of problem maps the names that serve it to *entries*,
each a rule or a search (see `generic/kind.py`). The word after a name's colon is its *variant*. For
a search that is the *objective*: the mean cost, the worst case or the deadline.
"""

from typing import cast, get_args

from ..networks.errors import InputError, UnfitError, suggestion
from ..networks.problem import Problem
from .core.entries import Entry, Search
from .core.policy import AnyStrategy, Criterion, Ready, Solution, Strategy, as_solution
from .custom import checked, load_function
from .effort.budget import Budget
from .generic.kind import Kind
from .kinds import all_kinds, kind_of
from .plans import Plan

CRITERIA: tuple[Criterion, ...] = get_args(Criterion)
"""Every search takes these as its variant, as in `auto:worst`."""


def strategies_for(problem: Problem) -> list[str]:
    """The names of the strategies that serve this kind of problem."""
    return list(kind_of(problem).strategies)


def strategy_names() -> list[str]:
    """The names of all built-in strategies."""
    return list(dict.fromkeys(name for kind in all_kinds() for name in kind.strategies))


def is_rule(name: str, problem: Problem) -> bool:
    """Whether `name` is a built-in strategy for this problem that makes no search."""
    entry = kind_of(problem).strategies.get(name)
    return entry is not None and not entry.is_search


def name_of(strategy: AnyStrategy) -> str:
    if isinstance(strategy, Ready):
        return strategy.name
    return strategy if isinstance(strategy, str) else getattr(strategy, "__name__", "custom")


def name_and_variant(strategy: str) -> tuple[str, str]:
    """The words before and after the colon, in lower case."""
    name, _, variant = strategy.strip().casefold().partition(":")
    return name, variant


def with_objective(strategy: AnyStrategy, objective: str) -> AnyStrategy:
    """The search `strategy`, set to minimise `objective`."""
    criterion = str(objective).strip().casefold()
    if criterion not in CRITERIA:
        raise InputError(f"there is no objective {objective!r}; write {' or '.join(CRITERIA)}")
    if criterion == "mean":
        return strategy
    searches = [name for name, entry in Kind().strategies.items() if entry.is_search]
    if not isinstance(strategy, str) or strategy.strip().casefold() not in searches:
        raise InputError(
            f"{name_of(strategy)} cannot be given an objective; use auto, optimal or exhaustive"
        )
    return f"{strategy.strip()}:{criterion}"


def objective_of(strategy: str) -> Criterion:
    """What the search of this name minimises: the reverse of `with_objective`."""
    _, variant = name_and_variant(strategy)
    return cast(Criterion, variant) if variant in CRITERIA else "mean"


def find_strategy(
    strategy: AnyStrategy, problem: Problem, budget: Budget | None = None
) -> Strategy:
    """The function for a name, `name:variant` or `file.py:function`, fitted to `problem`.

    A user's own function is wrapped so that its choices are checked. A plan with no diagram has no
    steps to carry over to another problem, so the strategy that made it is found instead.
    """
    if isinstance(strategy, Plan) and not strategy.carries_over_to(problem):
        return find_strategy(strategy.rule or strategy.strategy, problem)
    if isinstance(strategy, Ready):
        return strategy.solve
    if callable(strategy):
        return checked(strategy, name_of(strategy))
    if not isinstance(strategy, str):
        raise InputError(f"{strategy!r} is no strategy; give a name, a function or a plan")
    file, _, function_name = strategy.rpartition(":")
    if file.endswith(".py"):
        return checked(load_function(file, function_name), strategy)
    return _built_in(strategy, problem, budget)


def solve(problem: Problem, strategy: AnyStrategy, budget: Budget | None = None) -> Solution:
    """Apply a strategy, without working out what its plan costs."""
    return as_solution(find_strategy(strategy, problem, budget)(problem))


def _built_in(strategy: str, problem: Problem, budget: Budget | None) -> Strategy:
    name, variant = name_and_variant(strategy)
    entry = _entry(name, problem)
    if variant == "mean":
        variant = ""
    # The problem's own search knows only the mean of the prices, and nothing of a penalty.
    needs_objective = variant in CRITERIA if variant else problem.agreement.penalty > 0
    if isinstance(entry, Search) and needs_objective:
        from .objectives.search import for_objective  # which few plans need

        return for_objective(entry, objective_of(strategy)).strategy(budget)
    if variant and not entry.has_variants:
        raise InputError(f"the strategy {name} has no variants; leave out ':{variant}'")
    return entry.strategy(budget, variant)


def _entry(name: str, problem: Problem) -> Entry:
    """The rule or search of this name for `problem`, or an error that says why there is none."""
    if entry := kind_of(problem).strategies.get(name):
        return entry
    if name.endswith(".py"):
        raise InputError(f"name a function in the file too, as in {name}:my_strategy")
    served = [kind.name for kind in all_kinds() if name in kind.own]
    if not served:
        raise InputError(f"there is no strategy {name!r}; {suggestion(name, strategy_names())}")
    raise UnfitError(
        f"the strategy {name} needs {' or '.join(served)}, and this is {problem.kind}; "
        f"use {', '.join(strategies_for(problem))}"
    )
