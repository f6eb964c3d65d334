"""The library calls `plan`, `review` and `worth`, which take scenarios and files.

The solvers in `strategies` know only problems. These calls open the user's files, pose the problem,
and add what only a scenario knows: today's procedure, and how often the job is done.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from .. import strategies
from ..networks.errors import InputError
from ..networks.problem import Problem
from ..networks.stopping import deferred_interrupt, time_limit, time_share
from ..simulator.scenario import Scenario
from ..strategies.core.policy import AnyStrategy, Ready
from ..strategies.posing import posed
from ..strategies.registry import with_objective
from .loading import load
from .procedure_table import read_procedure
from .saved_plan import load_plan
from .table import TABLE_SUFFIXES, file_suffix

if TYPE_CHECKING:
    from ..strategies.editing.review import Review
    from ..strategies.insight.worth import Worth

UNCUT_PLAN_SHARE = 0.6
"""The share of the time left that the search has, if its plan must then be cut to `max_steps`."""

UNPRICED_SHARE = 0.8
"""The share of a time limit for finding and cutting a plan, if it must then be priced in the long
run, at the alarms that following it brings."""


def plan(
    subject: Scenario | Problem | str | Path,
    strategy: AnyStrategy | Path = "auto",
    budget: strategies.Budget | None = None,
    *,
    max_steps: int | None = None,
    objective: str = "mean",
    rivals: Sequence[Ready] = (),
) -> strategies.Plan:
    """The procedure that a strategy gives for a job, with its cost and a bound on any better one.

    `subject` is a scenario, a problem, or what `load` takes. `strategy` is a name, a function, a
    plan, or the path of a saved plan or of a written procedure. `budget` limits a search, and
    `max_steps` the length of the procedure. `objective` is what a search minimises: the "mean"
    cost, the "worst" case, or the chance of missing the "deadline". `auto` and `optimal` are no
    worse than the bundled rules, the scenario's procedure, and any plans among the `rivals`.

    >>> plan(load("banks"), "optimal", strategies.Budget(time_limit=10)).first_test
    'T3'
    """
    with time_limit(budget.time_limit if isinstance(budget, strategies.Budget) else None):
        subject = as_loaded(subject)
        strategy = with_objective(open_strategy(strategy), objective)
        if isinstance(subject, Scenario):
            rivals = [*rivals, *_todays_procedure(subject)]
        problem = posed(subject)
        with deferred_interrupt():
            with time_share(UNPRICED_SHARE if problem.agreement.alarm_rate else 1):
                found = _plan_within_steps(problem, strategy, budget, max_steps, list(rivals))
            if isinstance(subject, Scenario):
                found = subject.priced(found, strategy, budget)
            return found


def _plan_within_steps(
    problem: Problem,
    strategy: AnyStrategy,
    budget: strategies.Budget | None,
    max_steps: int | None,
    rivals: Sequence[Ready],
) -> strategies.Plan:
    """The strategy's plan, cut to `max_steps` if that is given."""
    with time_share(1 if max_steps is None else UNCUT_PLAN_SHARE):
        found = strategies.plan(problem, strategy, budget, rivals=rivals)
    if max_steps is None:
        return found
    from ..strategies.editing.short import shortened

    return shortened(found, max_steps, budget)


def _todays_procedure(scenario: Scenario) -> list[Ready]:
    """The scenario's procedure as a rival. Empty if it names none, or one that cannot be read."""
    if scenario.procedure is None:
        return []
    try:
        written = open_strategy(scenario.procedure)
    except InputError:
        return []
    return [written] if isinstance(written, Ready) else []


def review(procedure: strategies.Plan | Path | str, best: strategies.Plan) -> "Review":
    """A procedure beside a better plan: where it loses most, and the edits that win most back."""
    from ..strategies.editing.review import review

    return review(plan(best.problem, procedure), best)


def worth(
    subject: Scenario | Problem | str | Path, budget: strategies.Budget | None = None
) -> "Worth":
    """What each test is worth: how much more a job would cost without it.

    `subject` is as for `plan`. `budget` is for all the searches together.

    >>> worth("banks")["T3"].needed
    'the circuit may hang on its switch'
    """
    from ..strategies.insight.worth import appraise

    subject = as_loaded(subject)
    problem = posed(subject)
    jobs_a_year = subject.jobs_a_year(problem) if isinstance(subject, Scenario) else None
    return replace(appraise(problem, budget), jobs_a_year=jobs_a_year)


def as_loaded(subject: Scenario | Problem | str | Path) -> Scenario | Problem:
    """The scenario that `subject` names as a file or an example, or else `subject` itself."""
    return load(subject) if isinstance(subject, str | Path) else subject


def open_strategy(strategy: AnyStrategy | Path) -> AnyStrategy:
    """The plan or the procedure that `strategy` names as a file, or else `strategy` itself."""
    if not isinstance(strategy, str | Path):
        return strategy
    path = Path(str(strategy).strip())
    if path.suffix.casefold() == ".json":
        return replace(load_plan(path), strategy=path.name)
    if file_suffix(path) in TABLE_SUFFIXES:
        return read_procedure(path)
    return str(strategy)
