"""A flowchart that needs none of the odds of field work, and so is ready in a moment.

It is the plan to fall back on if a search is stopped at once. It is the decision tree of a simple
rule for the plain problem, which believes each reading. In the restore job on a D-matrix it then
replaces the units that the tree blames, and tries again if that was no cure. If all else fails, a
`SwapTail` replaces the units one by one.

In a chart, step i takes the action `tests[i]` and has a row with one child for each outcome:
another step, `~v` for verdict number v, or RULED_OUT if the outcome has no sequel.
"""

from contextlib import suppress
from dataclasses import replace

from ...networks.errors import InputError
from ..core.diagram import RULED_OUT, Diagram, assembled, unfold
from ..core.policy import Solution, solution_of
from ..jobs.goal import RESTORED
from ..jobs.job import Job
from ..jobs.matrix.units import UnitModel
from ..plain_kinds import plain_kind
from ..procedures.procedure import Procedure
from .tails import SwapTail
from .tuning import DEFAULT_TUNING


def first_plan(job: Job) -> Solution | None:
    """The first plan, or None if the plain problem's tree is too large or does not do this job.

    That tree knows nothing of outcomes that were given, or of actions that a crew has skipped.
    """
    if job.start.facts or job.model.barred:
        return None
    plain = job.plain
    rules = plain_kind(plain.kind).strategies
    rule = rules.get("splitting", rules["listed"]).solution(plain)
    most_steps = DEFAULT_TUNING.steps_per_test * len(plain.names)
    tree = rule.diagram or unfold(plain, rule.policy, most_steps)
    if not tree:
        return None
    if isinstance(job.model, UnitModel) and not job.model.needs_proof.any():
        chart = SwapTail(job).completed(_with_replacements(job.model, tree))
        return solution_of(replace(chart, names=job.names, is_unfolded=False), job)
    with suppress(InputError):  # it may ask for a test that cannot be made, or mend nothing
        return Procedure.of("first plan", tree, plain).solve(job)
    return None


def _with_replacements(model: UnitModel, tree: Diagram) -> Diagram:
    """Copies of `tree`, in which each verdict leads to the replacement of the units that it blames.

    Each copy has the tree's steps and then those replacements. If they do not mend the fault, a
    reading may have been wrong, so work goes on with the next copy. It does so too after an outcome
    that the tree rules out. The last copy leaves both cases RULED_OUT, for the caller to complete.
    """
    rows_of_faults = {name: row for row, name in enumerate(model.plain.faults)}
    cures: list[list[int]] = []  # for each verdict, the replacements of the units that it blames
    for verdict in tree.verdicts:
        units = model.unit_of[[rows_of_faults[name] for name in verdict.faults]]
        cures.append(list(dict.fromkeys(model.replacements[units].tolist())))
    length = len(tree) + sum(map(len, cures))
    copies = 1 if model.is_exact else DEFAULT_TUNING.attempts

    tests: list[int] = []
    rows: list[list[int]] = []
    for copy in range(copies):
        first = copy * length
        next_copy = first + length if copy + 1 < copies else RULED_OUT
        tests += tree.tests.tolist()
        swap_rows: list[list[int]] = []
        # What each child in the tree becomes in this copy.
        targets = {RULED_OUT: next_copy} | {step: first + step for step in range(len(tree))}
        for verdict, replacements in enumerate(cures):
            targets[~verdict] = len(tests)
            for replacement in replacements:
                tests.append(replacement)
                swap_rows.append([len(tests), ~0])  # on to the next swap, or else RESTORED
            swap_rows[-1][0] = next_copy
        for row in tree.children.tolist():
            rows.append([targets[child] for child in row])
        rows += swap_rows
    chart, _ = assembled(tests, rows, (RESTORED,))
    return chart
