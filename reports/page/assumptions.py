"""What the figures of a report rest on, for the person who must approve it."""

from functools import partial

from ...networks.errors import some_of
from ...scenarios import Scenario
from ...simulator.results import Comparison
from ..comparison import run_text
from ..wording import amount, cost_text, counted, time_text


def assumptions(scenario: Scenario, run: Comparison) -> dict[str, str]:
    said = {
        "Baseline": _baseline(scenario, run),
        **(_restoring(scenario, run) if run.best.upkeep else _checking(run)),
        "Failures": _failures(scenario),
        "Simulated": f"{run_text(run)}. Intervals allow for its luck, not for errors in the input.",
    }
    return {label: words for label, words in said.items() if words}


def _baseline(scenario: Scenario, run: Comparison) -> str:
    if scenario.procedure:
        return f"Today's procedure, as written in {scenario.procedure.name}."
    if run.baseline is None:
        return "None was run, so no saving is stated."
    return (
        "The order in which the input lists its tests. That may not be what crews do now: "
        "to measure the saving against their practice, give it as the scenario's procedure."
    )


def _checking(run: Comparison) -> dict[str, str]:
    if (every := run.settings.check_every) is None:
        return {}
    return {"Checks": f"Every {_period(time_text(every, run.units))}, on {_fleet(run)}."}


def _restoring(scenario: Scenario, run: Comparison) -> dict[str, str]:
    settings, units, upkeep = run.settings, run.units, run.best.upkeep
    money, time = partial(cost_text, units=units), partial(time_text, units=units)
    prices = [f"Downtime costs {money(settings.downtime_cost / units.hours)} an hour"]
    prices = prices if settings.downtime_cost else ["Downtime costs nothing"]
    prices += [f"a call-out {money(settings.call_out)}"] * bool(settings.call_out)
    said = {"Prices": f"{', and '.join(prices)}. Costs take in tests, parts, set-ups and journeys."}
    if settings.deadline:
        fine = (
            f"A miss costs {money(settings.penalty)}"
            if settings.penalty
            else "A miss is not priced"
        )
        said["Agreement"] = f"Restore within {time(settings.deadline)} of the alarm. {fine}."
        said["Agreement"] += " A replacement takes its mttr, unless the input gives it a spread."
    if upkeep is None or upkeep.yearly_incidents is None:
        return said | {
            "Incidents": "No rate of failure is given, so nothing is reckoned by the year."
        }
    hours = "from {:g}:00 to {:g}:00".format(*settings.working_hours or (0, 24))
    shifts = f"{hours}, {counted(settings.working_days, 'day')} a week"
    crews = f"{counted(settings.crews or 1, 'crew')}, on call "
    crews += shifts if settings.keeps_hours else "at all hours"
    said["Fleet"] = (
        f"{_fleet(run)}, with {amount(upkeep.yearly_incidents.value, 3)} incidents a year."
    )
    said["Crews"] = crews + (f", {time(settings.travel)} away." if settings.travel else ".")
    if len(scenario.clocked):
        every = settings.inspect_every
        finder = (
            f"an outage, or the inspection every {_period(time(every))}," if every else "an outage"
        )
        said["Spares"] = f"A redundant part with no alarm fails unseen, until {finder} reveals it."
    return said


def _period(time: str) -> str:
    return {"1 y": "year", "7 d": "week", "24 h": "day", "1 h": "hour"}.get(time, time)


def _fleet(run: Comparison) -> str:
    return counted(run.settings.circuits, "circuit")


def _failures(scenario: Scenario) -> str:
    if not len(scenario.clocked):
        return "Faults come with the chances that the input gives."
    named = list(zip(scenario.problem.names, scenario.parts, strict=True))
    ageing = [name for name, part in named if part.life_shape or part.life_sigma]
    words = "Parts fail at the steady rates that the input gives"
    words += f", but for {some_of(ageing)}, where age counts" if ageing else ""
    causes = len(scenario.settings.common_causes)
    together = (
        f"Some fail together, by {counted(causes, 'cause')}"
        if causes
        else "No cause strikes several at once"
    )
    return f"{words}. {together}."
