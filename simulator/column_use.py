"""A record of how the columns of a user's table were read, so that outputs can say so.

The readers in `scenarios` make these, and a scenario keeps them. A *heading* is what the user wrote
above a column, and its *key* is the name of the figure that it was read as, such as "mtbf". In a
D-matrix, every column of readings has the key "test".
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ..networks.errors import some_of


class TakenColumn(NamedTuple):
    """A column's heading as the user wrote it, and the key that it was read as."""

    heading: str
    key: str
    detail: str = ""
    """Words that follow the key, such as "in min"."""

    def __str__(self) -> str:
        meaning = f"{self.key} {self.detail}".strip()
        return meaning if self.heading == self.key else f"{self.heading!r} as {meaning}"


class ColumnUse(NamedTuple):
    """What was made of each column of one table, or of each attribute of a graph file.

    >>> taken = {0: ("part", ""), 1: ("mtbf", "in y")}
    >>> use = ColumnUse.of("parts.csv", ["part", "Life (y)", "Vendor"], taken)
    >>> for line in use.lines():
    ...     print(line)
    parts.csv: read part, 'Life (y)' as mtbf in y.
    parts.csv: these columns are not used: 'Vendor'.
    """

    source: str
    """The name of the file."""
    taken: tuple[TakenColumn, ...]
    unused: tuple[str, ...] = ()
    """The headings that mean nothing to the reader."""
    ignored: tuple[str, ...] = ()
    """The headings that the user said to ignore."""

    @classmethod
    def of(
        cls,
        source: str,
        header: Sequence[str],
        taken: Mapping[int, tuple[str, str]],
        ignored: Iterable[str] = (),
    ) -> "ColumnUse":
        """The record for a table with the headings `header`.

        `taken` maps the index of each column that was read to its key and its detail. Any other
        column counts as unused, unless its heading is blank or among `ignored`.
        """
        ignored = tuple(ignored)
        columns = tuple(TakenColumn(header[at], *taken[at]) for at in sorted(taken))
        rest = (heading for at, heading in enumerate(header) if heading and at not in taken)
        unused = tuple(heading for heading in rest if heading not in ignored)
        return cls(source, columns, unused, ignored)

    @property
    def headings(self) -> tuple[str, ...]:
        return (*(column.heading for column in self.taken), *self.unused, *self.ignored)

    @property
    def notes(self) -> tuple[str, ...]:
        """The line on unused columns, if there are any."""
        if not self.unused:
            return ()
        return (f"{self.source}: these columns are not used: {some_of(map(repr, self.unused))}.",)

    @property
    def summary(self) -> str:
        """The line on the columns that were read, and on those that the user said to ignore."""
        tests = [column for column in self.taken if column.key == "test"]
        words = [str(column) for column in self.taken if column.key != "test"]
        if tests:
            words.append(f"and as tests {some_of(repr(test.heading) for test in tests)}")
        line = f"{self.source}: read {', '.join(words)}"
        if self.ignored:
            line += f"; ignored {some_of(map(repr, self.ignored))}"
        return f"{line}."

    def lines(self) -> tuple[str, ...]:
        return (self.summary, *self.notes)

    def as_json(self) -> dict[str, Any]:
        return {
            "source": self.source,
            "taken": [column._asdict() for column in self.taken],
            "unused": list(self.unused),
            "ignored": list(self.ignored),
        }
