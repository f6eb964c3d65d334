"""The user's own headings for our keys, as given by `--column KEY=HEADING` or under `[columns]`."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from ..networks.errors import InputError, suggestion
from ..networks.text import folded

IGNORE = "ignore"
"""The key for a column that is not to be read."""

Columns: TypeAlias = Mapping[str, str | Sequence[str]]
"""The heading of each key, as in {"mtbf (y)": "Life", "ignore": ["Weight", "Cost centre"]}."""

_KEY_AND_UNIT = re.compile(r"(?P<key>.*?)\s*(?:\((?P<unit>.*)\))?", re.DOTALL)
"""Splits "mtbf (y)" into the key "mtbf" and the unit "y". The unit may be absent."""


class NamedColumn(NamedTuple):
    """A heading of the user's, and the key that the user says it means."""

    heading: str
    key: str
    unit: str
    """The unit that the user wrote after the key, if any."""


class ColumnNames:
    """What the user says that some headings mean. Case and spacing do not count."""

    def __init__(self, columns: Columns | None = None) -> None:
        self._named: dict[str, NamedColumn] = {}
        if not isinstance(columns, Mapping | None):
            raise InputError('columns: give each key its heading, as in mtbf = "Life"')
        for typed_key, headings in (columns or {}).items():
            parts = _KEY_AND_UNIT.fullmatch(str(typed_key).strip())
            assert parts is not None
            key = "_".join(parts["key"].casefold().split())
            listed = headings if isinstance(headings, list | tuple) else [headings]
            for heading in listed:
                if not isinstance(heading, str) or not heading.strip():
                    raise InputError(f"columns: {typed_key} has no heading; give one as text")
                named = NamedColumn(heading, key, parts["unit"] or "")
                earlier = self._named.setdefault(folded(heading), named)
                if earlier.key != key:
                    raise InputError(
                        f"columns: {heading!r} is named as {earlier.key} and as {key}; keep one"
                    )

    def __iter__(self) -> Iterator[NamedColumn]:
        return iter(self._named.values())

    def get(self, heading: str) -> NamedColumn | None:
        return self._named.get(folded(heading)) if self._named else None

    def ignored(self, header: Iterable[str]) -> list[str]:
        """The headings of `header` that are to be ignored."""
        names = [(cell, self.get(cell)) for cell in header]
        return [cell for cell, named in names if named and named.key == IGNORE]

    def check_keys(self, keys: Collection[str]) -> None:
        """Refuse a key that is not one of `keys`."""
        known = [*keys, IGNORE]
        for named in self._named.values():
            if named.key not in known:
                mend = suggestion(named.key, known)
                raise InputError(f"columns: there is no key {named.key!r}; {mend}")

    def check_headings(self, headings: Collection[str]) -> None:
        """Refuse a heading that is not among `headings`, which are those of all tables read."""
        present = set(map(folded, headings))
        for heading, named in self._named.items():
            if heading not in present:
                mend = suggestion(named.heading, headings) if headings else "no table was read"
                raise InputError(f"columns: no column is headed {named.heading!r}; {mend}")


def merged_columns(beneath: Columns, over: Columns | None) -> dict[str, str | list[str]]:
    """Both sets of names. `over` has the last word on each heading and each key that it names."""
    newer = ColumnNames(over)
    keys = {named.key for named in newer} - {IGNORE}
    older = ColumnNames(beneath)
    kept = [named for named in older if not newer.get(named.heading) and named.key not in keys]
    merged: dict[str, list[str]] = {}
    for named in (*kept, *newer):
        key = f"{named.key} ({named.unit})" if named.unit else named.key
        merged.setdefault(key, []).append(named.heading)
    return dict(merged)
