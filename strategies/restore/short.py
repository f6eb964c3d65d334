"""A short flowchart for the restore job, with loops, that is proven to restore every outage."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...networks.arrays import Worlds
from ...networks.network import CLOSED, OPEN
from ..charts.chart import Chart
from ..charts.shrinking import shrunk
from ..charts.trial_kernels import (
    MENDS,
    Trials,
)
from ..core.diagram import Diagram
from ..core.policy import Policy
from ..effort.budget import BY_THE_CLOCK, Meter
from ..jobs.outage.restoring import RestoreJob
from ..knowledge.clauses import UndecidedError
from .checklist import short_checklist
from .fallback import fallback_chart, flowchart
from .idling import idle_round
from .trials import probe, restore_trials

FIRST_LENGTH, LONGEST_EDITED = 4, 600
"""The search starts from a chart this many times too long, but of no more than that many steps."""
MOST_PATCHES = 150
OVERRUN = 1.5
"""An edited chart is of no use until it is proven, so its proof may go this far past the budget."""


def short_charts(
    problem: RestoreJob, policy: Policy, most_steps: int, meter: Meter
) -> Iterator[Diagram]:
    """Complete flowcharts that follow `policy` where it matters, and may have `most_steps`."""
    plainest = fallback_chart(problem)
    yield plainest
    room = most_steps - len(plainest)
    if room > 0:
        yield flowchart(problem, policy, room, meter)
    elif room < 0 and (checklist := short_checklist(problem, most_steps)):
        yield checklist
    long = flowchart(problem, policy, min(FIRST_LENGTH * most_steps, LONGEST_EDITED), meter)
    if meter.stop in BY_THE_CLOCK:
        return
    if (trials := restore_trials(problem)) is None or (
        chart := _guarded(problem, long, trials)
    ) is None:
        return
    must_fit = room < 0  # otherwise a good chart is in hand already
    chart = shrunk(chart, most_steps, meter, must_fit)
    if meter.stop and len(chart.steps) > most_steps:
        return
    for _ in range(MOST_PATCHES):
        if not must_fit and meter.spent > OVERRUN * meter.effort + 1:
            return
        try:
            idle = idle_round(problem, chart.tests, chart.children, chart.first, meter)
        except UndecidedError:
            return
        if idle is None:
            if len(chart.steps) <= most_steps:
                yield chart.diagram(long)
                return
            if (shorter := shrunk(chart, most_steps, meter.share(0))) is chart:
                return
            chart = shorter
        else:
            chart = _patched(problem, chart, *idle)


def _guarded(problem: RestoreJob, long: Diagram, trials: Trials) -> Chart | None:
    """`long` made safe to change: a part that needs proof is replaced only after its own test, and
    what cannot happen starts over. None if such a part has no test."""
    tests, rows = long.tests.tolist(), long.children.clip(0).tolist()
    moved: dict[int, int] = {}
    for step, action in enumerate(long.tests.tolist()):
        if not problem.model.is_test[action]:
            rows[step][CLOSED] = ~0
        if trials.guarded[action]:
            if problem.model.numbering.switch_of(action) in problem.model.barred:
                return None
            moved[step] = len(tests)
            tests[step] = problem.model.numbering.switch_of(action)
            tests.append(action)
            rows.append(rows[step])
            rows[step] = [moved[step], rows[step][OPEN]]
    for step, row in enumerate(rows):
        if row[OPEN] in moved and tests[step] == tests[row[OPEN]]:
            row[OPEN] = moved[row[OPEN]]
    chart = Chart(trials, np.array(tests, np.int32), np.array(rows, np.int32))
    return chart if np.isfinite(chart.cost) else None


def _patched(problem: RestoreJob, chart: Chart, step: int, world: Worlds) -> Chart:
    """Break the idle round of `world` by a step that mends it, on its least busy edge."""
    shown, edges = probe(problem.model, world), dict[int, None]()
    while (edge := 2 * step + int(shown[0, chart.tests[step]])) not in edges:
        edges[edge], step = None, chart.target(edge)
    round_ = sorted(list(edges)[list(edges).index(edge) :], key=lambda at: chart.traffic.get(at, 0))
    trials = chart.trials._replace(probes=np.vstack((chart.trials.probes, shown)))
    chart, edge = replace(chart, trials=trials), round_[0]
    onward, mends = chart.target(edge), np.flatnonzero(shown[0] == MENDS)
    action = int(min(mends, key=lambda at: (at in problem.model.barred, problem.costs[at])))
    tests, rows = [action], [[onward, ~0]]
    if trials.guarded[action]:
        tests, rows = (
            [problem.model.numbering.switch_of(action), action],
            [[len(chart.tests) + 1, onward], *rows],
        )
    children = np.vstack((chart.children, np.array(rows, np.int32)))
    children.flat[edge] = len(chart.tests)
    return Chart(trials, np.append(chart.tests, np.array(tests, np.int32)), children, chart.first)
