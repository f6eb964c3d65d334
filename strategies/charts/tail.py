"""The tail of a flowchart: one way to finish the work, which all its unlikely states share.

Where tests can be repeated or several faults can be present, a policy meets more states than any
card can hold. So only the likeliest get steps of their own. Every other state is *cut short*: it
guesses a verdict, or goes on to a few *shared steps* that are right whatever went before.

`builder.py` asks a tail which states to cut short, and has it join the shared steps on. The tails
themselves are in `field/tails.py` and `restore/fallback.py`. As in a `Diagram`, a child is a step
if it is 0 or more, an *ending* `~v` for the verdict numbered v, or `RULED_OUT`.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ...networks.arrays import Ints
from ...networks.verdict import Verdict
from ..core.diagram import RULED_OUT, Diagram, assembled
from ..jobs.job import Job
from ..jobs.situation import Situation

TO_TAIL = RULED_OUT + 1
"""A child that stands for the shared steps, until they are joined on."""


class SharedSteps(NamedTuple):
    """A small flowchart of its own, numbered from 0. Its endings are the tail's `verdicts`."""

    tests: list[int]
    children: list[list[int]]


class Tail:
    """The tail for one job. A subclass defines `closing_action`, or else `steps` and `verdicts`."""

    few_steps = 100
    """`is_remote` is asked only once a chart has more steps than this, so that a small chart
    follows its policy everywhere."""
    verdicts: tuple[Verdict, ...] = ()
    """The verdicts with which the shared steps can end."""
    covers_contradictions = False
    """Whether the outcomes that the odds rule out lead to the tail too."""
    is_vouched_for = True
    """Whether a chart that ends in this tail may be priced without a check of each step."""

    def __init__(self, job: Job[Any]) -> None:
        self.job = job

    def stake(self, state: Situation) -> float:
        """How much it matters to cut `state` short, for each unit of its chance."""
        return 1.0

    def is_remote(self, stake: float, cost_so_far: float) -> bool:
        """Whether a state matters too little to get a step of its own.

        The argument `stake` is the chance of the path to the state, times what the method `stake`
        gives for it. `cost_so_far` is the expected price of the steps that the chart has so far.
        """
        return False

    def closing_action(self, state: Situation) -> int | None:
        """An action that ends the work at once in `state`, such as a guess. None if none does."""
        return None

    def steps(self) -> SharedSteps:
        """The shared steps. There are none if every state has a closing action."""
        return SharedSteps([], [])

    def entry(self, state: Situation | None) -> int:
        """The shared step or ending at which `state` joins. None stands for any state."""
        return 0

    def joined(
        self,
        tests: Sequence[int] | Ints,
        rows: Sequence[Sequence[int]] | Ints,
        verdicts: Sequence[Verdict],
        states: Sequence[Situation | None] | None = None,
    ) -> Diagram:
        """The flowchart of these steps, with the shared ones after them if any child is TO_TAIL.

        `tests` has the action of each step and `rows` its children, whose endings refer to
        `verdicts`. `states` has one entry for each TO_TAIL, row by row, so that each joins where it
        should. Without `states`, all join at the entry for any state. With no steps at all, the
        result is the tail alone.
        """
        own = _padded(rows)
        # The given verdicts come first, so that the endings in `rows` keep their numbers.
        verdicts = tuple(dict.fromkeys((*verdicts, *self.verdicts)))
        if len(own) and not (own == TO_TAIL).any():
            return Diagram(np.array(tests), own, verdicts, self.job.names)

        def renumbered(child: int) -> int:
            """A child of the shared steps, as the joined chart numbers its steps and verdicts."""
            if child >= 0:
                return len(own) + child
            return child if child == RULED_OUT else ~verdicts.index(self.verdicts[~child])

        shared = self.steps()
        if len(own):
            entries = [renumbered(self.entry(state)) for state in states or [None]]
            own[own == TO_TAIL] = entries  # a single entry is broadcast to all
        shared_rows = [[renumbered(child) for child in row] for row in shared.children]
        children = _padded([*own.tolist(), *shared_rows])
        every_test = np.array([*tests, *shared.tests])
        return Diagram(every_test, children, verdicts, self.job.names, self.is_vouched_for)

    def completed(self, chart: Diagram) -> Diagram:
        """`chart`, with its ruled-out outcomes sent to the tail, if this `covers_contradictions`.

        A crew then has a next step even after a reading that the odds said could not occur.
        """
        if not (self.covers_contradictions and len(chart)):
            return chart
        tests = chart.tests.tolist()
        rows = []
        for test, row in zip(tests, chart.children.tolist(), strict=True):
            children = row[: len(self.job.outcomes(test))]
            rows.append([TO_TAIL if child == RULED_OUT else child for child in children])
        whole = self.joined(tests, rows, chart.verdicts)
        ordered, _ = assembled(whole.tests.tolist(), whole.children.tolist(), whole.verdicts)
        return replace(ordered, names=chart.names, is_unfolded=chart.is_unfolded)


def _padded(rows: Sequence[Sequence[int]] | Ints) -> Ints:
    """The rows as one array. An action with fewer outcomes than others has the rest RULED_OUT."""
    if isinstance(rows, np.ndarray) and rows.ndim == 2:
        return rows.astype(np.int64)
    width = max(map(len, rows), default=2)
    full = [[*row, *[RULED_OUT] * (width - len(row))] for row in rows]
    return np.array(full, np.int64).reshape(-1, width)
