"""A flowchart that needs none of the odds of field work, and so is ready in a moment.

It is a simple rule of the plain problem, which believes each reading. For repairs it then replaces
what that rule blames, and tries again if that was no cure.
"""

from contextlib import suppress
from dataclasses import replace

from ...networks.errors import InputError
from ..diagram import RULED_OUT, Diagram, assembled, unfold
from ..generic.procedure import Procedure
from ..policy import Solution, solution_of
from ..registry import solve, strategies_for
from .flowchart import completed
from .problem import FieldProblem
from .repair import RESTORED, UnitRepair

STEPS_A_TEST = 20

ATTEMPTS = 5
"""At finding the faulty unit with tests that err, before every unit is replaced in turn."""


def first_plan(problem: FieldProblem) -> Solution:
    plain, tree = problem.plain, None
    if not (problem.start.facts or problem.has_skips):
        rule = solve(plain, "splitting" if "splitting" in strategies_for(plain) else "listed")
        tree = rule.diagram or unfold(plain, rule.policy, STEPS_A_TEST * len(plain.names))
    if isinstance(problem, UnitRepair) and tree and not problem.needs_proof.any():
        chart = completed(problem, _with_replacements(problem, tree))
        chart = replace(chart, names=problem.names, is_unfolded=False)
        return solution_of(chart, problem)
    with suppress(InputError):  # it may ask for a test that cannot be made, or mend nothing
        if tree:
            return Procedure.of("first plan", tree, plain).solve(problem)
    return solve(problem, "listed")


def _with_replacements(problem: UnitRepair, tree: Diagram) -> Diagram:
    """Copies of `tree`, each of which leads to the next if it does not mend the fault."""
    faults = {name: at for at, name in enumerate(problem.plain.faults)}
    cures = [
        list(dict.fromkeys(problem.replacements[problem.unit_of[faults[name]]] for name in names))
        for names in (verdict.faults for verdict in tree.verdicts)
    ]
    tests, rows = list[int](), list[list[int]]()
    length = len(tree) + sum(map(len, cures))
    attempts = 1 if problem.is_exact else ATTEMPTS
    for first in range(0, attempts * length, length):
        again = first + length if first + length < attempts * length else RULED_OUT
        tests += tree.tests.tolist()
        rows += ([RULED_OUT] * tree.children.shape[1] for _ in range(len(tree)))
        entries: list[int] = []
        for replacements in cures:
            entries.append(len(tests))
            for replacement in replacements:
                tests.append(int(replacement))
                rows.append([len(tests), ~0])
            rows[-1][0] = again
        for step, children in enumerate(tree.children.tolist()):
            rows[first + step] = [
                again if child == RULED_OUT else first + child if child >= 0 else entries[~child]
                for child in children
            ]
    return assembled(tests, rows, (RESTORED,))[0]
