"""The cheapest plan for a general network: the choice among the exact methods.

These are the strategies `auto`, `optimal` and `exhaustive`. Each yields ever better plans, and the
driver stops asking once one is proven optimal. The first method that applies is used:

1. A k-of-n has an optimal rule (voting.py).
2. A series-parallel network with negated switches goes to the series-parallel search (negated.py).
3. Dynamic programming in a table of all states (table.py), if the budget allows it. Where it would
   be slow, the best-first search has a short try first.
4. The best-first search, AO* (best_first.py), if the diagram is small enough. If it stops early,
   its choices form an opening *book*, with a greedy *fast rule* beyond it.
5. A rollout (rollout.py), which improves the fast rule by looking one test ahead, but proves
   nothing.

*Twins* (twins.py) are switches that act only as one series or one parallel. The table has a *digit*
for each group of them, and a *cell* for each combination of digits. `meter.share(fraction, most)`
is a meter for that fraction of what is left of the budget, up to `most` effort.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ...networks.general import BddNetwork, GeneralNetwork, KOutOfN
from ..core.diagram import unfold
from ..core.policy import Solution, policy_of
from ..effort.budget import Meter, Stop
from ..effort.work import step_work
from .best_first import BestFirst, is_searchable
from .merit import merit
from .negated import as_series_parallel
from .rollout import fast_plan, rolled_out, rollout
from .table import BYTES_PER_CELL, EFFORT_PER_DIGIT, StateTable, cell_count
from .tuning import DEFAULT_TUNING, GeneralTuning
from .twins import TwinGroups, twin_groups


class _TableNeeds(NamedTuple):
    """What the table of all states would take."""

    groups: TwinGroups
    effort: float
    obstacle: Stop | None
    """The limit that it would pass, or None if it fits."""


def optimal(
    network: GeneralNetwork, meter: Meter, tuning: GeneralTuning = DEFAULT_TUNING
) -> Iterator[Solution]:
    """The k-of-n rule, or a table of all states where that is quick, or the best-first search."""
    if isinstance(network, KOutOfN):
        return rollout(network, meter, tuning)  # which yields the optimal rule
    return _solve(network, meter, tuning, tuning.quick_table_effort)


def exhaustive(
    network: GeneralNetwork, meter: Meter, tuning: GeneralTuning = DEFAULT_TUNING
) -> Iterator[Solution]:
    """The table of all states wherever it fits, for a k-of-n too."""
    return _solve(network, meter, tuning, quick_table_effort=meter.effort)


def _solve(
    network: GeneralNetwork, meter: Meter, tuning: GeneralTuning, quick_table_effort: float
) -> Iterator[Solution]:
    """A fast rule, then methods 2 to 5. A table within `quick_table_effort` is filled at once."""
    yield fast_plan(network, tuning) if isinstance(network, BddNetwork) else merit(network)
    if network.verdict(network.start) is not None:
        return
    if network.circuit is None:  # it was given as gates; one given as a graph has no NOT
        solution = as_series_parallel(network, meter)
        if solution:
            yield solution
            return

    searchable = None
    if isinstance(network, BddNetwork) and is_searchable(network, tuning):
        searchable = network
    table = _table_needs(network, meter, tuning)
    if not table.obstacle:
        if searchable and table.effort > quick_table_effort:
            short_try = meter.share(1, tuning.share_before_table * table.effort)
            yield BestFirst(searchable, tuning).run(short_try)
        yield from _by_table(network, table.groups, meter, tuning)
    elif searchable:
        yield from _by_search(searchable, meter, tuning)
    else:
        for plan in rollout(network, meter.share(1, tuning.most_rollout_effort), tuning):
            yield replace(plan, stopped_by=plan.stopped_by or table.obstacle)


def _table_needs(network: GeneralNetwork, meter: Meter, tuning: GeneralTuning) -> _TableNeeds:
    """The groups of twins, the effort of their table, and the limit that forbids it, if any."""
    # Finding the twins takes a step for each outcome of each test.
    twin_work = 2 * len(network.useful_tests(network.start)) * step_work(network)
    groups = twin_groups(network, tuning) if twin_work <= tuning.most_twin_work else None
    if not groups:
        return _TableNeeds([], 0, "budget")
    cells = cell_count(groups)
    effort = min(cells, 1e100) * len(groups) * EFFORT_PER_DIGIT  # capped, to fit a float
    if effort * (1 + tuning.share_before_table) > meter.effort:  # the short try must fit too
        return _TableNeeds(groups, effort, "budget")
    if effort > meter.seconds:
        return _TableNeeds(groups, effort, "time limit")
    if cells * BYTES_PER_CELL > meter.budget.memory:
        return _TableNeeds(groups, effort, "memory limit")
    return _TableNeeds(groups, effort, None)


def _by_table(
    network: GeneralNetwork, groups: TwinGroups, meter: Meter, tuning: GeneralTuning
) -> Iterator[Solution]:
    """The proven optimum, or nothing if the meter stops before the table is full."""
    table = StateTable(network, groups, tuning)
    stop = table.fill(meter)
    if stop:
        return
    diagram = unfold(network, table.best_test)
    assert diagram is not None
    policy = policy_of(diagram, network)
    optimum = float(table.to_go[0])  # cell 0 is the start
    yield Solution(policy, optimum, proven_optimal=True, diagram=diagram)


def _by_search(network: BddNetwork, meter: Meter, tuning: GeneralTuning) -> Iterator[Solution]:
    """The best-first search, which keeps back enough for a rollout, but at most half the budget.

    That reserve goes to the search too if its book is good enough by then to beat a rollout.
    """
    search = BestFirst(network, tuning)
    budget = min(meter.effort, meter.seconds)
    reserved_share = tuning.most_rollout_effort / max(budget, 2 * tuning.most_rollout_effort)
    plan = search.run(meter.share(1 - reserved_share))
    yield plan
    if meter.stop:
        return
    if search.has_good_book:
        yield search.run(meter)
    else:
        better = rolled_out(network, meter.share(1, tuning.most_rollout_effort), tuning)
        yield replace(better, stopped_by=plan.stopped_by)
