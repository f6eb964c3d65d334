"""Writing a policy for field work as a flowchart of bounded size, by cutting off unlikely states.

Where tests can be repeated, a policy meets more states than any chart can hold. `cut_chart` gives
steps to the states in falling order of their chance times their *stake*, which says how much it
matters to cut one short. It stops when the chart is full, and passes over *remote* states, for
which that product is tiny. The states left over are finished by a *tail* (`charts/tail.py`), a
short way to end the work that is right whatever went before. This file has two tails: a guess of
the verdict, and a round of swaps that mends any faults of a D-matrix.

In a chart, a step has one child for each outcome: another step, `~v` for verdict number v, or
RULED_OUT if that outcome cannot occur. The solvers of this package call `flowchart`.
"""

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
from .tuning import DEFAULT_TUNING

_RESTORED, _STUCK = ~0, ~1
"""The children that stand for the first and the second of a `SwapTail`'s verdicts."""

_TINY_PRICE = 1e-100
"""It is added to a price that divides, so that free actions are still ranked by their gains."""


class GuessTail(Tail):
    """A state that is cut short declares its likeliest verdict.

    Its stake is the price of that guess, the cost of a wrong verdict times the chance of one.
    """

    job: Job[StaticModel]

    def closing_action(self, state: Situation) -> int:
        return self.job.best_guess(state)

    def stake(self, state: Situation) -> float:
        return self.job.price(state, self.job.best_guess(state))

    def is_remote(self, stake: float, cost_so_far: float) -> bool:
        """Whether `stake`, here already times the state's chance, is tiny beside the chart's cost.

        Where no test errs, none is repeated, and no state is taken to be remote.
        """
        return not self.job.model.is_exact and stake < DEFAULT_TUNING.remote * cost_so_far


class SwapTail(Tail):
    """Replace the units one by one, by Smith's rule: the most chance for the price first.

    A unit is a part that can be replaced, and each fault belongs to one. A test *clears* a fault if
    its *sound* outcome, the one that it shows when nothing is wrong, cannot occur with that fault.
    Before a unit is replaced, some tests may *guard* it. Together they clear all its faults, so the
    unit is passed over if they all show their sound outcomes. That holds with several faults too,
    so this tail also takes the outcomes that no single fault explains.

    If the crew has skipped actions, `job.may_get_stuck` is set, and the round may end with no cure.
    """

    job: Job[UnitModel]
    covers_contradictions = True

    def __init__(self, job: Job[UnitModel]) -> None:
        super().__init__(job)
        self.verdicts = (RESTORED, NO_VERDICT) if job.may_get_stuck else (RESTORED,)

    def is_remote(self, stake: float, cost_so_far: float) -> bool:
        """Whether the state's chance is tiny. That is all that `stake` is, as every state has 1."""
        return not self.job.model.is_exact and stake < DEFAULT_TUNING.remote

    def steps(self) -> SharedSteps:
        """The round as a chart of its own: for each unit, its guards and then its replacement."""
        job = self.job
        turns = self._turns()
        if turns and not job.may_get_stuck:
            # With all the others cleared or replaced, the last unit is faulty and needs no guard.
            last_replacement, _ = turns[-1]
            turns[-1] = last_replacement, []
        tests: list[int] = []
        rows: list[list[int]] = []
        for replacement, guards in turns:
            swap = len(tests) + len(guards)
            next_unit = swap + 1
            for guard in guards:
                # The sound outcome leads on to the next guard or unit, and any other to the swap.
                row = [swap] * len(job.outcomes(guard))
                is_last = len(rows) + 1 == swap
                row[job.model.sound_outcomes[guard]] = next_unit if is_last else len(rows) + 1
                rows.append(row)
            rows.append([next_unit, _RESTORED])
            tests += *guards, replacement
        end = _STUCK if job.may_get_stuck else RULED_OUT
        for row in rows:  # the last unit has no next one to lead to
            row[:] = [end if child == len(rows) else child for child in row]
        return SharedSteps(tests, rows)

    def entry(self, state: Situation | None) -> int:
        """Every state joins at the first step, unless no unit may be replaced."""
        model = self.job.model
        return 0 if model.allowed[model.replacements].any() else _STUCK

    def _turns(self) -> list[tuple[int, list[int]]]:
        """For each unit in turn: its replacement, and the tests that guard it.

        A unit has guards only if its replacement needs proof of a fault, or costs more than they
        do.
        """
        job = self.job
        model = job.model
        prices = job.prices(job.start)
        merits = per_cost(model.odds(job.start), prices[model.replacements] + _TINY_PRICE)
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
        """Sure tests that together clear the faults marked in `own`. Empty if there are none.

        It is a greedy set cover. It takes the test that clears the most faults still uncovered, for
        its price and for its chance of failing through another unit's fault, which would have this
        unit replaced in vain. The mean price is added to each, so that a cheap test does not win on
        price alone.
        """
        model = self.job.model
        clears = model.clears & (model.is_test & model.allowed & model.is_sure)[:, None]
        false_blame = clears[:, ~own] @ model.plain.priors[~own] + DEFAULT_TUNING.least_false_blame
        guards: list[int] = []
        uncovered = own.copy()
        while True:
            gains = clears[:, uncovered].sum(axis=1)
            if not gains.any():
                return [] if uncovered.any() else guards
            merits = gains / false_blame / (prices + prices.mean() + _TINY_PRICE)
            guards.append(int(np.argmax(merits)))
            uncovered &= ~clears[guards[-1]]


def tail_of(job: Job) -> Tail | None:
    """The job's tail. None if it has none, because each incident must be followed to its proof."""
    if isinstance(job.model, UnitModel):
        return SwapTail(job)
    return GuessTail(job) if job.conclusions else None


def flowchart(
    job: Job, policy: Policy, most_steps: float = inf, meter: Meter | None = None
) -> Diagram | None:
    """`policy` as a chart, or None if it needs over `most_steps` and cannot be cut short cheaply.

    A job with a tail and a small model always gets a chart, whatever `most_steps` is. A larger one
    gets it only if the states that were cut short hold a tolerable share of the cost.
    """
    tail = tail_of(job)
    if tail is None:
        chart = unfold(job, policy, most_steps, meter)
        return chart and replace(merged(chart), names=job.names)
    if tail.covers_contradictions and job.model.is_exact:
        return cut_chart(tail, policy).diagram  # it is small, as each step rules out some fault
    if job.model.is_small:
        return cut_chart(tail, policy, DEFAULT_TUNING.most_steps, meter).diagram
    chart = cut_chart(tail, policy, min(most_steps, DEFAULT_TUNING.most_steps), meter)
    return chart.diagram if chart.share_cut <= DEFAULT_TUNING.tolerable_cut else None
