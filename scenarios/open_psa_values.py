"""The numerical expressions of Open-PSA, which give a basic event its probability."""

import math
import operator
from collections.abc import Callable
from functools import reduce
from statistics import fmean

from .xml_elements import Element


def _repairable(on_demand: float, failure_rate: float, repair_rate: float, time: float) -> float:
    rate = failure_rate + repair_rate
    settled = -math.expm1(-rate * time)
    return on_demand * (1 - settled) + (failure_rate / rate * settled if rate else 0.0)


def _weibull(scale: float, shape: float, shift: float, time: float) -> float:
    return -math.expm1(-math.pow(max(time - shift, 0) / scale, shape))


def _lognormal_mean(first: float, second: float, level: float | None = None) -> float:
    """Given by mean, error factor and level, or else by μ and σ."""
    return math.exp(first + second**2 / 2) if level is None else first


def _folded(join: Callable[[float, float], float]) -> Callable[..., float]:
    return lambda first, *others: reduce(join, others, first)


_UNARY = "acos asin atan cos cosh exp log10 sin sinh tan tanh sqrt ceil floor"

# A deviate counts as its mean, which is exact for a probability and usual for a rate.
OPERATIONS: dict[str, Callable[..., float]] = {
    **{name: getattr(math, name) for name in _UNARY.split()},
    "neg": lambda value: -value,
    "abs": math.fabs,
    "log": lambda value: math.log(value),
    "pi": lambda: math.pi,
    "pow": math.pow,
    "mod": math.fmod,
    "add": _folded(operator.add),
    "sub": _folded(operator.sub),
    "mul": _folded(operator.mul),
    "div": _folded(operator.truediv),
    "min": _folded(min),
    "max": _folded(max),
    "mean": lambda *values: fmean(values),
    "exponential": lambda rate, time: -math.expm1(-rate * time),
    "GLM": _repairable,
    "Weibull": _weibull,
    "uniform-deviate": lambda low, high: (low + high) / 2,
    "normal-deviate": lambda mean, _: mean,
    "lognormal-deviate": _lognormal_mean,
    "gamma-deviate": lambda shape, scale: shape * scale,
    "beta-deviate": lambda alpha, beta: alpha / (alpha + beta),
}


def value_of(element: Element, arguments: list[float]) -> float:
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
        raise element.error("it is not supported; give a <float>, or an <exponential> of a rate")
    try:
        return float(OPERATIONS[element.tag](*arguments))
    except TypeError:
        raise element.error(f"it cannot take {len(arguments)} arguments; correct them") from None
    except (ArithmeticError, ValueError) as error:
        raise element.error(f"it has no value ({error}); correct its arguments") from None


def truth_of(element: Element) -> bool:
    if (word := element.required("value").lower()) not in ("true", "false", "1", "0"):
        raise element.error(f"{word!r} is neither true nor false; write one of them")
    return word in ("true", "1")
