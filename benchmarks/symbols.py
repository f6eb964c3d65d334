"""Symbolic P and all merit factors, printing included, against plain sympy and fiabilipym.

python -m benchmarks.symbols
"""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec

import sympy
from sympy.core.cache import clear_cache

from benchmarks.measure import best_time
from switchdiag.networks import SeriesParallel
from switchdiag.networks.formula import Operator
from switchdiag.networks.merit import merits_from
from switchdiag.reports.formulas import symbolic_json, symbolic_text
from switchdiag.scenarios import load, random_network
from switchdiag.strategies.insight.break_even import break_even
from switchdiag.strategies.insight.identities import verify_identities

TARGET_SECONDS = 5


def seconds(job: Callable[[], object]) -> float:
    return best_time(lambda: (clear_cache(), job()), repeats=1)


def plain_sympy(network: SeriesParallel) -> list[str]:
    """The obvious way: nested P, `diff` for each importance, and `str` for each factor."""
    p = [sympy.Symbol(f"p_{name}") for name in network.names]
    gates: list[sympy.Expr] = []
    for gate in network.formula.gates:
        inputs = [p[node] if node >= 0 else gates[~node] for node in gate.inputs]
        in_series = gate.operator is Operator.AND
        gates.append(sympy.Mul(*inputs) if in_series else 1 - sympy.Mul(*(1 - x for x in inputs)))
    closed, written = gates[-1], [str(gates[-1])]
    for name, chance in zip(network.names, p, strict=True):
        cost, slope = sympy.Symbol(f"C_{name}"), closed.diff(chance)
        written += map(str, merits_from(chance, 1 - chance, cost, slope, closed, 1 - closed))
    return written


def fiabilipym_p(network: SeriesParallel) -> str:
    """P alone: it has no merit factors."""
    from fiabilipym import Component, System

    parts = [Component(name, sympy.Symbol(f"l_{name}", positive=True)) for name in network.names]
    system = System()
    pending = [(network.formula.root, ["S"])]

    def entries(node: int) -> list[Component]:
        if node >= 0:
            return [parts[node]]
        gate = network.formula.gates[~node]
        inputs = gate.inputs[:1] if gate.operator is Operator.AND else gate.inputs
        return [part for branch in inputs for part in entries(branch)]

    system["E"] = entries(network.formula.root)
    for node, successors in pending:
        if node >= 0:
            system[parts[node]] = successors
            continue
        gate = network.formula.gates[~node]
        for branch in reversed(gate.inputs):
            pending.append((branch, successors))
            successors = entries(branch) if gate.operator is Operator.AND else successors
    return str(system.reliability(sympy.Symbol("t", positive=True)))


def main() -> None:
    slowest = 0.0
    print("100 switches, CPU seconds:  JSON   text  LaTeX  identities")
    for family in "mixed", "binary", "reliable", "ladder":
        network = random_network(family, 100, 7)
        jobs = symbolic_json, symbolic_text, partial(symbolic_text, latex=True), verify_identities
        times = [seconds(partial(job, network)) for job in jobs]
        slowest = max(slowest, *times[:3])
        print(f"{family:25}", *(f"{taken:6.2f}" for taken in times))

    peers = [("plain sympy", plain_sympy, 30)]
    if find_spec("fiabilipym"):
        peers.append(("fiabilipym, P alone", fiabilipym_p, 8))
    for label, peer, size in peers:
        network = random_network("mixed", size, 7)
        ours, theirs = (seconds(partial(job, network)) for job in (symbolic_json, peer))
        print(f"{size} switches: {ours:.3f} s; {label} {theirs:.2f} s, {theirs / ours:.0f} times")

    exchange = load("exchange").problem
    figures = [f"{letter}_{name}" for letter in "Cp" for name in exchange.names]
    times = sorted(seconds(partial(break_even, exchange, figure)) for figure in figures)
    print(f"break-even on exchange: median {times[len(times) // 2]:.2f} s, worst {times[-1]:.2f} s")
    if slowest > TARGET_SECONDS:
        raise SystemExit(f"100 switches took over {TARGET_SECONDS} s")


if __name__ == "__main__":
    main()
