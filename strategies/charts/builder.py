"""A policy as a complete flowchart of bounded size, by best-first expansion.

A policy may meet more states than a chart can hold. So only some get steps of their own, and equal
states share one. Every other state is *cut short*: the `Tail` (`tail.py`) finishes the work from
there, by one closing action or by a few shared steps that are right in any state.

An *arrival* (`core/draft.py`) is an outcome that does not yet lead anywhere, and its `place` is the
state that it gives. Arrivals are taken in the order of their *stake*: the chance of the path to
them, times the tail's measure of how much it matters to cut that state short. A state is cut short
once the chart is full or the meter stops, or if it is *remote*: the tail finds its stake too small
for a step. The `field` and `restore` packages lay out their plans this way.
"""

from dataclasses import replace
from math import inf
from typing import NamedTuple

from ..core.diagram import RULED_OUT, Diagram, assembled, merged
from ..core.draft import Arrival, Draft
from ..core.policy import Policy
from ..effort.budget import Meter
from ..jobs.situation import Situation
from .tail import TO_TAIL, Tail


class CutChart(NamedTuple):
    diagram: Diagram
    share_cut: float
    """A rough estimate of what is spent in states that were cut short, as a share of the expected
    price of the chart's own steps."""


def cut_chart(
    tail: Tail, policy: Policy, most_steps: float = inf, meter: Meter | None = None
) -> CutChart:
    """Follow `policy` for up to `most_steps` steps beside the tail's, or until `meter` stops."""
    job = tail.job
    if verdict := job.verdict(job.start):
        no_steps, _ = assembled([], [], (verdict,))
        return CutChart(replace(no_steps, names=job.names), 0.0)
    return _Builder(tail, policy, most_steps, meter).chart()


class _Builder:
    def __init__(self, tail: Tail, policy: Policy, most_steps: float, meter: Meter | None) -> None:
        self._job = tail.job
        self._tail = tail
        self._policy = policy
        self._most_steps = most_steps
        self._meter = meter
        self._draft = Draft(tail.job.start, tail.verdicts)
        self._steps: dict[Situation, int] = {}
        """The step for each state that has one."""
        self._cut_states: dict[tuple[int, int], Situation] = {}
        """The states that go to the tail, by the step and the outcome that lead to each."""
        self._is_whole = True
        """Whether no state was cut short so far, and no step is pointless."""
        self._cost = 1e-300
        """The sum of chance × price over the steps so far. It starts above 0 to be a divisor."""
        self._cost_cut = 0.0
        """A rough estimate of the same sum for what was cut short."""

    def chart(self) -> CutChart:
        draft = self._draft
        for arrival in draft.arrivals():
            draft.connect(arrival, self._child_for(arrival))
        # The state at each TO_TAIL, row by row. None, where it is not known, stands for any state.
        states = [
            self._cut_states.get((step, outcome))
            for step, row in enumerate(draft.rows)
            for outcome, child in enumerate(row)
            if child == TO_TAIL
        ]
        diagram = merged(self._tail.joined(draft.tests, draft.rows, draft.verdicts, states))
        is_unfolded = self._is_whole or self._tail.is_vouched_for
        diagram = replace(diagram, names=self._job.names, is_unfolded=is_unfolded)
        return CutChart(diagram, self._cost_cut / self._cost)

    def _child_for(self, arrival: Arrival) -> int:
        """Where `arrival` leads: to an ending, a step that exists, a new step, or the tail.

        Steps are looked up by the *canonical* state, which drops what no useful action depends on,
        so that more states share one. The first arrival always gets a step, as work must start
        there.
        """
        state = arrival.place
        if verdict := self._job.verdict(state):
            return self._draft.ending(verdict)
        size = len(self._draft.tests)
        # Once stopped, there is no time for the inference that finds where a state might join.
        is_stopped = bool(size and self._meter and self._meter.stop)
        canonical = state if is_stopped else self._job.canonical_state(state)
        step = self._steps.get(canonical, self._steps.get(state))
        if step is not None:
            return step
        stake = -arrival.rank
        is_remote = size > self._tail.few_steps and self._tail.is_remote(stake, self._cost)
        is_full = size > 0 and size >= self._most_steps
        if is_stopped or is_full or is_remote:
            return self._cut_short(arrival, is_stopped)
        return self._new_step(arrival, canonical, self._policy(state))

    def _cut_short(self, arrival: Arrival, is_stopped: bool) -> int:
        """The child for a state that the policy is not followed in: a closing step, or TO_TAIL."""
        self._is_whole = False
        closing = self._tail.closing_action(arrival.place)
        if closing is not None:
            self._cost_cut += arrival.chance * self._job.price(arrival.place, closing)
            return self._new_step(arrival, arrival.place, closing)
        self._cost_cut += arrival.chance * self._cost  # as if the whole work were done again
        if not is_stopped:
            self._cut_states[arrival.source, arrival.outcome] = arrival.place
        return TO_TAIL

    def _new_step(self, arrival: Arrival, canonical: Situation, test: int) -> int:
        """Add a step that takes `test` in the arrival's state, and queue its outcomes."""
        job = self._job
        state = arrival.place
        # An action is pointless if it is not useful in the canonical state. States with one
        # canonical form may differ in what it shows. So its step is kept under the state itself,
        # and an outcome that seems impossible leads to the tail.
        is_sensible = canonical is state or job.is_useful(canonical, test)
        self._is_whole &= is_sensible
        may_surprise = self._tail.covers_contradictions or not is_sensible
        row = [TO_TAIL if may_surprise else RULED_OUT] * len(job.outcomes(test))
        step = self._draft.add_step(test, row)
        self._steps[canonical if is_sensible else state] = step
        self._cost += arrival.chance * job.price(state, test)
        for outcome, chance in enumerate(job.chances(state, test)):
            after = job.after(state, test, outcome)
            if after is not None:
                stake = self._tail.stake(after)
                self._draft.expect(step, outcome, after, arrival.chance * chance, stake)
        return step
