"""The base of all switch networks: sequential testing of a Boolean function.

Each switch is closed with chance p and open with chance q, independently of the others. Testing a
switch shows which, at a cost. The job is to learn whether the whole circuit is closed, which it is
with chance P, or open, with chance Q. Subclasses hold the function in a form that suits its shape.
"""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from .arrays import Bools, Floats, Ints, Worlds, read_only
from .errors import InputError
from .formula import Circuit, Formula, Operator
from .guidance import Guidance
from .labelled import in_order, spread
from .polish import format_formula
from .problem import PlainProblem, Problem
from .process import State
from .record_format import NetworkRecord, circuit_record
from .text import one_line
from .verdict import Verdict
from .wording import Belief, Way, Wording

OPEN, CLOSED = 0, 1
OUTCOMES = "open", "closed"
"""The outcomes of testing a switch."""

VERDICTS = Verdict("open"), Verdict("closed")
"""The verdicts on a circuit, indexed by `OPEN` and `CLOSED`."""

FEW_SWITCHES = 10
"""With no more useful tests than this, a search can weigh both verdicts when tests are skipped."""

MAX_COST = 1e100
"""Keeps sums and products of costs finite."""

PerSwitch = ArrayLike | Mapping[str, float]
"""One number for all switches, a number for each in order, or a dict or Series by name."""


class Figures(NamedTuple):
    """Each switch's chance of being closed, of being open, and its cost to test.

    p and q are both kept, as 1 - p loses a q of 1e-17.
    """

    p: Floats
    q: Floats
    costs: Floats

    def take(self, switches: Sequence[int] | Ints) -> "Figures":
        chosen = np.asarray(switches, np.intp)
        return Figures(self.p[chosen], self.q[chosen], self.costs[chosen])


class Odds(NamedTuple):
    """P, Q, and each switch's Birnbaum importance H: the slope of P in that switch's p."""

    p_closed: float
    p_open: float
    birnbaum: Floats


class Network(PlainProblem[State]):
    """Is the circuit closed? A test is a switch, and switches are independent."""

    p: Floats
    q: Floats

    circuit: Circuit | None = None
    """The graph, if the network was given as one."""

    idle: Mapping[str, tuple[float, float, float]] = {}
    """p, q and cost of the switches that were written but dropped, because they never matter."""

    aim: Verdict | None = None
    """Set if this is what skipped tests left of another network, and shows only this of it."""

    is_evasive: ClassVar[bool] = False
    """Whether some outcomes make any plan test every switch, as Banks's Theorem II shows."""

    def __init__(
        self, names: tuple[str, ...], figures: Figures, listed: Sequence[int] | None = None
    ) -> None:
        self.names = names
        self.listed = range(len(names)) if listed is None else listed
        self._set_figures(figures)

    @cached_property
    @abstractmethod
    def formula(self) -> Formula:
        """The network's structure, over `names`."""

    @abstractmethod
    def odds_at(self, state: State) -> Odds:
        """The odds in `state`. A switch that no longer matters has importance 0."""

    @abstractmethod
    def is_closed(self, worlds: Worlds) -> Bools:
        """Whether the circuit is closed in each world."""

    @abstractmethod
    def remainder(self, state: State) -> "Network":
        """The simplified network that is left in a state with no verdict."""

    @cached_property
    def odds(self) -> Odds:
        return self.odds_at(self.start)

    @property
    def decision_order(self) -> Sequence[int]:
        """An order of the switches in which a decision diagram stays small. The last written come
        first, so that sections which all start at the first switch share their nodes."""
        return range(len(self.names) - 1, -1, -1)

    @property
    def figures(self) -> Figures:
        return Figures(self.p, self.q, self.costs)

    def _as_worlds(self, given: Any) -> Worlds:
        """A caller's worlds as rows in the order of `names`: 1 is closed, and 0 is open."""
        if isinstance(given, np.ndarray) and given.shape[1:] == (len(self.names),):
            return given
        ordered = in_order(self.names, "outcome", given)
        was_labelled = ordered is not given  # then it has a row for each switch, not each world
        worlds = np.atleast_2d(np.transpose(ordered) if was_labelled else given)
        if worlds.shape[1:] != (len(self.names),) or not np.isin(worlds, (OPEN, CLOSED)).all():
            raise InputError(f"a world is 0 or 1 for each of {len(self.names)} switches")
        return worlds.astype(np.uint8)

    def outcomes(self, test: int) -> Sequence[str]:
        return OUTCOMES

    def chances(self, state: State, test: int) -> Sequence[float]:
        test, _ = self._numbered(test, OPEN)
        return self.q[test], self.p[test]

    def _numbered(self, test: Any, outcome: Any) -> tuple[int, int]:
        # Searches call this at every step, and always with plain numbers.
        if type(test) is type(outcome) is int and 0 <= outcome < 2 and 0 <= test < len(self.names):
            return test, outcome
        return self.actions.numbered(test, outcome)

    def worst_floor(self, state: State) -> float:
        """In an evasive network the dearest incident tests every switch, if it can happen."""
        if not self.is_evasive:
            return 0.0
        live = list(self.useful_tests(state))
        return float(self.costs[live].sum()) if (self.p * self.q)[live].all() else 0.0

    def fixed_chances(self) -> Floats:
        return np.column_stack((self.q, self.p))

    @property
    def wording(self) -> Wording:
        return _NetworkWording(self)

    @property
    def guidance(self) -> Guidance:
        return _NetworkGuidance(self)

    def joined(self, operator: Operator, parts: "list[Network]") -> "Network":
        """One gate over several remainders. Only a network that may hold a NOT needs this."""
        raise NotImplementedError

    def to_record(self) -> dict[str, Any]:
        p, q, costs = (values.tolist() for values in self.figures)
        record = NetworkRecord(self.names, p, q, costs, [int(switch) for switch in self.listed])
        if self.circuit and self.circuit.is_mesh and self.circuit.names == self.names:
            record.circuit = circuit_record(self.circuit)
        if record.circuit is None:
            record.gates = [
                (gate.operator, gate.inputs, gate.needed) for gate in self.formula.gates
            ]
            record.root = self.formula.root
        return msgspec.to_builtins(record)

    def draw(self, rng: np.random.Generator, count: int) -> Worlds:
        return (rng.random((count, len(self.names))) >= self.q).view(np.uint8)

    def with_figures(self, figures: Figures) -> Self:
        """The same network, with the same states, under other figures."""
        other = copy(self)
        with suppress(AttributeError):
            del other.odds
        other._set_figures(figures)
        return other

    def with_costs(self, costs: PerSwitch) -> Self:
        return self.with_figures(Figures(self.p, self.q, spread(self.names, "cost", costs)))

    def _set_figures(self, figures: Figures) -> None:
        self.p = read_only(spread(self.names, "p", figures.p))
        self.q = read_only(spread(self.names, "q", figures.q))
        self.costs = read_only(spread(self.names, "cost", figures.costs))
        self._check_range("p", self.p, 1)
        self._check_range("q", self.q, 1)
        self._check_range("cost", self.costs, MAX_COST)

    def _check_range(self, label: str, values: Floats, most: float) -> None:
        is_in_range = (values >= 0) & (values <= most)  # false for NaN too
        if not is_in_range.all():
            switch = int(np.argmin(is_in_range))
            raise InputError(
                f"switch {self.names[switch]}: {label} = {values[switch]:g}; "
                f"write a number from 0 to {most:g}"
            )

    def __str__(self) -> str:
        return format_formula(self.formula)

    @property
    def shape(self) -> str:
        return "general network"

    def in_brief(self, most: int) -> str:
        """The expression, cut after about `most` words. A mesh is described by its graph."""
        if self.circuit and self.circuit.is_mesh:
            edges = self.circuit.edges
            source, sink = self.circuit.terminals
            sites = len({end for edge in edges for end in edge[:2]})
            return f"{source} to {sink}, through a mesh of {sites:,} sites and {len(edges):,} links"
        return format_formula(self.formula, most=most)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {one_line(self.in_brief(60))}>"


class _NetworkWording(Wording):
    def __init__(self, network: Network) -> None:
        self._network = network

    @property
    def purpose(self) -> str:
        return "learn if the circuit is closed"

    @property
    def aim(self) -> Verdict | None:
        return self._network.aim

    def conclusion(self, verdict: Verdict) -> str:
        return f"the circuit is {verdict}"

    def example(self, state: Any, way: Way) -> str:
        return only_open(self._network.names[test] for _, test, outcome in way if outcome == OPEN)

    def beliefs(self, state: Any) -> list[Belief]:
        closed, opened, _ = self._network.odds_at(state)
        return [Belief("closed", closed), Belief("open", opened)]


class _Reachable(NamedTuple):
    """A verdict that can still be shown although some switches cannot be tested."""

    verdict: Verdict
    chance: float
    """The chance that it will be shown."""
    network: Network
    """It has the verdict just when the circuit has it whatever the skipped switches are."""


class _NetworkGuidance(Guidance[Network]):
    def relevant(self, known: Mapping[str, str]) -> Mapping[str, str]:
        idle = self.problem.idle
        for name in known.keys() & idle.keys():
            if str(known[name]).strip().casefold() not in OUTCOMES:
                raise InputError(
                    f"{known[name]!r} is not an outcome of {name}; write open or closed"
                )
        return {name: known[name] for name in known if name not in idle}

    def needed(self, test: int) -> str:
        is_useful = self.problem.is_useful(self.problem.start, test)
        return "the circuit may hang on its switch" if is_useful else ""

    def within_reach(self, state: Any, skipped: frozenset[int]) -> bool:
        return bool(self.problem.verdict(state) or self._reachable(state, sorted(skipped)))

    def without(self, state: Any, tests: frozenset[int]) -> Network | None:
        """The network that shows the likelier verdict without `tests`.

        None if no verdict can be shown, or so few switches are left that a search can weigh both.
        """
        if len(self.problem.useful_tests(state)) <= FEW_SWITCHES:
            return None
        reachable = self._reachable(state, sorted(tests))
        if not reachable:
            return None
        likelier = reachable[0]
        network = copy(likelier.network)
        network.aim = likelier.verdict if len(reachable) > 1 else None
        return network

    def _reachable(self, state: Any, skipped: Sequence[int]) -> list[_Reachable]:
        """The verdicts that can be shown without testing `skipped`, the likelier first.

        A verdict is shown if it holds however the skipped switches stand. For "closed" that is
        the AND of the worst cases, and "open" is shown when their OR is open.
        """
        whole = self.problem
        found: list[_Reachable] = []
        for aim, opposite in (CLOSED, OPEN), (OPEN, CLOSED):
            cases = self._worst_cases(state, skipped, aim)
            if any(whole.verdict(case) == VERDICTS[opposite] for case in cases):
                continue
            parts = [whole.remainder(case) for case in cases if whole.verdict(case) is None]
            if not parts:
                continue
            operator = Operator.AND if aim == CLOSED else Operator.OR
            network = parts[0] if len(parts) == 1 else whole.joined(operator, parts)
            if network.verdict(network.start) is None:
                chance = network.odds.p_closed if aim == CLOSED else network.odds.p_open
                found.append(_Reachable(VERDICTS[aim], chance, network))
        return sorted(found, key=lambda reachable: -reachable.chance)

    def _worst_cases(self, state: Any, skipped: Sequence[int], aim: int) -> list[Any]:
        """The states in which each skipped switch is set against the outcome `aim`.

        A switch that stands both plain and negated is set both ways, so there may be several.
        """
        network = self.problem
        cases: list[Any] = [state]
        for switch in skipped:
            senses = sorted(network.formula.senses[switch])
            outcomes = [aim if negated else 1 - aim for negated in senses]
            after = [network.after(case, switch, each) for case in cases for each in outcomes]
            cases = list(dict.fromkeys(after))
        return cases


def network_of(problem: Problem) -> Network | None:
    """The network that `problem` is, with or without field work. None if it is not one."""
    return problem.plain if isinstance(problem.plain, Network) else None


def only_open(names: Iterable[str]) -> str:
    """The world in which just these switches are open, in words."""
    opened = " and ".join(dict.fromkeys(names))
    return f"only {opened} open" if opened else "every switch closed"


def figures_for(
    names: Sequence[str], p: PerSwitch | None, q: PerSwitch | None, costs: PerSwitch
) -> Figures:
    """Spread the figures over `names`. Give p or q; the other follows."""
    if p is not None and q is None:
        closed = spread(names, "p", p)
        return Figures(closed, 1 - closed, spread(names, "cost", costs))
    if q is not None and p is None:
        opened = spread(names, "q", q)
        return Figures(1 - opened, opened, spread(names, "cost", costs))
    raise InputError("give either p, the chance of being closed, or q, the chance of being open")
