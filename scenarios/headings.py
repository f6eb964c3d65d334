"""Work out which key a column's heading means, and which unit it states.

A heading is read as the longest known phrase at its start, and then a rest that must be a unit:
"Mean time to repair (min)" is the key `mttr` in min. The phrases are in `heading_words.py`.
"""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple, TypeAlias
from unicodedata import normalize

from .column_names import ColumnNames
from .heading_words import EVERYDAY_HEADINGS, KEY_HEADINGS, headings_of, split_camel_case
from .lengths import length_unit
from .measures import DIMENSIONS
from .named_units import bare_unit, named_unit
from .unit_names import read_unit

_MOMENT_KEYS = "opened", "closed"
"""The keys of a ticket log that hold a moment, which may be a number in some unit of time."""
_LONGEST_PHRASE = 6
"""The most words at the start of a heading that are tried as a known phrase."""
_TEMPERATURE = re.compile(r"^(@|at )\s*-?\d+\s*°?\s*C\b")
"""The condition in "MTBF @25C (h)", which is no part of the unit."""
_WORD = re.compile(r"[^\W_]+")
"""A run of letters and digits. An underscore ends it."""
_LEADING_WORD = re.compile(r"[(\[, ]*([^\W_]+)[)\], ]*")
"""The first word of "(MTTR), min", with the brackets and commas around it."""


class Heading(NamedTuple):
    """What the heading of one column means."""

    key: str
    unit: str
    """The unit as the heading spells it, or "" if it states none."""
    rank: int
    """Of two headings for one key, the lower is the surer. 0 is the key's own name."""


Column: TypeAlias = tuple[int, Heading]
"""The index of a column in its table, and what its heading means."""

NAMED_BY_USER = -1
"""The rank of a heading that the user has named."""


class Vocabulary:
    """The reader of the headings of one kind of table, which may have the columns `keys`.

    `synonyms` gives the headings of some keys, surest first and with ", " between them, in place of
    those in `KEY_HEADINGS`. The user's own `names` come before any heading.
    """

    def __init__(
        self,
        keys: Collection[str],
        synonyms: Mapping[str, str] | None = None,
        names: ColumnNames | None = None,
    ) -> None:
        self.keys = keys
        self.names = names or ColumnNames()
        phrases = {**KEY_HEADINGS, **(synonyms or {})}
        self._meanings: dict[str, tuple[str, int]] = {}
        """The key and the rank of each phrase, with and without the spaces between its words."""
        for key in keys:
            for rank, phrase in enumerate([key, *headings_of(key, phrases)]):
                if words := _WORD.findall(phrase):
                    self._meanings[" ".join(words)] = key, rank
                    self._meanings.setdefault("".join(words), (key, rank))

    def read(self, heading: str) -> Heading | None:
        """What `heading` means: "MTTR, min" is mttr in min, and "Cost centre" is nothing of ours.

        Text that is set off as a unit is taken as one, to be refused if it is not understood.
        """
        if named := self.names.get(heading):
            if named.key not in self.keys:
                return None
            words = " ".join(split_camel_case(named.heading).replace("_", " ").split())
            return Heading(named.key, named_unit(named, words), NAMED_BY_USER)
        text = normalize("NFC", heading).strip(" *:#\n")
        return self._read_words(text) or self._read_words(split_camel_case(text))

    def _read_words(self, text: str) -> Heading | None:
        """The meaning of the longest known phrase that starts `text`, if the rest is a unit."""
        if "length" in self.keys:
            unit = length_unit(text)
            if unit is not None:
                return Heading("length", unit, 0 if "length" in text.casefold() else 1)
        leading_unit = "%" if text.startswith("%") else ""  # as in "% availability"
        text = text.removeprefix("%")
        words = list(_WORD.finditer(text))[:_LONGEST_PHRASE]
        for count in range(len(words), 0, -1):
            phrase = " ".join(word[0].casefold() for word in words[:count])
            if phrase in self._meanings:
                key, rank = self._meanings[phrase]
                rest = self._without_abbreviation(text[words[count - 1].end() :], key)
                if key in DIMENSIONS:
                    unit = _unit_of_figure(key, phrase, leading_unit, rest)
                else:
                    unit = _note_of_text_column(key, rest)
                return None if unit is None else Heading(key, unit, rank)
        return None

    def ranked(self, cells: list[str]) -> list[Column]:
        """The columns of the header `cells` that mean a key, the surest first."""
        headings = enumerate(map(self.read, cells))
        known = [(column, heading) for column, heading in headings if heading]
        return sorted(known, key=lambda each: each[1].rank)

    def columns(self, cells: list[str]) -> dict[str, Column]:
        """The place and heading of each key in a header. Of several, the surest counts."""
        return {heading.key: (at, heading) for at, heading in reversed(self.ranked(cells))}

    def _without_abbreviation(self, rest: str, key: str) -> str:
        """The rest of "Failure rate λ (1/h)" or "Mean time to repair (MTTR)", less the symbol.

        "FIT" and "FPMH" stay, because they are units as well as names of their keys.
        """
        rest = rest.lstrip(" \n_)]")
        if first := _LEADING_WORD.match(rest):
            word = first[1].casefold()
            repeats_key = word in self._meanings and self._meanings[word][0] == key
            if repeats_key and key != "fit" and word != "fpmh":
                return rest[first.end() :]
        return rest.replace("_", " ")


def _is_set_off(rest: str) -> bool:
    """Whether the rest of a heading is empty, or begins with a bracket or a comma."""
    return rest[:1] in ("", "(", "[", ",")


def _unit_of_figure(key: str, phrase: str, leading_unit: str, rest: str) -> str | None:
    """The unit in a heading of a numeric key. None if `rest` makes the heading mean another thing.

    The heading is `leading_unit`, then the known `phrase`, and then `rest`.
    """
    unit = leading_unit + bare_unit(_TEMPERATURE.sub("", rest).strip(), key)
    if phrase == "fpmh":  # failures per million hours: the phrase is its own unit
        unit = unit or "FPMH"
    if phrase == "failures" and not unit:  # a count, and not a rate
        return None
    is_introduced = phrase not in EVERYDAY_HEADINGS and rest.startswith(("/ ", "in ", "per "))
    return unit if _is_set_off(rest) or is_introduced or read_unit(unit) else None


def _note_of_text_column(key: str, rest: str) -> str | None:
    """The "UTC" of "Opened (UTC)". None if `rest` makes the heading mean another thing."""
    if _is_set_off(rest) or rest == "?" or (key in _MOMENT_KEYS and read_unit(rest)):
        return rest.strip("()[],? ")
    return None
