"""The work on a D-matrix: what its file and its scenario say of each test and each unit."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from math import isclose
from typing import Any

import numpy as np

from ..networks.action import Action
from ..networks.errors import InputError, located, some_of
from ..networks.matrix import DMatrix
from ..networks.matrix.coverage import FAULT_FREE
from ..networks.units import HOURS
from ..simulator.column_use import ColumnUse
from ..simulator.parts import Part
from ..simulator.scenario import Scenario
from ..strategies.problems.access import Access, Setup
from .field_work import TESTS, FieldWork, described_action
from .measures import Measures
from .names import Spellings, folded
from .records import refuse_unknown, validated
from .switch_table import SwitchTable

_TESTS = TESTS._replace(keys=tuple(key for key in TESTS.keys if key != "checks"))
_UNIT_KEYS = "mttr", "part_cost", "swap", "needs", "site"


@dataclass
class MatrixWork:
    matrix: DMatrix
    """Its costs are still to be set."""
    tests: dict[str, dict[str, Any]]
    faults: list[dict[str, Any]]
    """The figures in the row of each fault."""
    notes: list[str]
    columns: ColumnUse
    time_unit: str = ""
    """That of the row of durations."""

    def scenario(
        self, title: str, work: FieldWork, table: SwitchTable, measures: Measures
    ) -> Scenario:
        """The scenario's `[tests]` and `[switches]` come before the matrix's own figures."""
        tests, units = self.tests, self._units()
        setups = _setups({**tests, **{f"replace {unit}": own for unit, own in units.items()}})
        with located("[defaults]"):
            refuse_unknown(table.defaults, dict.fromkeys((*_TESTS.keys, *_UNIT_KEYS)))
        for figures, entries, noun, keys in (
            (tests, work.tests, "test", _TESTS.keys),
            (units, table.entries, "unit", _UNIT_KEYS),
        ):
            spelling = Spellings(figures)
            for name, said in entries.figures.items():
                with located(entries.place(noun, name)):
                    refuse_unknown(_as_table(said), keys)
                    figures[spelling.known(name, f"{noun} in the matrix called")] |= said
            usual = {key: value for key, value in table.defaults.items() if key in keys}
            figures.update({name: usual | own for name, own in figures.items()})
        self._price(tests, any("part_cost" in own for own in units.values()), measures)
        actions: list[Action] = []
        for name, said in tests.items():
            with located(f"test {name}"):
                actions.append(described_action(name, said, _TESTS))
        matrix = self.matrix.with_costs(np.array([test.cost for test in actions]))
        for name, said in units.items():
            with located(f"unit {name}"):
                actions.append(validated(said, Part).replacement(name))
        # A matrix may name set-ups that nothing prices, and must still open on its own.
        if not work.setups.figures:
            known = Spellings(setups)
            free = {folded(n): n for each in actions for n in each.needs if known(n) not in setups}
            setups |= dict.fromkeys(free.values(), Setup())
            if free:
                self.notes.append(f"These set-ups have no price: {some_of(free.values())}.")
        return Scenario(
            title,
            matrix,
            notes=tuple(self.notes),
            other_actions=tuple(actions),
            access=Access(setups),
            columns=(self.columns,),
        )

    def _units(self) -> dict[str, dict[str, Any]]:
        """A unit's price and time are the means over its faults, by their priors."""
        matrix, said = self.matrix, dict[str, dict[str, list[tuple[Any, float]]]]()
        rows = matrix.faults, matrix.units or matrix.faults, self.faults, matrix.priors.tolist()
        for fault, unit, figures, prior in zip(*rows, strict=True):
            if not FAULT_FREE.fullmatch(fault):
                values = said.setdefault(unit, defaultdict(list))
                for key, value in figures.items():
                    values[key].append((value, prior))
        units: dict[str, dict[str, Any]] = {unit: {} for unit in said}
        averaged: dict[str, None] = {}
        for unit, key, values in ((u, *each) for u, keys in said.items() for each in keys.items()):
            units[unit][key] = first = values[0][0]
            if any(value != first for value, _ in values):
                if not isinstance(first, float):
                    raise InputError(f"the faults of {unit} differ in their {key}; give them one")
                numbers, priors = np.array(values).T
                units[unit][key] = float(np.average(numbers, weights=priors + 1e-300))
                averaged[unit] = None
        if averaged:
            self.notes.append(
                f"The faults of {some_of(averaged)} differ in price or time, so means are used."
            )
        return units

    def _price(
        self, tests: dict[str, dict[str, Any]], has_prices: bool, measures: Measures
    ) -> None:
        unpriced = [name for name, own in tests.items() if "cost" not in own]
        if len(unpriced) < len(tests):
            if unpriced:
                raise InputError(f"there is no cost for {some_of(unpriced)}; add one for each test")
            return
        times = [own.get("duration") for own in tests.values()]
        in_time = not has_prices and measures.units.cost in (None, *HOURS)
        if in_time and times and all(isinstance(time, int | float) for time in times):
            measures.factor("cost", self.time_unit or measures.time)
            for own in tests.values():
                own["cost"] = measures.figure("cost", f"{own['duration']!r} {measures.time}")
            self.notes.insert(0, "There is no cost row, so a test costs the time that it takes.")
        else:
            for own in tests.values():
                own["cost"] = 1.0
            self.notes.insert(0, "There is no cost row, so every test costs 1.")


def _as_table(said: Any) -> Mapping[str, Any]:
    if not isinstance(said, Mapping):
        raise InputError("expected a table, as { cost = 5 }")
    return said


def _setups(actions: dict[str, dict[str, Any]]) -> dict[str, Setup]:
    """Turn the price and the time of setting up into set-ups, which actions share by name."""
    setups: dict[str, Setup] = {}
    spelled: dict[str, str] = {}
    for name, own in actions.items():
        setup = Setup(own.pop("setup_cost", 0), own.pop("setup_time", None))
        if setup.cost or setup.duration:
            needed, *more = own.setdefault("needs", [f"for {name}"])
            if more:
                raise InputError(f"{name} has one price for several set-ups; list them in [setups]")
            other = setups.setdefault(spelled.setdefault(folded(needed), needed), setup)
            if not (isclose(other.cost, setup.cost) and other.duration == setup.duration):
                raise InputError(f"the set-up {needed!r} has two prices or times; give it one")
    return setups
