"""What a report opens with: the procedure to adopt, its saving, and the service that it gives."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from ...simulator.results import Comparison, Measure, StrategyResult
from ...strategies import Plan
from ...strategies.lineup import DEFAULT
from ..card import length_remark
from ..upkeep import lost_service
from ..verdict import Saving, baseline_words, saving_of, thriftier_incidents
from ..wording import amount, cost_text, counted, percent, time_text
from .recommendation import Recommendation, is_shown_whole


class KeyFigure(NamedTuple):
    label: str
    value: str
    details: list[str]


def answer(
    comparison: Comparison, advice: Recommendation, checks_a_year: float | None
) -> list[str]:
    """The first sentence is the recommendation."""
    run, plan = advice.evidence, advice.plan
    choice, saving = run.best, saving_of(run)
    if (cost := choice.cost) is None or not choice.checks:
        return [f"There was no {run.unit} to compare the strategies on; simulate for longer."]
    usual, money = baseline_words(run), partial(cost_text, units=run.units)
    per, costs = _period(run), f"It costs {money(cost.value)} {_period(run)}"
    if choice.name == run.baseline:
        lead = (
            f"Keep {usual}: no strategy did better." if len(run) > 1 else f"Only {usual} was run."
        )
        return [lead, f"{costs}{_interval(cost, money)}.", *thriftier_incidents(run)]
    order = _order(plan, choice.name)
    if saving is None or run.baseline is None:
        sentences = [f"{order}.", f"{costs}{_interval(cost, money)}."]
    else:
        scale, span = (checks_a_year, "a year") if checks_a_year else (1, per)
        gain = f"{_total(saving.cost.value * scale, run)} {span}, or {percent(saving.share)},"
        lead = f": it saves {gain}" if saving.is_sure else ", but expect no sure saving"
        before = money(cost.value + saving.cost.value)
        sentences = [
            f"{order}{lead} over {usual}.",
            f"{costs}, against {before} with {usual}. {_sureness(run, saving, scale)}",
            *lost_service(choice.availability, run[run.baseline].availability),
        ]
    return [*sentences, _origin(comparison, advice)]


def _order(plan: Plan | None, name: str) -> str:
    if plan is None:
        return f"Follow “{name}” with diagnose"
    if not is_shown_whole(plan):
        return "Adopt the procedure that begins below"
    length = f"of {counted(len(plan.diagram), 'step')} " if plan.diagram else ""
    return f"Adopt the procedure {length}below"


def key_figures(run: Comparison) -> list[KeyFigure]:
    choice, saving, units = run.best, saving_of(run), run.units
    before = run[run.baseline] if run.baseline not in (None, choice.name) and run.baseline else None
    money, time = partial(cost_text, units=units), partial(time_text, units=units)

    def figure(
        label: str, of: Callable[[StrategyResult], Measure | None], write: Callable[[float], str]
    ) -> KeyFigure | None:
        if (measure := of(choice)) is None:
            return None
        ends = [*map(write, measure.ci95 or ())]
        details = [f"95%: {_span(*ends)}"] if len(set(ends)) == 2 else []
        if of is saved:
            details.insert(0, f"Over {baseline_words(run)}")
        elif before and (was := of(before)):
            details.append(
                f"{'Today' if run.has_procedure else 'Listed order'}: {write(was.value)}"
            )
        return KeyFigure(label, write(measure.value), details)

    def saved(_: StrategyResult) -> Measure | None:
        return saving and saving.cost

    mark, deadline = "*" * bool(run.untimed), time(run.settings.deadline)
    figures = [
        figure(f"Saving {_period(run)}", saved, money),
        figure(f"Cost {_period(run)}", lambda r: r.cost, money),
        figure(
            f"Mean time to restore{mark}", lambda r: r.upkeep and r.upkeep.restoration_time, time
        ),
        figure(
            f"Restored within {deadline}", lambda r: r.upkeep and r.upkeep.within_deadline, percent
        ),
        figure("Availability", lambda r: r.availability, percent)
        if choice.upkeep
        else figure("Tests a check", lambda r: r.tests, partial(amount, digits=3)),
        figure("Wrong verdicts", lambda r: r.wrong_verdict, percent),
    ]
    return [*filter(None, figures)]


def _period(run: Comparison) -> str:
    return "a year" if run.best.is_yearly else "an incident" if run.best.upkeep else "a check"


def _total(cost: float, run: Comparison) -> str:
    """Costs that are times are given in hours once they come to many."""
    hours = (run.units.time_of(cost) or 0) * run.units.hours
    return f"{amount(hours, 3)} h" if abs(hours) >= 10 else cost_text(cost, run.units)


def _interval(measure: Measure, write: Callable[[float], str]) -> str:
    return f" (95% interval {_span(*map(write, measure.ci95))})" if measure.ci95 else ""


def _span(low: str, high: str) -> str:
    """With the unit only once."""
    figure, _, unit = low.partition(" ")
    return f"{figure if unit == high.partition(' ')[2] else low} to {high}"


def _sureness(run: Comparison, saving: Saving, scale: float) -> str:
    if saving.is_exact:
        return "The saving is exact for the figures given."
    if saving.cost.ci95 is None:
        return "This rests on one history, which cannot show how sure it is."
    low, high = (_total(end * scale, run) for end in saving.cost.ci95)
    sample = counted(run.best.checks, f"simulated {run.unit}")
    return f"The saving's 95% interval is {_span(low, high)}, from {sample}."


def _source(comparison: Comparison, advice: Recommendation) -> str:
    """Which strategy made the procedure, and how that fared in the comparison."""
    best = comparison.best
    name = best.name if advice.evidence is comparison else DEFAULT
    lead = f"It comes from the strategy “{name}”"
    if name not in comparison or len(comparison) == 1:
        return f"{lead}."
    own = comparison[name]
    if own.excess is None or own.too_close_to_call:
        return f"{lead}, and none of the {len(comparison)} that were compared is surely cheaper."
    margin = f"{cost_text(own.excess.value, comparison.units)} {_period(comparison)}"
    return f"{lead}. In the simulation “{best.name}” cost {margin} less than that strategy."


def _origin(comparison: Comparison, advice: Recommendation) -> str:
    if (plan := advice.plan) is None:
        return "That strategy plans anew as it learns, so no one card holds it."
    sentences = [_source(comparison, advice), length_remark(plan)]
    if plan.objective == "mean" and plan.proven_optimal:
        sentences.append("It is proven that no procedure has a lower expected cost.")
    elif plan.gap < 0.1 and plan.exact and not (plan.unlimited and plan.unlimited.proven_optimal):
        sentences.append(
            f"No procedure can be over {percent(plan.gap)} cheaper per {comparison.unit}."
        )
    return " ".join(filter(None, sentences))
