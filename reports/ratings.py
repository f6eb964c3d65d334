"""What `inspect` says of the actions of a job that puts things right.

An action's rating is its chance c of being the cure, its price, and its merit c/price. A section
test cures nothing but splits the suspects, so its merit is c(1 - c)/price.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from math import inf
from typing import Any

from ..networks.units import Units
from ..networks.wording import Rating
from .card import action_phrase
from .wording import aligned, amount, one_line, percent, with_unit

HEADING = "The circuit is down. What to do first:"
KEY = (
    "Cure is the chance c that the action closes the circuit; for a test, that mending all\n"
    "that it reads would. The price includes downtime, set-ups and the journey.\n"
    "Merit is c/price, and c(1 - c)/price for a section test."
)
SYMBOLS = (
    "r is a switch's rate of failure, and q the chance that it lay open before the alarm.\n"
    "C is an action's own price, S that of a set-up and J that of a journey, with their downtime."
)


def ratings_json(
    ratings: Sequence[Rating], write: Callable[[Any], object] = float
) -> list[dict[str, object]]:
    """`write` turns a figure or a formula into plain data. A free action has no merit."""
    return [
        {
            "name": action.name,
            "verb": action.verb,
            "cure": write(cure),
            "price": write(price),
            "merit": None if merit is None else write(merit),
        }
        for action, cure, price, merit in ratings
    ]


def best_rated(ratings: Sequence[Rating]) -> list[Rating]:
    """From the best merit down. A free action comes first if it can be of use, and else last."""

    def merit(rating: Rating) -> float:
        if rating.merit is not None:
            return rating.merit
        return inf if rating.cure else 0

    return sorted(ratings, key=merit, reverse=True)


def ratings_text(ratings: Sequence[Rating], units: Units, most: int | None = None) -> str:
    """A table of the actions from the best merit down: all of them, or the first `most`."""
    rows = [
        [_label(rating), percent(rating.cure), amount(rating.price), _merit_cell(rating)]
        for rating in best_rated(ratings)[:most]
    ]
    table = aligned([["action", "cure", with_unit("price", units.cost), "merit"], *rows])
    hidden = len(ratings) - len(rows)
    rest = f"… and {hidden:,} more; --all or --json gives every action.\n" if hidden else ""
    return f"{HEADING}\n\n{table}\n{rest}\n{KEY}"


def rating_formulas_text(ratings: Sequence[Rating], latex: bool = False) -> str:
    """Each action's chance of being the cure, price and merit as formulas, in text or LaTeX."""
    from .notation import Latex, Rounded, latex_aligned, latex_text

    write = Latex() if latex else Rounded()
    blocks = _formula_blocks(ratings, write)
    lines = list[str]()
    if latex:
        for label, formulas in blocks:
            for name, formula in formulas.items():
                value = latex_text("free") if formula is None else write(formula)
                lines.append(f"{latex_text(f'{label}: {name}')} &= {value}")
        return latex_aligned(lines)
    for label, formulas in blocks:
        lines += ["", label]
        for name, formula in formulas.items():
            value = "free" if formula is None else write(formula)
            lines.append(f"  {name:5} = {value}")
    return "\n".join([HEADING, *lines, "", KEY, SYMBOLS])


def _formula_blocks(
    ratings: Sequence[Rating], write: Callable[[Any], str]
) -> list[tuple[str, dict[str, Any]]]:
    """The label of each block of formulas, and its formulas by name.

    Long formulas, as `write` gives them, are not repeated. A divisor that the chances share is
    given once as A, and a chance stands as c in its own merit.
    """
    from sympy import Symbol

    from ..strategies.jobs.outage.ratings import rating
    from .formulas import LONGEST_INLINE

    blocks: list[tuple[str, dict[str, Any]]] = []
    letters = {}
    divisor = _commonest_divisor(ratings)
    if divisor is not None and len(write(divisor)) > LONGEST_INLINE:
        letters[divisor] = Symbol("A")
        blocks.append(("All outages", {"A": divisor}))
    for rated in ratings:
        cure = rated.cure.xreplace(letters)
        inline_cure = cure if len(write(cure)) <= LONGEST_INLINE else Symbol("c")
        merit = rating(rated.action, inline_cure, rated.price).merit
        blocks.append((_label(rated), {"c": cure, "price": rated.price, "merit": merit}))
    return blocks


def _commonest_divisor(ratings: Sequence[Rating]) -> Any:
    """The formula that divides most of the chances, which is the rate of all outages, or None."""
    from sympy import Mul

    divisors = Counter[Any]()
    for rating in ratings:
        # sympy holds x/y as the product of x and the power y**-1.
        divisors.update(factor.args[0] for factor in Mul.make_args(rating.cure) if factor.is_Pow)
    return max(divisors, key=divisors.__getitem__, default=None)


def _label(rating: Rating) -> str:
    return one_line(action_phrase(rating.action))


def _merit_cell(rating: Rating) -> str:
    return "free" if rating.merit is None else amount(rating.merit, 3)
