"""The headings that engineers write for our keys, and the units that follow them."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple, TypeAlias
from unicodedata import normalize

from .column_names import ColumnNames
from .lengths import length_unit
from .measures import DIMENSIONS
from .named_units import bare_unit, named_unit
from .unit_names import read_unit

_SYNONYMS = {
    "name": "switch, switch name, test name, repair name, part name, component name, item name, "
    "part, component, item, element, equipment, device, module, block, basic event, event, link, "
    "test, repair, action, unit, lru, fru, tag, id",
    "p": "p closed, p working, p up, p ok, availability, reliability",
    "q": "p open, p fail, p failed, p failure, q open, unavailability, unreliability, "
    "failure probability, probability of failure, pfd",
    "mtbf": "mttf, mean time between failures, mean time between failure, mean time to failure",
    "fit": "fits, fit rate, failures in time",
    "failure_rate": "failure rates, fail rate, fault rate, λ, lambda, failures, fr, fpmh",
    "afr": "annual failure rate, annualised failure rate, annualized failure rate",
    "mttr": "mean time to repair, mean time to restore, mean repair time, repair time, "
    "time to repair, repair duration, replacement time, replace time, time to replace, swap time",
    "cost": "costs, test cost, test costs, testing cost, cost of test, cost of testing, "
    "cost to test, test price, check cost",
    "duration": "durations, test time, test times, testing time, test duration, time to test, "
    "check time, time, times",
    "part_cost": "part price, parts cost, spare price, spare cost, spares cost, spare part price, "
    "spare part cost, replacement cost, replacement price, replace cost, repair cost, swap cost, "
    "unit cost, unit price, lru cost, lru price, price",
    "site": "sites, location, locations, place, test site, test location",
    "needs": "setup, setups, set up, set ups, requires, prerequisite, prerequisites",
    "setup_cost": "setup costs, set up cost, set up costs, setup price, access cost",
    "setup_time": "setup times, set up time, set up times, setup duration, access time",
    "false_alarm": "false alarms, false alarm rate, false positive, false positive rate",
    "miss": "misses, miss rate, false negative, false negative rate",
    "success": "success rate, success probability, chance of success",
    "swap": "swappable",
    "checks": "section, covers",
    "mends": "fixes",
    "instructions": "instruction",
    "life_shape": "weibull shape",
    "from": "source, src, a end, node a, site a, from node, from site, node 1, node1",
    "to": "target, destination, dst, b end, z end, node b, site b, to node, to site, node 2, node2",
}
_MOMENTS = "opened", "closed"
_EVERYDAY = "time", "times", "price", "failures"
_CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_TEMPERATURE = re.compile(r"^(@|at )\s*-?\d+\s*°?\s*C\b")
"""The condition in "MTBF @25C (h)", which is no part of the unit."""
_WORD = re.compile(r"[^\W_]+")


class Heading(NamedTuple):
    key: str
    unit: str
    rank: int
    """Of two headings for one key, the lower is the surer. 0 is the key's own name."""


Column: TypeAlias = tuple[int, Heading]

NAMED_BY_USER = -1
"""The rank of a heading that the user has named."""


class Vocabulary:
    """The keys that one kind of table has.

    `synonyms` gives the headings of some keys, surest first and with ", " between them, in place
    of those known here. The user's own `names` come before any heading.
    """

    def __init__(
        self,
        keys: Collection[str],
        synonyms: Mapping[str, str] | None = None,
        names: ColumnNames | None = None,
    ) -> None:
        self.keys = keys
        self.names = names or ColumnNames()
        phrases = {**_SYNONYMS, **(synonyms or {})}
        self._meanings: dict[str, tuple[str, int]] = {}
        for key in keys:
            for rank, phrase in enumerate([key, *phrases.get(key, "").split(", ")]):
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
            words = " ".join(spaced(named.heading).replace("_", " ").split())
            return Heading(named.key, named_unit(named, words), NAMED_BY_USER)
        text = normalize("NFC", heading).strip(" *:#\n")
        return self._read_words(text) or self._read_words(spaced(text))

    def _read_words(self, text: str) -> Heading | None:
        if "length" in self.keys and (unit := length_unit(text)) is not None:
            return Heading("length", unit, 0 if "length" in text.casefold() else 1)
        lead, text = ("%", text[1:]) if text.startswith("%") else ("", text)
        words = list(_WORD.finditer(text))[:6]
        for count in range(len(words), 0, -1):
            phrase = " ".join(word[0].casefold() for word in words[:count])
            if phrase in self._meanings:
                key, rank = self._meanings[phrase]
                rest = self._without_echo(text[words[count - 1].end() :], key)
                is_set_off = rest[:1] in ("", "(", "[", ",")
                if key not in DIMENSIONS:
                    is_ours = is_set_off or rest == "?" or (key in _MOMENTS and read_unit(rest))
                    return Heading(key, rest.strip("()[],? "), rank) if is_ours else None
                unit = lead + bare_unit(_TEMPERATURE.sub("", rest).strip(), key)
                if phrase == "fpmh":
                    unit = unit or "FPMH"
                if phrase == "failures" and not unit:  # a count
                    return None
                is_set_off |= phrase not in _EVERYDAY and rest.startswith(("/ ", "in ", "per "))
                is_unit = is_set_off or read_unit(unit)
                return Heading(key, unit, rank) if is_unit else None
        return None

    def ranked(self, cells: list[str]) -> list[Column]:
        """The place and heading of each cell of a header that means a key, the surest first."""
        headings = [(at, heading) for at, cell in enumerate(cells) if (heading := self.read(cell))]
        return sorted(headings, key=lambda each: each[1].rank)

    def columns(self, cells: list[str]) -> dict[str, Column]:
        """The place and heading of each key in a header. Of several, the surest counts."""
        return {heading.key: (at, heading) for at, heading in reversed(self.ranked(cells))}

    def _without_echo(self, rest: str, key: str) -> str:
        """The rest of "Failure rate λ (1/h)" or "Mean time to repair (MTTR)", less the symbol."""
        rest = rest.lstrip(" \n_)]")
        echo = re.match(r"[(\[, ]*([^\W_]+)[)\], ]*", rest)
        word = echo[1].casefold() if echo else ""
        is_unit = key == "fit" or word == "fpmh"
        if echo and not is_unit and self._meanings.get(word, ("",))[0] == key:
            return rest[echo.end() :]
        return rest.replace("_", " ")


def spaced(heading: str) -> str:
    """A heading with spaces between its words: "LengthKm" is "Length Km"."""
    return _CAMEL_HUMP.sub(" ", heading)
