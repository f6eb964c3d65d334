"""The answer of a comparison in words: which strategy, what it saves, and how sure that is.

Savings are over the baseline, which is today's written procedure or else the order in which the
input lists its tests. A yardstick is a strategy that is told the true failure rates; nobody can
follow it, so it is no rival.
"""

from typing import NamedTuple

from ..simulator.results import Comparison, Measure, StrategyResult
from ..strategies.search.lineup import DEFAULT
from .tables import digits_apart
from .upkeep import lost_service
from .wording import MOST_INTERVAL_DIGITS, amount, cost_text, one_line, percent


class Saving(NamedTuple):
    """What the best strategy saves over the baseline: exactly, where both costs are known."""

    cost: Measure
    """For each period: see `cost_period`."""
    share: float
    """Of the baseline's cost."""
    is_exact: bool

    @property
    def is_sure(self) -> bool:
        return self.cost.value > 0 and (self.is_exact or self.cost.differs_from_zero)


def saving_of(comparison: Comparison) -> Saving | None:
    """None if no baseline was run, or if the baseline is itself the best."""
    best = comparison.best
    if comparison.baseline is None or best.saving is None:
        return None
    today = comparison[comparison.baseline]
    if today.exact_excess is not None:
        share = today.exact_excess / (today.exact_score or 1)
        return Saving(Measure(today.exact_excess, None), share, is_exact=True)
    whole = today.score.value if today.score else 0
    return Saving(best.saving, best.saving.value / (whole or 1), is_exact=False)


def baseline_words(comparison: Comparison) -> str:
    """What to call the baseline. The order of a file need not be what crews do today."""
    return "today's procedure" if comparison.has_procedure else "the listed order"


def cost_period(comparison: Comparison) -> str:
    """What the costs that rank the strategies are for: "a year", "an incident" or "a check"."""
    if comparison.best.is_yearly:
        return "a year"
    return "an incident" if comparison.best.upkeep else "a check"


def headline(comparison: Comparison) -> list[str]:
    """The sentences above the tables: the winner, its saving, any caveats, and how sure it is."""
    cost = comparison.best.cost
    has_jobs = any(result.checks for result in comparison)
    if cost is None or not (cost.value or has_jobs):
        return [f"There was no {comparison.unit} to compare the strategies on."]
    return [
        _winner_sentence(comparison, cost),
        *_saving_sentences(comparison),
        *thriftier_incidents(comparison),
        *_printed_card(comparison),
        *_sureness_sentences(comparison),
    ]


def _winner_sentence(comparison: Comparison, cost: Measure) -> str:
    another_ran_cheaper = any(
        result.excess and result.excess.value < 0 and result.too_close_to_call
        for result in comparison
    )
    if another_ran_cheaper:
        verb = "is the one to choose, at"
    elif len(comparison) > 1:
        verb = "is cheapest, at"
    else:
        verb = "costs"
    return f"{one_line(comparison.best.name)} {verb} {_cost_per_period(comparison, cost)}."


def _saving_sentences(comparison: Comparison) -> list[str]:
    saving = saving_of(comparison)
    if saving is None:
        return []
    sentences = []
    if saving.is_sure:
        over = f"over {baseline_words(comparison)}, or {percent(saving.share)}"
        sentences.append(f"It saves {_cost_per_period(comparison, saving.cost)} {over}.")
    if comparison.baseline:
        baseline = comparison[comparison.baseline]
        sentences += lost_service(comparison.best.availability, baseline.availability)
    return sentences


def _sureness_sentences(comparison: Comparison) -> list[str]:
    """Which rivals cannot be told from the winner, and what the ranking rests on."""
    rivals = [result for result in comparison.ranked[1:] if not result.is_yardstick]
    close = [result for result in rivals if result.too_close_to_call]
    same = [result for result in close if result.is_same]
    unsure = [result for result in close if not result.is_same]

    sentences = []
    if same:
        verb = "costs" if len(same) == 1 else "cost"
        where = "" if _are_exact(same) else " in this run"
        sentences.append(f"{_names(same)} {verb} the very same{where}.")
    if unsure:
        sentences.append(f"It is too close to call against {_names(unsure)}.")
    if rivals and _are_exact(rivals):
        sentences.append("The ranking is by exact costs.")
    elif rivals and not close:
        sentences.append("Paired histories tell it apart from every other strategy.")
    return sentences


def _are_exact(results: list[StrategyResult]) -> bool:
    return all(result.exact_excess is not None for result in results)


def thriftier_incidents(comparison: Comparison) -> list[str]:
    """A sentence if a rival's incidents surely cost less than the winner's, or else nothing.

    A plan is made for one incident, so the plan that is cheapest at that can lose over the years.
    """
    best = comparison.best
    if not (best.is_yearly and best.mean_cost and best.mean_cost.ci95):
        return []
    mean_costs = {
        result.name: result.mean_cost
        for result in comparison
        if result.mean_cost and not result.is_yardstick
    }
    thriftiest = min(mean_costs, key=lambda name: mean_costs[name].value)
    least = mean_costs[thriftiest]
    if least.ci95 is None or least.ci95[1] >= best.mean_cost.ci95[0]:
        return []
    units = comparison.units
    return [
        f"With {one_line(thriftiest)} an incident costs less, {cost_text(least.value, units)} "
        f"against {cost_text(best.mean_cost.value, units)}, but more is spent on mending other "
        "faults or on later outages."
    ]


def _cost_per_period(comparison: Comparison, cost: Measure) -> str:
    """Such as "1,540 EUR a year (95% interval 1,490 to 1,590)"."""
    period = cost_period(comparison)
    digits = digits_apart(cost.ci95 or ())
    if cost.ci95 is None or digits > MOST_INTERVAL_DIGITS:
        return f"{cost_text(cost.value, comparison.units)} {period}"
    low, high = (amount(end, digits) for end in cost.ci95)
    value = cost_text(cost.value, comparison.units, digits)
    return f"{value} {period} (95% interval {low} to {high})"


def _printed_card(comparison: Comparison) -> list[str]:
    """A sentence if `auto` surely lost the run, as its card is still the one that is handed out."""
    if DEFAULT not in comparison or comparison.best.name == comparison.baseline:
        return []
    default = comparison[DEFAULT]
    if default.excess is None or default.too_close_to_call:
        return []
    return [
        f"The card that plan prints and a report recommends is that of {DEFAULT}, which cost "
        f"{_cost_per_period(comparison, default.excess)} more."
    ]


def _names(results: list[StrategyResult]) -> str:
    return ", ".join(one_line(result.name) for result in results)
