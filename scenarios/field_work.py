"""What a scenario says of the work beyond its switches: tests, repairs, set-ups and sites."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace as changed

from ..networks import InputError, parse_formula
from ..networks.action import Action
from ..networks.errors import located
from ..networks.formula import Formula
from ..networks.network import Network
from ..networks.polish import format_formula
from ..simulator.column_use import ColumnUse
from ..simulator.parts import Part, check_range
from ..simulator.scenario import Scenario
from ..strategies.problems.access import Access, Route, Setup
from .column_names import ColumnNames
from .entries import Entries, EntryKind, read_entries
from .measures import Measures
from .names import Spellings, folded
from .records import refuse_unknown, validated

_SHARED = "cost", "duration", "needs", "site", "instructions"
_READINGS = "false_alarm", "miss", "if_closed", "if_open"
TESTS = EntryKind("test", ("checks", *_SHARED, *_READINGS), "name,checks,cost")
REPAIRS = EntryKind("repair", ("mends", *_SHARED, "success"), "name,mends,cost")
SETUPS = EntryKind("set-up", Setup.__struct_fields__, "name,cost,duration")

Work = TypeVar("Work", Action, Setup, Route)
Placed = TypeVar("Placed", Action, Part)


class _Sites(msgspec.Struct, forbid_unknown_fields=True):
    base: str | None = None
    routes: list[dict[str, Any]] = []


class FieldWork:
    """Each argument is a table of a scenario file. The first three may be paths or data frames."""

    def __init__(
        self,
        tests: Any,
        repairs: Any,
        setups: Any,
        sites: Mapping[str, Any],
        measures: Measures,
        names: ColumnNames,
    ) -> None:
        self.tests = read_entries(tests, TESTS, measures, names)
        self.repairs = read_entries(repairs, REPAIRS, measures, names)
        self.setups = read_entries(setups, SETUPS, measures, names)
        with located("[sites]"):
            given = validated(sites, _Sites)
            self.base, self.routes = given.base, list[Route]()
            for number, route in enumerate(given.routes, 1):
                with located(f"route {number}"):
                    self.routes.append(_checked(validated(measures.figures(route), Route)))

    @property
    def tables(self) -> tuple[Entries, ...]:
        return self.tests, self.repairs, self.setups

    @property
    def columns(self) -> tuple[ColumnUse, ...]:
        return tuple(use for entries in self.tables for use in entries.columns)

    @property
    def switches_read(self) -> set[str]:
        """The switches that may be worth reading even if the circuit does not depend on them.

        They are those of the section tests, and those that can show whether an unsure repair has
        worked. The names are as they were typed.
        """
        names = set[str]()
        for repair in self._actions(self.repairs, REPAIRS):
            names.update(repair.mends if repair.success < 1 else ())
        for said in self.tests.figures.values():
            if isinstance(said, Mapping) and isinstance(checks := said.get("checks"), str):
                names.add(checks)
                with suppress(InputError):  # `joined` names the fault
                    names.update(parse_formula(checks).names)
        return names

    def joined(self, scenario: Scenario) -> Scenario:
        """`scenario` with these actions, set-ups and sites, all checked against each other."""
        if isinstance(network := scenario.problem, Network):
            actions = list(self._on_network(network))
        else:
            actions = list(self._on_matrix(scenario))
        access = self._access(scenario)
        setups = Spellings(access.setups)
        sites = Spellings(
            filter(None, [access.base, *(s for r in access.routes for s in r.between)])
        )

        def placed(work: Placed) -> Placed:
            if not (work.needs or work.site):
                return work
            site = sites(work.site) if work.site and sites.names else None
            return changed(work, needs=tuple(map(setups, work.needs)), site=site)

        notes: list[str] = []
        if not sites.names and any(work.site for work in (*scenario.parts, *actions)):
            notes.append(
                "Sites are named, but no [sites] table gives routes, so they are not used."
            )
        scenario = replace(
            scenario,
            parts=tuple(map(placed, scenario.parts)),
            other_actions=tuple(map(placed, actions)),
            access=access,
            notes=(*scenario.notes, *notes),
        )
        # A part's replacement needs all that its test does.
        parts = zip(scenario.problem.names, scenario.parts, strict=False)
        reached = (part.replacement(name) for name, part in parts if part.needs or part.site)
        access.check([*reached, *scenario.other_actions])
        return scenario

    def _on_network(self, network: Network) -> Iterator[Action]:
        switches = Spellings([*network.names, *network.idle])
        actions = [*self._actions(self.tests, TESTS), *self._actions(self.repairs, REPAIRS)]
        _refuse_doubles(switches, "switch", actions)
        for action in actions:
            if action.verb == "test":
                yield changed(action, checks=format_formula(self._section(action, switches)))
            else:
                mends = self._mended(action, switches, "switch")
                if kept := tuple(name for name in mends if name not in network.idle):
                    yield changed(action, mends=kept)

    def _on_matrix(self, scenario: Scenario) -> Iterator[Action]:
        """Its tests already hold what `[tests]` says, so only repairs are new."""
        yield from scenario.other_actions
        units = Spellings(name for action in scenario.other_actions for name in action.mends)
        repairs = self._actions(self.repairs, REPAIRS)
        _refuse_doubles(Spellings(scenario.problem.names), "test", repairs)
        for repair in repairs:
            yield changed(repair, mends=self._mended(repair, units, "unit"))

    def _actions(self, entries: Entries, layout: EntryKind) -> list[Action]:
        actions: list[Action] = []
        for name, said in entries.figures.items():
            with located(entries.place(layout.noun, name)):
                actions.append(described_action(name, said, layout))
                if "cost" not in said:
                    raise InputError("it has no cost; add one, which may be 0")
        return actions

    def _section(self, test: Action, switches: Spellings) -> Formula:
        with located(self.tests.place("test", test.name)):
            if not test.checks:
                raise InputError('it checks nothing; add what it reads, as checks = "(AND a b)"')
            with located("checks"):
                if (alone := switches(test.checks)) in switches.names:
                    return Formula((alone,), (), 0)
                section = parse_formula(test.checks)
                names = tuple(switches.known(name, "switch") for name in section.names)
                # Two spellings may have become one switch.
                return parse_formula(format_formula(replace(section, names=names)))

    def _mended(self, repair: Action, parts: Spellings, noun: str) -> tuple[str, ...]:
        with located(self.repairs.place("repair", repair.name)):
            if not repair.mends:
                raise InputError('it mends nothing; add what it closes, as mends = ["a", "b"]')
            with located("mends"):
                return tuple(dict.fromkeys(parts.known(name, noun) for name in repair.mends))

    def _access(self, scenario: Scenario) -> Access:
        def timed(work: Work) -> Work:
            unstated = work.duration is None
            return changed(work, duration=scenario.units.time_of(work.cost)) if unstated else work

        setups = dict(scenario.access.setups)
        for name, said in self.setups.figures.items():
            with located(self.setups.place("set-up", name)):
                name = Spellings(scenario.access.setups)(name)
                own = msgspec.to_builtins(setups.get(name, Setup()))
                setups[name] = _checked(
                    validated(own | said if isinstance(said, dict) else said, Setup)
                )
        spelling = Spellings(setups)
        for name, setup in setups.items():
            setups[name] = timed(changed(setup, needs=tuple(map(spelling, setup.needs))))
        first = {folded(self.base): self.base} if self.base else {}
        routes: list[Route] = []
        for route in self.routes:
            one, other = (first.setdefault(folded(site), site) for site in route.between)
            routes.append(timed(changed(route, between=(one, other))))
        return Access(setups, tuple(routes), self.base)


def described_action(name: str, said: Any, layout: EntryKind) -> Action:
    """The test or the repair of which the user `said` this."""
    if isinstance(said, Mapping):
        refuse_unknown(said, layout.keys)
        said = {**said, "name": name, "verb": layout.noun}
    action = _checked(validated(said, Action))
    for key in "success", "false_alarm", "miss":
        check_range(key, getattr(action, key), 0, 1)
    return action


def _checked(work: Work) -> Work:
    check_range("cost", work.cost)
    check_range("duration", work.duration or 0)
    return work


def _refuse_doubles(known: Spellings, noun: str, actions: list[Action]) -> None:
    taken: dict[str, str] = {}
    for action in actions:
        other = noun if known(action.name) in known.names else taken.get(folded(action.name))
        if other:
            raise InputError(
                f"{action.verb} {action.name}: a {other} has that name too; rename one"
            )
        taken[folded(action.name)] = action.verb
