"""The cheapest plan for a general network, with the proof that it is."""

from dataclasses import replace

from ...networks.general import GeneralNetwork, KOutOfN
from ..budget import Budget, Meter, Stop
from ..diagram import unfold
from ..policy import Solution, policy_of
from .negated import as_series_parallel
from .rollout import improved
from .table import CELL_BYTES, CELL_EFFORT, Table, cell_count, twin_groups
from .voting import voting_rule

DEFAULT_EFFORT = 60
FALLBACK_EFFORT = 10
"""What a rollout may take in place of a table that does not fit, unless a budget is stated."""

MOST_TWIN_WORK = 1e6
"""Counted microseconds to look for twins. A network that needs more fits no table."""


def optimal(network: GeneralNetwork, budget: Budget | None = None) -> Solution:
    """The k-of-n rule, or a table of all states. If that does not fit: the plan of `rollout`."""
    return voting_rule(network) if isinstance(network, KOutOfN) else exhaustive(network, budget)


def exhaustive(network: GeneralNetwork, budget: Budget | None = None) -> Solution:
    """The table of all states, for a k-of-n too."""
    budget = budget or Budget()
    return solve(network, budget.start(DEFAULT_EFFORT), budget.start(FALLBACK_EFFORT))


def solve(network: GeneralNetwork, meter: Meter, fallback: Meter) -> Solution:
    """By the table if `meter` allows it, and else by a rollout under `fallback`."""
    if network.verdict(network.start) is not None:
        return improved(network, fallback)
    if (solution := as_series_parallel(network, meter)) is not None:
        return solution
    try:
        found = _by_table(network, meter)
    except KeyboardInterrupt:
        found, fallback = "interrupt", Budget(effort=0).start(0)
    except MemoryError:
        found = "memory limit"
    if isinstance(found, Solution):
        return found
    plan = improved(network, fallback)
    return plan if plan.proven_optimal else replace(plan, stopped_by=found)


def _by_table(network: GeneralNetwork, meter: Meter) -> Solution | Stop:
    if 2 * len(network.useful_tests(network.start)) * network.step_work > MOST_TWIN_WORK:
        return "budget"
    groups = twin_groups(network)
    effort = min(cells := cell_count(groups), 1e100) * len(groups) * CELL_EFFORT
    if effort > meter.effort:
        return "budget"
    if effort > 4 * meter.seconds:  # no machine is that much faster than the count
        return "time limit"
    if cells * CELL_BYTES > meter.budget.memory:
        return "memory limit"
    table = Table(network, groups)
    if stop := table.fill(meter):
        return stop
    diagram = unfold(network, table.best_test)
    assert diagram is not None
    return Solution(policy_of(diagram, network), float(table.to_go[0]), True, diagram=diagram)
