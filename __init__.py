"""Find the cheapest way to diagnose a switch network, and simulate what it really costs.

>>> import switchdiag
>>> switchdiag.plan(switchdiag.load("banks")).first_test
'T3'
"""

from typing import TYPE_CHECKING, Any

from .display import Presenter, use_presenter

if TYPE_CHECKING:
    from .networks import InputError, LimitError, Problem, UnfitError, Verdict, parse
    from .scenarios import (
        Scenario,
        build_scenario,
        compare,
        estimate,
        load,
        load_plan,
        plan,
        save_plan,
        sweep,
        worth,
    )
    from .strategies import Budget, Plan
    from .strategies.session import Session

__all__ = [
    "Budget",
    "InputError",
    "LimitError",
    "Plan",
    "Problem",
    "Scenario",
    "Session",
    "UnfitError",
    "Verdict",
    "build_scenario",
    "compare",
    "estimate",
    "load",
    "load_plan",
    "parse",
    "plan",
    "save_plan",
    "sweep",
    "worth",
]


def _load_presenter() -> Presenter:
    from .reports import presenting

    return presenting


use_presenter(_load_presenter)


def __getattr__(name: str) -> Any:
    """Names load on first use, so that the program starts at once."""
    if name == "__version__":
        from importlib.metadata import version

        return version(__name__)
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    from . import networks

    if hasattr(networks, name):
        return getattr(networks, name)

    from . import scenarios, strategies
    from .strategies import session

    home = next(package for package in (scenarios, strategies, session) if hasattr(package, name))
    return getattr(home, name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
