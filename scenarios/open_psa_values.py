"""Evaluate the numerical expressions of Open-PSA, which give a basic event its probability.

An expression is a tree of XML elements, and `OPERATIONS` has the function for each tag. A deviate,
which is a random variable that states the uncertainty of a figure, counts as its mean.
"""

import math
import operator
from collections.abc import Callable
from functools import reduce
from itertools import pairwise
from statistics import fmean

from ..networks.errors import InputError
from ..networks.units import HOURS
from . import tree_laws as laws
from .open_psa_names import Definitions
from .tree_laws import Life, check_chance, check_not_negative, check_positive
from .tree_model import Mission, TimeNeededError, evaluate
from .xml_elements import Element

_NOTE_ON_DEVIATES = "Each random deviate counts as its mean."
_MISSION_TIME_TAGS = "system-mission-time", "mission-time"
_WRAPPER_TAGS = "parameter", "define-parameter", "define-basic-event"
"""The elements whose value is that of their one input."""
_TIME_UNITS = {"hours": "h", "hours-1": "h", "years": "y", "years-1": "y"}
_ARGUMENTS = {
    "exponential": "a rate and a time",
    "GLM": "a chance on demand, a failure rate, a repair rate and a time",
    "Weibull": "a scale, a shape, a time shift and a time",
    "periodic-test": "4, 5 or 11",
}
"""What each law takes, for the message about a wrong number of arguments."""


def _exponential(*arguments: float) -> float:
    """The <exponential> law of a rate and a time. With four arguments it is read as <GLM>."""
    if len(arguments) == 2:
        return laws.repairable(0, arguments[0], 0, arguments[1])
    return laws.repairable(*arguments)


def _periodic_test(*arguments: float) -> float:
    """The <periodic-test> law, in its forms with 4, 5 and 11 arguments."""
    if len(arguments) == 4:
        return laws.tested_and_renewed(*arguments)
    if len(arguments) == 5:
        rate, repair_rate, interval, first, time = arguments
        return laws.tested_periodically(
            failure_rate=rate,
            rate_in_test=0,
            repair_rate=repair_rate,
            interval=interval,
            first=first,
            broken_by_test=0,
            duration=0,
            available_in_test=1,
            coverage=1,
            bad_restart=0,
            time=time,
        )
    return laws.tested_periodically(*arguments)


def _uniform_mean(low: float, high: float) -> float:
    check_not_negative(width_of_the_range=high - low)
    return (low + high) / 2


def _normal_mean(mean: float, deviation: float) -> float:
    check_not_negative(standard_deviation=deviation)
    return mean


def _lognormal_mean(first: float, second: float, level: float | None = None) -> float:
    """The mean of a lognormal deviate.

    Three arguments are its mean, its error factor and a confidence level. Two are the μ and σ of
    its logarithm, and the mean is then exp(μ + σ²/2).
    """
    if level is None:
        return math.exp(_normal_mean(first, second) + second**2 / 2)
    check_not_negative(mean=first)
    check_chance(confidence_level=level)
    if not second >= 1:
        raise InputError(f"the error factor is {second:g}; it must be 1 or more")
    return first


def _gamma_mean(shape: float, scale: float) -> float:
    check_positive(shape=shape, scale=scale)
    return shape * scale


def _beta_mean(alpha: float, beta: float) -> float:
    check_positive(first_shape=alpha, second_shape=beta)
    return alpha / (alpha + beta)


def _histogram_mean(start: float, *bins: float, most: float = math.inf) -> float:
    """The mean of a histogram from `start`, each of whose `bins` is an upper bound and a number.

    That number is read in two ways. By the Open-PSA text it is the value within the bin, so the
    mean is that of the values, weighted by the bins' widths. For the tool SCRAM it is the bin's
    weight, so the mean is that of the bins' middles, by those weights. A histogram is refused where
    the two differ and both could be meant. A mean by weights that is above `most` cannot be.
    """
    bounds = start, *bins[::2]
    numbers = bins[1::2]
    widths = [upper - lower for lower, upper in pairwise(bounds)]
    check_positive(width_of_a_bin=min(widths))
    as_values = fmean(numbers, widths)
    if min(numbers) < 0 or not any(numbers):  # these cannot be weights
        return as_values
    as_weights = fmean([(lower + upper) / 2 for lower, upper in pairwise(bounds)], numbers)
    if as_weights > most or math.isclose(as_values, as_weights):
        return as_values
    raise InputError(
        f"its mean is {as_values:g} if each bin holds a value, as the Open-PSA text says, but "
        f"{as_weights:g} if each holds a weight, as SCRAM reads it; say which is meant by writing "
        "that mean as a <float>"
    )


def _switch(*cases: float) -> float:
    """The value of the first case that holds. `cases` are conditions and values, then a default."""
    default = cases[-1]
    pairs = zip((*cases[:-1:2], True), (*cases[1::2], default), strict=True)
    return next(value for holds, value in pairs if holds)


def _left_fold(join: Callable[[float, float], float]) -> Callable[..., float]:
    return lambda first, *others: reduce(join, others, first)


_UNARY = "acos asin atan cos cosh exp log10 sin sinh tan tanh sqrt ceil floor"

OPERATIONS: dict[str, Callable[..., float]] = {
    **{name: getattr(math, name) for name in _UNARY.split()},
    **{name: getattr(operator, name) for name in ("neg", "eq", "lt", "gt")},
    "df": operator.ne,
    "leq": operator.le,
    "geq": operator.ge,
    "not": operator.not_,
    "and": lambda *values: all(values),
    "or": lambda *values: any(values),
    "ite": lambda holds, then, otherwise: then if holds else otherwise,
    "switch": _switch,
    "abs": math.fabs,
    "log": lambda value: math.log(value),  # math.log itself would take a base as well
    "pi": lambda: math.pi,
    "pow": math.pow,
    "mod": math.fmod,
    "add": _left_fold(operator.add),
    "sub": _left_fold(operator.sub),
    "mul": _left_fold(operator.mul),
    "div": _left_fold(operator.truediv),
    "min": _left_fold(min),
    "max": _left_fold(max),
    "mean": lambda *values: fmean(values),
    "exponential": _exponential,
    "GLM": laws.repairable,
    "Weibull": laws.weibull,
    "periodic-test": _periodic_test,
    # A deviate counts as its mean, which is exact for a probability and usual for a rate.
    "uniform-deviate": _uniform_mean,
    "normal-deviate": _normal_mean,
    "lognormal-deviate": _lognormal_mean,
    "gamma-deviate": _gamma_mean,
    "beta-deviate": _beta_mean,
    "histogram": _histogram_mean,
}


class Expressions:
    """The values of a model's expressions, each worked out once and only when needed."""

    def __init__(self, model: Definitions, mission: Mission, notes: list[str]) -> None:
        """A note is added to `notes` when the first deviate is evaluated."""
        self._model = model
        self._notes = notes
        self._values: dict[Element, float] = {}
        self._chances = set[Element]()
        """The expressions that are known to be probabilities, and so to be at most 1."""
        declared = (symbol for unit, symbol in _TIME_UNITS.items() if unit in model.units)
        self._unit = next(declared, mission.unit)
        """The model's unit of time."""
        self._mission_time = mission.time_in(self._unit)
        self._scale = HOURS[self._unit] / HOURS[mission.unit]
        """The model's unit of time, in the scenario's."""

    def probability(self, event: Element) -> float | None:
        """The probability in the definition of a basic event, or None if it holds none."""
        if not event.children:
            return None
        self._chances.add(self._law(event))
        value = self._value(event)
        if not 0 <= value <= 1:
            raise event.error(f"{value:g} is not a probability; give one from 0 to 1")
        return value

    def life(self, event: Element) -> Life | None:
        """The event's mean times, if its probability is simply a law of lives and repairs."""
        law = self._law(event)
        if law.tag not in ("exponential", "GLM", "Weibull"):
            return None
        try:
            arguments = [self._value(each) for each in law.children[:-1]]  # the last is the time
        except TimeNeededError:
            return None
        _value_of(law, [*arguments, 0])  # for its checks
        life = _life_of(law.tag, arguments)
        if life is None:
            return None
        mttr = None if life.mttr is None else life.mttr * self._scale
        return life._replace(mtbf=life.mtbf * self._scale, mttr=mttr)

    def _law(self, event: Element) -> Element:
        """The expression that gives the event its probability, behind any parameters."""
        law = event
        seen = set[Element]()  # parameters may refer to each other in a cycle
        while law.tag in _WRAPPER_TAGS and law not in seen and self._inputs(law):
            seen.add(law)
            law = self._inputs(law)[0]
        return law

    def _value(self, element: Element) -> float:
        return evaluate(element, self._inputs, self._combine, self._model.names.get, self._values)

    def _inputs(self, element: Element) -> list[Element]:
        """The arguments of `element`. A <case> or a <bin> gives its two children in its place."""
        inputs: list[Element] = []
        for each in self._model.inputs(element):
            is_pair = (element.tag, each.tag) in (("switch", "case"), ("histogram", "bin"))
            if is_pair and len(each.children) != 2:
                raise each.error(f"it holds {len(each.children)} expressions; it needs two")
            inputs += each.children if is_pair else [each]
        return inputs

    def _combine(self, element: Element, arguments: list[float]) -> float:
        """The value of `element`, from the values of its arguments."""
        self._check_unit(element)
        if element.tag.endswith(("-deviate", "histogram")) and _NOTE_ON_DEVIATES not in self._notes:
            self._notes.append(_NOTE_ON_DEVIATES)
        if element.tag in _MISSION_TIME_TAGS:
            if self._mission_time is None:
                raise TimeNeededError(f"{element.place}: <{element.tag}>")
            return self._mission_time
        if element.tag in _WRAPPER_TAGS:
            if not arguments:
                raise element.error('it has no value; add one like <float value="0.001"/>')
            return arguments[0]
        if element.tag == "histogram" and element in self._chances:
            return _value_of(element, arguments, most=1)
        return _value_of(element, arguments)

    def _check_unit(self, element: Element) -> None:
        """Refuse a unit other than the model's.

        The format converts no units, and only the author knows whether the model does.
        """
        unit = element.attributes.get("unit", "")
        if unit == "fit":
            mend = 'multiply it by 1e-9, unless the model does, and write unit="hours-1"'
            raise element.error(f"the unit fit is not converted; {mend}")
        if _TIME_UNITS.get(unit, self._unit) != self._unit:
            mend = "convert the value, unless the model does, and its unit"
            raise element.error(f"it is in {unit}, and others in hours; {mend}")


def _life_of(tag: str, arguments: list[float]) -> Life | None:
    """The mean times of a law, from its arguments less the time.

    None for a law with a time shift or a chance of failing on demand, which a switch cannot have.
    """
    if tag == "Weibull":
        scale, shape, shift = arguments
        return None if shift else laws.weibull_life(scale, shape)
    if len(arguments) == 1:
        return laws.rate_life(arguments[0])
    on_demand, failure_rate, repair_rate = arguments
    return None if on_demand else laws.rate_life(failure_rate, repair_rate)


def _value_of(element: Element, arguments: list[float], **limits: float) -> float:
    """A number, or an operation on the values of its children."""
    if element.tag in ("float", "int"):
        text = element.required("value")
        try:
            return float(text)
        except ValueError:
            raise element.error(f"{text!r} is not a number; write one like 0.001") from None
    if element.tag == "bool":
        return float(truth_of(element))
    if element.tag not in OPERATIONS:
        raise element.error("it is not supported; write the value that it has as a <float>")
    try:
        return float(OPERATIONS[element.tag](*arguments, **limits))
    except (TypeError, IndexError):
        mend = f"it takes {_ARGUMENTS[element.tag]}" if element.tag in _ARGUMENTS else "check them"
        raise element.error(f"it cannot take {len(arguments)} arguments; {mend}") from None
    except InputError as error:
        raise element.error(str(error)) from None
    except (ArithmeticError, ValueError) as error:
        raise element.error(f"it has no value ({error}); correct its arguments") from None


def truth_of(element: Element) -> bool:
    """The value of a <constant> or a <bool>."""
    word = element.required("value").lower()
    if word not in ("true", "false", "1", "0"):
        raise element.error(f"{word!r} is neither true nor false; write one of them")
    return word in ("true", "1")
