"""Which procedure a report recommends, and the simulation that backs it.

Crews follow a card, so the report recommends the one that `plan` prints: the plan of the default
strategy, `auto`, cut to a page or two. The saving that it quotes must then be the card's own.
"""

from dataclasses import replace
from typing import NamedTuple

from ...scenarios import Scenario, compare, plan
from ...simulator.results import Comparison
from ...strategies import Plan
from ...strategies.search.lineup import DEFAULT
from ..paper import for_paper

CARD = "the card"
"""The card's name as a strategy, where it is simulated beside the baseline."""

MOST_SHOWN = 1800
"""The most steps of a procedure that a report holds whole."""


class Recommendation(NamedTuple):
    plan: Plan | None
    """The procedure to adopt. None if the winner plans anew as it learns."""
    evidence: Comparison
    """A comparison whose best strategy is that very procedure."""
    searched: Plan | None = None
    """The plan of `auto` before it was cut."""


def recommended(scenario: Scenario, comparison: Comparison) -> Recommendation:
    """The card that `plan` prints; or the comparison's winner, if the baseline matches the card.

    Unless the card is itself the winner, it is simulated beside the baseline on the same failures.
    """
    winner = comparison.best
    searched = _default_plan(scenario, comparison)
    if not winner.checks:
        return Recommendation(winner.plan, comparison, searched)
    card = for_paper(searched, scenario).uninterrupted()
    if card is winner.plan:
        return Recommendation(card, comparison, searched)
    trial = _beside_baseline(scenario, comparison, card)
    if trial.best.name == CARD:
        return Recommendation(card, trial, searched)
    return Recommendation(winner.plan, comparison, searched)


def is_shown_whole(plan: Plan) -> bool:
    return plan.diagram is not None and len(plan.diagram) <= MOST_SHOWN


def _default_plan(scenario: Scenario, comparison: Comparison) -> Plan:
    """The plan of `auto`, which is made now if that strategy was left out of the comparison."""
    found = comparison[DEFAULT].plan if DEFAULT in comparison else None
    return found if found and found.strategy == DEFAULT else plan(scenario).uninterrupted()


def _beside_baseline(scenario: Scenario, comparison: Comparison, card: Plan) -> Comparison:
    """Compare the card with the baseline alone, with the settings and the seed of `comparison`."""
    entries: dict[str, Plan | str] = {CARD: card}
    if comparison.baseline and not comparison.has_procedure:  # a procedure joins by itself
        entries[comparison.baseline] = "listed"
    checks = None if comparison.axis == "time" else comparison.best.checks
    as_run = replace(scenario, settings=comparison.settings)
    return compare(as_run, entries, checks=checks, seed=comparison.seed)
