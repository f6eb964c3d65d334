"""What the figures of a report rest on, for the person who must approve it."""

from ...networks.errors import some_of
from ...networks.units import Units
from ...scenarios import Scenario
from ...simulator.results import Comparison
from ..comparison import run_text
from ..wording import amount, cost_text, counted, time_text


def assumptions(scenario: Scenario, run: Comparison) -> dict[str, str]:
    """The text of each assumption that `run` made, by its label, in the order of the page."""
    of_the_job = _restore_job(scenario, run) if run.best.upkeep else _check_job(run)
    return {
        "Baseline": _baseline(scenario, run),
        **of_the_job,
        "Failures": _failures(scenario),
        "Simulated": f"{run_text(run)}. Intervals allow for its luck, not for errors in the input.",
    }


def _baseline(scenario: Scenario, run: Comparison) -> str:
    if scenario.procedure:
        return f"Today's procedure, as written in {scenario.procedure.name}."
    if run.baseline is None:
        return "None was run, so no saving is stated."
    return (
        "The order in which the input lists its tests. That may not be what crews do now: "
        "to measure the saving against their practice, give it as the scenario's procedure."
    )


def _check_job(run: Comparison) -> dict[str, str]:
    every = run.settings.check_every
    if every is None:
        return {}
    return {"Checks": f"Every {_interval(every, run.units)}, on {_fleet(run)}."}


def _restore_job(scenario: Scenario, run: Comparison) -> dict[str, str]:
    texts = {"Prices": _prices(run)}
    if run.settings.deadline:
        texts["Agreement"] = _agreement(run)
    upkeep = run.best.upkeep
    if upkeep is None or upkeep.yearly_incidents is None:
        texts["Incidents"] = "No rate of failure is given, so nothing is reckoned by the year."
        return texts
    incidents = amount(upkeep.yearly_incidents.value, 3)
    texts["Fleet"] = f"{_fleet(run)}, with {incidents} incidents a year."
    texts["Crews"] = _crews(run)
    if len(scenario.clocked):
        texts["Spares"] = _spares(run)
    return texts


def _prices(run: Comparison) -> str:
    settings = run.settings
    if settings.downtime_cost:
        hourly = cost_text(settings.downtime_cost / run.units.hours, run.units)
        words = f"Downtime costs {hourly} an hour"
    else:
        words = "Downtime costs nothing"
    if settings.call_out:
        words += f", and a call-out {cost_text(settings.call_out, run.units)}"
    return f"{words}. Costs take in tests, parts, set-ups and journeys."


def _agreement(run: Comparison) -> str:
    penalty = run.settings.penalty
    miss = f"A miss costs {cost_text(penalty, run.units)}" if penalty else "A miss is not priced"
    return (
        f"Restore within {time_text(run.settings.deadline, run.units)} of the alarm. {miss}. "
        "A replacement takes its mttr, unless the input gives it a spread."
    )


def _crews(run: Comparison) -> str:
    settings = run.settings
    words = f"{counted(settings.crews or 1, 'crew')}, on call "
    if settings.keeps_hours:
        start, end = settings.working_hours or (0, 24)
        words += f"from {start:g}:00 to {end:g}:00, {counted(settings.working_days, 'day')} a week"
    else:
        words += "at all hours"
    if settings.travel:
        words += f", {time_text(settings.travel, run.units)} away"
    return f"{words}."


def _spares(run: Comparison) -> str:
    finder = "an outage"
    if every := run.settings.inspect_every:
        finder += f", or the inspection every {_interval(every, run.units)},"
    return f"A redundant part with no alarm fails unseen, until {finder} reveals it."


def _interval(time: float, units: Units) -> str:
    """A time as it reads after "every": "week", or "10 d"."""
    text = time_text(time, units)
    return {"1 y": "year", "7 d": "week", "24 h": "day", "1 h": "hour"}.get(text, text)


def _fleet(run: Comparison) -> str:
    return counted(run.settings.circuits, "circuit")


def _failures(scenario: Scenario) -> str:
    if not len(scenario.clocked):
        return "Faults come with the chances that the input gives."
    words = "Parts fail at the steady rates that the input gives"
    named_parts = zip(scenario.problem.names, scenario.parts, strict=True)
    ageing = [name for name, part in named_parts if part.life_shape or part.life_sigma]
    if ageing:
        words += f", but for {some_of(ageing)}, where age counts"
    causes = len(scenario.settings.common_causes)
    if causes:
        return f"{words}. Some fail together, by {counted(causes, 'cause')}."
    return f"{words}. No cause strikes several at once."
