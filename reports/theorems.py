"""The papers' theorems and counts, as worked out here and set beside what the papers print.

The identities and the enumeration are from Banks's memo, and Theorem IV is Berlekamp's. The bounds
on splitting and the hard family P(m, n) are Garey and Graham's.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction

import sympy
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from ..networks import Network
from ..networks.symbolic_odds import symbolic_odds
from ..scenarios.matrix_generators import MOST_DIGITS, garey_graham
from ..strategies.insight import enumeration
from ..strategies.insight.consecutive import Pairing
from ..strategies.insight.identities import Identities
from ..strategies.insight.splitting_gap import SplittingGap
from ..strategies.isolation.theorems import k_a, k_b, theorem_1_bound
from ..strategies.planning import plan
from ..strategies.plans import Plan
from . import notation
from .formulas import cost_formula_text
from .wording import amount, one_line

MOST_SPELLED_OUT = 8
"""Up to this many switches, the identities come with their formulas."""

MOST_DIGITS_SEARCHED = 4
"""Up to this n, the optimum of P(m, n) is searched for too. It has 2^n objects."""


def plain_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    """A table with no rules, whose cells are never read as markup."""
    table = Table(box=None, pad_edge=False)
    for title in header:
        table.add_column(Text(one_line(title)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(one_line(str(cell))) for cell in row))
    return table


def identities_text(found: Identities) -> RenderableType:
    """Whether Lemma I and Theorem I hold, and for a small network each switch's G and H."""
    claims = {
        "linear": "Lemma I: P = G + H*p, where G and H hold no p",
        "deltas": "ΔP = q*H and ΔQ = p*H",
        "balanced": "p*ΔP = q*ΔQ",
    }
    lines: list[RenderableType] = []
    for key, claim in claims.items():
        failed = [name for name, checks in found.switches.items() if not getattr(checks, key)]
        verdict = f"FAILS for {', '.join(failed)}" if failed else "holds for every switch"
        lines.append(Text(one_line(f"{claim}: {verdict}.")))
    write = notation.Text()
    f5 = sympy.Symbol("F5")
    ratios = ", ".join(f"{name} = {write(f5 * ratio)}" for name, ratio in found.ratios.items())
    verdict = "all five choose the same test" if found.equivalent else "FAILS"
    lines.append(f"Theorem I: {ratios}: {verdict}.")
    if len(found.network.names) <= MOST_SPELLED_OUT:
        lines += ["", *_lemma_formulas(found.network, write)]
    return Group(*lines)


def _lemma_formulas(network: Network, write: notation.Notation) -> list[RenderableType]:
    """P, and a table of G and H in P = G + H*p. G is P with the switch open."""
    odds = symbolic_odds(network, with_q=True)
    rows = []
    for switch in network.listed:
        when_open = odds.p_closed.subs({odds.figures.p[switch]: 0, odds.figures.q[switch]: 1})
        rows.append((network.names[switch], write(when_open), write(odds.birnbaum[switch])))
    return [f"P = {write(odds.p_closed)}", plain_table(("Switch", "G", "H"), rows)]


def enumeration_text(counts: Sequence[enumeration.Census], with_trees: bool) -> RenderableType:
    """How many decision trees each pruning leaves. `with_trees` adds each candidate's formula."""
    sizes = range(1, enumeration.MAX_SWITCHES + 1)
    trees = "; ".join(f"{enumeration.possible_trees(size):,}" for size in sizes)
    header = "Network", "Complete", "Theorem III", "Candidates", "Seen optimal", "Trials"
    rows = [
        (
            count.network,
            count.complete,
            count.best_sibling,
            len(count.candidates),
            count.ever_optimal,
            count.trials,
        )
        for count in counts
    ]
    trials = "; ".join(
        f"{', '.join(map(str, memo))} on {size} switches"
        for size, memo in enumeration.MEMO_TRIALS.items()
    )
    parts: list[RenderableType] = [
        f"X_n, the trees with no repeated test, for n = 1 to {sizes[-1]}: {trees}",
        "",
        plain_table(header, rows),
        "",
        "Complete: trees that reach every verdict with no useless test.",
        "Theorem III: those that test sibling switches in merit order.",
        "Candidates: those left by Berlekamp's method at depth two and by equivalent trees.",
        f"Seen optimal: candidates that won in {enumeration.DRAWS:,} random draws of the figures.",
        "Trials: cases to compare when Berlekamp's method solves all of depth two or less.",
        f"The memo has {enumeration.MEMO_CANDIDATES} candidates on 4 switches. "
        f"Its trials are {trials}.",
    ]
    if with_trees:
        for count in counts:
            parts += ["", f"Candidates for {count.network}, by expected cost formula:"]
            parts += [f"  {cost_formula_text(candidate)}" for candidate in count.candidates]
    return Group(*parts)


def consecutive_text(pairings: Sequence[Pairing]) -> RenderableType:
    """What is lost by testing two switches one straight after the other, beside Theorem IV."""
    if not pairings:
        return "No two switches stand under one gate, so the theorem says nothing here."
    rows = [
        (
            f"{pair.first}, then {pair.second}",
            "series" if pair.series else "parallel",
            *(amount(figure, 6) for figure in (pair.consecutive, pair.loss, pair.bound)),
            "holds" if pair.holds else "is exceeded",
        )
        for pair in pairings
    ]
    return Group(
        f"The optimal plan costs T_opt = {amount(pairings[0].optimum, 6)}. T_c is the least cost "
        "with a pair tested one straight after the other.",
        "",
        plain_table(("Pair", "In", "T_c", "Loss", "Theorem IV", "The bound"), rows),
    )


def splitting_text(gap: SplittingGap) -> RenderableType:
    """The cost of splitting beside the optimum, and the bounds on it where they apply."""
    lines = [
        _optimum_line(gap.optimal),
        f"K* = {_cost(gap.best.expected_cost)}: splitting, with the best tie-breaks",
        f"K′ = {_cost(gap.worst.expected_cost)}: splitting, with the worst tie-breaks",
    ]
    if (bound := gap.guarantee) is None:
        lines.append(
            "Theorem 2 needs a proven optimum, equal priors, and two-way tests of cost 1 that "
            "part all faults."
        )
        return "\n".join(lines)
    ratio = gap.worst.expected_cost / gap.optimal.expected_cost
    lines += [
        f"Theorem 2, with c = {amount(bound.c)}: K′/K₀ is at most {amount(bound.most_ratio)}; "
        f"here it is {amount(ratio)}",
        f"Lemma, with p = {amount(bound.share)}: K′ is at most {amount(bound.most_tests)}",
    ]
    return "\n".join(lines)


def hard_family_text(m: int, n: int) -> str:
    """P(m, n) by the paper's formulas and, where its matrix is small enough, by running it."""
    type_a = k_a(m, n)
    type_b = k_b(m, n)
    lines = [
        f"P({m}, {n}) has 2^{n} equally likely objects.",
        f"K_A = {_cost(type_a)}: the paper's formula for splitting",
        f"K_B = {_cost(type_b)}: its formula for tests of type B alone, so K₀ is at most this",
        f"K*/K₀ is at least K_A/K_B = {amount(float(type_a / type_b))}; Theorem 1 promises some "
        f"problem of this size over {amount(theorem_1_bound(2**n))}",
    ]
    if n <= MOST_DIGITS:
        matrix = garey_graham(m, n)
        cost = plan(matrix, "splitting").expected_cost
        lines.append(f"Running splitting on the matrix gives {_cost(cost)}")
        if n <= MOST_DIGITS_SEARCHED:
            lines.append(_optimum_line(plan(matrix, "optimal")))
    return "\n".join(lines)


def _optimum_line(found: Plan) -> str:
    if found.proven_optimal:
        return f"K₀ = {_cost(found.expected_cost)}: the proven optimum"
    return f"K₀ is from {amount(found.lower_bound)} to {amount(found.expected_cost)}: not proven"


def _cost(cost: float | Fraction) -> str:
    """A cost in decimals, and as a fraction too if a simple one agrees with it to 12 digits."""
    decimal = amount(float(cost), 8)
    ratio = Fraction(cost).limit_denominator(5000)
    is_plain = ratio.denominator > 1 and cost < 1e6 and abs(ratio - cost) <= 1e-12 * cost
    return f"{decimal} ({ratio})" if is_plain else decimal
