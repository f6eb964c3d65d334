"""The simulator against a plain simpy model and RePyability, and its growth with the horizon.

python -m benchmarks.simulator [batch] [memory] [coverage] [rare] [large] [peer] [horizon]
"""

import re
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import simpy

from benchmarks.measure import best_time, run_command
from switchdiag.networks import parse_formula
from switchdiag.scenarios import Scenario, example_text, load, random_network
from switchdiag.scenarios.experiment import compare
from switchdiag.scenarios.joining import network_scenario
from switchdiag.simulator import Measure, Part, Settings
from switchdiag.simulator.executors import Serial
from switchdiag.strategies import Plan

YEAR = 8760

_FASTEST: dict[str, Any] = {
    "engine": "numba",
    "curve_points": 1,
    "control_variate": False,
    "conditional": False,
    "seed": 0,
}
"""RePyability's quickest plain simulation: compiled, with no curve and no exact twin beside it."""


def one_event_a_test(found: Plan, checks: int) -> float:
    """The mean cost of a plan, on the draws of the first replication under seed 0."""
    assert found.diagram is not None
    env = simpy.Environment()
    total = 0.0
    crew = simpy.Resource(env)
    tests, children = found.diagram.tests.tolist(), found.diagram.children.tolist()
    costs = found.problem.costs.tolist()

    def check(world: list[int]) -> Iterator[simpy.Event]:
        nonlocal total
        with crew.request() as turn:
            yield turn
            node = 0
            while node >= 0:
                yield env.timeout(costs[tests[node]])
                total += costs[tests[node]]
                node = children[node][world[tests[node]]]

    def source() -> Iterator[simpy.Event]:
        rng = np.random.default_rng(np.random.SeedSequence(0, spawn_key=(0,)))
        for world in found.problem.draw(rng, checks).tolist():
            env.process(check(world))
            yield env.timeout(sum(costs))

    env.process(source())
    env.run()
    return total / checks


def batch() -> None:
    print("Independent checks a second: all of `compare`, against one simpy event a test")
    for name in "banks", "exchange":
        case = Scenario(name, load(name).problem, settings=Settings(replications=1))
        run = partial(compare, case, ["berlekamp"], executor=Serial())
        few, many = 20_000, 5_000_000
        result = run(checks=few).best
        assert result.plan and result.mean_cost
        assert abs(one_event_a_test(result.plan, few) - result.mean_cost.value) < 1e-9
        plain = few / best_time(partial(one_event_a_test, result.plan, few), 3)
        fast = many / best_time(partial(run, checks=many), 3)
        print(
            f"  {name:9} {fast:12,.0f} against {plain:8,.0f}: {fast / plain:.0f} times, same costs"
        )


def _usage(*arguments: object) -> str:
    used = run_command(["compare", *arguments, "--workers", 1], Path.cwd())
    return f"{used.seconds:.1f} s, {used.megabytes:.0f} MB"


def memory() -> None:
    print("Peak memory of `compare banks`, on one core")
    for checks in 10**6, 10**8:
        print(f"  {checks:11,} checks: {_usage('banks', '--checks', checks)}")


def coverage() -> None:
    print("How often the interval holds the exact cost, over 1,000 seeds")
    for name, checks in ("banks", 3000), ("exchange", 1500):
        case = load(name)
        case = replace(case, settings=msgspec.structs.replace(case.settings, replications=15))
        results = [compare(case, ["depth-first"], checks=checks, seed=n).best for n in range(1000)]
        intervals = np.array([r.mean_cost.ci95 for r in results if r.mean_cost], float)
        exact = results[0].expected_cost
        holds = (intervals[:, 0] <= exact) & (exact <= intervals[:, 1])
        print(f"  {name:9} {holds.mean():.1%}")


def _reliable_plants() -> Iterator[tuple[str, Scenario]]:
    """Parts with an mtbf of 10^5 to 10^7 hours, of which the rarest is the dearest."""
    # Each part's mtbf, mttr, cost of a test, and price.
    figures = {"a": (1e5, 4, 5, 50), "b": (1e6, 4, 1, 300), "c": (1e7, 400, 4, 9000)}
    figures |= {"d": (2e5, 2, 9, 800), "e": (3e6, 8, 2, 4000)}
    for label, network, more in (
        ("in series", "(AND a b c d e)", {"circuits": 3}),
        ("hidden spares", "(AND b (OR (AND a c) (AND d e)))", {"circuits": 20, "crews": 20}),
        ("inspected", "(OR (AND a b c) (AND d e))", {"inspect_every": YEAR}),
    ):
        parts = {
            name: Part(mtbf=life, mttr=mttr, cost=cost, duration=cost / 10, part_cost=price)
            for name, (life, mttr, cost, price) in figures.items()
        }
        settings = Settings(job="restore", horizon=YEAR, downtime_cost=200, call_out=50, **more)
        yield (
            label,
            replace(network_scenario(label, parse_formula(network), parts), settings=settings),
        )


def rare(seeds: int = 100) -> None:
    print(f"The restore job: how often the intervals hold, over {seeds} seeds")
    print("  The truth is from one run 30 times as long, warmed up from new equipment")

    def figures(case: Scenario, seed: int) -> list[Any]:
        result = compare(case, ["cheapest", "listed"], seed=seed, executor=Serial())["cheapest"]
        return [result.score, result.saving, result.availability]

    for label, case in _reliable_plants():
        length = 30 * (compare(case, "listed").settings.horizon or 0)
        settings = msgspec.structs.replace(case.settings, horizon=length, warm_up=3e7)
        truths = np.array([each.value for each in figures(replace(case, settings=settings), seeds)])
        ends = np.array([[each.ci95 for each in figures(case, n)] for n in range(seeds)])
        held = ((ends[..., 0] <= truths) & (truths <= ends[..., 1])).mean(axis=0)
        print(f"  {label:14} cost {held[0]:.0%}, saving {held[1]:.0%}, availability {held[2]:.0%}")


def large() -> None:
    print("A restore run of default length on one core, on random series-parallel networks")
    for size in 300, 1000, 3000:
        network = random_network("mixed", size, 1)
        lives = (10 ** np.random.default_rng(0).uniform(4, 5.5, size)).tolist()
        costs = network.costs.tolist()
        parts = {
            name: Part(mtbf=life, mttr=2, cost=cost, duration=0.01)
            for name, life, cost in zip(network.names, lives, costs, strict=True)
        }
        case = network_scenario("large", network.formula, parts)
        run = partial(compare, replace(case, settings=Settings(job="restore")), executor=Serial())
        print(f"  {size:5,} switches: {run().best.checks:,} incidents, {best_time(run, 1):.1f} s")


def horizon() -> None:
    print("The examples at one, ten and a hundred times their horizon, with two strategies")
    with tempfile.TemporaryDirectory() as folder:
        for name, best in ("exchange", "berlekamp"), ("exchange-restore", "suspect"):
            usual = load(name).settings.horizon or YEAR
            for times in 1, 10, 100:
                text = re.sub(
                    r"(?m)^horizon = .*", f"horizon = {usual * times}", example_text(name)
                )
                text = text.replace("replications = 30", "replications = 2")
                path = Path(folder, "long.toml")
                path.write_text(text)
                assert load(path).settings.horizon == usual * times
                used = _usage(path, "--strategies", f"{best},listed")
                print(f"  {name:16} ×{times:<3} {used}")


def _models(groups: list[list[str]], mttr: float, **settings: Any) -> tuple[Scenario, Any]:
    """Groups of parallel switches in series, each with an mtbf of 2,000 and no time for tests."""
    import surpyval
    from repyability import RepairableRBD

    names = [name for group in groups for name in group]
    formula = parse_formula(f"(AND {' '.join('(OR ' + ' '.join(g) + ')' for g in groups)})")
    parts = dict.fromkeys(names, Part(mtbf=2000, mttr=mttr, cost=1, duration=0))
    ours = replace(network_scenario("peer", formula, parts), settings=Settings(**settings))
    stages = [["in"], *groups, ["out"]]
    edges = [(a, b) for at, left in enumerate(stages[:-1]) for a in left for b in stages[at + 1]]
    laws = {
        "reliability": surpyval.Exponential.from_params([1 / 2000]),
        "repairability": surpyval.Exponential.from_params([1 / mttr]),
    }
    crews = 1 if ours.settings.job == "restore" else None
    return ours, RepairableRBD(edges, {name: dict(laws) for name in names}, repair_crews=crews)


def peer() -> None:
    print(
        "Availability of 20 switches on one core: switchdiag against RePyability's compiled engine"
    )
    pairs = _models([[f"a{n}", f"b{n}"] for n in range(10)], 24, check_every=YEAR)
    series = _models([[f"s{n}"] for n in range(20)], 4, job="restore")
    for label, (case, model), histories, years in (
        ("pairs, own clocks", pairs, 30, 100),
        ("pairs, own clocks", pairs, 200, 1),
        ("series, one crew", series, 200, 1),
    ):
        settings = msgspec.structs.replace(
            case.settings, horizon=years * YEAR, replications=histories
        )
        ours = partial(compare, replace(case, settings=settings), ["listed"], executor=Serial())
        theirs = partial(model.availability, years * YEAR, mc_samples=histories, **_FASTEST)
        # Agreement is judged on at least 2,000 years, for intervals tight enough to tell.
        many = max(histories, 2000 // years)
        longer = replace(case, settings=msgspec.structs.replace(settings, replications=many))
        found = compare(longer, ["listed"], executor=Serial()).best.availability
        other = np.asarray(theirs(mc_samples=many).uptimes) / (years * YEAR)
        assert isinstance(found, Measure) and found.ci95
        arms = np.ptp(found.ci95) / 2, 1.96 * other.std(ddof=1) / np.sqrt(many)
        agree = abs(found.value - other.mean()) <= np.hypot(*arms)
        seconds = best_time(ours, 3), best_time(theirs, 3)
        print(
            f"  {label}, {histories} histories of {years} years: {found.value:.5f} ± {arms[0]:.5f} "
            f"and {other.mean():.5f} ± {arms[1]:.5f} {'agree' if agree else 'DIFFER'}; "
            f"{seconds[0]:.2f} s against {seconds[1]:.2f} s: {seconds[1] / seconds[0]:.1f} times"
        )


if __name__ == "__main__":
    every = batch, memory, coverage, rare, large, peer, horizon
    topics = {topic.__name__: topic for topic in every}
    for chosen in sys.argv[1:] or topics:
        topics[chosen]()
