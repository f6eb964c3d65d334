"""Planning for a scenario: the library call behind `plan`."""

from collections.abc import Sequence
from contextlib import suppress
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

LONG_PLAN_SHARE = 0.6
"""Of a time limit, where the plan is then cut short."""

STEPS_SHARE = 0.8
"""Of a time limit, where the steps are then priced at the alarms that they bring."""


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
        subject = load(subject) if isinstance(subject, str | Path) else subject
        strategy = with_objective(opened(strategy), objective)
        rivals = [*rivals, *(todays_procedure(subject) if isinstance(subject, Scenario) else ())]
        problem = posed(subject)
        with deferred_interrupt():
            with time_share(STEPS_SHARE if problem.agreement.alarm_rate else 1):
                with time_share(1 if max_steps is None else LONG_PLAN_SHARE):
                    found = strategies.plan(problem, strategy, budget, rivals=rivals)
                if max_steps is not None:
                    from ..strategies.editing.short import shortened

                    found = shortened(found, max_steps, budget)
            if isinstance(subject, Scenario):
                found = subject.priced(found, strategy, budget)
            return found


def todays_procedure(scenario: Scenario) -> list[Ready]:
    """For a search to match. Empty if the scenario names none, or one that cannot be read."""
    with suppress(InputError):
        if isinstance(written := scenario.procedure and opened(scenario.procedure), Ready):
            return [written]
    return []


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

    subject = load(subject) if isinstance(subject, str | Path) else subject
    problem = posed(subject)
    rate = subject.jobs_a_year(problem) if isinstance(subject, Scenario) else None
    return replace(appraise(problem, budget), jobs_a_year=rate)


def opened(strategy: AnyStrategy | Path) -> AnyStrategy:
    """The plan or the procedure that `strategy` names as a file, or else `strategy` itself."""
    if not isinstance(strategy, str | Path):
        return strategy
    path = Path(str(strategy).strip())
    if path.suffix.casefold() == ".json":
        return replace(load_plan(path), strategy=path.name)
    return read_procedure(path) if file_suffix(path) in TABLE_SUFFIXES else str(strategy)
