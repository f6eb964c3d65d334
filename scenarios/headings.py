"""The headings that engineers write for our keys, and the units that follow them."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple
from unicodedata import normalize

from .column_names import ColumnNames, NamedColumn
from .measures import DIMENSIONS
from .unit_names import Unit, read_unit

_SYNONYMS = {
    "name": "switch, switch name, test name, repair name, part name, component name, item name, "
    "part, component, item, element, equipment, device, module, block, basic event, event, link, "
    "test, repair, action, unit, lru, fru, tag, id",
    "p": "p closed, p working, p up, p ok, availability, reliability",
    "q": "p open, p fail, p failed, p failure, q open, unavailability, unreliability, "
    "failure probability, probability of failure, pfd",
    "mtbf": "mttf, mean time between failures, mean time between failure, mean time to failure",
    "fit": "fits, fit rate, failures in time",
    "failure_rate": "failure rates, fail rate, fault rate, λ, lambda, failures, fr",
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
_WORD = re.compile(r"[^\W_]+")


class Heading(NamedTuple):
    key: str
    unit: str
    rank: int
    """Of two headings for one key, the lower is the surer. 0 is the key's own name."""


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
        self._meanings = {
            " ".join(_WORD.findall(phrase)): (key, rank)
            for key in keys
            for rank, phrase in enumerate([key, *phrases.get(key, "").split(", ")])
            if phrase
        }

    def read(self, heading: str) -> Heading | None:
        """What `heading` means: "MTTR, min" is mttr in min, and "Cost centre" is nothing of ours.

        Text that is set off as a unit is taken as one, to be refused if it is not understood.
        """
        if named := self.names.get(heading):
            is_ours = named.key in self.keys
            return Heading(named.key, _named_unit(named), NAMED_BY_USER) if is_ours else None
        text = normalize("NFC", heading).strip(" *:#\n")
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
                unit = lead + _unit_in(rest, key)
                if phrase == "failures" and not unit:  # a count
                    return None
                is_set_off |= phrase not in _EVERYDAY and rest.startswith(("/ ", "in ", "per "))
                is_unit = is_set_off or read_unit(unit)
                return Heading(key, unit, rank) if is_unit else None
        return None

    def columns(self, cells: list[str]) -> dict[str, tuple[int, Heading]]:
        """The place and heading of each key in a header. Of several, the surest counts."""
        headings = [(at, heading) for at, cell in enumerate(cells) if (heading := self.read(cell))]
        ranked = sorted(headings, key=lambda each: (each[1].rank, each[0]), reverse=True)
        return {heading.key: (at, heading) for at, heading in ranked}

    def _without_echo(self, rest: str, key: str) -> str:
        """The rest of "Failure rate λ (1/h)" or "Mean time to repair (MTTR)", less the symbol."""
        rest = rest.lstrip(" \n_)]")
        echo = re.match(r"[(\[, ]*([^\W_]+)[)\], ]*", rest)
        if echo and self._meanings.get(echo[1].casefold(), ("",))[0] == key != "fit":
            return rest[echo.end() :]
        return rest.replace("_", " ")


def _named_unit(named: NamedColumn) -> str:
    """The unit after the user's key; or else that which ends the heading, as in "Life, years"."""
    if named.unit:
        return named.unit
    text = named.heading.replace("_", " ").strip()
    if bracketed := re.search(r"[(\[]([^()\[\]]*)[)\]]$", text):
        return bracketed[1].strip()
    if named.key in DIMENSIONS:
        for start in re.finditer(r"(?<=[\s,])\S|[/%€$£¥]", text):
            ending = _unit_in(text[start.start() :], named.key)
            unit = read_unit(ending)
            if unit is not None and unit != Unit():
                return ending
    return ""


def _unit_in(rest: str, key: str) -> str:
    unit = " ".join(rest.strip(" \n,:;-–").split())
    if re.fullmatch(r"[(\[][^()\[\]]*[)\]]", unit):
        unit = unit[1:-1].strip()
    # A stroke before the unit of a time, as in "MTTR / h", does not make it a rate.
    return re.sub(r"^in " if DIMENSIONS[key] == "rate" else r"^(in |/ ?)", "", unit)
