"""How flowcharts end in the field: with a guess, or with a round of swaps that mends any faults."""

from dataclasses import replace
from math import inf

import numpy as np

from ...networks.arrays import Bools, Floats
from ...networks.verdict import NO_VERDICT
from ..charts.builder import cut_chart
from ..charts.tail import SharedSteps, Tail
from ..core.diagram import RULED_OUT, Diagram, merged, unfold
from ..core.policy import Policy
from ..effort.budget import Meter
from ..jobs.goal import RESTORED
from ..jobs.job import Job
from ..jobs.matrix.units import UnitModel
from ..jobs.situation import Situation
from ..jobs.static_model import StaticModel
from ..ties import best_first, per_cost
from .tuning import FIELD

_RESTORED, _STUCK = ~0, ~1
"""The children for the verdicts of a `SwapTail`."""


class GuessTail(Tail):
    """A state that is cut short declares its likeliest verdict. The stake is the risk of that."""

    job: Job[StaticModel]

    def closing_action(self, state: Situation) -> int:
        return self.job.best_guess(state)

    def stake(self, state: Situation) -> float:
        return self.job.price(state, self.job.best_guess(state))

    def is_remote(self, stake: float, cost_so_far: float) -> bool:
        return not self.job.model.is_exact and stake < FIELD.remote * cost_so_far


class SwapTail(Tail):
    """Replace the units one by one, by Smith's rule: the most chance for the price first.

    Before a unit is replaced, some tests may guard it. They are a set cover of its faults, so that
    the unit is surely sound, and is passed over, if they all read well.
    """

    job: Job[UnitModel]
    covers_contradictions = True

    def __init__(self, job: Job[UnitModel]) -> None:
        super().__init__(job)
        self.verdicts = (RESTORED, NO_VERDICT) if job.may_get_stuck else (RESTORED,)

    def is_remote(self, stake: float, cost_so_far: float) -> bool:
        return not self.job.model.is_exact and stake < FIELD.remote

    def steps(self) -> SharedSteps:
        job = self.job
        turns = self._turns()
        if turns and not job.may_get_stuck:
            turns[-1] = turns[-1][0], []  # with all others cleared, the last needs no guard
        tests: list[int] = []
        rows: list[list[int]] = []
        for replacement, guards in turns:
            swap = len(tests) + len(guards)
            next_unit = swap + 1
            for guard in guards:
                row = [swap] * len(job.outcomes(guard))
                is_last = len(rows) + 1 == swap
                row[job.model.sound_outcomes[guard]] = next_unit if is_last else len(rows) + 1
                rows.append(row)
            rows.append([next_unit, _RESTORED])
            tests += *guards, replacement
        end = _STUCK if job.may_get_stuck else RULED_OUT
        rows = [[end if child == len(rows) else child for child in row] for row in rows]
        return SharedSteps(tests, rows)

    def entry(self, state: Situation | None) -> int:
        model = self.job.model
        return 0 if model.allowed[model.replacements].any() else _STUCK

    def _turns(self) -> list[tuple[int, list[int]]]:
        """For each unit in turn: its replacement, and the tests that guard it."""
        job, model = self.job, self.job.model
        prices = job.prices(job.start)
        merits = per_cost(model.odds(job.start), prices[model.replacements] + 1e-100)
        turns = []
        for unit in best_first(merits).tolist():
            replacement = int(model.replacements[unit])
            if model.allowed[replacement]:
                guards = self._guards(model.unit_of == unit, prices)
                is_worth = (
                    model.needs_proof[replacement] or prices[guards].sum() < prices[replacement]
                )
                turns.append((replacement, guards if is_worth else []))
        return turns

    def _guards(self, own: Bools, prices: Floats) -> list[int]:
        """A greedy set cover of the faults `own` by sure tests. Empty if there is none."""
        model = self.job.model
        clears = model.clears & (model.is_test & model.allowed & model.is_sure)[:, None]
        # A test that other units fail as well would have this one replaced in vain.
        false_blame = clears[:, ~own] @ model.plain.priors[~own] + FIELD.least_false_blame
        guards: list[int] = []
        uncovered = own.copy()
        while (gains := clears[:, uncovered].sum(axis=1)).any():
            merits = gains / false_blame / (prices + prices.mean() + 1e-100)
            guards.append(int(np.argmax(merits)))
            uncovered &= ~clears[guards[-1]]
        return [] if uncovered.any() else guards


def tail_of(job: Job) -> Tail | None:
    """None if a state cannot be cut short, because each incident must be followed to its proof."""
    if isinstance(job.model, UnitModel):
        return SwapTail(job)
    return GuessTail(job) if job.conclusions else None


def flowchart(
    job: Job, policy: Policy, most_steps: float = inf, meter: Meter | None = None
) -> Diagram | None:
    """None if it needs more steps, and cutting it short would change what it costs."""
    tail = tail_of(job)
    if tail is None:
        chart = unfold(job, policy, most_steps, meter)
        return chart and replace(merged(chart), names=job.names)
    if tail.covers_contradictions and job.model.is_exact:
        return cut_chart(tail, policy).diagram  # it is small, as each step rules out some fault
    if job.model.is_small:
        return cut_chart(tail, policy, FIELD.most_steps, meter).diagram
    chart = cut_chart(tail, policy, min(most_steps, FIELD.most_steps), meter)
    return chart.diagram if chart.share_cut <= FIELD.tolerable_cut else None
