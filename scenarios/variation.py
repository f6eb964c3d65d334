"""Change one figure of a scenario, to give the scenario at each point of a parameter sweep.

The key of a variation is a setting of the simulation (`crews`), a figure of every switch (`mttr`),
or `NAME.figure`. NAME is a switch, a test, a repair, a set-up, a route or a fault, or one of the
groups `tests`, `repairs`, `setups` and `routes`. Throughout, a `relative` value multiplies the
scenario's own figure, and any other value replaces it.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import expm1, log1p
from typing import Any, TypeVar

import msgspec
import numpy as np

from ..networks import Figures, InputError, Network
from ..networks.action import Action
from ..networks.errors import located, suggestion
from ..networks.matrix import DMatrix
from ..networks.network import network_of
from ..simulator.parts import LARGEST, Part, check_positive, check_range
from ..simulator.scenario import Scenario
from ..simulator.settings import Settings
from .measures import DIMENSIONS, RATE_KEYS, with_mtbf
from .records import validated
from .sweep_values import RATES, Variation, scale_of

PRIOR = "prior"
"""The weight of a fault in a D-matrix."""

_COUNT_SETTINGS = "replications", "circuits", "crews", "working_days"
_SETTINGS = tuple(
    key for key in Settings.__struct_fields__ if key in (*DIMENSIONS, *_COUNT_SETTINGS)
)
_SWITCH_FIGURES = RATES, *RATE_KEYS, *(key for key in Part.__struct_fields__ if key in DIMENSIONS)
_CHANCES = "p", "q"
_REPAIR_FIELDS = {"part_cost": "cost", "mttr": "duration"}
"""The field of a repair that each of these figures of a switch stands for."""
_GROUPS = "tests", "repairs", "setups", "routes"
_LARGEST_WHOLE = 1e15
"""Below this, a float holds every whole number exactly."""

Record = TypeVar("Record", bound=msgspec.Struct)


def varied(
    scenario: Scenario, variations: Sequence[Variation], values: Sequence[float]
) -> Scenario:
    """The scenario at one point. True rates are scaled last, so that they follow any new mtbf."""
    pairs = zip(variations, values, strict=True)
    for variation, value in sorted(pairs, key=lambda pair: pair[0].key.endswith(RATES)):
        with located(f"{variation.label} at {value:g}"):
            scenario = _with_value(scenario, variation, value)
    return scenario.described() if scenario.actions else scenario


def _with_value(scenario: Scenario, variation: Variation, value: float) -> Scenario:
    """The scenario with one figure changed. The key is tried as each kind of figure in turn."""
    key, _, relative = variation
    if key in _SETTINGS:
        settings = _changed(scenario.settings, key, value, relative)
        if key in settings.unused_keys():
            raise InputError(f"the {settings.job} job does not use it; vary something else")
        return replace(scenario, settings=settings)
    name, _, figure = key.rpartition(".")
    if figure == PRIOR and name:
        if not isinstance(scenario.problem, DMatrix):
            raise InputError(f"{scenario.problem.kind} has no priors; vary another figure")
        problem = scenario.problem.reweighted(name, lambda old: value * old if relative else value)
        return replace(scenario, problem=problem)
    network = network_of(scenario.problem)
    if network and (not name or name in network.names):
        return _with_switch_figure(scenario, network, name, figure, value, relative)
    group = "repairs" if figure in _REPAIR_FIELDS else "tests"
    with_work = _with_work_figure(scenario, name or group, figure, value, relative)
    if with_work:
        return with_work
    if not network:
        return _with_test_cost(scenario, name, figure, value, relative)
    # An exact name of field work comes before a switch's name in another letter case.
    if name.casefold() not in map(str.casefold, network.names):
        actions = [action.name for action in scenario.other_actions]
        known = (*network.names, *actions, *scenario.access.setups, *_GROUPS)
        raise InputError(f"there is no test {name!r}; {suggestion(name, known)}")
    return _with_switch_figure(scenario, network, name, figure, value, relative)


def _with_test_cost(
    scenario: Scenario, name: str, figure: str, value: float, relative: bool
) -> Scenario:
    """Change the cost of one test, or of all if `name` is empty, in a problem without switches."""
    if figure != "cost":
        raise InputError("here you can vary cost, TEST.cost, FAULT.prior or a setting")
    problem = scenario.problem
    costs = problem.costs.copy()
    chosen = problem.test_named(name) if name else slice(None)
    check_range(figure, value)
    costs[chosen] = value * costs[chosen] if relative else value
    return replace(scenario, problem=problem.with_costs(costs))


def _with_work_figure(
    scenario: Scenario, name: str, figure: str, value: float, relative: bool
) -> Scenario | None:
    """Change the tests, repairs, set-ups or routes that `name` means. None if it means none.

    `name` is a whole group ("tests"), one member ("otdr"), or both ("tests.otdr"). A route is named
    by its ends, in either order ("depot-hill").
    """
    groups_matched: list[str] = []

    def changed(record: Record, group: str, *own_names: str) -> Record:
        if name != group and name.removeprefix(f"{group}.") not in own_names:
            return record
        groups_matched.append(group)
        field = _REPAIR_FIELDS.get(figure, figure) if group == "repairs" else figure
        numeric_fields = [key for key in record.__struct_fields__ if key in DIMENSIONS]
        if field not in numeric_fields:
            raise InputError(f"there is no such figure; {suggestion(figure, numeric_fields)}")
        if relative and name == group and getattr(record, field) is None:
            return record  # a factor for a whole group passes over members without the figure
        record = _changed(record, field, value, relative)
        most = 1 if DIMENSIONS[field] == "chance" else LARGEST
        check_range(field, getattr(record, field), most=most)
        return record

    def changed_action(action: Action) -> Action:
        return changed(action, "tests" if action.verb == "test" else "repairs", action.name)

    access = scenario.access
    actions = tuple(map(changed_action, scenario.other_actions))
    setups = {key: changed(setup, "setups", key) for key, setup in access.setups.items()}
    routes = tuple(
        changed(route, "routes", "-".join(route.between), "-".join(route.between[::-1]))
        for route in access.routes
    )
    if not groups_matched:
        return None
    if len(set(groups_matched)) > 1:
        raise InputError(
            f"several things have that name; write {groups_matched[0]}.{name}.{figure}"
        )
    # The tests of a D-matrix have their costs in the problem as well as in their actions.
    problem = scenario.problem
    new_costs = {action.label: action.cost for action in actions}
    old_costs = zip(problem.names, problem.costs.tolist(), strict=False)
    costs = np.array([new_costs.get(label, cost) for label, cost in old_costs])
    access = msgspec.structs.replace(access, setups=setups, routes=routes)
    return replace(
        scenario, problem=problem.with_costs(costs), other_actions=actions, access=access
    )


def _with_switch_figure(
    scenario: Scenario, network: Network, name: str, figure: str, value: float, relative: bool
) -> Scenario:
    """Change a figure of the switch `name`, or of all that have the figure if `name` is empty."""
    if figure not in _SWITCH_FIGURES:
        known = _SWITCH_FIGURES if name else (*_SWITCH_FIGURES, *_SETTINGS)
        raise InputError(f"there is no such figure; {suggestion(figure, known)}")
    if figure in RATE_KEYS:
        rate = value if relative else value * scale_of(figure, scenario.units)
        # The mtbf is 1 / rate, so a factor on the rate is also the inverse factor on the mtbf.
        value = with_mtbf({figure: rate})["mtbf"]
        figure = "mtbf"
    rows = zip(network.q.tolist(), network.costs.tolist(), strict=True)
    parts = list(scenario.parts) or [Part(q=q, cost=cost) for q, cost in rows]
    chosen = [network.test_named(name)] if name else _switches_having(parts, figure, relative)
    for switch in chosen:
        with located(f"switch {network.names[switch]}"):
            parts[switch] = _changed_part(parts[switch], figure, value, relative)
            parts[switch].chances()  # refuses figures that do not go together
    p, q, costs = np.array([(*part.chances(), part.cost or 0) for part in parts], float).T
    return replace(scenario, problem=network.with_figures(Figures(p, q, costs)), parts=tuple(parts))


def _switches_having(parts: list[Part], figure: str, relative: bool) -> list[int]:
    """The switches to which a figure for all of them applies."""
    if figure in (*_CHANCES, "true_q"):
        applies = [part.mtbf is None for part in parts]
    elif figure == RATES:
        applies = [True] * len(parts)
    elif relative and figure != "true_mtbf":
        applies = [getattr(part, figure) is not None for part in parts]
    elif figure in ("cost", "duration", "false_alarm", "miss"):
        applies = [part.testable for part in parts]
    else:
        applies = [part.mtbf is not None or figure == "part_cost" for part in parts]
    if not any(applies):
        raise InputError(f"no switch has {figure}; vary a figure that the scenario gives")
    return np.flatnonzero(applies).tolist()


def _changed_part(part: Part, figure: str, value: float, relative: bool) -> Part:
    """`part` with one figure changed. Setting p clears q, and setting q clears p."""
    p, q = part.chances()
    if figure == RATES:
        return _with_true_rate_scaled(part, value)
    # A factor may apply to a figure that the part does not state, but that follows from others.
    implied = {"p": p, "q": q, "true_mtbf": part.mtbf, "true_q": q}.get(figure)
    if relative and getattr(part, figure) is None and implied is not None:
        value *= implied or 0
        relative = False
    cleared = {other: None for other in _CHANCES if figure in _CHANCES and other != figure}
    return _changed(part, figure, value, relative, **cleared)


def _with_true_rate_scaled(part: Part, factor: float) -> Part:
    """`part` failing `factor` times as often in the simulation, while its stated figures stay.

    With a constant rate, q = 1 − exp(−rate × time). So a part that has only a chance q of being
    open gets the chance 1 − (1 − q) ** factor.
    """
    check_positive(RATES, factor)
    if part.mtbf is None:
        _, q = part.in_truth().chances()
        scaled = -expm1(factor * log1p(-q)) if q < 1 else 1
        return _changed(part, "true_q", scaled)
    true_mtbf = (part.true_mtbf or part.mtbf) / factor
    final_mtbf = part.final_mtbf / factor if part.final_mtbf else None
    return _changed(part, "true_mtbf", true_mtbf, final_mtbf=final_mtbf)


def _changed(record: Record, key: str, value: float, relative: bool = False, **more: Any) -> Record:
    """A checked copy of `record` with `key` changed, and with the fields of `more` replaced."""
    if relative:
        if getattr(record, key) is None:
            raise InputError("the scenario gives no value to multiply; give plain numbers")
        value *= getattr(record, key)
    # A count, such as that of the crews, is valid only as an int.
    number = int(value) if value % 1 == 0 and abs(value) < _LARGEST_WHOLE else value
    return validated(msgspec.to_builtins(record) | more | {key: number}, type(record))
