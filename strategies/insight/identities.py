"""Banks's Lemma I and Theorem I, derived for one network."""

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
    linear: bool
    """Lemma I: P = G + H·p, where H is the switch's Birnbaum importance and G holds no p."""
    deltas: bool
    """Putting p = 1 in P and p = 0 in Q gives the ΔP and ΔQ that the merit factors use."""
    balanced: bool
    """p·ΔP = q·ΔQ."""


@dataclass(frozen=True)
class Identities(Displayed):
    network: Network
    switches: dict[str, SwitchIdentities]
    ratios: dict[str, sympy.Expr]
    """F1 to F4, each divided by F5."""

    @property
    def equivalent(self) -> bool:
        """Theorem I: the ratios are positive and the same for every switch."""
        return all(
            ratio.is_positive and set(map(str, ratio.free_symbols)) <= {"P", "Q"}
            for ratio in self.ratios.values()
        )

    @property
    def hold(self) -> bool:
        return self.equivalent and all(map(all, self.switches.values()))


def verify_identities(network: Problem, odds: SymbolicOdds | None = None) -> Identities:
    """Check the identities as polynomials, so for all figures. `odds` are the formulas to check."""
    network = network_only(network)
    odds = odds or symbolic_odds(network)
    in_full = Polynomials(list(odds.figures.p))
    switches: dict[str, SwitchIdentities] = {}
    for switch in network.listed:
        p, merits = odds.figures.p[switch], odds.merits(switch)
        formulas = p, odds.p_closed, odds.p_open, merits.birnbaum, merits.delta_p, merits.delta_q
        is_tree = isinstance(network, SeriesParallel)
        multiplied_out = Polynomials(_atoms(formulas, p)) if is_tree else in_full
        switches[network.names[switch]] = _derive(*map(multiplied_out, formulas))
    return Identities(network, switches, _ratios_to_f5())


def _derive(
    p: Any, closed: Any, opened: Any, birnbaum: Any, delta_p: Any, delta_q: Any
) -> SwitchIdentities:
    rise, fall = closed.subs(p, 1) - closed, opened.subs(p, 0) - opened
    return SwitchIdentities(
        linear=closed == closed.subs(p, 0) + birnbaum * p and birnbaum.degree(p) <= 0,
        deltas=rise == delta_p and fall == delta_q,
        balanced=p * rise == (1 - p) * fall,
    )


def _atoms(formulas: tuple[Any, ...], p: Any) -> list[Any]:
    """The symbols and the largest sums that hold no `p`.

    What is true with a letter in place of such a sum is true of the sum, and a tree then needs
    one term for each level in place of exponentially many.
    """
    holds_p: dict[Any, bool] = {p: True}
    for formula in formulas:
        fold(formula, lambda _, arguments: any(arguments), holds_p)
    atoms: dict[Any, None] = {}
    pending, seen = list(formulas), set()
    while pending:
        if (part := pending.pop()) not in seen:
            seen.add(part)
            if part.is_Symbol or (part.is_Add and not holds_p[part]):
                atoms[part] = None
            else:
                pending += part.args
    return list(atoms)


def _ratios_to_f5() -> dict[str, Any]:
    """From the memo's definitions, given only that P + Q = 1."""
    p, cost, birnbaum, closed, opened = sympy.symbols("p C H P Q", positive=True)
    merits = merits_from(p, 1 - p, cost, birnbaum, closed, opened)._asdict()
    return {
        name.upper(): sympy.factor(merits[name] / merits["f5"]).subs(closed + opened, 1)
        for name in ("f1", "f2", "f3", "f4")
    }
