"""A circuit as the user wrote it, before any figures: gates over named switches."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple


class Operator(Enum):
    AND = "AND"
    OR = "OR"
    ATLEAST = "ATLEAST"
    NOT = "NOT"


class Gate(NamedTuple):
    """An AND of nothing is always closed, and an OR of nothing is always open."""

    operator: Operator
    inputs: tuple[int, ...]
    needed: int = 0
    """How many inputs an ATLEAST gate needs closed."""


@dataclass(frozen=True)
class Formula:
    """Gates in a flat list, so that no work on them recurses.

    An input, or the root, is `i` for switch `names[i]` and `~g` for `gates[g]`. Every gate comes
    after its inputs. Switches and gates may be inputs to several gates.
    """

    names: tuple[str, ...]
    gates: tuple[Gate, ...]
    root: int

    @property
    def is_read_once(self) -> bool:
        """Whether this is Banks's case as written: AND and OR alone, and nothing used twice."""
        used = [self.root]
        for gate in self.gates:
            if not gate.inputs or gate.operator not in (Operator.AND, Operator.OR):
                return False
            used += gate.inputs
        return len(used) == len(set(used)) == len(self.names) + len(self.gates)
