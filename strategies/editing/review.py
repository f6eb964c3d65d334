"""Today's procedure beside a better plan: where it loses, and a few edits that win that back."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...networks.arrays import Floats
from ...networks.stopping import cutoff_cause, until_cutoff
from ...networks.verdict import Verdict
from ..charts.chart import ENTRY, Chart
from ..core.diagram import Diagram
from ..core.flow import DefeatError
from ..core.policy import solution_of
from ..kinds import kind_of
from ..plans import Plan
from ..procedures.audit import audit
from ..scoring import score
from ..ties import TOLERANCE
from .mending import differences, mended

MOST_LOSSES, MOST_LINES = 5, 12
WORTH_A_LINE = 0.02
"""As a share of the whole loss."""


class Loss(NamedTuple):
    """What an incident spends on one action, on average."""

    action: str
    today: float
    best: float


class Redirect(NamedTuple):
    after: tuple[str, str] | None
    """The step and the outcome whose sequel changes. None for the start."""
    to: str | Verdict


class NewStep(NamedTuple):
    label: str
    test: int
    following: dict[str, str | Verdict]


class Edit(NamedTuple):
    """Changes that belong together."""

    redirects: list[Redirect]
    new_steps: list[NewStep]
    cost: float
    """Of the procedure with this edit and those before it."""


@dataclass(frozen=True, eq=False)
class Review:
    today: Plan
    best: Plan
    losses: list[Loss]
    """The actions on which today's procedure spends most in excess."""
    edits: list[Edit]
    edited: Plan

    @property
    def saving(self) -> float:
        saving = self.today.expected_cost - self.best.expected_cost
        return saving if abs(saving) > TOLERANCE * self.today.expected_cost else 0.0


def review(today: Plan, best: Plan) -> Review:
    """Compare two plans for one problem. Each edit is checked for faults and costed in full."""
    spent = _spending(today), _spending(best)
    dearest = np.argsort(spent[1] - spent[0], kind="stable")[:MOST_LOSSES].tolist()
    worth = WORTH_A_LINE * (today.expected_cost - best.expected_cost)
    losses = [
        Loss(today.problem.names[test], float(spent[0][test]), float(spent[1][test]))
        for test in dearest
        if spent[0][test] - spent[1][test] > worth > 1e-9 * best.expected_cost
    ]
    found: list[tuple[Edit, Plan]] = []

    def gather() -> None:
        for each in _edits(today, best, worth):
            found.append(each)

    if losses and not cutoff_cause():
        until_cutoff(gather)
    edited = found[-1][1] if found else today
    return Review(today, best, losses, [edit for edit, _ in found], edited)


def _spending(plan: Plan) -> Floats:
    problem, flow = plan.problem, plan.flow
    if flow.is_whole or flow.chance_of_breaking_off < 1e-4:
        spent = np.bincount(flow.diagram.tests, flow.visits * flow.prices, len(problem.names))
        return spent.astype(np.float64)
    paths = plan.walk(problem.draw(np.random.default_rng(0), count := 500))
    prices = problem.costs[paths.tests] if paths.prices is None else paths.prices
    return np.bincount(paths.tests, prices, len(problem.names)) / count


def _edits(today: Plan, best: Plan, worth: float) -> Iterator[tuple[Edit, Plan]]:
    """Each edit in turn, with the procedure that it and those before it leave."""
    problem, diagram = today.problem, today.diagram
    if diagram is None or (trials := kind_of(problem).trials(problem, today.flow)) is None:
        return
    chart = Chart(trials, diagram.tests.copy(), diagram.children.copy())
    labels = dict(enumerate(diagram.labels or map(str, range(1, len(diagram) + 1))))
    plan, room = today, MOST_LINES
    while room > 0 and np.isfinite(chart.cost):
        for changed in mended(chart, best.flow, worth, room, may_open=plan is today):
            edited = _scored(changed.diagram(diagram), plan)
            if cutoff_cause():  # which may have cut its costing short
                return
            if edited.expected_cost < plan.expected_cost - worth:
                break
        else:
            break
        edges, steps = differences(chart, changed)
        for step in steps:
            labels[step] = chr(ord("A") + len(labels) - len(diagram))
        yield _edit(edges, steps, changed, labels, today, edited.expected_cost), edited
        chart, plan, room = changed, edited, room - max(len(steps), len(edges))


def _scored(diagram: Diagram, plan: Plan) -> Plan:
    """`plan` itself, if some fault defeats the diagram."""
    try:
        audit(plan.problem, diagram)
        return score(plan.problem, solution_of(diagram, plan.problem), plan.strategy)
    except DefeatError:
        return plan


def _edit(
    edges: list[int],
    steps: list[int],
    chart: Chart,
    labels: dict[int, str],
    today: Plan,
    cost: float,
) -> Edit:
    problem, verdicts = today.problem, today.flow.diagram.verdicts

    def named(target: int) -> str | Verdict:
        return labels[target] if target >= 0 else verdicts[~target]

    def outcomes(step: int) -> list[str]:
        return list(problem.actions.outcome_words(int(chart.tests[step])).labels)

    redirects = []
    for edge in edges:
        step, outcome = divmod(edge, chart.children.shape[1])
        after = None if edge == ENTRY else (labels[step], outcomes(step)[outcome])
        redirects.append(Redirect(after, named(chart.target(edge))))
    new_steps = []
    for step in steps:
        ways = zip(outcomes(step), chart.children[step].tolist(), strict=False)
        following = {word: named(to) for word, to in ways if word != "restored"}
        new_steps.append(NewStep(labels[step], int(chart.tests[step]), following))
    return Edit(redirects, new_steps, cost)
