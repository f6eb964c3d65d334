"""A flowchart in words, as people write it and as a saved plan holds it.

A `Procedure` belongs to no problem. The readers in `scenarios` make one, and it then serves as a
strategy. `solve` compiles it for a problem: it resolves the names of actions and outcomes to their
numbers, and builds the `Diagram`. The *audit* then refuses it if some fault defeats it, by making a
crew end wrongly or too soon, take a forbidden step, or go round for ever.

Node i of a `Diagram` takes the action `tests[i]`, and outcome k leads to `children[i, k]`. That is
a node if it is 0 or more, `RULED_OUT` if the outcome has no instruction, and otherwise `~v` for an
*ending*, whose words are `verdicts[v]`.
"""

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

_TEST_VERBS = "test", "check"
_MEND_VERBS = "replace", "swap", "repair", "try", "do"
"""The words that people may put in front of the name of an action."""


class Instruction(NamedTuple):
    """One step of a procedure."""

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
        """`diagram` put into words, with its steps labelled from 1."""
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
        diagram = self._diagram(problem, self._actions(problem))
        if problem.conclusions:
            diagram = _with_declarations(diagram, problem)
        with located(self.name):
            audit(problem, diagram)
        return solution_of(diagram, problem)

    def _actions(self, problem: Problem) -> dict[int, int]:
        """The action of each step, by the step's number. Steps that only end the work have none."""
        actions = {}
        for number, step in enumerate(self.steps):
            with located(self._place_of(step)):
                action = _action_named(problem, step.action, may_end=number > 0)
            if action is not None:
                actions[number] = action
        return actions

    def _diagram(self, problem: Problem, actions: dict[int, int]) -> Diagram:
        """The diagram, with a node for each step that is in `actions`.

        A step with no action becomes an ending in its own words. With no nodes at all, the
        diagram's first verdict holds untested.
        """
        nodes = {number: node for node, number in enumerate(actions)}
        verdicts: dict[Verdict, int] = {}
        if not actions:
            verdicts[problem.verdict(problem.start) or DONE] = 0

        def ending(words: str) -> int:
            return ~verdicts.setdefault(Verdict(words), len(verdicts))

        def child(to: int | str) -> int:
            if not isinstance(to, int):
                return ending(to)
            if not 0 <= to < len(self.steps):
                raise InputError(f"there is no step {to + 1}; mend the number")
            return nodes[to] if to in nodes else ending(self.steps[to].action)

        known = problem.actions
        outcome_of = known.outcome_recorded if self.is_recorded else known.outcome_named
        width = max((len(problem.outcomes(test)) for test in set(actions.values())), default=2)
        children = np.full((len(actions), width), RULED_OUT)
        for node, (number, action) in enumerate(actions.items()):
            step = self.steps[number]
            with located(self._place_of(step)):
                for word, to in step.following.items():
                    children[node, outcome_of(action, word)] = child(to)
        tests = np.array(list(actions.values()))
        labels = tuple(self.steps[number].label for number in actions)
        return Diagram(
            tests, children, tuple(verdicts), problem.names, is_unfolded=False, labels=labels
        )

    def _place_of(self, step: Instruction) -> str:
        return f"{self.name}: step {step.label}"


def _with_declarations(diagram: Diagram, problem: Problem) -> Diagram:
    """`diagram` with a step that declares the verdict before each ending that lacks one.

    Where a verdict may be a guess, declaring it is an action, which bears the price of being wrong.
    `problem.conclusions` gives that action for each verdict. People write only the ending, so each
    edge to it is sent through one new node, whose only outcome leads on to the ending.
    """
    tests = diagram.tests.tolist()
    children = diagram.children.copy()
    labels = list(diagram.labels)
    declarations = problem.conclusions
    is_declaration = np.isin(diagram.tests, list(declarations.values()))
    new_rows: list[list[int]] = []
    for number, ending in enumerate(diagram.verdicts):
        meant = [test for verdict, test in declarations.items() if verdict.allows(ending.label)]
        if not meant:
            continue
        undeclared_edges = (diagram.children == ~number) & ~is_declaration[:, None]
        if undeclared_edges.any():
            children[undeclared_edges] = len(tests)
            tests.append(meant[0])
            labels.append(problem.names[meant[0]])
            new_rows.append([~number] + [RULED_OUT] * (children.shape[1] - 1))
    children = np.vstack([children, *new_rows])
    return replace(diagram, tests=tests, children=children, labels=tuple(labels))


def _action_named(problem: Problem, words: str, may_end: bool) -> int | None:
    """The action that a step's `words` mean: its exact name, or a verb and then a name.

    Returns None for a step such as "replace psu" in a job that ends with naming the faulty unit.
    Such a step is an ending, and is allowed only if it `may_end`.
    """
    with suppress(InputError):
        return problem.test_named(words)
    verb, name = _verb_and_name(words)
    if verb in _TEST_VERBS:
        return problem.test_named(name)
    if verb in _MEND_VERBS:
        for spelling in f"replace {name}", name:
            with suppress(InputError):
                action = problem.test_named(spelling)
                if problem.actions[action].verb != "test":
                    return action
        if not any(action.verb in ("replace", "repair") for action in problem.actions):
            is_an_action = name.casefold() in map(str.casefold, problem.names)
            if may_end and not is_an_action:
                return None
            raise InputError(f'nothing is replaced in this job; set job = "restore" for {words!r}')
    return problem.test_named(words)  # which refuses them, in the problem's own terms


def _verb_and_name(words: str) -> tuple[str, str]:
    """The first word in lower case, and the rest without its quotes. Either may be empty."""
    verb, name, *_ = [*words.split(maxsplit=1), "", ""]
    return verb.casefold(), name.strip().strip('"')
