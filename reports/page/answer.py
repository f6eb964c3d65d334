"""The paragraphs that a report opens with: the procedure to adopt, its saving, and its origin.

Two comparisons are at hand. `comparison` is the one that the user ran. `evidence` is the one that
the recommended procedure won, and gives its figures; see `recommendation.py`.
"""

from ...simulator.results import Comparison, Measure
from ...strategies import Plan
from ...strategies.search.lineup import DEFAULT
from ..card import length_remark
from ..headline import Saving, baseline_words, cost_period, saving_of, thriftier_incidents
from ..upkeep import lost_service
from ..wording import amount, cost_text, counted, percent, span_text
from .recommendation import Recommendation, is_shown_whole

_MANY_HOURS = 10
"""Where costs are times, a saving of this many hours or more is given in hours."""

_WIDEST_GAP_QUOTED = 0.1
"""A lower bound that is further below the cost than this share is not worth quoting."""


def answer(
    comparison: Comparison, advice: Recommendation, checks_a_year: float | None
) -> list[str]:
    """The paragraphs, of which the first is the recommendation.

    With `checks_a_year`, the saving of a check is quoted as that of a year.
    """
    evidence = advice.evidence
    chosen = evidence.best
    cost = chosen.cost
    if cost is None or not chosen.checks:
        return [f"There was no {evidence.unit} to compare the strategies on; simulate for longer."]

    if chosen.name == evidence.baseline:
        baseline = baseline_words(evidence)
        if len(evidence) > 1:
            lead = f"Keep {baseline}: no strategy did better."
        else:
            lead = f"Only {baseline} was run."
        return [lead, _cost_sentence(evidence, cost), *thriftier_incidents(evidence)]

    adopt = _adopt_clause(advice.plan, chosen.name)
    saving = saving_of(evidence)
    if saving is None or evidence.baseline is None:
        paragraphs = [f"{adopt}.", _cost_sentence(evidence, cost)]
    else:
        paragraphs = _saving_paragraphs(evidence, adopt, cost, saving, checks_a_year)
        paragraphs += lost_service(chosen.availability, evidence[evidence.baseline].availability)
    return [*paragraphs, _origin(comparison, advice)]


def _adopt_clause(plan: Plan | None, strategy: str) -> str:
    if plan is None:
        return f"Follow “{strategy}” with diagnose"
    if not is_shown_whole(plan):
        return "Adopt the procedure that begins below"
    length = f"of {counted(len(plan.diagram), 'step')} " if plan.diagram else ""
    return f"Adopt the procedure {length}below"


def _cost_sentence(evidence: Comparison, cost: Measure) -> str:
    words = f"It costs {cost_text(cost.value, evidence.units)} {cost_period(evidence)}"
    if cost.ci95 is None:
        return f"{words}."
    low, high = (cost_text(end, evidence.units) for end in cost.ci95)
    return f"{words} (95% interval {span_text(low, high)})."


def _saving_paragraphs(
    evidence: Comparison, adopt: str, cost: Measure, saving: Saving, checks_a_year: float | None
) -> list[str]:
    """The recommendation with its saving; then the two costs, and how sure the saving is."""
    baseline = baseline_words(evidence)
    period = cost_period(evidence)
    scale = checks_a_year or 1
    if saving.is_sure:
        saved = _saving_text(saving.cost.value * scale, evidence)
        saved += " a year" if checks_a_year else f" {period}"
        lead = f"{adopt}: it saves {saved}, or {percent(saving.share)}, over {baseline}."
    else:
        lead = f"{adopt}, but expect no sure saving over {baseline}."
    own_cost = cost_text(cost.value, evidence.units)
    baseline_cost = cost_text(cost.value + saving.cost.value, evidence.units)
    costs = f"It costs {own_cost} {period}, against {baseline_cost} with {baseline}."
    return [lead, f"{costs} {_sureness(evidence, saving, scale)}"]


def _saving_text(cost: float, evidence: Comparison) -> str:
    units = evidence.units
    hours = (units.time_of(cost) or 0) * units.hours
    return f"{amount(hours, 3)} h" if abs(hours) >= _MANY_HOURS else cost_text(cost, units)


def _sureness(evidence: Comparison, saving: Saving, scale: float) -> str:
    """How sure the saving is. `scale` turns it into the figure that was quoted."""
    if saving.is_exact:
        return "The saving is exact for the figures given."
    if saving.cost.ci95 is None:
        return "This rests on one history, which cannot show how sure it is."
    low, high = (_saving_text(end * scale, evidence) for end in saving.cost.ci95)
    sample = counted(evidence.best.checks, f"simulated {evidence.unit}")
    return f"The saving's 95% interval is {span_text(low, high)}, from {sample}."


def _origin(comparison: Comparison, advice: Recommendation) -> str:
    """Where the procedure comes from, what cutting it cost, and how near to optimal it is."""
    plan = advice.plan
    if plan is None:
        return "That strategy plans anew as it learns, so no one card holds it."
    sentences = [_strategy_sentence(comparison, advice), length_remark(plan)]
    # For a card that was cut from the optimum, the remark on its length has given the gap.
    is_cut_from_optimum = plan.unlimited is not None and plan.unlimited.proven_optimal
    if plan.objective == "mean" and plan.proven_optimal:
        sentences.append("It is proven that no procedure has a lower expected cost.")
    elif plan.gap < _WIDEST_GAP_QUOTED and plan.exact and not is_cut_from_optimum:
        sentences.append(
            f"No procedure can be over {percent(plan.gap)} cheaper per {comparison.unit}."
        )
    return " ".join(filter(None, sentences))


def _strategy_sentence(comparison: Comparison, advice: Recommendation) -> str:
    """Which strategy made the procedure, and how that strategy fared in the user's comparison."""
    best = comparison.best
    name = best.name if advice.evidence is comparison else DEFAULT
    lead = f"It comes from the strategy “{name}”"
    if name not in comparison or len(comparison) == 1:
        return f"{lead}."
    own = comparison[name]
    if own.excess is None or own.too_close_to_call:
        return f"{lead}, and none of the {len(comparison)} that were compared is surely cheaper."
    margin = f"{cost_text(own.excess.value, comparison.units)} {cost_period(comparison)}"
    return f"{lead}. In the simulation “{best.name}” cost {margin} less than that strategy."
