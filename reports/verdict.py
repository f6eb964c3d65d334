"""The answer of a comparison in words: which strategy, what it saves, and how sure that is."""

from typing import NamedTuple

from ..simulator.results import Comparison, Measure, StrategyResult
from ..strategies.lineup import DEFAULT
from .tables import digits_apart
from .upkeep import lost_service
from .wording import amount, cost_text, one_line, percent


class Saving(NamedTuple):
    """What the best strategy saves over the baseline: exactly, where both costs are known."""

    cost: Measure
    share: float
    is_exact: bool

    @property
    def is_sure(self) -> bool:
        return self.cost.value > 0 and (self.is_exact or self.cost.differs_from_zero)


def saving_of(comparison: Comparison) -> Saving | None:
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
    """The order of a file is not what anybody does, unless a procedure says so."""
    return "today's procedure" if comparison.has_procedure else "the listed order"


def headline(comparison: Comparison) -> list[str]:
    best, saving = comparison.best, saving_of(comparison)
    if (cost := best.cost) is None or not (cost.value or any(r.checks for r in comparison)):
        return [f"There was no {comparison.unit} to compare the strategies on."]
    verb = "is cheapest, at" if len(comparison) > 1 else "costs"
    if any(each.excess and each.excess.value < 0 and each.too_close_to_call for each in comparison):
        verb = "is the one to choose, at"
    sentences = [f"{one_line(best.name)} {verb} {_rate(comparison, cost)}."]
    if saving and saving.is_sure:
        over = f"over {baseline_words(comparison)}, or {percent(saving.share)}"
        sentences.append(f"It saves {_rate(comparison, saving.cost)} {over}.")
    if saving and comparison.baseline:
        sentences += lost_service(best.availability, comparison[comparison.baseline].availability)
    rivals = [result for result in comparison.ranked[1:] if not result.is_yardstick]
    sentences += thriftier_incidents(comparison)
    sentences += _printed_card(comparison)
    close = [result for result in rivals if result.too_close_to_call]
    if same := [result for result in close if result.is_same]:
        where = "" if all(each.exact_excess is not None for each in same) else " in this run"
        sentences.append(f"{_names(same)} cost{'s' * (len(same) == 1)} the very same{where}.")
    if unsure := [result for result in close if not result.is_same]:
        sentences.append(f"It is too close to call against {_names(unsure)}.")
    if rivals and all(each.exact_excess is not None for each in rivals):
        sentences.append("The ranking is by exact costs.")
    elif rivals and not close:
        sentences.append("Paired histories tell it apart from every other strategy.")
    return sentences


def thriftier_incidents(comparison: Comparison) -> list[str]:
    """A plan is made for one incident, so the cheapest at that can lose over the years."""
    best, units = comparison.best, comparison.units
    costs = [(r.mean_cost, r.name) for r in comparison if r.mean_cost and not r.is_yardstick]
    if not (best.is_yearly and best.mean_cost and best.mean_cost.ci95):
        return []
    least, name = min(costs, key=lambda pair: pair[0].value)
    if least.ci95 is None or least.ci95[1] >= best.mean_cost.ci95[0]:
        return []
    return [
        f"With {one_line(name)} an incident costs less, {cost_text(least.value, units)} against "
        f"{cost_text(best.mean_cost.value, units)}, but more is spent on mending other faults "
        "or on later outages."
    ]


def _printed_card(comparison: Comparison) -> list[str]:
    """Where another strategy wins the run, the procedure to hand out is still that of `auto`."""
    if DEFAULT not in comparison or comparison.best.name == comparison.baseline:
        return []
    default = comparison[DEFAULT]
    if default.excess is None or default.too_close_to_call:
        return []
    return [
        f"The card that plan prints and a report recommends is that of {DEFAULT}, which cost "
        f"{_rate(comparison, default.excess)} more."
    ]


def _names(results: list[StrategyResult]) -> str:
    return ", ".join(one_line(result.name) for result in results)


def _rate(comparison: Comparison, cost: Measure) -> str:
    per = (
        "a year"
        if comparison.best.is_yearly
        else "an incident"
        if comparison.best.upkeep
        else "a check"
    )
    if cost.ci95 is None or (digits := digits_apart(cost.ci95)) > 8:
        return f"{cost_text(cost.value, comparison.units)} {per}"
    low, high = (amount(end, digits) for end in cost.ci95)
    return f"{cost_text(cost.value, comparison.units, digits)} {per} (95% interval {low} to {high})"
