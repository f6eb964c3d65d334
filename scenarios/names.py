"""Names that match whatever their letter case or spacing."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TypeVar

from ..networks.errors import InputError, some_of, suggestion
from ..networks.text import folded

Entry = TypeVar("Entry")


class Spellings:
    """The right spelling of each of some names."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = dict.fromkeys(names)

    def __call__(self, name: str) -> str:
        """`name` as it is spelled here, or unchanged if it is not known."""
        return name if name in self.names else self._by_folded.get(folded(name), name)

    def known(self, name: str, noun: str) -> str:
        if (spelled := self(name)) not in self.names:
            raise InputError(f"there is no {noun} {name!r}; {suggestion(name, self.names)}")
        return spelled

    @cached_property
    def _by_folded(self) -> dict[str, str]:
        alike = Counter(map(folded, self.names))
        return {folded(name): name for name in self.names if alike[folded(name)] == 1}


def matched(names: tuple[str, ...], table: Mapping[str, Entry]) -> dict[str, Entry]:
    """`table` under the network's spelling of each name, where only case or spacing differs."""
    known = set(names)
    absent = [name for name in names if name not in table]
    alike = Counter(map(folded, absent))
    spelling = {folded(name): name for name in absent if alike[folded(name)] == 1}
    parts: dict[str, Entry] = {}
    for name, part in table.items():
        if name not in known and folded(name) not in spelling:
            if absent:
                raise InputError(
                    f"the switch table has {name!r}, which is not in the network, and lacks "
                    f"{some_of(absent)}; {suggestion(name, absent)}"
                )
            raise InputError(
                f"the switch table has {name!r}, which is not in the network; remove it"
            )
        parts[name if name in known else spelling.pop(folded(name))] = part
    return parts
