"""A flowchart in words, as people write it and as a saved plan holds it."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...networks.errors import InputError, located
from ...networks.problem import Problem
from ...networks.verdict import Verdict
from ..core.diagram import RULED_OUT, Diagram
from ..core.following import DONE
from ..core.policy import Solution, solution_of
from .audit import audit


class Instruction(NamedTuple):
    action: str
    """Its name in the problem, with or without "test" or "replace" in front."""
    following: dict[str, int | str]
    """For each outcome, the next step (from 0) or the words that end the work."""
    label: str
    """What the step is called in messages."""


@dataclass(frozen=True)
class Procedure:
    name: str
    steps: tuple[Instruction, ...]
    is_recorded: bool = False
    """Whether a program wrote it, with the model's names for outcomes and not the user's own."""

    @classmethod
    def of(cls, name: str, diagram: Diagram, problem: Problem) -> "Procedure":
        steps = []
        for node, test in enumerate(diagram.tests.tolist()):
            words = problem.outcomes(test)
            following = {
                words[outcome]: to if isinstance(to, int) else to.label
                for outcome, to in diagram.branches(node)
            }
            steps.append(Instruction(problem.names[test], following, str(node + 1)))
        return cls(name, tuple(steps), is_recorded=True)

    def solve(self, problem: Problem) -> Solution:
        """Its steps as a diagram for `problem`. It is refused if some fault defeats it."""
        tests: dict[int, int] = {}
        for number, (action, _, label) in enumerate(self.steps):
            with located(f"{self.name}: step {label}"):
                if (test := _action_named(problem, action, may_end=number > 0)) is not None:
                    tests[number] = test
        nodes = {number: node for node, number in enumerate(tests)}
        verdicts = {} if tests else {problem.verdict(problem.start) or DONE: 0}
        width = max((len(problem.outcomes(test)) for test in set(tests.values())), default=2)
        children = np.full((len(tests), width), RULED_OUT)
        outcome_of = (
            problem.actions.outcome_recorded if self.is_recorded else problem.actions.outcome_named
        )
        for number, row in zip(tests, children, strict=True):
            with located(f"{self.name}: step {self.steps[number].label}"):
                for word, to in self.steps[number].following.items():
                    if isinstance(to, int) and not 0 <= to < len(self.steps):
                        raise InputError(f"there is no step {to + 1}; mend the number")
                    if (child := nodes.get(to) if isinstance(to, int) else None) is None:
                        ending = Verdict(self.steps[to].action if isinstance(to, int) else to)
                        child = ~verdicts.setdefault(ending, len(verdicts))
                    row[outcome_of(tests[number], word)] = child
        actions, labels = (
            np.array(list(tests.values())),
            tuple(self.steps[at].label for at in tests),
        )
        diagram = Diagram(actions, children, tuple(verdicts), problem.names, False, labels)
        diagram = _concluded(diagram, problem) if problem.conclusions else diagram
        with located(self.name):
            audit(problem, diagram)
        return solution_of(diagram, problem)


def _concluded(diagram: Diagram, problem: Problem) -> Diagram:
    """Where a verdict may be wrong, each ending that names one becomes a step that declares it."""
    tests, children = diagram.tests.tolist(), diagram.children.copy()
    is_work = ~np.isin(diagram.tests, list(problem.conclusions.values()))[:, None]
    ends: list[list[int]] = []
    for at, ending in enumerate(diagram.verdicts):
        meant = [test for each, test in problem.conclusions.items() if each.allows(ending.label)]
        if meant and (edges := is_work & (diagram.children == ~at)).any():
            children[edges] = len(tests)
            tests.append(meant[0])
            ends.append([~at] + [RULED_OUT] * (children.shape[1] - 1))
    labels = *diagram.labels, *(problem.names[test] for test in tests[len(diagram) :])
    return replace(diagram, tests=tests, children=np.vstack([children, *ends]), labels=labels)


def _action_named(problem: Problem, words: str, may_end: bool) -> int | None:
    """None for a step such as "replace psu" where the job ends with naming the unit."""
    verb, name, *_ = *words.split(maxsplit=1), "", ""
    verb, name = verb.casefold(), name.strip().strip('"')
    tests, mends = verb in ("test", "check"), verb in ("replace", "swap", "repair", "try", "do")
    for reading in words, *[f"replace {name}"] * mends, *[name] * (tests or mends):
        with suppress(InputError):
            test = problem.test_named(reading)
            if reading == words or mends != (problem.actions[test].verb == "test"):
                return test
    verbs = (problem.actions[test].verb for test in range(len(problem.names)))
    if mends and {"replace", "repair"}.isdisjoint(verbs):
        if may_end and name.casefold() not in map(str.casefold, problem.names):
            return None
        raise InputError(f'nothing is replaced in this job; set job = "restore" for {words!r}')
    return problem.test_named(name if tests else words)
