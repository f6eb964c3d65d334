"""Comparing strategies by independent replications, in which all meet the same failures.

`scenarios/experiment.py` and `sweeping.py` call `prepare`, which makes an `Experiment`, and then
`simulate`, which runs it. If the scenario states a `precision`, sampling is sequential: *rounds* of
replications are added until the 95% interval of every entrant's score is narrow enough.

- An *entrant* is a strategy that takes part, and the *roster* is those asked for (`lineup.py`).
- A *tally* holds one entrant's totals in one replication (`tally.py`). In a list of lists of them,
  `[r][e]` belongs to replication r and entrant e.
- An entrant's *score* is the mean cost by which it is ranked (`experiment.py`).
- A *block* is a range of replications that the experiment must run together. A *task* is a batch of
  whole blocks, which an executor runs in one process.
- An *arm* of an interval is the distance from the estimate to one of its ends.

The scenario's `job` is "check" or "restore". The code of each is imported only when it is run,
which keeps simpy out of the start of other commands.
"""

from functools import partial
from math import ceil

import msgspec

from ..networks.errors import InputError, some_of
from .check.tuning import DEFAULT_CHECK_TUNING, CheckTuning
from .events import Log
from .executors import Executor, Serial, executor_for
from .experiment import Experiment, OnProgress
from .lineup import Roster, can_travel
from .restore.incident import check_restorable
from .restore.tuning import DEFAULT_RESTORE_TUNING, RestoreSizingTuning
from .results import Comparison, StrategyResult
from .scenario import Scenario
from .settings import MOST_REPLICATIONS
from .spread import Spread
from .summary import summarise
from .tally import Sums, Tally

_PROGRESS_WORK = 2e5
"""The counted microseconds between two reports of progress, in this process."""

_TASK_WORK = 2e6
"""The counted microseconds that make a task worth sending to another process."""

_FEWEST_TASKS = 4
_MOST_TASKS = 64
"""A round that goes to other processes aims at a number of tasks between these two."""

_WORK_PER_SETUP = 4
"""Work goes to another process only if it is this many times what that process must first redo."""

_MOST_GROWTH = 4
"""A round of replications multiplies their number by no more than this."""

_GROWTH_MARGIN = 1.1
"""A round aims this much past the estimated need, so that another is seldom required."""

_ASTRAY_WIDTHS = 1.5
"""A mean is suspect if theory lies this many widths of its 95% interval away: about 6 sigma."""

_ROUNDING = 1e-9
"""A difference below this share of a mean cost may be only rounding."""


def unwatched(fraction: float, remark: str) -> None:
    """For a run whose progress nobody follows."""


def check_scenario(scenario: Scenario) -> None:
    """Refuse figures that are each sound but do not fit the job or the network.

    A common cause is a shock that opens several switches at once. In the check job nobody mends
    them, so it needs an mttr after which they close. In the restore job it must have none.
    """
    restoring = scenario.settings.job == "restore"
    if restoring:
        check_restorable(scenario)
    # Reading `struck` refuses a common cause that names no switch of the network.
    for _, cause in zip(scenario.struck, scenario.settings.common_causes, strict=True):
        if restoring and cause.mttr is not None:
            raise InputError("common_causes: here a crew repairs each switch; leave out the mttr")
        if not restoring and cause.mttr is None:
            raise InputError("common_causes: add the mttr for which each keeps its switches open")


def prepare(
    scenario: Scenario,
    roster: Roster,
    checks: int | None,
    seed: int,
    report: OnProgress = unwatched,
    *,
    check_tuning: CheckTuning = DEFAULT_CHECK_TUNING,
    restore_tuning: RestoreSizingTuning = DEFAULT_RESTORE_TUNING,
) -> Experiment:
    """Validate the request, make the plans, and settle the length of the run.

    `checks`, if given, is the number of checks or incidents in the whole run. `report` is told of
    progress. Of the two tunings, only that of the scenario's job is used.
    """
    if checks is not None and not 1 <= checks <= 10**12:
        raise InputError(f"checks = {checks}; ask for 1 to 10^12")
    if seed < 0:
        raise InputError(f"seed = {seed}; give a whole number of 0 or more")
    if scenario.settings.job == "restore":
        from .restore.sizing import restore_experiment

        return restore_experiment(scenario, roster, checks, seed, report, restore_tuning)
    from .check.sizing import check_experiment

    return check_experiment(scenario, roster, checks, seed, report, check_tuning)


def simulate(
    experiment: Experiment,
    executor: Executor | None = None,
    log: Log | None = None,
    report: OnProgress = unwatched,
) -> Comparison:
    """Run rounds of replications until there are enough, and summarise them.

    With no `executor`, one is chosen for each round by its work. A `log` is called with every
    event, so it keeps the run in this process.
    """
    tallies: list[list[Tally]] = []
    notes = list(experiment.notes)
    wanted = experiment.replications
    while wanted > len(tallies):
        numbers = range(len(tallies), wanted)
        chosen = Serial() if log else (executor or _executor(experiment, len(numbers)))
        tallies += _replicate(experiment, numbers, chosen, log, report)
        needed = _replications_needed(experiment, tallies)
        wanted = min(needed, MOST_REPLICATIONS)
        if needed > wanted and wanted == len(tallies):
            notes.append(f"The precision was not reached in {wanted:,} replications.")
    return _comparison(experiment, tallies, notes)


def _comparison(experiment: Experiment, tallies: list[list[Tally]], notes: list[str]) -> Comparison:
    """The results of a finished run. `tallies` has a row for each replication."""
    scenario = experiment.scenario
    columns = zip(experiment.entrants, zip(*tallies, strict=True), strict=True)
    sums = {entrant.name: Sums(column) for entrant, column in columns}
    results = summarise(experiment, sums)
    # The caller shows the scenario's own notes, so they are not repeated here.
    notes = notes + [note for note in scenario.unused_notes() if note not in scenario.notes]
    swamped = [name for name in sums if experiment.is_swamped(sums[name])]
    notes += _warnings(results, swamped)
    # Waiting depends on how long tests take, so a test with no duration then deserves a note.
    is_timed = any(result.waiting for result in results)
    untimed = tuple(scenario.untimed) if is_timed else ()
    if untimed:
        notes.append(
            f"There is no duration for {some_of(untimed)}, so figures marked * count no time for "
            f"{'that test' if len(untimed) == 1 else 'those tests'}."
        )
    axis = experiment.axis.label  # what a history runs along: time, or else a count of jobs
    horizon = experiment.horizon if axis == "time" else None
    return Comparison(
        strategies=tuple(results),
        seed=experiment.seed,
        settings=msgspec.structs.replace(
            scenario.settings, horizon=horizon, replications=len(tallies)
        ),
        axis=axis,
        notes=tuple(notes),
        title=scenario.title,
        units=scenario.units,
        baseline=next((each.name for each in experiment.entrants if each.is_baseline), None),
        has_procedure=scenario.procedure is not None,
        untimed=untimed,
    )


def _executor(experiment: Experiment, replications: int) -> Executor:
    """Other processes, if the work of these replications repays their start and their set-up."""
    if not can_travel(entrant.strategy for entrant in experiment.entrants):
        return Serial()
    return executor_for(experiment.work * replications - _WORK_PER_SETUP * experiment.setup_work)


def _replicate(
    experiment: Experiment, numbers: range, executor: Executor, log: Log | None, report: OnProgress
) -> list[list[Tally]]:
    """The tallies of the replications `numbers`, in order.

    In this process, tasks are small so that progress is reported often. For other processes they
    are large enough to repay sending them. Blocks are never split, so the results are the same.
    """
    if isinstance(executor, Serial):
        replications_each = ceil(_PROGRESS_WORK / experiment.work)
    else:
        task_work = _TASK_WORK + _WORK_PER_SETUP * experiment.setup_work
        tasks = experiment.work * len(numbers) // task_work
        replications_each = ceil(len(numbers) / min(max(tasks, _FEWEST_TASKS), _MOST_TASKS))
    blocks = experiment.blocks(numbers)
    blocks_each = ceil(replications_each * len(blocks) / len(numbers))
    batches = [blocks[first : first + blocks_each] for first in range(0, len(blocks), blocks_each)]
    finished: dict[int, list[list[Tally]]] = {}
    for number, rows in executor.run([partial(_batch, experiment, each, log) for each in batches]):
        finished[number] = rows
        report(len(finished) / len(batches), f"{numbers.stop:,} histories")
    return [row for number in sorted(finished) for row in finished[number]]


def _batch(experiment: Experiment, blocks: list[range], log: Log | None) -> list[list[Tally]]:
    """Run one task, and return the tallies of its replications.

    The histograms of cost are only ever read pooled over all replications. So each entrant's are
    pooled here into its first tally, which leaves less to send back.
    """
    rows = [row for block in blocks for row in experiment.run(block, log)]
    empty = Spread()
    for first, *others in zip(*rows, strict=True):  # the tallies of one entrant
        first.costs = Spread.pooled([first.costs, *(tally.costs for tally in others)])
        for tally in others:
            tally.costs = empty
    return rows


def _replications_needed(experiment: Experiment, tallies: list[list[Tally]]) -> int:
    """The number of replications that the next round should end with, to reach the `precision`.

    An interval shrinks with the root of the count, so the count must grow by the square of (the
    interval's longer arm / the score / the precision), for the worst entrant. If the result is the
    present count, the run is over.
    """
    precision = experiment.scenario.settings.precision
    if precision is None:
        return len(tallies)
    growth = 0.0
    for column in zip(*tallies, strict=True):
        score = experiment.score(Sums(column))
        value, ci95 = score.measure() if score else (0, None)
        if ci95 is None or not any(tally.jobs for tally in column):
            growth = _MOST_GROWTH  # there is no interval yet from which to judge
        elif value:  # a score of 0 has no relative precision, and asks for no more
            arm = max(ci95[1] - value, value - ci95[0])
            growth = max(growth, (arm / value / precision) ** 2)
    if growth <= 1:
        return len(tallies)
    return ceil(len(tallies) * min(growth * _GROWTH_MARGIN, _MOST_GROWTH))


def _warnings(results: list[StrategyResult], swamped: list[str]) -> list[str]:
    """Notes on results that may mislead. `swamped` names those whose crews cannot keep up."""
    notes: list[str] = []
    if not any(result.checks or (result.score and result.score.value) for result in results):
        notes.append("Nothing happened within the horizon; lengthen it.")
    if swamped:
        notes.append(
            f"The crews cannot keep up under {some_of(swamped)}, so their queue does not clear."
        )
    if astray := [result.name for result in results if _is_astray(result)]:
        notes.append(
            f"The mean cost of {some_of(astray)} is far from its expectation: the run met too few "
            "of the rare, dear cases, or waiting changed what the crews found."
        )
    return notes


def _is_astray(result: StrategyResult) -> bool:
    """Whether the measured mean cost is further from the exact one than chance explains."""
    if result.expected_cost is None or result.mean_cost is None or not result.mean_cost.ci95:
        return False
    value = result.mean_cost.value
    low, high = result.mean_cost.ci95
    return abs(result.expected_cost - value) > _ASTRAY_WIDTHS * (high - low) + _ROUNDING * value
