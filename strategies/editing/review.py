"""Today's procedure beside a better plan: where it loses, and a few edits that win that back.

`scenarios/planning.py` calls `review`. The loss is split by action, as the difference in what the
two plans spend on each. The edits come from hill climbing: `candidates.py` ranks edited charts on a
sample, and the first that still saves when it is audited and costed in full becomes the procedure
for the next round. The *audit* looks for any incident that the procedure fails to finish rightly.

- A `Chart` is a flowchart with that sample of incidents, its *trials* (`charts/chart.py`).
- An *edge* is one outcome of one step, numbered step × width + outcome, or `ENTRY`, which leads to
  the first step. Its *target* is a step, or `~v` for verdict number v.
- An *edit* redirects some edges and adds some steps. Its length in *lines* is the greater of those
  two counts.
- A plan's *flow* has a node for each step in each state, with its price and its expected visits.
  That of a large plan *breaks off*, and leaves out its least likely states.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...networks.arrays import Floats
from ...networks.problem import Problem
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
from .candidates import ChartDifference, candidates, difference
from .tuning import DEFAULT_REVIEW_TUNING, ReviewTuning

_ROUNDING = 1e-9
"""A saving under this share of the cost may be only rounding."""


class Loss(NamedTuple):
    """What an incident spends on one action, on average, under each plan."""

    action: str
    today: float
    best: float


class Redirect(NamedTuple):
    """A branch of the procedure that now leads elsewhere."""

    after: tuple[str, str] | None
    """The label of its step, and its outcome. None for the start."""
    to: str | Verdict
    """The label of the next step, or the verdict that ends the work."""


class NewStep(NamedTuple):
    """A step that an edit adds to the procedure, which takes the action number `test`."""

    label: str
    test: int
    following: dict[str, str | Verdict]
    """For each outcome, the label of the next step or the verdict that ends the work."""


class Edit(NamedTuple):
    """Changes that belong together."""

    redirects: list[Redirect]
    new_steps: list[NewStep]
    cost: float
    """The expected cost of the procedure with this edit and those before it."""


@dataclass(frozen=True, eq=False)
class Review:
    today: Plan
    best: Plan
    losses: list[Loss]
    """The actions on which today's procedure spends most in excess."""
    edits: list[Edit]
    """They are to be made in this order."""
    edited: Plan
    """Today's procedure with all the edits."""

    @property
    def saving(self) -> float:
        """How much less the best plan costs than today's. It is 0 where they tie."""
        saving = self.today.expected_cost - self.best.expected_cost
        return saving if abs(saving) > TOLERANCE * self.today.expected_cost else 0.0


def review(today: Plan, best: Plan, tuning: ReviewTuning = DEFAULT_REVIEW_TUNING) -> Review:
    """Compare two plans for one problem. Each edit is checked for faults and costed in full.

    A time limit or Ctrl-C ends the search for edits, and those found by then are kept.
    """
    least_saving = tuning.least_saving * (today.expected_cost - best.expected_cost)
    losses = _losses(today, best, least_saving, tuning)
    found: list[tuple[Edit, Plan]] = []

    def gather() -> None:
        # One at a time, so that a cutoff keeps the edits so far.
        for each in _edits(today, best, least_saving, tuning):
            found.append(each)

    if losses and not cutoff_cause():
        until_cutoff(gather)
    edited = found[-1][1] if found else today
    return Review(today, best, losses, [edit for edit, _ in found], edited)


def _losses(today: Plan, best: Plan, least_loss: float, tuning: ReviewTuning) -> list[Loss]:
    """The actions on which `today` spends over `least_loss` more than `best`, the worst first.

    There are none if `least_loss` is mere rounding or negative, as `best` is then no cheaper.
    """
    if not least_loss > _ROUNDING * best.expected_cost:
        return []
    spent_today = _spending(today, tuning)
    spent_best = _spending(best, tuning)
    excess = spent_today - spent_best
    worst_first = np.argsort(-excess, kind="stable")[: tuning.most_losses].tolist()
    return [
        Loss(today.problem.names[action], float(spent_today[action]), float(spent_best[action]))
        for action in worst_first
        if excess[action] > least_loss
    ]


def _spending(plan: Plan, tuning: ReviewTuning) -> Floats:
    """What an incident spends on each action, on average.

    That is Σ visits × price over the action's nodes in the flow. If the flow leaves out too much,
    it is the mean over a sample instead, whose fixed seed gives both plans the same incidents.
    """
    problem = plan.problem
    flow = plan.flow
    action_count = len(problem.names)
    if flow.is_whole or flow.chance_of_breaking_off < tuning.most_unexplored:
        spent = np.bincount(flow.diagram.tests, flow.visits * flow.prices, action_count)
        return spent.astype(np.float64)
    worlds = problem.draw(np.random.default_rng(0), tuning.sampled_incidents)
    paths = plan.walk(worlds)
    prices = problem.costs[paths.tests] if paths.prices is None else paths.prices
    return np.bincount(paths.tests, prices, action_count) / tuning.sampled_incidents


def _edits(
    today: Plan, best: Plan, least_saving: float, tuning: ReviewTuning
) -> Iterator[tuple[Edit, Plan]]:
    """Each edit in turn, with the procedure that it and those before it leave.

    There are none if today's plan has no diagram, or if its kind of problem has no trials.
    """
    problem = today.problem
    written = today.diagram
    if written is None:
        return
    trials = kind_of(problem).trials(problem, today.flow)
    if trials is None:
        return
    chart = Chart(trials, written.tests.copy(), written.children.copy())
    writer = _EditWriter(problem, written, today.flow.diagram.verdicts)
    plan = today
    lines_left = tuning.most_lines
    while lines_left > 0 and np.isfinite(chart.cost):
        is_first_edit = plan is today  # only that one may put new steps from `best` at the start
        charts = candidates(chart, best.flow, least_saving, lines_left, is_first_edit, tuning)
        accepted = _first_that_saves(charts, written, plan, least_saving)
        if accepted is None:
            return
        edited, plan = accepted
        changes = difference(chart, edited)
        yield writer.edit(edited, changes, plan.expected_cost), plan
        chart = edited
        lines_left -= changes.lines


def _first_that_saves(
    charts: list[Chart], written: Diagram, plan: Plan, least_saving: float
) -> tuple[Chart, Plan] | None:
    """The first chart that truly costs `least_saving` less than `plan`, with its own plan.

    The charts are edits of `written`. One that passed its trials may still fail the audit.
    """
    problem = plan.problem
    for chart in charts:
        diagram = chart.diagram(like=written)
        try:
            audit(problem, diagram)
            edited = score(problem, solution_of(diagram, problem), plan.strategy)
        except DefeatError:
            edited = None
        if cutoff_cause():  # which may have cut its costing short
            return None
        if edited is not None and edited.expected_cost < plan.expected_cost - least_saving:
            return chart, edited
    return None


class _EditWriter:
    """Puts changes in the procedure's own terms. New steps are labelled A, B, C and so on."""

    def __init__(self, problem: Problem, written: Diagram, verdicts: tuple[Verdict, ...]) -> None:
        self._problem = problem
        self._verdicts = verdicts
        self._old_count = len(written)
        labels = written.labels or [str(step + 1) for step in range(len(written))]
        self._labels = dict(enumerate(labels))

    def edit(self, chart: Chart, changes: ChartDifference, cost: float) -> Edit:
        """`chart` is the one that the changes leave."""
        for step in changes.new_steps:
            added = len(self._labels) - self._old_count
            self._labels[step] = chr(ord("A") + added)
        redirects = [self._redirect(chart, edge) for edge in changes.moved_edges]
        new_steps = [self._new_step(chart, step) for step in changes.new_steps]
        return Edit(redirects, new_steps, cost)

    def _redirect(self, chart: Chart, edge: int) -> Redirect:
        to = self._named(chart.target(edge))
        if edge == ENTRY:
            return Redirect(None, to)
        step, outcome = divmod(edge, chart.width)
        return Redirect((self._labels[step], self._outcomes(chart, step)[outcome]), to)

    def _new_step(self, chart: Chart, step: int) -> NewStep:
        # A row of children is as wide as the action with most outcomes, so it may be the longer.
        branches = zip(self._outcomes(chart, step), chart.children[step].tolist(), strict=False)
        # Once service is restored the work is over, so that outcome needs no instruction.
        following = {word: self._named(to) for word, to in branches if word != "restored"}
        return NewStep(self._labels[step], int(chart.tests[step]), following)

    def _named(self, target: int) -> str | Verdict:
        return self._labels[target] if target >= 0 else self._verdicts[~target]

    def _outcomes(self, chart: Chart, step: int) -> list[str]:
        return list(self._problem.actions.outcome_words(int(chart.tests[step])).labels)
