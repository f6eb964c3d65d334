"""The admissible heuristic of AO*: a lower bound on the expected cost from a belief on.

`expansion.py` calls `lower_bound` for each new state.

- A *stage belief* (`cache.py`) is a probability distribution over which switches of one stage are
  open. Its `cure_cost` (`cure_costs.py`) is a lower bound on the price of closing the stage, given
  that it is open.
- A *belief* about the circuit (`beliefs.py`) is a weighted mixture of *terms*. A term has a stage
  belief for each stage, and a *conflict*: a set of stages of which at least one is open, or after
  an alarm exactly one. Apart from that, its stages are independent.
- A term is a row of `graph.terms`, with its weight in `graph.weights`. `terms[row, stage] >> 1` is
  the number of the stage belief, and the lowest bit, IN_CONFLICT, is set for a stage in the
  conflict. The first rows are the *work area*, where a new belief is built.
- A *cut* is a place between two stages where a section test can tell the two sides apart. A
  *shared* set-up is one that several stages need.

Free information never raises the optimum, so the crew is told which term holds. The bound is then
the weighted mean over the terms of

    access + cures + search cost.

*Access* is the journey to the last open stage in the circuit's order, with the shared set-ups that
all its mends need. Every open stage must be mended, so the crew pays at least that. *Cures* is the
sum of the open stages' cure costs. The *search cost* (`search_cost.py`) is the price of cuts, of
work on closed stages, and of work on open ones beyond their cure costs. No price is charged to two
of these, so they add up. docs/restore-search.md has the proof.

The numbers added to `scratch.work` are the rough running times of the loops, in nanoseconds.
"""

import numpy as np

from .cache import MEAN_CURVE, BeliefCache
from .cure_costs import evaluate
from .curves import total_time
from .graph import IN_CONFLICT, SearchGraph
from .search_cost import search_cost_bound
from .stage_beliefs import setups_price
from .tables import StageTables, lean_kernel


@lean_kernel
def lower_bound(
    tables: StageTables,
    cache: BeliefCache,
    graph: SearchGraph,
    term_count: int,
    site: int,
    setups_made: int,
) -> tuple[float, float]:
    """The bound for the first `term_count` rows of the work area, and the scale of its error.

    The crew stands at `site`, and `setups_made` has the bits of the shared set-ups that are made.
    Each term's cost is summed over the worlds that meet its conflict, as if the stages were
    independent. It is then divided by the chance of those worlds, to condition on the conflict.

    The error scale proves nothing: it guides the searches that look only for a good plan. It is the
    search cost, which is the loose part of the bound, plus a guess for each stage that
    `uses_mean_curve`. The search cost leaves out such a stage's *regret*, which is what the crew
    loses by not knowing whether to work on it as an open stage or as a closed one.
    """
    terms = graph.terms
    stage_count = len(tables.stages)
    cache.scratch[0].work += 14 * term_count * stage_count
    mending = 0.0
    searching = 0.0
    missing_regrets = 0.0
    for row in range(term_count):
        weight = graph.weights[row]
        # Over the stages so far, taken as independent: `p_met` is the chance that they meet the
        # conflict, and `cost` sums chance × access to the last open one over the worlds that do.
        # After an alarm the one open stage has a chance in proportion to p_open / p_closed. Both
        # sums are then in those units, and `cost` includes the one cure.
        p_met = 0.0
        cost = 0.0
        p_conflict_closed = 1.0
        has_faults_outside = False
        for stage in range(stage_count):
            belief = cache.beliefs[terms[row, stage] >> 1]
            if not belief.p_open:
                continue
            if not belief.is_evaluated:
                evaluate(tables, cache, terms[row, stage] >> 1)
            setups = tables.stages[stage].shared_setups & ~setups_made
            setting_up = setups_price(tables, stage_count, setups)  # the row of shared set-ups
            access = tables.journeys_to_mend[site, stage] + setting_up
            if tables.has_alarm:
                # If this stage is surely open, no other may be, and so any odds will do.
                odds = belief.p_open / belief.p_closed if belief.p_closed else 1.0
                p_met += odds
                cost += odds * (access + belief.cure_cost)
            elif terms[row, stage] & IN_CONFLICT:
                # If this stage is open, it is the last open one so far, and meets the conflict.
                cost = cost * belief.p_closed + belief.p_open * access
                p_met += p_conflict_closed * belief.p_open
                p_conflict_closed *= belief.p_closed
            else:
                # The same, but an earlier stage must have met the conflict.
                cost = cost * belief.p_closed + belief.p_open * p_met * access
                has_faults_outside = True
        if not tables.has_alarm:
            cost += _cure_costs(cache, graph, row, p_met)
        mending += weight * cost / p_met

        # The stages outside the conflict are independent of it, so only its own cost is divided.
        if has_faults_outside:
            outside_count = _line_up(tables, cache, graph, row, False)
            searching += weight * search_cost_bound(tables, cache, outside_count)
        inside_count = _line_up(tables, cache, graph, row, True)
        searching += weight * (search_cost_bound(tables, cache, inside_count) / p_met)

        # The guess at a regret is the lesser of two wastes: to rule out a stage that is open, and
        # to cure one that is closed. The mean curve's total time is the price of ruling it out.
        for stage in range(stage_count):
            belief = cache.beliefs[terms[row, stage] >> 1]
            if belief.uses_mean_curve and terms[row, stage] & IN_CONFLICT:
                p_open = belief.p_open / (belief.p_closed if tables.has_alarm else 1.0) / p_met
                clearing_if_open = p_open * total_time(belief.times, MEAN_CURVE)
                curing_if_closed = max(1 - p_open, 0.0) * belief.cure_cost
                missing_regrets += weight * min(clearing_if_open, curing_if_closed)
    return mending + searching, searching + missing_regrets


@lean_kernel
def _cure_costs(cache: BeliefCache, graph: SearchGraph, row: int, p_met: float) -> float:
    """The sum of chance × the open stages' cure costs, over the worlds that meet a term's conflict.

    The term is in `row`, and `p_met` is the chance of those worlds. A *sharing* stage is one whose
    cure cost may include most of the price of a mend of several stages, and any other is *plain*.
    One such mend might cure all the open sharing stages, so only the first of those counts. For
    this, the stages in the conflict come first.
    """
    inside = 0.0  # the expected cures in the conflict; an open stage there meets it
    p_sharing_inside_closed = 1.0
    p_plain_inside_closed = 1.0
    p_plain_inside_open = 0.0  # that some stage in the conflict is open and shares no mend
    plain_outside = 0.0  # the expected cures outside the conflict, of stages that share no mend
    sharing_outside = 0.0  # the expected cure of the first open stage there that does share one
    p_sharing_outside_closed = 1.0
    for stage in range(graph.terms.shape[1]):
        belief = cache.beliefs[graph.terms[row, stage] >> 1]
        is_inside = graph.terms[row, stage] & IN_CONFLICT
        cure = belief.p_open * belief.cure_cost
        if is_inside and belief.shares_mend:
            inside += p_sharing_inside_closed * cure
            p_sharing_inside_closed *= belief.p_closed
        elif is_inside:
            inside += cure
            p_plain_inside_open += p_plain_inside_closed * belief.p_open
            p_plain_inside_closed *= belief.p_closed
        elif belief.shares_mend:
            sharing_outside += p_sharing_outside_closed * cure
            p_sharing_outside_closed *= belief.p_closed
        else:
            plain_outside += cure
    # A sharing stage outside comes first only if the conflict is met by plain stages alone.
    first_outside = sharing_outside * p_sharing_inside_closed * p_plain_inside_open
    return inside + plain_outside * p_met + first_outside


@lean_kernel
def _line_up(
    tables: StageTables, cache: BeliefCache, graph: SearchGraph, row: int, takes_conflict: bool
) -> int:
    """List a term's uncertain stages for `search_cost_bound`. Returns their number.

    It takes the stages in the conflict of the term in `row` if `takes_conflict`, and else those
    outside it. Their stage beliefs go to `scratch.line`. `scratch.cut_prices` gets the price of the
    cheapest cut between each and the stage listed before it, or inf if there is none.

    A cut between two stages of the conflict is charged to the conflict. So that it is not charged
    twice, it is free for the stages outside.
    """
    scratch = cache.scratch[0]
    members_ahead = 0  # the stages of the conflict that the main loop has yet to pass
    if not takes_conflict:
        for stage in range(len(tables.stages)):
            members_ahead += graph.terms[row, stage] & IN_CONFLICT  # 1 for a member, else 0
    is_amid_conflict = False
    cut_price = np.inf
    count = 0
    for stage in range(len(tables.stages)):
        price = tables.stages[stage].cut_price
        cut_price = 0.0 if is_amid_conflict and price < np.inf else min(cut_price, price)
        belief_id = graph.terms[row, stage] >> 1
        is_member = (graph.terms[row, stage] & IN_CONFLICT) != 0
        if is_member == takes_conflict:
            if cache.beliefs[belief_id].p_open and cache.beliefs[belief_id].p_closed:
                scratch.line[count] = belief_id
                scratch.cut_prices[count] = cut_price
                count += 1
                cut_price = np.inf
        elif is_member:
            members_ahead -= 1
            is_amid_conflict = members_ahead > 0
    return count
