"""The main loop of AO*, as depth-first descents that stay in a branch while it is the best.

best_first.py calls `descend` for each slice of its search. The graph (graph.py) has a record for
each *state*, which is what is left of the network after some tests. An *option* of a state is a
test that it considers, stored as the row (state if open, state if closed, TEST). A *tip* is a state
with no options yet, and to *expand* it (expansion.py) is to give it some. Its other tests are
*deferred*: it keeps only the least of their lower bounds. These fields of a state matter here:

    lower_bound   on the optimal expected cost from the state
    estimate      a guess at what the best plan found so far costs; `choice` is that plan's option
    tip_weight    among the states that need expanding and are reached by options of least bound,
                  the largest chance of the way × lower bound there; it is 0 once *solved*

AO* follows the options of least lower bound to a tip, expands it, and backs the new bounds up. To
go back to the root after each expansion would be slow. So, as in recursive best-first search, each
state on the path has two limits, and the descent turns back only when it passes one of them:

- Its *bound limit* is the lower bound at which a state above would choose another test.
- Its *threshold* is the tip weight below which its tips can wait. Once no tip is above the root's
  threshold, that falls to a fixed share of the weight of the heaviest.

The limits affect only the order of the expansions. Every bound is valid in any order.
"""

import numpy as np

from ...networks.arrays import Ints, Records
from ...networks.general.bdd import UNKNOWN, cofactor
from ...networks.kernels import kernel
from .expansion import expand
from .graph import LEAST_TIP_WEIGHT, ROOT, TEST, AndOrGraph, BestFirstInputs, has_room

SOLVED_TOLERANCE = 1e-13
"""A solved option solves its state if its cost is within this share of the state's lower bound."""

THRESHOLD_MARGIN = 0.999
"""Lowers a child's threshold, so that rounding cannot turn the descent back as soon as it comes."""

NEEDS_EXPANSION = -1
"""In place of the best option of a tip, or of a state whose best bound is a deferred test's."""

# The work that each part of a descent is charged, in microseconds.
_BACKUP_WORK = 0.05
_BACKUP_WORK_PER_OPTION = 0.02
_COFACTOR_WORK = 1
_COFACTOR_WORK_PER_NODE = 0.025
_EXPANSION_WORK_PER_NODE = 0.07
_EXPANSION_WORK_PER_SWITCH = 0.02
_EXPANSION_WORK_PER_TEST = 0.3
_TEST_PAIRS_PER_WORK = 200
"""An expansion also compares its tests in pairs, to find those that act alike."""

PATH_ENTRY = np.dtype(
    [
        ("state", np.int64),
        ("test", np.int64),  # this test and this outcome led here from the entry before
        ("outcome", np.int64),
        ("threshold", np.float64),
        ("bound_limit", np.float64),
    ]
)


def new_path(switches: int) -> Records:
    """Room for the longest descent, which starts at the root with no limits."""
    path = np.zeros(switches + 1, PATH_ENTRY)
    path[0]["state"] = ROOT
    path[0]["threshold"] = np.inf
    path[0]["bound_limit"] = np.inf
    return path


@kernel
def descend(
    graph: AndOrGraph, inputs: BestFirstInputs, start: Ints, path: Records, allowance: float
) -> float:
    """Search until the root is solved, the graph is full or the work reaches `allowance`.

    `graph` is changed in place. `inputs` has the costs, the tunings, and the chances by outcome
    (0 open, 1 closed) and switch. `start` is the root's decision diagram. `path` comes from
    `new_path`, and keeps the root's threshold between calls. Every call ends by backing the bounds
    up to the root. Returns the work done.
    """
    states = graph.states
    switches = len(inputs.costs)
    # The diagrams of the first states on the path. The others are worked out only for an expansion.
    diagrams = [start]
    known = np.full(switches, UNKNOWN, np.int8)
    depth = 0
    work = 0.0
    is_ending = False
    while depth >= 0:
        entry = path[depth]
        state = states[entry["state"]]
        best, least_bound, second_bound = _back_up(graph, inputs, entry["state"])
        option_count = state["end_option"] - state["first_option"]
        work += _BACKUP_WORK + _BACKUP_WORK_PER_OPTION * option_count
        if depth == 0 and state["tip_weight"] <= entry["threshold"]:
            entry["threshold"] = state["tip_weight"] * inputs.threshold_share

        can_wait = state["tip_weight"] <= entry["threshold"]
        if is_ending or can_wait or state["lower_bound"] > entry["bound_limit"]:
            if len(diagrams) > depth > 0:
                diagrams.pop()
            depth -= 1
            continue

        if best == NEEDS_EXPANSION:
            # Work out the missing diagrams, each by fixing one outcome in the diagram before it.
            while len(diagrams) <= depth:
                taken = path[len(diagrams)]
                known[taken["test"]] = taken["outcome"]
                work += _COFACTOR_WORK_PER_NODE * len(diagrams[-1]) + _COFACTOR_WORK
                diagrams.append(cofactor(diagrams[-1], known)[0])
                known[taken["test"]] = UNKNOWN
            test_count = expand(graph, inputs, entry["state"], diagrams[depth])
            work += (
                _EXPANSION_WORK_PER_NODE * len(diagrams[depth])
                + _EXPANSION_WORK_PER_SWITCH * switches
                + test_count * (_EXPANSION_WORK_PER_TEST + test_count / _TEST_PAIRS_PER_WORK)
            )
            is_ending = work >= allowance or not has_room(graph, switches)
            continue

        # Go down the outcome of the best option that leads to the heaviest tip. The state's tip
        # weight is the larger of the two outcomes', so it is enough to look at the first.
        test = graph.options[best, TEST]
        weight_if_open = inputs.chances[0, test] * states[graph.options[best, 0]]["tip_weight"]
        outcome = 0 if weight_if_open >= state["tip_weight"] else 1
        chance = inputs.chances[outcome, test]
        child = graph.options[best, outcome]
        # The descent keeps to the option while its bound is below `option_limit`. It changes only
        # once the bound has passed both the second best and the state's own, by a margin that
        # keeps it from going to and fro between near ties. The child's bound and tip weight count
        # `chance` times as much here, so its limits are divided by that.
        changing_bound = max(second_bound, state["lower_bound"])
        option_limit = min(
            entry["bound_limit"], changing_bound + inputs.hysteresis * entry["threshold"]
        )
        headroom = max(option_limit - least_bound, 0.0)
        depth += 1
        child_entry = path[depth]
        child_entry["state"] = child
        child_entry["test"] = test
        child_entry["outcome"] = outcome
        child_entry["threshold"] = THRESHOLD_MARGIN * entry["threshold"] / chance
        child_entry["bound_limit"] = states[child]["lower_bound"] + headroom / chance
    return work


@kernel
def _back_up(graph: AndOrGraph, inputs: BestFirstInputs, number: int) -> tuple[int, float, float]:
    """The Bellman backup: bring state `number` up to date from its children.

    For a test of cost C, an option's lower bound is C + q · bound(if open) + p · bound(if closed),
    and its estimate is the same sum of estimates. The best plan starts with an option or a deferred
    test, so the least of all their bounds is a bound for the state. If both children of an option
    are solved, its bound is its exact cost. If that cost meets the state's bound, no other test can
    do better, and the state is solved too.

    Returns the option of least bound, or NEEDS_EXPANSION; that bound; and the second least. The
    deferred tests count as one option in those two bounds.
    """
    states = graph.states
    options = graph.options
    state = states[number]
    if not state["end_option"]:  # a tip
        return NEEDS_EXPANSION, 0.0, 0.0

    best = NEEDS_EXPANSION
    least_bound = state["deferred_bound"]
    second_bound = np.inf
    best_tip_weight = 0.0
    least_estimate = np.inf
    solved_cost = np.inf  # of the cheapest option whose children are both solved
    solved_option = 0
    for option in range(state["first_option"], state["end_option"]):
        if_open, if_closed = states[options[option, 0]], states[options[option, 1]]
        test = options[option, TEST]
        cost = inputs.costs[test]
        q, p = inputs.chances[0, test], inputs.chances[1, test]

        bound_after = q * if_open["lower_bound"] + p * if_closed["lower_bound"]
        # A crew that was told this outcome for nothing could still follow any plan, so it would
        # pay no more than the optimum. Hence `bound_after` bounds the state too.
        state["lower_bound"] = max(state["lower_bound"], bound_after)
        bound = cost + bound_after
        tip_weight = max(q * if_open["tip_weight"], p * if_closed["tip_weight"])
        second_bound = min(second_bound, max(least_bound, bound))
        if bound <= least_bound:
            best = option
            least_bound = bound
            best_tip_weight = tip_weight
        if tip_weight == 0 and bound < solved_cost:
            solved_cost = bound
            solved_option = option
        estimate = cost + q * if_open["estimate"] + p * if_closed["estimate"]
        if estimate < least_estimate:
            least_estimate = estimate
            state["choice"] = option

    state["lower_bound"] = max(state["lower_bound"], least_bound)
    state["estimate"] = max(least_estimate, state["lower_bound"])
    if best == NEEDS_EXPANSION:  # the state itself is the next to be expanded
        state["tip_weight"] = state["lower_bound"] + LEAST_TIP_WEIGHT
    else:
        state["tip_weight"] = best_tip_weight
    if solved_cost <= state["lower_bound"] * (1 + SOLVED_TOLERANCE):
        state["lower_bound"] = state["estimate"] = solved_cost
        state["tip_weight"] = 0.0
        state["choice"] = solved_option
    return best, least_bound, second_bound
