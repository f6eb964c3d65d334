"""Turn a D-matrix and the figures beside it into a scenario with priced tests and replacements.

A D-matrix (dependency matrix) gives the outcome of each test under each fault. A unit is the
replaceable part that holds a fault. The figures of a test or a unit come from three places, and the
first that gives one counts: the scenario's `[tests]` or `[switches]`, the matrix's own file, and
the scenario's `[defaults]`.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from math import isclose
from typing import Any, TypeAlias

import numpy as np

from ..networks.action import Action
from ..networks.errors import InputError, located, some_of
from ..networks.matrix import DMatrix
from ..networks.matrix.coverage import FAULT_FREE
from ..networks.text import folded
from ..networks.units import HOURS
from ..simulator.column_use import ColumnUse
from ..simulator.parts import Part
from ..simulator.scenario import Scenario
from ..strategies.jobs.access import Access, Setup
from .entries import Entries
from .field_work import TESTS, FieldWork, described_action
from .measures import Measures
from .names import Spellings
from .records import refuse_unknown, validated
from .switch_table import SwitchTable

_TESTS = TESTS._replace(keys=tuple(key for key in TESTS.keys if key != "checks"))
_UNIT_KEYS = "mttr", "part_cost", "swap", "needs", "site"
_LEAST_WEIGHT = 1e-300
"""Added to each prior, so that a unit whose faults all have a prior of 0 still has a mean."""

FiguresByName: TypeAlias = dict[str, dict[str, Any]]
"""The keys and values of each test or unit, by its name."""


@dataclass
class MatrixWork:
    """All that was read from the file of a D-matrix."""

    matrix: DMatrix
    """The faults, tests and outcomes. The costs of the tests are still to be set."""
    tests: FiguresByName
    """The figures in the column of each test."""
    faults: list[dict[str, Any]]
    """The figures in the row of each fault."""
    notes: list[str]
    """What was assumed, in sentences for the user."""
    columns: ColumnUse
    """How each column of the file was taken."""
    time_unit: str = ""
    """The unit that the row of durations states, if any."""

    def scenario(
        self, title: str, work: FieldWork, table: SwitchTable, measures: Measures
    ) -> Scenario:
        """The matrix as a scenario. `work` has its `[tests]`, and `table` its units' figures."""
        tests = self.tests
        units = self._unit_figures()
        replacements = {f"replace {unit}": figures for unit, figures in units.items()}
        setups = _extract_setups(tests | replacements)
        with located("[defaults]"):
            refuse_unknown(table.defaults, dict.fromkeys((*_TESTS.keys, *_UNIT_KEYS)))
        _overlay(tests, work.tests, table.defaults, "test", _TESTS.keys)
        _overlay(units, table.entries, table.defaults, "unit", _UNIT_KEYS)
        has_part_costs = any("part_cost" in figures for figures in units.values())
        self._fill_in_costs(tests, has_part_costs, measures)

        actions: list[Action] = []
        for name, figures in tests.items():
            with located(f"test {name}"):
                actions.append(described_action(name, figures, _TESTS))
        matrix = self.matrix.with_costs(np.array([test.cost for test in actions]))
        for name, figures in units.items():
            with located(f"unit {name}"):
                actions.append(validated(figures, Part).replacement(name))
        # A matrix may name set-ups that nothing prices, and must still open on its own.
        if not work.setups.figures:
            unpriced = _unpriced_setups(actions, setups)
            setups |= dict.fromkeys(unpriced, Setup())
            if unpriced:
                self.notes.append(f"These set-ups have no price: {some_of(unpriced)}.")
        return Scenario(
            title,
            matrix,
            notes=tuple(self.notes),
            other_actions=tuple(actions),
            access=Access(setups),
            columns=(self.columns,),
        )

    def _unit_figures(self) -> FiguresByName:
        """The figures of each unit. Where its faults differ, it has their mean, by their priors."""
        units: FiguresByName = {}
        averaged: dict[str, None] = {}
        for unit, values_by_key in self._fault_values_by_unit().items():
            units[unit] = {}
            for key, weighted in values_by_key.items():
                first, _ = weighted[0]
                if all(value == first for value, _ in weighted):
                    units[unit][key] = first
                    continue
                if not isinstance(first, float):
                    raise InputError(f"the faults of {unit} differ in their {key}; give them one")
                values, priors = np.array(weighted).T
                units[unit][key] = float(np.average(values, weights=priors + _LEAST_WEIGHT))
                averaged[unit] = None
        if averaged:
            self.notes.append(
                f"The faults of {some_of(averaged)} differ in price or time, so means are used."
            )
        return units

    def _fault_values_by_unit(self) -> dict[str, dict[str, list[tuple[Any, float]]]]:
        """For each unit and key, the value and the prior of each of its faults that gives one."""
        matrix = self.matrix
        units = matrix.units or matrix.faults
        rows = zip(matrix.faults, units, self.faults, matrix.priors.tolist(), strict=True)
        by_unit: dict[str, dict[str, list[tuple[Any, float]]]] = {}
        for fault, unit, figures, prior in rows:
            if FAULT_FREE.fullmatch(fault):
                continue
            by_key = by_unit.setdefault(unit, defaultdict(list))
            for key, value in figures.items():
                by_key[key].append((value, prior))
        return by_unit

    def _fill_in_costs(
        self, tests: FiguresByName, has_part_costs: bool, measures: Measures
    ) -> None:
        """If no test has a cost, give each its duration as one, or else 1.

        Durations serve only if every test has one and no cost is in money.
        """
        unpriced = [name for name, figures in tests.items() if "cost" not in figures]
        if len(unpriced) < len(tests):
            if unpriced:
                raise InputError(f"there is no cost for {some_of(unpriced)}; add one for each test")
            return
        times = [figures.get("duration") for figures in tests.values()]
        costs_may_be_times = not has_part_costs and measures.units.cost in (None, *HOURS)
        if costs_may_be_times and times and all(isinstance(time, int | float) for time in times):
            # The first unit that is asked about becomes the unit of costs, if there is none yet.
            measures.factor("cost", self.time_unit or measures.time)
            for figures in tests.values():
                duration = f"{figures['duration']!r} {measures.time}"
                figures["cost"] = measures.figure("cost", duration)
            self.notes.insert(0, "There is no cost row, so a test costs the time that it takes.")
        else:
            for figures in tests.values():
                figures["cost"] = 1.0
            self.notes.insert(0, "There is no cost row, so every test costs 1.")


def _overlay(
    figures: FiguresByName,
    entries: Entries,
    defaults: Mapping[str, Any],
    noun: str,
    keys: tuple[str, ...],
) -> None:
    """Lay the scenario's `entries` over the matrix's `figures`, in place, and `defaults` beneath.

    `noun` is "test" or "unit", and `keys` are those that one may have.
    """
    spelling = Spellings(figures)
    for name, stated in entries.figures.items():
        with located(entries.place(noun, name)):
            if not isinstance(stated, Mapping):
                raise InputError("expected a table, as { cost = 5 }")
            refuse_unknown(stated, keys)
            figures[spelling.known(name, f"{noun} in the matrix called")] |= stated
    usual = {key: value for key, value in defaults.items() if key in keys}
    figures.update({name: usual | own for name, own in figures.items()})


def _unpriced_setups(actions: list[Action], priced: Mapping[str, Setup]) -> list[str]:
    """The set-ups that `actions` need and `priced` lacks, with one spelling of each."""
    spelling = Spellings(priced)
    needed = [name for action in actions for name in action.needs]
    return list({folded(name): name for name in needed if spelling(name) not in priced}.values())


def _extract_setups(actions: FiguresByName) -> dict[str, Setup]:
    """Take `setup_cost` and `setup_time` out of each action's figures, and make set-ups of them.

    Actions that name the same set-up share it. An action that names none gets one of its own.
    """
    setups: dict[str, Setup] = {}
    first_spelling: dict[str, str] = {}
    for name, figures in actions.items():
        setup = Setup(figures.pop("setup_cost", 0), figures.pop("setup_time", None))
        if not (setup.cost or setup.duration):
            continue
        needed, *more = figures.setdefault("needs", [f"for {name}"])
        if more:
            raise InputError(f"{name} has one price for several set-ups; list them in [setups]")
        spelled = first_spelling.setdefault(folded(needed), needed)
        earlier = setups.setdefault(spelled, setup)
        if not (isclose(earlier.cost, setup.cost) and earlier.duration == setup.duration):
            raise InputError(f"the set-up {needed!r} has two prices or times; give it one")
    return setups
