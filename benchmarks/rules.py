"""How good the rules and `auto` are, and how fast the next test comes on a huge network.

python -m benchmarks.rules [small] [large] [next]
"""

import sys
import time
from functools import partial

import numpy as np

from benchmarks.measure import best_time
from switchdiag.networks import Figures, SeriesParallel, parse
from switchdiag.scenarios.generators import Family, random_network
from switchdiag.strategies import Budget, Solution, expected_cost, find_strategy, plan, unfold
from switchdiag.strategies.core.sampling import estimate, sample
from switchdiag.strategies.series_parallel.incremental import IncrementalPolicy

FAMILIES: tuple[Family, ...] = "mixed", "binary", "reliable"
SEEDS = range(7001, 7011)
SIMPLE = "berlekamp", "depth-first", "merit", "resistor", "cheapest", "listed"


def small() -> None:
    print("Excess over the proven optimum in %, mean / worst")
    every_strategy = "auto", "rollout", "test-at-a-time", *SIMPLE
    for size, strategies in (22, every_strategy), (50, ("auto",)), (80, ("auto",)):
        for family in FAMILIES:
            print(f"  {size} {family} {excess_over_optimum(family, size, strategies)}")


def excess_over_optimum(family: Family, size: int, strategies: tuple[str, ...]) -> str:
    """Each strategy's mean and worst excess, on those networks whose optimum is proven."""
    excess = []
    for seed in SEEDS:
        network = random_network(family, size, seed)
        best = plan(network, "optimal", Budget(effort=10))
        if best.proven_optimal:
            costs = np.array([plan(network, name).expected_cost for name in strategies])
            excess.append(100 * (costs / best.expected_cost - 1).clip(0))
    rows = zip(strategies, np.mean(excess, 0), np.max(excess, 0), strict=True)
    cells = "; ".join(f"{name} {mean:.3g} / {worst:.3g}" for name, mean, worst in rows)
    return f"({len(excess)} proven): {cells}"


def cost_of(network: SeriesParallel, solution: Solution) -> float:
    """Exact where a diagram is small; else the mean over the same 2,000 worlds for every rule."""
    diagram = solution.diagram
    if diagram is None and len(network.names) <= 100:
        diagram = unfold(network, solution, 100_000)
    if diagram is not None:
        return expected_cost(diagram, network)
    gauge = solution.gauge or (lambda worlds: solution.walk(worlds).total(network.costs))
    return float(sample(network, gauge, 2000, seed=12345).mean())


def large() -> None:
    print("Excess over auto in %, with a 95% interval over networks; and auto's certified gap")
    for size in 100, 1000:
        for family in FAMILIES:
            print(f"  {size} {family}: {excess_over_auto(family, size)}")


def excess_over_auto(family: Family, size: int) -> str:
    """Each simple rule's mean excess over `auto`, and then the gap and the time of `auto`."""
    excess, gaps, seconds = [], [], []
    for seed in SEEDS:
        network = random_network(family, size, seed)
        started = time.process_time()
        auto = plan(network)
        seconds.append(time.process_time() - started)
        auto_cost = auto.expected_cost if auto.exact else cost_of(network, auto.policy)
        rule_costs = [cost_of(network, find_strategy(name, network)(network)) for name in SIMPLE]
        excess.append(100 * (np.array(rule_costs) / auto_cost - 1))
        gaps.append(100 * auto.gap)
    cells = []
    for name, rule_excess in zip(SIMPLE, np.transpose(excess), strict=True):
        mean, (_, high) = estimate(rule_excess)
        cells.append(f"{name} {mean:.2f} ± {high - mean:.2f}")
    cells.append(f"gap {np.mean(gaps):.2f} (worst {max(gaps):.2f}, {gaps.count(0)} proven)")
    cells.append(f"{np.mean(seconds):.1f} s")
    return "; ".join(cells)


def hard_ladder(size: int) -> SeriesParallel:
    """Every rung nearly always passes, and the cheapest tests are at the bottom."""
    rungs = "".join(f"({'OR' if level % 2 else 'AND'} s{level} " for level in range(size - 1))
    ladder = parse(f"{rungs}last{')' * (size - 1)}", p=0.5, costs=1)
    p = np.where(np.arange(size) % 2, 1e-6, 1 - 1e-6)
    return ladder.with_figures(Figures(p, 1 - p, np.linspace(100, 1, size)))


def next_test() -> None:
    print("One test at a time at 100,000 switches, against choosing from scratch")
    networks = {name: random_network(name, 100_000, SEEDS[0]) for name in (*FAMILIES, "ladder")}
    for family, network in (networks | {"worst ladder": hard_ladder(100_000)}).items():
        for name in "merit", "berlekamp":
            everything = network.live(network.start)
            scratch = best_time(partial(new_policy(network, name).restart, everything))
            told = min(seconds_per_test(network, name, is_told=True) for _ in range(3))
            asked = min(seconds_per_test(network, name, is_told=False) for _ in range(3))
            print(
                f"  {family:13}{name:10} from scratch {scratch * 1e3:4.1f} ms; told the outcome "
                f"{told * 1e6:.0f} µs ({scratch / told:.0f}x); "
                f"given the state {asked * 1e6:.0f} µs ({scratch / asked:.0f}x)"
            )


def new_policy(network: SeriesParallel, rule: str) -> IncrementalPolicy:
    """The rule's policy, taken out of the wrapper that states its work."""
    return find_strategy(rule, network)(network).policy.function


def seconds_per_test(network: SeriesParallel, rule: str, is_told: bool) -> float:
    """The time in the policy alone, over up to 200 tests of each of five worlds.

    If `is_told`, the policy is told each outcome. Otherwise it is only given the next state.
    """
    policy = new_policy(network, rule)
    everything = network.live(network.start)
    seconds = 0.0
    tests = 0
    for world in network.draw(np.random.default_rng(0), 5):
        state = network.start
        test = policy.restart(everything) if is_told else policy(state)
        for _ in range(200):
            outcome = int(world[test])
            state = network.after(state, test, outcome)
            if network.verdict(state):
                break
            started = time.process_time()
            test = policy.advance(outcome) if is_told else policy(state)
            seconds += time.process_time() - started
            tests += 1
    return seconds / tests


if __name__ == "__main__":
    parts = {"small": small, "large": large, "next": next_test}
    for part in sys.argv[1:] or parts:
        parts[part]()
