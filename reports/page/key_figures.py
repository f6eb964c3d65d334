"""The large figures at the top of a report: the recommended procedure's, beside the baseline's."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from ...simulator.results import Comparison, Measure, StrategyResult
from ..headline import baseline_words, cost_period, saving_of
from ..tables import untimed_mark
from ..wording import amount, cost_text, percent, span_text, time_text


class KeyFigure(NamedTuple):
    label: str
    value: str
    details: list[str]
    """The small lines under the value."""


class _Metric(NamedTuple):
    """Something that is measured for every strategy."""

    label: str
    measure_of: Callable[[StrategyResult], Measure | None]
    write: Callable[[float], str]


def key_figures(evidence: Comparison) -> list[KeyFigure]:
    """The best strategy's saving, and then each quantity that is defined for it."""
    figures = []
    saving = saving_of(evidence)
    if saving is not None:
        money = partial(cost_text, units=evidence.units)
        details = [f"Over {baseline_words(evidence)}", *_interval_lines(saving.cost, money)]
        label = f"Saving {cost_period(evidence)}"
        figures.append(KeyFigure(label, money(saving.cost.value), details))
    for quantity in _quantities(evidence):
        measure = quantity.measure_of(evidence.best)
        if measure is not None:
            details = _interval_lines(measure, quantity.write) + _baseline_lines(evidence, quantity)
            figures.append(KeyFigure(quantity.label, quantity.write(measure.value), details))
    return figures


def _quantities(evidence: Comparison) -> list[_Metric]:
    money = partial(cost_text, units=evidence.units)
    time = partial(time_text, units=evidence.units)
    quantities = [_Metric(f"Cost {cost_period(evidence)}", lambda result: result.cost, money)]
    if evidence.best.upkeep:
        deadline = time(evidence.settings.deadline)
        quantities += [
            _Metric(f"Mean time to restore{untimed_mark(evidence)}", _restoration_time, time),
            _Metric(f"Restored within {deadline}", lambda result: result.within_deadline, percent),
            _Metric("Availability", lambda result: result.availability, percent),
        ]
    else:
        count = partial(amount, digits=3)
        quantities.append(_Metric("Tests a check", lambda result: result.tests, count))
    quantities.append(_Metric("Wrong verdicts", lambda result: result.wrong_verdict, percent))
    return quantities


def _restoration_time(result: StrategyResult) -> Measure | None:
    return result.upkeep.restoration_time if result.upkeep else None


def _interval_lines(measure: Measure, write: Callable[[float], str]) -> list[str]:
    """A line for the interval, unless there is none or its ends are written alike."""
    if measure.ci95 is None:
        return []
    low, high = map(write, measure.ci95)
    return [] if low == high else [f"95%: {span_text(low, high)}"]


def _baseline_lines(evidence: Comparison, quantity: _Metric) -> list[str]:
    """A line for the baseline's value, unless there is none or the baseline is the best."""
    if not evidence.baseline or evidence.baseline == evidence.best.name:
        return []
    measure = quantity.measure_of(evidence[evidence.baseline])
    if measure is None:
        return []
    label = "Today" if evidence.has_procedure else "Listed order"
    return [f"{label}: {quantity.write(measure.value)}"]
