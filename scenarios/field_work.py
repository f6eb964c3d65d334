"""Read the field work of a scenario, and check it against the scenario's network or D-matrix.

Field work is what a crew can do besides testing and replacing single switches, and what it takes to
get at the work. It comes from four tables of a scenario file:

- `[tests]`: section tests, each of which reads a Boolean expression over several switches;
- `[repairs]`: actions that close several switches at once, perhaps only with some chance;
- `[setups]`: preparations, such as taking a cover off, that are paid for once in an incident;
- `[sites]`: the crew's base, and the routes between the sites where the work is done.
"""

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
from ..networks.text import folded
from ..networks.units import Units
from ..simulator.column_use import ColumnUse
from ..simulator.parts import Part, check_range
from ..simulator.scenario import Scenario
from ..strategies.jobs.access import Access, Route, Setup
from .column_names import ColumnNames
from .entries import Entries, EntryKind, read_entries
from .measures import Measures
from .names import Spellings
from .records import refuse_unknown, validated

_ACTION_KEYS = "cost", "duration", "needs", "site", "instructions"
_READING_KEYS = "false_alarm", "miss", "if_closed", "if_open"
TESTS = EntryKind("test", ("checks", *_ACTION_KEYS, *_READING_KEYS), "name,checks,cost")
REPAIRS = EntryKind("repair", ("mends", *_ACTION_KEYS, "success"), "name,mends,cost")
SETUPS = EntryKind("set-up", Setup.__struct_fields__, "name,cost,duration")

Priced = TypeVar("Priced", Action, Setup, Route)
Located = TypeVar("Located", Action, Part)


class _Sites(msgspec.Struct, forbid_unknown_fields=True):
    """The `[sites]` table of a scenario file."""

    base: str | None = None
    routes: list[dict[str, Any]] = []


class FieldWork:
    """The four tables of field work, read into the scenario's units but not yet checked by name.

    `tests`, `repairs` and `setups` are each a TOML table, the path of a table or a data frame.
    `sites` is a TOML table. `names` says what the user's own headings mean.
    """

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
            self.base = given.base
            self.routes: list[Route] = []
            for number, route in enumerate(given.routes, 1):
                with located(f"route {number}"):
                    figures = measures.figures(route)
                    self.routes.append(_with_checked_price(validated(figures, Route)))

    @property
    def tables(self) -> tuple[Entries, ...]:
        return self.tests, self.repairs, self.setups

    @property
    def columns(self) -> tuple[ColumnUse, ...]:
        """How the columns were taken, for each of the tables that has columns."""
        return tuple(use for entries in self.tables for use in entries.columns)

    @property
    def switches_read(self) -> set[str]:
        """The switches that may be worth reading even if the circuit does not depend on them.

        They are those of the section tests, and those that can show whether an unsure repair has
        worked. The names are as they were typed.
        """
        names = set[str]()
        for repair in self._actions(self.repairs, REPAIRS):
            if repair.success < 1:
                names.update(repair.mends)
        for figures in self.tests.figures.values():
            checks = figures.get("checks") if isinstance(figures, Mapping) else None
            if isinstance(checks, str):
                names.add(checks)  # it may be one name that does not parse, as with spaces
                with suppress(InputError):  # `joined` names the fault
                    names.update(parse_formula(checks).names)
        return names

    def joined(self, scenario: Scenario) -> Scenario:
        """`scenario` with these actions, set-ups and sites, all checked against each other."""
        if isinstance(scenario.problem, Network):
            actions = list(self._network_actions(scenario.problem))
        else:
            actions = list(self._matrix_actions(scenario))
        access = Access(self._timed_setups(scenario), self._timed_routes(scenario), self.base)
        setups = Spellings(access.setups)
        route_ends = [site for route in access.routes for site in route.between]
        sites = Spellings(site for site in (access.base, *route_ends) if site)

        notes = scenario.notes
        if not sites.names and any(work.site for work in (*scenario.parts, *actions)):
            notes += ("Sites are named, but no [sites] table gives routes, so they are not used.",)
        scenario = replace(
            scenario,
            parts=tuple(_respelled(part, setups, sites) for part in scenario.parts),
            other_actions=tuple(_respelled(action, setups, sites) for action in actions),
            access=access,
            notes=notes,
        )
        # A part's replacement needs all that its test does, so checking one checks both.
        parts = zip(scenario.problem.names, scenario.parts, strict=False)
        replacements = [part.replacement(name) for name, part in parts if part.needs or part.site]
        access.check([*replacements, *scenario.other_actions])
        return scenario

    def _network_actions(self, network: Network) -> Iterator[Action]:
        """The section tests and the repairs, with switches spelled as in `network`.

        A repair is dropped if it mends only idle switches, on which the circuit does not depend.
        """
        switches = Spellings([*network.names, *network.idle])
        tests = self._actions(self.tests, TESTS)
        repairs = self._actions(self.repairs, REPAIRS)
        _refuse_taken_names(switches, "switch", [*tests, *repairs])
        for test in tests:
            yield changed(test, checks=format_formula(self._section(test, switches)))
        for repair in repairs:
            mended = self._mended(repair, switches, "switch")
            relevant = tuple(name for name in mended if name not in network.idle)
            if relevant:
                yield changed(repair, mends=relevant)

    def _matrix_actions(self, scenario: Scenario) -> Iterator[Action]:
        """A D-matrix's own actions, which already hold what `[tests]` says, and the repairs."""
        yield from scenario.other_actions
        units = Spellings(name for action in scenario.other_actions for name in action.mends)
        repairs = self._actions(self.repairs, REPAIRS)
        _refuse_taken_names(Spellings(scenario.problem.names), "test", repairs)
        for repair in repairs:
            yield changed(repair, mends=self._mended(repair, units, "unit"))

    def _actions(self, entries: Entries, kind: EntryKind) -> list[Action]:
        actions: list[Action] = []
        for name, stated in entries.figures.items():
            with located(entries.place(kind.noun, name)):
                actions.append(described_action(name, stated, kind))
                if "cost" not in stated:
                    raise InputError("it has no cost; add one, which may be 0")
        return actions

    def _section(self, test: Action, switches: Spellings) -> Formula:
        """The expression that a section test reads, over the network's spelling of the switches."""
        with located(self.tests.place("test", test.name)):
            if not test.checks:
                raise InputError('it checks nothing; add what it reads, as checks = "(AND a b)"')
            with located("checks"):
                single_switch = switches(test.checks)
                if single_switch in switches.names:
                    return Formula((single_switch,), (), 0)
                section = parse_formula(test.checks)
                names = tuple(switches.known(name, "switch") for name in section.names)
                # Two spellings may have become one switch.
                return parse_formula(format_formula(replace(section, names=names)))

    def _mended(self, repair: Action, parts: Spellings, noun: str) -> tuple[str, ...]:
        """The parts that a repair closes, each once. `noun` is what a message calls a part."""
        with located(self.repairs.place("repair", repair.name)):
            if not repair.mends:
                raise InputError('it mends nothing; add what it closes, as mends = ["a", "b"]')
            with located("mends"):
                return tuple(dict.fromkeys(parts.known(name, noun) for name in repair.mends))

    def _timed_setups(self, scenario: Scenario) -> dict[str, Setup]:
        """The set-ups that `scenario` has from a D-matrix, overlaid with those of `[setups]`."""
        setups = dict(scenario.access.setups)
        for typed_name, figures in self.setups.figures.items():
            with located(self.setups.place("set-up", typed_name)):
                name = Spellings(scenario.access.setups)(typed_name)
                if isinstance(figures, dict):
                    figures = msgspec.to_builtins(setups.get(name, Setup())) | figures
                setups[name] = _with_checked_price(validated(figures, Setup))
        spelling = Spellings(setups)
        for name, setup in setups.items():
            needs = tuple(map(spelling, setup.needs))
            setups[name] = _with_duration(changed(setup, needs=needs), scenario.units)
        return setups

    def _timed_routes(self, scenario: Scenario) -> tuple[Route, ...]:
        """The routes, with each site spelled as at its first mention."""
        first_spelling = {folded(self.base): self.base} if self.base else {}
        routes: list[Route] = []
        for route in self.routes:
            one, other = (first_spelling.setdefault(folded(site), site) for site in route.between)
            routes.append(_with_duration(changed(route, between=(one, other)), scenario.units))
        return tuple(routes)


def described_action(name: str, stated: Any, kind: EntryKind) -> Action:
    """The checked test or repair with the keys `stated`. `kind` says which of the two it is."""
    if isinstance(stated, Mapping):
        refuse_unknown(stated, kind.keys)
        stated = {**stated, "name": name, "verb": kind.noun}
    action = _with_checked_price(validated(stated, Action))
    for key in "success", "false_alarm", "miss":
        check_range(key, getattr(action, key), 0, 1)
    return action


def _respelled(work: Located, setups: Spellings, sites: Spellings) -> Located:
    """`work` with the known spellings of its set-ups and site. Without routes it has no site."""
    if not (work.needs or work.site):
        return work
    site = sites(work.site) if work.site and sites.names else None
    return changed(work, needs=tuple(map(setups, work.needs)), site=site)


def _with_duration(work: Priced, units: Units) -> Priced:
    """`work` with a duration: if none is stated and costs are times, its cost is its duration."""
    if work.duration is not None:
        return work
    return changed(work, duration=units.time_of(work.cost))


def _with_checked_price(work: Priced) -> Priced:
    check_range("cost", work.cost)
    check_range("duration", work.duration or 0)
    return work


def _refuse_taken_names(known: Spellings, noun: str, actions: list[Action]) -> None:
    """Refuse an action named like an earlier one, or like one of `known`, which are `noun`s."""
    verb_by_name: dict[str, str] = {}
    for action in actions:
        is_known = known(action.name) in known.names
        owner = noun if is_known else verb_by_name.get(folded(action.name))
        if owner:
            raise InputError(
                f"{action.verb} {action.name}: a {owner} has that name too; rename one"
            )
        verb_by_name[folded(action.name)] = action.verb
