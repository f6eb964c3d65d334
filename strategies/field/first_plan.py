"""A flowchart that needs none of the odds of field work, and so is ready in a moment.

It is the decision tree of a simple rule for the plain problem, which believes each reading. For
repairs it then replaces what that tree blames, and tries again if that was no cure.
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
from .tuning import FIELD


def first_plan(job: Job) -> Solution | None:
    """None if the plain problem's tree is too large, or does not do this job."""
    if job.start.facts or job.model.barred:
        return None
    plain = job.plain
    rules = plain_kind(plain.kind).strategies
    rule = rules.get("splitting", rules["listed"]).solution(plain)
    tree = rule.diagram or unfold(plain, rule.policy, FIELD.steps_per_test * len(plain.names))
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

    If those do not mend the fault, work goes on with the next copy.
    """
    rows_of_faults = {name: row for row, name in enumerate(model.plain.faults)}
    cures: list[list[int]] = []
    for verdict in tree.verdicts:
        units = model.unit_of[[rows_of_faults[name] for name in verdict.faults]]
        cures.append(list(dict.fromkeys(model.replacements[units].tolist())))
    length = len(tree) + sum(map(len, cures))
    copies = 1 if model.is_exact else FIELD.attempts

    tests: list[int] = []
    rows: list[list[int]] = []
    for copy in range(copies):
        first = copy * length
        next_copy = first + length if copy + 1 < copies else RULED_OUT
        tests += tree.tests.tolist()
        swap_rows: list[list[int]] = []
        targets = {RULED_OUT: next_copy} | {step: first + step for step in range(len(tree))}
        for verdict, replacements in enumerate(cures):
            targets[~verdict] = len(tests)
            for replacement in replacements:
                tests.append(replacement)
                swap_rows.append([len(tests), ~0])
            swap_rows[-1][0] = next_copy
        rows += [[targets[child] for child in row] for row in tree.children.tolist()]
        rows += swap_rows
    return assembled(tests, rows, (RESTORED,))[0]
