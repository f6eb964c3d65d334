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
from .notation import Latex, Notation, Rounded, Text, latex_text
from .wording import one_line

MAX_TOTAL_LENGTH = 30_000_000
WRITTEN_OUT = 40
"""A longer P, Q or H stands as its letter within other formulas."""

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
    odds, write = symbolic_odds(network, keep), Notation()
    result: dict[str, Any] = {"p_closed": write(odds.p_closed), "p_open": write(odds.p_open)}
    result["switches"], length = [], 0
    for name, factors in _all_merits(network, odds, keep):
        written = {key: None if f is None else write(f) for key, f in factors._asdict().items()}
        length += sum(len(text or "") for text in written.values())
        if length > MAX_TOTAL_LENGTH:
            raise too_large(f"be over {MAX_TOTAL_LENGTH:,} characters long with all its factors")
        result["switches"].append({"name": name, **written})
    return result


def _all_merits(network: Network, odds: SymbolicOdds, keep: Keep) -> Iterator[tuple[str, Merits]]:
    """In the order of the numeric form: the switches that never matter come last, with H = 0."""
    for switch, name in enumerate(network.names):
        yield name, odds.merits(switch)
    for name, row in network.idle.items():
        alone = build_network(parse_formula(quoted(name)), Figures(*np.array([row]).T))
        figures = symbolic_figures(alone, None if keep is None else ())
        yield name, odds._replace(figures=figures, birnbaum=[sympy.S.Zero]).merits(0)


def symbolic_text(network: Network, keep: Keep = None, latex: bool = False) -> str:
    """P, Q and every factor of every switch, one to a line. The LaTeX is an `aligned` block."""
    odds, write = symbolic_odds(network, keep, with_q=True), Latex() if latex else Text()
    brief = _abbreviated(odds)
    blocks: list[tuple[str, list[tuple[str, Any]]]] = []
    blocks.append(("", [("P", odds.p_closed), ("Q", odds.p_open)]))
    for switch in network.listed:
        factors = brief.merits(switch)._replace(birnbaum=odds.birnbaum[switch])._asdict()
        blocks.append((network.names[switch], [(LABELS[k][latex], f) for k, f in factors.items()]))

    if latex:
        lines = [
            rf"{latex_text(name + ': ') if name and not at else ''}{label} &= "
            + (r"\text{undefined}" if formula is None else write(formula))
            for name, rows in blocks
            for at, (label, formula) in enumerate(rows)
        ]
        return "\\begin{aligned}\n" + " \\\\\n".join(lines) + "\n\\end{aligned}"
    paragraphs = [
        "\n".join(
            [one_line(name)] * bool(name)
            + [
                f"{f'  {label:3}' if name else label} = {with_decimals(formula, write)}"
                for label, formula in rows
            ]
        )
        for name, rows in blocks
    ]
    return "\n\n".join(paragraphs)


def cost_formula_text(plan: Plan, keep: Keep = None, latex: bool = False) -> str:
    """The plan's expected cost, nested as in Banks's memo."""
    return (Latex() if latex else Text())(cost_formula(plan, keep, with_q=True))


def cost_formula_json(plan: Plan, keep: Keep = None) -> str:
    """The plan's expected cost as a string that `sympy.sympify` reads, in p_NAME and C_NAME."""
    return Notation()(cost_formula(plan, keep))


def with_decimals(formula: Any, write: Notation | None = None) -> str:
    """A formula as text, followed by its decimal form if it is short and holds fractions."""
    if formula is None:
        return "undefined"
    exact = (write or Text())(formula)
    numbers = [term.as_coeff_Mul()[0] for term in sympy.Add.make_args(formula)]
    if len(numbers) > 4 or all(number.is_Integer for number in numbers):
        return exact
    is_exact = all(sympy.Rational(Rounded()(number)) == number for number in numbers)
    return f"{exact} {'=' if is_exact else '≈'} {Rounded()(formula)}"


def _abbreviated(odds: SymbolicOdds) -> SymbolicOdds:
    """The odds with letters in place of long formulas."""
    write = Text()

    def brief(letter: str, formula: Any) -> Any:
        is_short = formula.is_Rational or len(write(formula)) <= WRITTEN_OUT
        return formula if is_short else sympy.Symbol(letter)

    slopes = [brief("H", slope) for slope in odds.birnbaum]
    return SymbolicOdds(odds.figures, brief("P", odds.p_closed), brief("Q", odds.p_open), slopes)
