"""A short flowchart for the restore job, by local search and counterexample-guided repair.

`kind.py` calls `short_charts` when a plan must fit in a given number of steps.

A flowchart is two lists: `tests[step]` is an action, and `children[step][outcome]` is the next step
after OPEN or CLOSED, or a negative code for an ending. The outcome of a mend is the state of the
whole circuit after it. DONE is the ending for a restored circuit.

- The *fallback* (`fallback.py`) is a fixed flowchart that restores the circuit from any state. A
  *checklist* (`checklist.py`) just tests or swaps one switch after another.
- A `Chart` is a flowchart that is costed on *trials*, a fixed sample of outages (`trials.py`). Its
  *edges* are numbered step × width + outcome, where the width is the number of outcomes.
- An *idle cycle* is a loop of steps that mends nothing in some world, and so never ends there. The
  trials include *probes*: worlds in which no edit may make an idle cycle.
- A replacement is *guarded* if it is allowed only once its switch is shown to be open.

A long flowchart is shrunk by edits that are tried on the trials (`charts/shrinking.py`). Edits make
loops, and an outage outside the sample may go round one for ever. So `idling.py` either proves that
none does, or gives one that does. A step that mends that outage is then patched in, and the proof
is tried again. No edited flowchart is offered until it is proven.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...networks.arrays import Ints
from ...networks.network import CLOSED, OPEN
from ..charts.chart import Chart
from ..charts.shrinking import shrunk
from ..charts.trial_kernels import MENDS, Trials
from ..core.diagram import Diagram
from ..core.policy import Policy
from ..effort.budget import BY_THE_CLOCK, Meter
from ..jobs.outage.mending import MendingModel
from ..jobs.outage.restoring import RestoreJob
from ..knowledge.clauses import UndecidedError
from .checklist import DONE, short_checklist
from .fallback import fallback_chart, flowchart
from .idling import IdleCycle, idle_cycle
from .trials import probe, restore_trials
from .tuning import DEFAULT_TUNING, RestoreRuleTuning


def short_charts(
    job: RestoreJob,
    policy: Policy,
    most_steps: int,
    meter: Meter,
    tuning: RestoreRuleTuning = DEFAULT_TUNING,
) -> Iterator[Diagram]:
    """Complete flowcharts that follow `policy` where it matters, and aim at `most_steps`.

    Those that take the least work come first. Some may be too long, so the caller must choose.
    """
    fallback = fallback_chart(job, tuning)
    yield fallback
    room = most_steps - len(fallback)  # for steps that follow `policy`
    if room > 0:
        yield flowchart(job, policy, room, meter, tuning=tuning)
    elif room < 0:
        checklist = short_checklist(job, most_steps)
        if checklist:
            yield checklist

    length = min(tuning.first_length_factor * most_steps, tuning.max_first_length)
    long = flowchart(job, policy, length, meter, tuning=tuning)
    if meter.stop in BY_THE_CLOCK:  # the time is up, or the user has pressed Ctrl-C
        return
    trials = restore_trials(job, tuning)
    chart = None if trials is None else _editable(job.model, long, trials)
    if chart is None:
        return
    must_fit = room < 0  # otherwise a good chart is in hand already
    chart = shrunk(chart, most_steps, meter, must_fit)
    if meter.stop and len(chart.steps) > most_steps:
        return
    proven = _proven(job, chart, most_steps, meter, must_fit, tuning)
    if proven is not None:
        yield proven.diagram(long)


def _proven(
    job: RestoreJob,
    chart: Chart,
    most_steps: int,
    meter: Meter,
    must_fit: bool,
    tuning: RestoreRuleTuning,
) -> Chart | None:
    """`chart`, patched until it has no idle cycle, and shrunk again if that makes it too long.

    None if that fails. Unless it `must_fit`, the work is also given up soon after the budget ends.
    """
    most_spent = tuning.overrun_factor * meter.effort + tuning.overrun_effort
    for _ in range(tuning.max_proofs):
        if not must_fit and meter.spent > most_spent:
            return None
        try:
            cycle = idle_cycle(job, chart.tests, chart.children, chart.first, meter, tuning)
        except UndecidedError:
            return None
        if cycle is not None:
            chart = _patched(job, chart, cycle)
        elif len(chart.steps) <= most_steps:
            return chart
        else:
            shorter = shrunk(chart, most_steps, meter.share(0))  # with no effort, it only prunes
            if shorter is chart:
                return None
            chart = shorter
    return None


def _editable(model: MendingModel, long: Diagram, trials: Trials) -> Chart | None:
    """`long` as a chart that stays safe when edits send other worlds through its steps.

    An outcome that could not happen now starts over. A guarded replacement now comes only straight
    after a *guard*, which is the test of its switch. Returns None if such a switch has no test, or
    if the chart fails to restore the circuit in some trial.
    """
    tests = long.tests.tolist()
    rows = long.children.clip(0).tolist()  # every ending leads to step 0, until DONE is put back
    replacement_after: dict[int, int] = {}  # for each guard's step, the step of its replacement
    for step, action in enumerate(long.tests.tolist()):
        if not model.is_test[action]:
            rows[step][CLOSED] = DONE
        if not trials.guarded[action]:
            continue
        guard = model.numbering.switch_of(action)
        if guard in model.barred:
            return None
        # The guard takes this step's number, and the replacement moves to a new step. If the guard
        # reads closed, work goes on as if the replacement had left the circuit open.
        replacement_after[step] = len(tests)
        tests.append(action)
        rows.append(rows[step])
        tests[step] = guard
        rows[step] = [replacement_after[step], rows[step][OPEN]]

    # A step that makes the guard's own test need not lead through the guard.
    for test, row in zip(tests, rows, strict=True):
        if_open = row[OPEN]
        if if_open in replacement_after and tests[if_open] == test:
            row[OPEN] = replacement_after[if_open]
    chart = Chart(trials, np.array(tests, np.int32), np.array(rows, np.int32))
    return chart if np.isfinite(chart.cost) else None


def _patched(job: RestoreJob, chart: Chart, cycle: IdleCycle) -> Chart:
    """`chart` with the cheapest mend of the cycle's world put in, on the cycle's least busy edge.

    The mend changes that world, so the cycle is no longer idle in it. The edge that the trials take
    least often is where the new step costs least. The world also joins the probes, so that no later
    edit lets it idle again.
    """
    model = job.model
    [shown] = probe(model, cycle.world)  # each action's outcome, or MENDS if it changes the world
    trials = chart.trials._replace(probes=np.vstack((chart.trials.probes, shown)))
    chart = replace(chart, trials=trials)
    edges = _edges_of_cycle(chart, cycle.step, shown)
    edge = min(edges, key=lambda each: chart.traffic.get(each, 0))
    mends = np.flatnonzero(shown == MENDS)
    # An allowed mend comes before a barred one, as False sorts before True.
    mend = int(min(mends, key=lambda action: (action in model.barred, job.costs[action])))

    onward = chart.target(edge)
    first_new = len(chart.tests)
    if trials.guarded[mend]:  # its switch's test, which has the switch's number, comes first
        new_tests = [model.numbering.switch_of(mend), mend]
        new_rows = [[first_new + 1, onward], [onward, DONE]]
    else:
        new_tests = [mend]
        new_rows = [[onward, DONE]]
    tests = np.append(chart.tests, np.array(new_tests, np.int32))
    children = np.vstack((chart.children, np.array(new_rows, np.int32)))
    children.flat[edge] = first_new
    return Chart(trials, tests, children, chart.first)


def _edges_of_cycle(chart: Chart, step: int, shown: Ints) -> list[int]:
    """The edges of the cycle into which a walk from `step` falls.

    `shown[action]` is the outcome of each action. `place_of` numbers the edges as they are walked.
    """
    width = chart.children.shape[1]
    place_of: dict[int, int] = {}
    while True:
        edge = step * width + int(shown[chart.tests[step]])
        if edge in place_of:
            return list(place_of)[place_of[edge] :]
        place_of[edge] = len(place_of)
        step = chart.target(edge)
