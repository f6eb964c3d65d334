"""Banks's Lemma I and Theorem I, checked for one network as identities of polynomials.

`switchdiag explain identities` calls it. P and Q are the chances that the circuit is closed and
open, and p and q those of one switch, whose test costs C. ΔP is the rise in P when the switch is
found closed, and ΔQ the rise in Q when it is found open.

- Lemma I says that P is linear in each p. Its slope is the Birnbaum importance H. So ΔP = q·H and
  ΔQ = p·H, and it follows that p·ΔP = q·ΔQ.
- Theorem I says that Banks's five *merit factors* rank the switches alike. Each is a greedy score
  for the next test (networks/merit.py). F5 is p·ΔP/C, and F1 to F4 are sums of p·ΔP/C and q·ΔQ/C
  with various weights.

Two polynomials that are equal when multiplied out are equal for all chances and costs.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import sympy

from ...display import Displayed
from ...networks.exact import network_only
from ...networks.merit import merits_from
from ...networks.network import Network
from ...networks.polynomials import Polynomials
from ...networks.problem import Problem
from ...networks.series_parallel import SeriesParallel
from ...networks.symbolic_odds import SymbolicOdds, symbolic_odds
from ...networks.symbols import fold


class SwitchIdentities(NamedTuple):
    """Whether each identity holds for one switch."""

    linear: bool
    """Lemma I: P = G + H·p, where H is the switch's Birnbaum importance and G holds no p."""
    deltas: bool
    """Putting p = 1 in P and p = 0 in Q gives the ΔP and ΔQ that the merit factors use."""
    balanced: bool
    """p·ΔP = q·ΔQ."""


@dataclass(frozen=True)
class Identities(Displayed):
    """The result of the checks on one network."""

    network: Network
    switches: dict[str, SwitchIdentities]
    ratios: dict[str, sympy.Expr]
    """F1 to F4, each divided by F5."""

    @property
    def equivalent(self) -> bool:
        """Theorem I: the ratios are positive and the same for every switch.

        A ratio is the same for every switch if it has no symbols but the circuit's P and Q.
        """
        return all(
            ratio.is_positive and set(map(str, ratio.free_symbols)) <= {"P", "Q"}
            for ratio in self.ratios.values()
        )

    @property
    def hold(self) -> bool:
        """Whether every check passed."""
        return self.equivalent and all(all(checks) for checks in self.switches.values())


def verify_identities(network: Problem, odds: SymbolicOdds | None = None) -> Identities:
    """Check the identities for all figures. `odds` has the formulas, by default the network's."""
    network = network_only(network)
    odds = odds or symbolic_odds(network)
    # A `Polynomials` is a ring in the given variables. Calling it multiplies a formula out.
    in_every_p = Polynomials(list(odds.figures.p))
    switches: dict[str, SwitchIdentities] = {}
    for switch in network.listed:
        p = odds.figures.p[switch]
        merits = odds.merits(switch)
        formulas = p, odds.p_closed, odds.p_open, merits.birnbaum, merits.delta_p, merits.delta_q
        if isinstance(network, SeriesParallel):
            as_polynomial = Polynomials(_atoms(formulas, p))
        else:
            as_polynomial = in_every_p
        switches[network.names[switch]] = _check_switch(*map(as_polynomial, formulas))
    return Identities(network, switches, _ratios_to_f5())


def _check_switch(
    p: Any, closed: Any, opened: Any, birnbaum: Any, delta_p: Any, delta_q: Any
) -> SwitchIdentities:
    """Check one switch, given its p, then P and Q, and its H, ΔP and ΔQ, as polynomials."""
    true_delta_p = closed.subs(p, 1) - closed
    true_delta_q = opened.subs(p, 0) - opened
    return SwitchIdentities(
        linear=closed == closed.subs(p, 0) + birnbaum * p and birnbaum.degree(p) <= 0,
        deltas=true_delta_p == delta_p and true_delta_q == delta_q,
        balanced=p * true_delta_p == (1 - p) * true_delta_q,
    )


def _atoms(formulas: tuple[Any, ...], p: Any) -> list[Any]:
    """The parts of `formulas` to treat as variables: the largest sums without `p`, and symbols.

    What is true with a letter in place of such a sum is true of the sum. A series-parallel network
    then needs one term for each level of its tree, in place of exponentially many.
    """
    # Whether each part of a formula contains p, which it does if any of its arguments does.
    holds_p: dict[Any, bool] = {p: True}
    for formula in formulas:
        fold(formula, lambda _, arguments: any(arguments), holds_p)
    atoms = []
    seen = set()
    pending = list(formulas)
    while pending:
        part = pending.pop()
        if part in seen:
            continue
        seen.add(part)
        if part.is_Symbol or (part.is_Add and not holds_p[part]):
            atoms.append(part)
        else:
            pending += part.args
    return atoms


def _ratios_to_f5() -> dict[str, Any]:
    """F1 to F4 over F5, from the memo's definitions and given only that P + Q = 1."""
    p, cost, birnbaum, closed, opened = sympy.symbols("p C H P Q", positive=True)
    merits = merits_from(p, 1 - p, cost, birnbaum, closed, opened)._asdict()
    return {
        name.upper(): sympy.factor(merits[name] / merits["f5"]).subs(closed + opened, 1)
        for name in ("f1", "f2", "f3", "f4")
    }
