"""P, the merit factors and a plan's expected cost in symbols: as JSON, text or LaTeX."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import sympy

from ..networks import Figures, Merits, Network, build_network, parse_formula
from ..networks.polish import quoted
from ..networks.symbolic_odds import SymbolicOdds, symbolic_odds
from ..networks.symbols import Keep, symbolic_figures, too_large
from ..strategies.cost_formula import cost_formula
from ..strategies.plans import Plan
from .notation import Latex, Notation, Rounded, Text, latex_aligned, latex_text
from .wording import one_line

MAX_TOTAL_LENGTH = 30_000_000
"""The most characters in all the formulas of one network's JSON."""

LONGEST_INLINE = 40
"""A P, Q or H of more characters stands as its letter within other formulas."""

_MOST_ROUNDED_TERMS = 4
"""A longer sum is not given a second time in decimals."""

LABELS = {
    "birnbaum": ("H", "H"),
    "delta_p": ("ΔP", r"\Delta P"),
    "delta_q": ("ΔQ", r"\Delta Q"),
    **{f"f{number}": (f"F{number}", f"F_{number}") for number in range(1, 6)},
    "smf": ("SMF", r"\mathrm{SMF}"),
    "pmf": ("PMF", r"\mathrm{PMF}"),
}
"""Each merit factor's name in text and in LaTeX."""


def symbolic_json(network: Network, keep: Keep = None) -> dict[str, Any]:
    """P, Q and every factor as strings that `sympy.sympify` reads. An undefined one is None."""
    odds = symbolic_odds(network, keep)
    write = Notation()
    chances = {"p_closed": write(odds.p_closed), "p_open": write(odds.p_open)}
    switches = []
    length = 0
    for name, factors in _all_merits(network, odds, keep):
        written = {
            key: None if formula is None else write(formula)
            for key, formula in factors._asdict().items()
        }
        length += sum(len(text or "") for text in written.values())
        if length > MAX_TOTAL_LENGTH:
            raise too_large(f"be over {MAX_TOTAL_LENGTH:,} characters long with all its factors")
        switches.append({"name": name, **written})
    return {**chances, "switches": switches}


def _all_merits(network: Network, odds: SymbolicOdds, keep: Keep) -> Iterator[tuple[str, Merits]]:
    """In the order of the numeric form: the switches that never matter come last, with H = 0."""
    for switch, name in enumerate(network.names):
        yield name, odds.merits(switch)
    for name, row in network.idle.items():
        # The network has no symbols for such a switch, so a network of it alone supplies them.
        alone = build_network(parse_formula(quoted(name)), Figures(*np.array([row]).T))
        figures = symbolic_figures(alone, None if keep is None else ())
        yield name, odds._replace(figures=figures, birnbaum=[sympy.S.Zero]).merits(0)


def symbolic_text(network: Network, keep: Keep = None, latex: bool = False) -> str:
    """P, Q and every factor of every switch, one to a line. The LaTeX is an `aligned` block."""
    odds = symbolic_odds(network, keep, with_q=True)
    abbreviated = _abbreviated(odds)
    factors_by_name = {}
    for switch in network.listed:
        # H is written out on its own line, though the other factors may give it as a letter.
        factors = abbreviated.merits(switch)._replace(birnbaum=odds.birnbaum[switch])
        factors_by_name[network.names[switch]] = factors
    if latex:
        return _factors_in_latex(odds, factors_by_name)
    return _factors_in_text(odds, factors_by_name)


def _factors_in_latex(odds: SymbolicOdds, factors_by_name: dict[str, Merits]) -> str:
    write = Latex()
    lines = [f"P &= {write(odds.p_closed)}", f"Q &= {write(odds.p_open)}"]
    for name, factors in factors_by_name.items():
        lead = latex_text(f"{name}: ")
        for key, formula in factors._asdict().items():
            _, label = LABELS[key]
            value = r"\text{undefined}" if formula is None else write(formula)
            lines.append(f"{lead}{label} &= {value}")
            lead = ""  # only a switch's first line names it
    return latex_aligned(lines)


def _factors_in_text(odds: SymbolicOdds, factors_by_name: dict[str, Merits]) -> str:
    write = Text()
    lines = [
        f"P = {with_decimals(odds.p_closed, write)}",
        f"Q = {with_decimals(odds.p_open, write)}",
    ]
    for name, factors in factors_by_name.items():
        lines += ["", one_line(name)]
        for key, formula in factors._asdict().items():
            label, _ = LABELS[key]
            lines.append(f"  {label:3} = {with_decimals(formula, write)}")
    return "\n".join(lines)


def cost_formula_text(plan: Plan, keep: Keep = None, latex: bool = False) -> str:
    """The plan's expected cost, nested as in Banks's memo."""
    write = Latex() if latex else Text()
    return write(cost_formula(plan, keep, with_q=True))


def cost_formula_json(plan: Plan, keep: Keep = None) -> str:
    """The plan's expected cost as a string that `sympy.sympify` reads, in p_NAME and C_NAME."""
    return Notation()(cost_formula(plan, keep))


def with_decimals(formula: Any, write: Notation | None = None) -> str:
    """A formula as text, followed by its decimal form if it is short and holds fractions."""
    if formula is None:
        return "undefined"
    exact = (write or Text())(formula)
    numbers = [term.as_coeff_Mul()[0] for term in sympy.Add.make_args(formula)]
    if len(numbers) > _MOST_ROUNDED_TERMS or all(number.is_Integer for number in numbers):
        return exact
    is_exact = all(sympy.Rational(Rounded()(number)) == number for number in numbers)
    return f"{exact} {'=' if is_exact else '≈'} {Rounded()(formula)}"


def _abbreviated(odds: SymbolicOdds) -> SymbolicOdds:
    """The odds with letters in place of long formulas."""
    write = Text()

    def brief(letter: str, formula: Any) -> Any:
        is_short = formula.is_Rational or len(write(formula)) <= LONGEST_INLINE
        return formula if is_short else sympy.Symbol(letter)

    slopes = [brief("H", slope) for slope in odds.birnbaum]
    return SymbolicOdds(odds.figures, brief("P", odds.p_closed), brief("Q", odds.p_open), slopes)
