"""The procedure that a report recommends: the card that `plan` prints."""

from dataclasses import replace
from typing import NamedTuple

from ...scenarios import Scenario, compare, plan
from ...simulator.results import Comparison
from ...strategies import Plan
from ...strategies.lineup import DEFAULT
from ..card import priced_card

CARD = "the card"

MOST_SHOWN = 1800
"""Steps of a procedure that a report holds whole."""


class Recommendation(NamedTuple):
    plan: Plan | None
    """None if no one procedure does as the winner does."""
    evidence: Comparison
    """In which that very procedure is the best, and is set against the baseline."""
    searched: Plan | None = None
    """The whole plan of `auto`."""


def recommended(scenario: Scenario, comparison: Comparison) -> Recommendation:
    """The card that `plan` prints, unless today's practice is as cheap.

    A card that did not win the comparison as it stands is simulated too, on the same failures.
    """
    best, whole = comparison.best, _default_plan(scenario, comparison)
    if not best.checks:
        return Recommendation(best.plan, comparison, whole)
    card = priced_card(scenario, whole).uninterrupted()
    if card is best.plan:
        return Recommendation(card, comparison, whole)
    trial = _beside_baseline(scenario, comparison, card)
    if trial.best.name == CARD:
        return Recommendation(card, trial, whole)
    return Recommendation(best.plan, comparison, whole)


def is_shown_whole(plan: Plan) -> bool:
    return plan.diagram is not None and len(plan.diagram) <= MOST_SHOWN


def _default_plan(scenario: Scenario, comparison: Comparison) -> Plan:
    """That of `auto`, which is made now if it was left out of the comparison."""
    found = comparison[DEFAULT].plan if DEFAULT in comparison else None
    return found if found and found.strategy == DEFAULT else plan(scenario).uninterrupted()


def _beside_baseline(scenario: Scenario, comparison: Comparison, card: Plan) -> Comparison:
    entries: dict[str, Plan | str] = {CARD: card}
    if comparison.baseline and not comparison.has_procedure:  # a procedure joins by itself
        entries[comparison.baseline] = "listed"
    checks = None if comparison.axis == "time" else comparison.best.checks
    as_run = replace(scenario, settings=comparison.settings)
    return compare(as_run, entries, checks=checks, seed=comparison.seed)
