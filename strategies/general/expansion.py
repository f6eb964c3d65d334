"""Partial expansion: a state of the best-first search gets only its most promising options.

descent.py calls `expand`. A *state* of the graph (graph.py) is what is left of the network after
some tests, and an *option* is a test that it considers, stored as the row (state if open, state if
closed, TEST). A *tip* is a state with no options yet. Most tests are never looked at again, so the
states that they lead to are not worth keeping. Those tests are *deferred*, and the state keeps only
the least of their lower bounds. If that ever becomes its best bound, the state is expanded again.

- `nodes` is the state's decision diagram (networks/general/bdd.py). Each switch that still matters
  has one *leaf* in it, a node whose ASKS is `~switch`.
- An *event* is one outcome of one test, 0 for open or 1 for closed, and has the number
  `2 * switch + outcome`. `inputs.chances` is indexed by outcome and then by switch.
- A *fingerprint* (fingerprints.py) is a hash of a state's Boolean function, made of a key and a
  check. `after` has a row with the fingerprint that each event leads to.
- A switch *agrees* if its outcome is `inputs.verdict`, and a *proof* is a set of switches whose
  agreement gives that verdict. The lower bounds (lower_bounds.py) price a proof by *charges*. A
  charge is paid only on some event of chance a, and is valid if it is at most the test's cost / a.
"""

import numpy as np

from ...networks.arrays import Floats, Ints
from ...networks.general.bdd import ASKS, FIRST_NODE
from ...networks.kernels import kernel
from .cheapest_proofs import charge_of
from .fingerprints import CHECK, fingerprints_after, key_of
from .graph import (
    EMPTY_SLOT,
    LEAST_TIP_WEIGHT,
    OPTIONS,
    ROOT,
    STATES,
    TEST,
    AndOrGraph,
    BestFirstInputs,
    slot_of,
)
from .lower_bounds import lower_bounds_after


@kernel
def expand(graph: AndOrGraph, inputs: BestFirstInputs, number: int, nodes: Ints) -> int:
    """Give state `number`, whose diagram is `nodes`, its first options, or about twice as many.

    A test whose two children are in the graph already takes no room for states, so it always
    becomes an option. That covers the options that the state had before. Of the other tests, those
    of least lower bound become options too. A test's bound is its cost plus the mean of its
    children's bounds. Returns the number of tests that were considered.
    """
    after = fingerprints_after(nodes, inputs.points)
    tests, charges = _tests_and_charges(nodes, inputs, after)
    child_bounds = lower_bounds_after(
        nodes, inputs.chances, charges, inputs.verdict, inputs.most_detours
    )

    # `deferred` holds the lower bound of each deferred test, and infinity for each option.
    deferred = np.empty(len(tests))
    for place, test in enumerate(tests):
        bound = inputs.costs[test]
        has_new_child = False
        for outcome in range(2):
            event = 2 * test + outcome
            child = graph.slots[slot_of(graph, key_of(after, event), after[event, CHECK])]
            if child == EMPTY_SLOT:
                has_new_child = True
            else:
                child_bounds[event] = max(child_bounds[event], graph.states[child]["lower_bound"])
            bound += inputs.chances[outcome, test] * child_bounds[event]
        deferred[place] = bound if has_new_child else np.inf

    # Turn the deferred tests of least bound into options, one at a time.
    state = graph.states[number]
    for _ in range(max(inputs.first_options, state["end_option"] - state["first_option"])):
        best_place = 0
        for place in range(len(tests)):
            best_place = place if deferred[place] < deferred[best_place] else best_place
        deferred[best_place] = np.inf

    _store_options(graph, inputs, number, tests, deferred, after, child_bounds)
    return len(tests)


@kernel(inline="always")
def _store_options(
    graph: AndOrGraph,
    inputs: BestFirstInputs,
    number: int,
    tests: Ints,
    deferred: Floats,
    after: Ints,
    child_bounds: Floats,
) -> None:
    """Give state `number` a new list of options: those `tests` whose `deferred` is infinite.

    Children that are new join the graph as tips. `after` has their fingerprints and `child_bounds`
    their lower bounds, both by event. The list goes at the end of `graph.options`, and the rows of
    any earlier list are abandoned.
    """
    state = graph.states[number]
    state["first_option"] = state["end_option"] = graph.counts[OPTIONS]
    state["deferred_bound"] = np.inf
    for place, test in enumerate(tests):
        if deferred[place] < np.inf:
            state["deferred_bound"] = min(state["deferred_bound"], deferred[place])
            continue
        option = state["end_option"]
        graph.options[option, TEST] = test
        for outcome in range(2):
            event = 2 * test + outcome
            key = key_of(after, event)
            slot = slot_of(graph, key, after[event, CHECK])
            if graph.slots[slot] == EMPTY_SLOT:
                graph.slots[slot] = graph.counts[STATES]
                graph.counts[STATES] += 1
            graph.options[option, outcome] = graph.slots[slot]
            child = graph.states[graph.slots[slot]]
            # The states below ROOT are the two verdicts.
            is_tip = graph.slots[slot] >= ROOT and not child["end_option"]
            if is_tip:
                child["key"] = key
                child["check"] = after[event, CHECK]
                child["lower_bound"] = child_bounds[event]
                child["estimate"] = inputs.estimate_factor * child_bounds[event]
                child["tip_weight"] = child_bounds[event] + LEAST_TIP_WEIGHT
        state["end_option"] += 1
    graph.counts[OPTIONS] = state["end_option"]


@kernel
def _tests_and_charges(nodes: Ints, inputs: BestFirstInputs, after: Ints) -> tuple[Ints, Floats]:
    """The tests that an optimal plan might start with, and the charge of each switch that matters.

    *Twins* (twins.py) are switches that act only as one series or one parallel, so that an event of
    each leads to the same fingerprint in `after`. By Berlekamp's Theorem III, some optimal plan
    tests them by that event's falling chance per unit cost, which is the order of `inputs.events`.
    So only the first of them is worth a test. A free test never does harm, so if there is one it is
    the only test.

    If it is their disagreeing that settles the group, a proof gains nothing from one twin without
    all the others. When one is tested, the later ones are still untested. So its charge can be made
    payable only if it and all the later ones agree. That is less likely than that it agrees alone,
    so the charge is higher and the lower bound closer.
    """
    switches = len(inputs.costs)
    verdict = inputs.verdict
    is_candidate = np.zeros(switches, np.bool_)
    for node in range(FIRST_NODE, len(nodes)):
        if nodes[node, ASKS] < 0:
            is_candidate[~nodes[node, ASKS]] = True

    # The events of the switches that matter. An event's switch is `>> 1`, and its outcome `& 1`.
    events = np.empty(2 * switches, np.int64)
    keys = np.empty(2 * switches, np.int64)
    event_count = 0
    for event in inputs.events:
        if is_candidate[event >> 1]:
            events[event_count] = event
            keys[event_count] = key_of(after, event)
            event_count += 1

    charges = np.empty(switches)
    for place in range(event_count):
        event = events[place]
        switch = int(event >> 1)
        all_agree = inputs.chances[verdict, switch]
        for later in range(place + 1, event_count):
            if keys[later] == keys[place] and after[events[later], CHECK] == after[event, CHECK]:
                twin = events[later] >> 1
                is_candidate[twin] = False
                if (events[later] & 1) != verdict:
                    all_agree *= inputs.chances[verdict, twin]
        # Each switch gets its charge once, at its disagreeing event. `all_agree` then covers the
        # later twins that a proof needs with it, or just the switch if it has none.
        if (event & 1) != verdict:
            charges[switch] = charge_of(inputs.costs[switch], all_agree)

    tests = np.empty(switches, np.int64)
    test_count = 0
    for switch in range(switches):
        if is_candidate[switch]:
            tests[test_count] = switch
            if inputs.costs[switch] == 0:
                return tests[test_count : test_count + 1], charges
            test_count += 1
    return tests[:test_count], charges
