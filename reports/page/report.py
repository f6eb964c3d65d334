"""A comparison as one page that works offline and prints well.

The page answers first and argues after: the procedure to adopt and its saving, what that rests on,
the procedure itself, and then the evidence. This module gathers the values, and report.html lays
them out.
"""

from pathlib import Path

from ...networks import Problem
from ...scenarios import Scenario
from ...simulator.results import Comparison
from ..headline import headline
from .answer import answer
from .assumptions import assumptions
from .key_figures import key_figures
from .provenance import run_facts, sources
from .recommendation import recommended
from .rendering import write_page
from .sections import procedure_section, results_section, subject_section, worth_section


def write_report(
    scenario: Scenario, comparison: Comparison, path: Path | str, command: str | None = None
) -> None:
    """Write the report of `comparison`. `command` is quoted as the way to run it again."""
    advice = recommended(scenario, comparison)
    problem = advice.searched.problem if advice.searched else scenario.posed()
    jobs_a_year = _jobs_a_year(scenario, problem, advice.evidence)
    is_restore_job = advice.evidence.best.upkeep is not None
    checks_a_year = None if is_restore_job else jobs_a_year  # that job reckons its own years
    write_page(
        path,
        "report.html",
        title=scenario.title,
        unit=comparison.unit,
        answer=answer(comparison, advice, checks_a_year),
        key_figures=key_figures(advice.evidence),
        assumed=assumptions(scenario, advice.evidence),
        notes=list(dict.fromkeys(scenario.notes + comparison.notes)),
        subject=subject_section(scenario, problem, advice.evidence),
        procedure=procedure_section(advice.plan) if advice.plan else None,
        worth=worth_section(problem, advice.searched, jobs_a_year),
        verdict=" ".join(headline(comparison)),
        results=results_section(comparison),
        facts=run_facts(scenario, comparison),
        sources=sources(scenario),
        command=command,
    )


def _jobs_a_year(scenario: Scenario, problem: Problem, evidence: Comparison) -> float | None:
    """How often the job is done: as simulated if it restores outages, or else as the input says."""
    upkeep = evidence.best.upkeep
    if upkeep and upkeep.yearly_incidents:
        return upkeep.yearly_incidents.value
    return scenario.jobs_a_year(problem)
