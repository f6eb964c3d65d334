"""Anytime AO*: the cheapest way to restore a circuit, or a good way with a lower bound.

`optimal` is the solver behind the strategies `auto` and `optimal` of the restore job.

- The *exact* search (`ao_star.py`) values each unexpanded state at a lower bound, so its own value
  is a lower bound too. A *weighted* search inflates those values by a heuristic weight, as weighted
  A* does. It finds a good plan much sooner, but proves nothing.
- The *incumbent* (`incumbent.py`) holds the best plan and the best bound so far.
- The *fallback* (`restore/fallback.py`) is a fixed procedure that restores the circuit from any
  state. A plan leaves to it the paths that the search has not expanded.
- To *draft* a plan is to fix a search's choices, and extend them far enough for plans to be
  compared. To *finish* it is to extend them to all but negligible paths.
- The *tables* (`tables.py`) are the problem as arrays. They leave out any stage with too many
  switches.

The phases are:

1. The exact search has a head start, which is enough for most small problems.
2. If it does not finish, weighted searches find good plans.
3. The exact search goes on, to raise the bound.
4. Its own graph is made into a plan, which replaces the best one if it is cheaper.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from math import inf

from ...core.policy import Solution
from ...effort.budget import Meter, Stop
from ...generic import optimal as generic
from ...generic.costing import affordable
from ...jobs.outage.restoring import RestoreJob
from ..fallback import flowchart
from .ao_star import AOStar
from .incumbent import RestoreIncumbent
from .inputs import SearchInputs
from .tables import TooLargeError
from .tuning import DEFAULT_TUNING, RestoreSearchTuning


def optimal(
    problem: RestoreJob, meter: Meter, tuning: RestoreSearchTuning = DEFAULT_TUNING
) -> Iterator[Solution]:
    """Yield ever better plans and bounds.

    Where the problem does not fit the tables, the generic search takes over.
    """
    incumbent = RestoreIncumbent(problem, tuning)
    yield incumbent.best
    try:
        inputs = SearchInputs(problem, meter, tuning=tuning)
        exact = AOStar(inputs, meter)
    except TooLargeError:
        yield from _generic_search(problem, meter, incumbent, tuning)
        return
    if inputs.coverage < 1:
        # Some stages are too wide for the tables, so the others give a bound but no plan. In at
        # least the share `coverage` of the outages, only those others are open. Such outages cost
        # at least the search's value on average, and the rest are counted as free.
        exact.run(meter.share(tuning.finishing_share), tuning.comparison_chance)
        yield replace(incumbent.best, lower_bound=inputs.coverage * exact.value)
        yield from _generic_search(problem, meter, incumbent, tuning)
        return

    head_start = meter.share(tuning.head_start_share, most=tuning.max_head_start)
    yield from _raise_bound(incumbent, exact, head_start, tuning)
    if not (incumbent.is_solved_by(exact) or meter.stop):
        with suppress(TooLargeError):
            # A move has a premium if the bound has divided a mend's price unevenly among stages.
            # That keeps the bound valid, but misleads a search for a plan.
            if inputs.tables.moves["premium"].any():
                inputs = SearchInputs(problem, meter, for_plans_only=True, tuning=tuning)
            yield from _find_plans(incumbent, inputs, meter, tuning)
        yield from _raise_bound(incumbent, exact, meter.share(tuning.proving_share), tuning)

    is_solved = incumbent.is_solved_by(exact)
    ran_out_of_memory = exact.is_full
    if not is_solved:
        weight = tuning.weighted_runs[-1].heuristic_weight
        _settle_choices(exact, weight, meter.share(tuning.settling_share), tuning)
    draft_cost = incumbent.offer_draft(exact, meter)
    if draft_cost <= incumbent.estimated_cost:
        incumbent.offer_finished(exact, meter)
    stop = None if is_solved else _reason_for_stopping(meter, ran_out_of_memory)
    yield replace(incumbent.best, stopped_by=stop)


def _generic_search(
    problem: RestoreJob, meter: Meter, incumbent: RestoreIncumbent, tuning: RestoreSearchTuning
) -> Iterator[Solution]:
    """Run the generic search, unless it would find nothing on this budget."""
    if (
        problem.model.size <= tuning.generic_max_switches
        or meter.effort >= tuning.generic_min_effort
    ):
        yield from generic.optimal(problem, meter, incumbent.best, affordable(flowchart))


def _raise_bound(
    incumbent: RestoreIncumbent, exact: AOStar, meter: Meter, tuning: RestoreSearchTuning
) -> Iterator[Solution]:
    """Run the exact search, and yield its bound after each slice."""
    incumbent.lower_bound = max(incumbent.lower_bound, exact.value)
    yield incumbent.best
    while not incumbent.is_solved_by(exact) and exact.advance(meter, tuning.negligible_chance):
        incumbent.lower_bound = max(incumbent.lower_bound, exact.value)
        meter.spend(0, incumbent.exact_cost, incumbent.lower_bound)  # to report progress
        yield incumbent.best


def _find_plans(
    incumbent: RestoreIncumbent, inputs: SearchInputs, meter: Meter, tuning: RestoreSearchTuning
) -> Iterator[Solution]:
    """Draft a plan with each weighted search, and finish the one that seems the cheapest."""
    best_search = None
    best_cost = inf
    for weight, share in tuning.weighted_runs:
        if meter.stop:
            break
        search = AOStar(inputs, meter, weight)
        _settle_choices(search, weight, meter.share(share), tuning)
        cost = incumbent.offer_draft(search, meter.share(share / tuning.completion_divisor))
        if cost <= best_cost:
            best_search = search
            best_cost = cost
        yield incumbent.best
    if best_search is None:
        return
    # While the fallback adds much to the plan's cost, finishing it matters more than the bound.
    acceptable_cost = best_cost * (1 + tuning.urgent_fallback_share)
    is_acceptable = incumbent.estimated_cost < acceptable_cost < inf
    share = tuning.finishing_share if is_acceptable else tuning.urgent_finishing_share
    incumbent.offer_finished(best_search, meter.share(share))
    yield incumbent.best


def _settle_choices(
    search: AOStar, weight: float, meter: Meter, tuning: RestoreSearchTuning
) -> None:
    """Run a search in turns, and raise its heuristic weight until its likely paths are expanded.

    Choices that are still in doubt when they are fixed make a poor plan. A higher weight makes the
    search go deeper along its best plan, and look less at the others. The turns share the meter
    equally.
    """
    for turn in range(tuning.turns):
        search.reweight(weight)
        search.run(meter.share(1 / (tuning.turns - turn)), tuning.comparison_chance)
        if search.likeliest_tip > tuning.likely_chance:
            weight *= tuning.weight_growth
        weight = min(weight, tuning.max_heuristic_weight)


def _reason_for_stopping(meter: Meter, ran_out_of_memory: bool) -> Stop:
    """Why an unsolved search ended. If some budget is left, it is the tighter of the two limits.

    A unit of effort is about a second, so the limits on time and on effort can be compared.
    """
    if ran_out_of_memory:
        return "memory limit"
    return meter.stop or ("time limit" if meter.seconds < meter.effort else "budget")
