"""The steps of `switchdiag plan`: read the options as a request, search, save, review and print.

The command imports this module only when it runs, so the imports here do not delay `--help`.
"Today's procedure" is the written procedure that the best plan is held against: the file that
`--strategy` names, or else the scenario's own.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from .. import scenarios
from ..networks import Problem, stopping
from ..networks.network import network_of
from ..reports.paper import for_paper
from ..reports.plan_summary import plan_json, plan_text
from ..reports.review import review_json, review_lines
from ..reports.service import service_notes
from ..scenarios import Scenario
from ..scenarios.files import check_outputs
from ..scenarios.planning import open_strategy
from ..strategies import Budget, Plan
from ..strategies.core.policy import AnyStrategy
from ..strategies.editing.review import Review, review
from ..strategies.plans import MOST_PRINTED
from .options import known_outcomes
from .output import print_json, print_notes
from .symbol_options import kept_figures
from .time_shares import PRINTING_SECONDS, TimeShares, time_shares

RARELY_OPEN = 1e-3
"""Whoever plans a check of a circuit that is open less often probably wants the restore job."""

_RESTORE_HINT = (
    "This plan checks a circuit that is nearly always closed. To find and fix an outage,\n"
    'set job = "restore" under [simulation]; to find only its cause, add --down.'
)


@dataclass(frozen=True)
class PlanOptions:
    """The options of the command, as typed. `everything` is `--all`."""

    strategy: str | None
    output: Path | None
    max_steps: int | None
    objective: str
    down: bool
    given: str
    formula: bool
    keep: str | None
    latex: bool
    everything: bool
    json: bool

    @property
    def changes_the_job(self) -> bool:
        """Whether the plan is for another question than the scenario's own job."""
        return bool(self.given) or self.down

    @property
    def wants_formula(self) -> bool:
        return self.formula or self.latex or self.keep is not None

    @property
    def cuts_card(self) -> bool:
        """Whether the output is for paper, and no option asks for the very plan that is found."""
        if self.output is None or self.output.suffix.casefold() == ".json":
            return False
        return not (self.everything or self.max_steps or self.wants_formula)


class _Findings(NamedTuple):
    """The plans that the search leaves."""

    asked_for: Plan
    """The plan of the strategy that the options name."""
    best: Plan
    """The plan of `auto` if `--strategy` names a file, and otherwise `asked_for`."""
    today: Plan | None
    """Today's procedure, if there is one to review."""


def run_plan(
    scenario: Scenario,
    options: PlanOptions,
    open_budget: Callable[[], AbstractContextManager[Budget]],
) -> None:
    """Do all that the command does. `open_budget` gives the search's budget and progress bar."""
    strategy = _chosen_strategy(scenario, options)
    # `open_strategy` leaves a name as a string, and turns a file into a plan or a procedure.
    names_file = bool(options.strategy) and not isinstance(strategy, str)
    _check_output(scenario, options, names_file)
    problem = scenario.posed(options.down).given(known_outcomes(options.given))
    subject = problem if options.changes_the_job else scenario

    own_procedure = None if names_file or options.changes_the_job else scenario.procedure
    shares = time_shares(options.cuts_card, reviews=names_file or own_procedure is not None)
    with stopping.deferred_interrupt():
        today = None
        if own_procedure is not None:  # costed first, so that a faulty one is refused at once
            with stopping.time_share(shares.todays_procedure):
                today = scenarios.plan(scenario, own_procedure)
        with open_budget() as budget, stopping.time_share(shares.search):
            found = scenarios.plan(
                subject, strategy, budget, max_steps=options.max_steps, objective=options.objective
            )
            if names_file:
                findings = _held_against_auto(subject, found, budget)
            else:
                findings = _Findings(asked_for=found, best=found, today=today)

        formula = _cost_formula(findings.asked_for, options)
        shown = _save(scenario, findings.asked_for, options, shares)
        # The text states the saving of the card that it prints; JSON is about the whole plan.
        challenger = findings.best if options.json or names_file else shown
        reviewed = None
        if findings.today is not None and not stopping.is_interrupted():
            reviewed = review(findings.today, challenger)

        with stopping.overtime(PRINTING_SECONDS):
            notes = [*scenario.notes, *service_notes(scenario)]
            print_notes(notes)
            if options.json:
                _print_as_json(findings.asked_for, reviewed, formula, notes)
            else:
                _print_as_text(shown, reviewed, formula, options.everything)
                _hint_at_restore_job(scenario, options)


def _chosen_strategy(scenario: Scenario, options: PlanOptions) -> AnyStrategy:
    """The input's own steps if it is a saved plan, unless an option asks for other ones."""
    asks_anew = options.strategy or options.changes_the_job or options.objective != "mean"
    if scenario.saved_plan is not None and not asks_anew:
        return scenario.saved_plan
    return open_strategy(options.strategy or "auto")


def _check_output(scenario: Scenario, options: PlanOptions, names_file: bool) -> None:
    """Before any long work, refuse an output of unknown format, or one that is also an input."""
    if options.output is None:
        return
    from ..reports.export import check_plan_path

    check_plan_path(options.output)
    inputs = list(scenario.sources)
    if scenario.procedure:
        inputs.append(scenario.procedure)
    if options.strategy and names_file:
        inputs.append(Path(options.strategy))
    check_outputs([options.output], inputs)


def _held_against_auto(subject: Scenario | Problem, written: Plan, budget: Budget) -> _Findings:
    """Search for a better plan than a written one, which also bounds how good that one is."""
    best = scenarios.plan(subject, "auto", budget, rivals=[written])
    bounded = written.bounded_by(best)
    return _Findings(asked_for=bounded, best=best, today=bounded)


def _cost_formula(plan: Plan, options: PlanOptions) -> str | None:
    if not options.wants_formula:
        return None
    from ..reports.formulas import cost_formula_json, cost_formula_text

    kept = kept_figures(options.keep)
    if options.json and not options.latex:
        return cost_formula_json(plan, kept)
    return cost_formula_text(plan, kept, options.latex)


def _save(scenario: Scenario, plan: Plan, options: PlanOptions, shares: TimeShares) -> Plan:
    """Write the output, if one is asked for. Returns the plan as it was written: perhaps cut."""
    if options.output is None:
        return plan
    from ..reports.export import export_plan

    if options.cuts_card:
        with stopping.time_share(shares.card):
            plan = for_paper(plan, None if options.changes_the_job else scenario)
    export_plan(plan, options.output, scenario.title, whole=True)
    return plan


def _print_as_json(
    plan: Plan, reviewed: Review | None, formula: str | None, notes: list[str]
) -> None:
    data = plan_json(plan)
    if reviewed is not None:
        data["procedure"] = review_json(reviewed)
    if formula is not None:
        data["formula"] = formula
    data["notes"] = notes
    print_json(data)


def _print_as_text(
    plan: Plan, reviewed: Review | None, formula: str | None, everything: bool
) -> None:
    was_cut = plan.unlimited is not None
    most_steps = None if everything or was_cut else MOST_PRINTED
    remarks = [] if reviewed is None else ["", *review_lines(reviewed)]
    print(plan_text(plan, most_steps, remarks))
    if formula is not None:
        print("\nExpected cost =", formula)


def _hint_at_restore_job(scenario: Scenario, options: PlanOptions) -> None:
    network = network_of(scenario.problem)
    is_check = scenario.settings.job == "check" and not options.changes_the_job
    if network is not None and is_check and 0 < network.odds.p_open < RARELY_OPEN:
        print(f"\n{_RESTORE_HINT}")
