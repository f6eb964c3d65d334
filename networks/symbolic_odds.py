"""P, Q and every merit factor of a network, as nested sympy formulas."""

from functools import cache
from numbers import Integral
from typing import Any, NamedTuple

import sympy

from .errors import InputError
from .exact import ExactFigures, network_only
from .general import GeneralNetwork
from .merit import Merits, merits_from
from .network import CLOSED, OPEN, Network
from .polynomials import MAX_GATHERED, Polynomials
from .printed import latex_of, printed, text_of
from .problem import Problem
from .series_parallel import SeriesParallel
from .symbols import Keep, check_nesting, fold, kept_chances, symbolic_figures, too_large
from .tree import children_of

MAX_SWITCHES = 300
"""Each switch's factors hold nearly every other switch, so the whole grows as the square."""

MAX_GENERAL_WORK = 40_000
"""For other networks: the switches times the nodes of the decision diagram."""

MAX_GENERAL_SYMBOLS = 5000
"""For other networks: the length of P when it is written out."""

_LETTERS = sympy.symbols("p q C H P Q")
"""Placeholders for the arguments of `merits_from`."""


class SymbolicOdds(NamedTuple):
    """Like `Odds`, but in formulas, and with the figures of which they are made."""

    figures: ExactFigures
    p_closed: sympy.Expr
    p_open: sympy.Expr
    birnbaum: list[sympy.Expr]

    def __repr__(self) -> str:
        return f"P = {text_of(self.p_closed)}\nQ = {text_of(self.p_open)}"

    def _repr_latex_(self) -> str:
        lines = rf"P &= {latex_of(self.p_closed)} \\ Q &= {latex_of(self.p_open)}"
        return rf"$$\begin{{aligned}} {lines} \end{{aligned}}$$"

    def merits(self, switch: int) -> Merits[sympy.Expr | None]:
        """The factors of one switch. One that divides by a cost, P or Q of 0 is None."""
        if not isinstance(switch, Integral) or not 0 <= int(switch) < len(self.birnbaum):
            raise InputError(f"there is no switch {switch!r}; give network.test_named(name)")
        p, q, cost = (column[switch] for column in self.figures)
        values = p, q, cost, self.birnbaum[switch], self.p_closed, self.p_open
        in_place = dict(zip(_LETTERS, values, strict=True))
        merits = Merits(*(printed(factor.xreplace(in_place)) for factor in _factored_merits()))
        if cost == 0:
            return merits._replace(**dict.fromkeys(("f1", "f2", "f3", "f4", "f5", "smf", "pmf")))
        if 0 in (self.p_closed, self.p_open):
            return merits._replace(f2=None, f4=None)
        return merits


def symbolic_odds(network: Problem, keep: Keep = None, with_q: bool = False) -> SymbolicOdds:
    """P, Q and each switch's Birnbaum importance, with the figures outside `keep` filled in.

    >>> from switchdiag.networks import parse
    >>> symbolic_odds(parse("(AND a (OR b c))", p=0.5, costs=1), keep={"p_b"}).p_closed
    1/4 + p_b/4
    """
    figures, closed, opened, slopes = _formulas(network_only(network), keep, with_q)
    return SymbolicOdds(figures, printed(closed), printed(opened), list(map(printed, slopes)))


def _formulas(network: Network, keep: Keep, with_q: bool) -> SymbolicOdds:
    if len(network.names) > MAX_SWITCHES:
        raise too_large(f"hold over {MAX_SWITCHES} switches", "take a part of the network")
    figures = symbolic_figures(network, keep, with_q)
    if isinstance(network, SeriesParallel):
        check_nesting(network.depth, network, keep)
        return _by_tree(network, figures)
    assert isinstance(network, GeneralNetwork)
    check_nesting(len(network.names), network, keep)
    chances = kept_chances(network, keep, with_q)
    if len(chances) > MAX_GATHERED:
        return _by_cofactors(network, figures)
    # With few chances, what the two cofactors share can be cancelled.
    polynomials = Polynomials(chances)
    odds = _by_cofactors(network, symbolic_figures(network, keep))
    closed, *slopes = (
        polynomials.gathered(polynomials(formula), chances)
        for formula in (odds.p_closed, *odds.birnbaum)
    )
    return SymbolicOdds(figures, closed, 1 - closed, slopes)


@cache
def _factored_merits() -> list[Any]:
    """The definitions as single products, in which a long H, P or Q stands only once."""
    *_, closed, opened = _LETTERS
    return [sympy.factor(merit).subs(closed + opened, 1) for merit in merits_from(*_LETTERS)]


def _by_tree(network: SeriesParallel, figures: ExactFigures) -> SymbolicOdds:
    """The formulas of `tree_odds.py`. Symbols lose no digits, so "decides" is 1 - "passes"."""
    tree = network.tree
    count = len(network.names)
    closed, opened = list(figures.p), list(figures.q)
    gates = range(count, len(tree.parent))
    for gate in gates:
        passes, decides = (closed, opened) if tree.series[gate] else (opened, closed)
        passes.append(sympy.Mul(*(passes[child] for child in children_of(tree, gate))))
        decides.append(1 - passes[gate])

    slope: list[Any] = [sympy.S.One] * len(closed)
    for gate in reversed(gates):
        passes = closed if tree.series[gate] else opened
        children = children_of(tree, gate)
        for child in children:
            siblings_pass = [passes[sibling] for sibling in children if sibling != child]
            slope[child] = sympy.Mul(slope[gate], *siblings_pass)
    return SymbolicOdds(figures, closed[-1], opened[-1], slope[:count])


def _by_cofactors(network: GeneralNetwork, figures: ExactFigures) -> SymbolicOdds:
    """H is P with the switch closed, less P with it open."""
    if network.node_count * len(network.names) > MAX_GENERAL_WORK:
        raise too_large(f"have {network.node_count:,} parts", "take a part of the network")
    closed = sympy.S.Zero + network.closed_under(figures.p, figures.q)  # sympy's, even if 0 or 1
    written_length = fold(closed, lambda _, lengths: sum(lengths) or 1)
    if written_length > MAX_GENERAL_SYMBOLS:
        raise too_large(f"hold over {MAX_GENERAL_SYMBOLS:,} symbols")

    def closed_given(switch: int, outcome: int) -> Any:
        p, q = figures.p.copy(), figures.q.copy()
        p[switch], q[switch] = sympy.Integer(outcome), sympy.Integer(1 - outcome)
        return sympy.S.Zero + network.closed_under(p, q)

    switches = range(len(network.names))
    slopes = [closed_given(switch, CLOSED) - closed_given(switch, OPEN) for switch in switches]
    return SymbolicOdds(figures, closed, 1 - closed, slopes)
