"""What both fault-tree formats describe: basic events that combine through gates into a top event.

A fault tree says when a system fails, and a circuit says when it works, so each is the Boolean dual
of the other. By De Morgan's laws AND and OR change places, and "at least k of n fail" becomes "at
least n − k + 1 of n work".
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from math import inf
from typing import NamedTuple, TypeVar

from ..networks.errors import InputError, located, some_of, suggestion
from ..networks.formula import Formula, Gate, Operator
from ..networks.units import Units
from .measures import read_figure
from .tree_laws import Life

Node = TypeVar("Node", bound=Hashable)
Value = TypeVar("Value")

_LONGEST_CYCLE_SHOWN = 29
"""A message shows only the first 20 and the last 5 names of a longer cycle."""


class TimeNeededError(InputError):
    """A probability depends on a mission time that was not given. The message is its place."""


class Mission(NamedTuple):
    """When the chances of a tree are wanted."""

    time: float | str | None = None
    """The mission time. A bare number is in the unit of the tree."""
    unit: str = "h"
    """The scenario's unit of time, which is also that of a tree that names none."""
    is_endless: bool = False
    """Whether parts fail and are repaired without end, so that only their mean times count."""

    def time_in(self, unit: str) -> float | None:
        """The mission time in `unit`, which is the tree's. None if none was given."""
        time = self.time
        if time is None:
            return None
        if isinstance(time, str):
            with located("the mission time"):
                time = read_figure("mission_time", time, Units(time=unit))
        if not 0 <= time < inf:
            raise InputError(f"the mission time is {time:g}; give a finite time of 0 or more")
        return time


class FaultTree(NamedTuple):
    """A fault tree as it was read, before it is joined to a switch table."""

    formula: Formula
    """The circuit that is closed unless the top event occurs, with switches by first mention."""
    listed: list[str]
    """Every basic event of the file, in its order, whether the top event uses it or not."""
    probability: Callable[[str], float | None]
    """Gives the chance of a basic event, or None if the file has none. It works on demand."""
    life: Callable[[str], Life | None]
    """Gives the mean times of a basic event in the scenario's unit, or None if it has none."""
    notes: list[str]
    """What was assumed or left aside. `probability` may add to them."""


class TreeBuilder:
    """Takes a tree in terms of failures, and writes its dual: the circuit that stays closed.

    Each method returns an event, which is a node of the formula that is open when the event occurs:
    `i` for switch i, or `~g` for gate g.
    """

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._gates: list[Gate] = []

    def basic_event(self, name: str) -> int:
        return self._numbers.setdefault(name, len(self._numbers))

    def constant(self, occurs: bool) -> int:
        """An event that always or never occurs. An OR of nothing is open, and an AND closed."""
        return self._add(Gate(Operator.OR if occurs else Operator.AND, ()))

    def negation(self, event: int) -> int:
        return self._add(Gate(Operator.NOT, (event,)))

    def at_least(self, count: int, events: Sequence[int]) -> int:
        """The event that at least `count` of `events` occur."""
        if not 0 < count <= len(events):
            return self.constant(count <= 0)
        if count in (1, len(events)):
            return self._add(Gate(Operator.AND if count == 1 else Operator.OR, tuple(events)))
        return self._add(Gate(Operator.ATLEAST, tuple(events), len(events) - count + 1))

    def between(self, fewest: int, most: int, events: Sequence[int]) -> int:
        """The event that from `fewest` to `most` of `events` occur."""
        too_many = self.at_least(most + 1, events)
        return self.at_least(2, [self.at_least(fewest, events), self.negation(too_many)])

    def formula(self, top: int) -> Formula:
        return Formula(tuple(self._numbers), tuple(self._gates), top)

    def _add(self, gate: Gate) -> int:
        self._gates.append(gate)
        return ~(len(self._gates) - 1)


def evaluate(
    top: Node,
    inputs_of: Callable[[Node], Sequence[Node]],
    combine: Callable[[Node, list[Value]], Value],
    name_of: Callable[[Node], str | None],
    values: dict[Node, Value],
) -> Value:
    """The value of `top` in a directed acyclic graph, by depth-first search with a stack.

    A node's value is `combine(node, the values of inputs_of(node))`. `values` holds those that are
    known, and gains each new one. A cycle is refused, and `name_of` names its nodes for the
    message.
    """
    path: dict[Node, None] = {}  # the nodes that have been entered and not yet left, in order
    # A node is on the stack twice: with None to be entered, and with its inputs to be left.
    pending: list[tuple[Node, Sequence[Node] | None]] = [(top, None)]
    while pending:
        node, inputs = pending.pop()
        if inputs is not None:
            del path[node]
            values[node] = combine(node, [values[each] for each in inputs])
        elif node in path:
            entered = list(path)
            cycle = [*entered[entered.index(node) :], node]
            raise _cycle_error([name for name in map(name_of, cycle) if name is not None])
        elif node not in values:
            path[node] = None
            inputs = inputs_of(node)
            pending.append((node, inputs))
            pending += [(each, None) for each in reversed(inputs)]
    return values[top]


def _cycle_error(names: list[str]) -> InputError:
    shown = names if len(names) <= _LONGEST_CYCLE_SHOWN else [*names[:20], "…", *names[-5:]]
    return InputError(f"the model has a cycle: {' → '.join(shown)}; remove one of its links")


def named_top(name: str, gates: Collection[str]) -> str:
    """The user's choice of a top event, which must be one of `gates`."""
    if name not in gates:
        raise InputError(f"there is no gate {name!r} to take as the top; {suggestion(name, gates)}")
    return name


def unused_note(names: Iterable[str]) -> list[str]:
    """A note on the events that the top event does not use, in a list. Empty if there are none."""
    unused = list(names)
    return [f"The top event does not use {some_of(unused)}."] if unused else []


def file_marks(names: Sequence[object]) -> list[str]:
    """What follows a line's number, to tell which of a model's files it is in."""
    return [f" of {name}" if len(names) > 1 else "" for name in names]
