"""Match the names that a user types to known names, whatever their letter case or spacing.

An exact match always counts. A match apart from case and spacing counts only if it is unique.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import TypeVar

from ..networks.errors import InputError, some_of, suggestion
from ..networks.text import folded

Entry = TypeVar("Entry")


class Spellings:
    """Some known names. Called with a name as it was typed, it gives the known spelling."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = dict.fromkeys(names)

    def __call__(self, name: str) -> str:
        """`name` as it is spelled here, or unchanged if it is not known."""
        return name if name in self.names else self._by_folded.get(folded(name), name)

    def known(self, name: str, noun: str) -> str:
        """The known spelling of `name`, which must have one. `noun` is what a message calls it."""
        spelled = self(name)
        if spelled not in self.names:
            raise InputError(f"there is no {noun} {name!r}; {suggestion(name, self.names)}")
        return spelled

    @cached_property
    def _by_folded(self) -> dict[str, str]:
        return _by_unique_folded_form(self.names)


def matched(names: tuple[str, ...], table: Mapping[str, Entry]) -> dict[str, Entry]:
    """The switch table `table`, with each name spelled as in the network's `names`.

    A row is respelled only to a name that has no row of its own, and a row that matches none is
    refused.
    """
    known = set(names)
    absent = [name for name in names if name not in table]
    unclaimed = _by_unique_folded_form(absent)
    parts: dict[str, Entry] = {}
    for name, part in table.items():
        if name in known:
            parts[name] = part
        elif folded(name) in unclaimed:
            parts[unclaimed.pop(folded(name))] = part
        elif absent:
            raise InputError(
                f"the switch table has {name!r}, which is not in the network, and lacks "
                f"{some_of(absent)}; {suggestion(name, absent)}"
            )
        else:
            raise InputError(
                f"the switch table has {name!r}, which is not in the network; remove it"
            )
    return parts


def _by_unique_folded_form(names: Collection[str]) -> dict[str, str]:
    """Each name by its form without case or spacing, unless another name has that form too."""
    counts = Counter(map(folded, names))
    return {folded(name): name for name in names if counts[folded(name)] == 1}
