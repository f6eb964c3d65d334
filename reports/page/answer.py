"""What a report opens with: which strategy, what it saves over today's order, and how sure."""

from typing import NamedTuple

from ...networks.errors import some_of
from ...simulator.lineup import BASELINE, INFORMED
from ...simulator.results import Comparison, Measure, StrategyResult
from ...strategies.ties import TOLERANCE
from ..wording import amount, counted, percent


class KeyFigure(NamedTuple):
    label: str
    value: str
    detail: str


def recommended(comparison: Comparison) -> StrategyResult:
    """The cheapest in the run. Among those too close to call, theory decides where it is exact."""
    # `informed` knows the true failure rates, so it is a yardstick that nobody can follow.
    first, *others = [r for r in comparison.ranked if r.name != INFORMED] or comparison.ranked
    tied = [first, *(result for result in others if result.too_close_to_call)]
    plans = {result: result.plan for result in tied if result.plan and result.plan.exact}
    if len(plans) < len(tied):
        return first
    least = min(plan.expected_cost for plan in plans.values()) * (1 + TOLERANCE)
    equals = [result for result, plan in plans.items() if plan.expected_cost <= least]
    # No change beats a change that gains nothing, and a proof beats none.
    return max(equals, key=lambda result: (result.name == BASELINE, plans[result].proven_optimal))


def answer(comparison: Comparison) -> list[str]:
    """The first sentence is the recommendation."""
    choice = recommended(comparison)
    if choice.score is None or not choice.checks:
        return [
            f"There was no {comparison.unit} to compare the strategies on; simulate for longer."
        ]
    per, saving = f"per {period(comparison)}", choice.saving
    cost = f"It costs {amount(choice.score.value)} {per}"
    if len(comparison.strategies) == 1:
        sentences = [f"Only “{choice.name}” was run.", f"{cost}{_interval(choice.score)}."]
    elif choice.name == BASELINE:
        sentences = ["Keep today's order: no strategy did better.", f"{cost}."]
    elif saving is None:
        sentences = [f"Use the strategy “{choice.name}”.", f"{cost}. Today's order was not run."]
    else:
        today = comparison[BASELINE].score
        assert today is not None
        sure = saving.differs_from_zero and saving.value > 0
        gain = (
            f": it saves {percent(saving.value / today.value)}"
            if sure
            else ", but expect no sure saving"
        )
        sentences = [
            f"Use the strategy “{choice.name}”{gain} over today's order.",
            f"{cost}, against {amount(today.value)} in today's order. "
            f"That saves {amount(saving.value)} {per}{_interval(saving)}.",
        ]
    return [*sentences, " ".join(filter(None, [_certainty(comparison, choice), _proof(choice)]))]


def key_figures(comparison: Comparison) -> list[KeyFigure]:
    choice = recommended(comparison)
    shown = {
        f"Cost per {period(comparison)}": (choice.score, amount),
        f"Saving per {period(comparison)}": (choice.saving, amount),
        f"Tests per {comparison.unit}": (choice.tests, lambda tests: amount(tests, 3)),
        "Availability": (choice.availability, percent),
    }
    return [
        KeyFigure(label, write(value.value), " to ".join(map(write, value.ci95 or ())))
        for label, (value, write) in shown.items()
        if value is not None
    ]


def period(comparison: Comparison) -> str:
    return "year" if comparison.best.upkeep else comparison.unit


def _interval(measure: Measure) -> str:
    return " (95% interval {} to {})".format(*map(amount, measure.ci95)) if measure.ci95 else ""


def _certainty(comparison: Comparison, choice: StrategyResult) -> str:
    run = f"{counted(choice.checks, 'simulated ' + comparison.unit)}"
    if choice.score is not None and choice.score.ci95 is None:
        return f"This rests on {run} in one history, which cannot show how sure it is."
    if len(comparison.strategies) == 1:
        return f"This rests on {run}."
    if comparison.best.name == INFORMED:
        return f"In {run}, only “{INFORMED}”, which knows the true failure rates, cost less."
    close = (r for r in comparison.ranked if r.too_close_to_call or r.excess is None)
    if rivals := [f"“{result.name}”" for result in close if result is not choice]:
        return f"In {run} it was too close to call against {some_of(rivals)}."
    return f"In {run} it beat every other strategy, with 95% confidence for each."


def _proof(choice: StrategyResult) -> str:
    plan = choice.plan
    if plan is None:
        return ""
    if plan.proven_optimal:
        return "For the figures given, it is proven that no plan has a lower expected cost."
    if plan.gap < 0.25 and plan.exact:
        return f"For the figures given, no plan can save more than another {percent(plan.gap)}."
    return ""
