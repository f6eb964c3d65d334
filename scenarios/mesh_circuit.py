"""From a topology to a circuit: the names of its sites and links, which fail, and how often."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from ..networks.errors import InputError, located, some_of, suggestion
from ..networks.formula import Formula
from ..networks.general.circuit import circuit_formula
from ..networks.links import link_names
from ..networks.text import folded
from ..simulator.parts import LARGEST, Part
from .lookalikes import refuse_stand_ins
from .measures import RATE_KEYS, Measures
from .names import Spellings
from .records import refuse_unknown, validated
from .scenario_file import ScenarioFile
from .switch_table import CHANCE_KEYS, SwitchTable
from .topology import Topology

_BY_LENGTH = "mtbf", *RATE_KEYS, "cost", "duration"


def circuit_of(
    file: ScenarioFile, topology: Topology, table: SwitchTable, measures: Measures
) -> tuple[Formula, SwitchTable]:
    """The circuit of a scenario's `edges`, and `table` with a row for each of its switches."""
    sites = _site_names(topology)
    ends = [(sites[span.one], sites[span.other]) for span in topology.spans]
    names = list(link_names((*pair, s.name) for pair, s in zip(ends, topology.spans, strict=True)))
    with located("terminals"):
        first, last = (sites[_site(topology, sites, str(word))] for word in file.terminals or ())
    with located("[per_km]"):
        refuse_unknown(file.per_km, _BY_LENGTH)
        per_km = measures.figures(file.per_km)
        validated(per_km, Part)

    spelling = Spellings([*names, *sites.values()])
    own = {
        spelling(name): set(said) if isinstance(said, Mapping) else set()
        for name, said in table.entries.figures.items()
    }
    figures: dict[str, dict[str, Any]] = {}
    for name, span in zip(names, topology.spans, strict=True):
        with located(f"link {name}"):
            stated = {*span.figures, *own.get(name, ())}
            earlier = figures.setdefault(name, {})
            if differing := [key for key, x in span.figures.items() if earlier.get(key, x) != x]:
                raise InputError(f"its rows differ in {differing[0]}; give one value, or two names")
            usual = {*table.defaults, *per_km}
            if span.km is None and _keys_by_length(per_km, stated):
                usual.add("length")  # that of the great circle
            refuse_stand_ins(span.passed_over, stated, usual)
            earlier |= _lengthened({**table.defaults, **earlier}, per_km, stated, topology.km(span))
            earlier |= span.figures

    with located("[nodes]"):
        of_all = measures.figures(file.nodes)
    failing: dict[Any, str] = {}
    linked = {end for pair in ends for end in pair}
    for key, name in sites.items():
        said = topology.sites[key].figures
        fails = CHANCE_KEYS & {*of_all, *said} or (name in own and name not in figures)
        if name in linked:
            with located(f"site {name}"):
                stated = {*said, *own.get(name, ())}
                # A site with no chance of its own is taken never to fail, which is a default too.
                usual = {"p", *of_all, *table.defaults} if fails else {"p"}
                refuse_stand_ins(topology.sites[key].passed_over, stated, usual)
        if fails and name in linked:
            if name in figures:
                raise InputError(f"{name} names both a link and a site that fails; rename one")
            aside = CHANCE_KEYS if CHANCE_KEYS & said.keys() else ()
            failing[name] = name
            figures[name] = {k: value for k, value in of_all.items() if k not in aside} | dict(said)
    with located("edges"):
        edges = [(*pair, name) for pair, name in zip(ends, names, strict=True)]
        circuit = circuit_formula(edges, (first, last), failing)
    is_silent = isinstance(file.edges, list) and not table.defaults and not any(figures.values())
    return circuit, table if is_silent else table.over(figures)


def _site_names(topology: Topology) -> dict[str, str]:
    """Each site's label, with its key where several share one."""
    labels = {key: site.label or key for key, site in topology.sites.items()}
    uses = Counter(labels.values())
    return {key: text if uses[text] == 1 else f"{text} #{key}" for key, text in labels.items()}


def _site(topology: Topology, names: dict[str, str], word: str) -> str:
    """The key of the site that `word` names."""
    by_key = [word] if word in names else []
    by_name = [key for key, name in names.items() if name == word]
    alike = [
        k for k, s in topology.sites.items() if folded(word) in map(folded, (s.label, names[k]))
    ]
    found = by_name or alike or by_key if topology.labels_first else by_key or by_name or alike
    if not found:
        mend = suggestion(word, names.values()) if names else "add the edges"
        raise InputError(f"no edge touches the terminal {word!r}; {mend}")
    if len(found) > 1:
        choices = some_of(repr(names[key]) for key in found)
        raise InputError(f"{len(found)} sites are called {word!r}; write one of {choices}")
    return found[0]


def _keys_by_length(per_km: Mapping[str, float], stated: set[str]) -> list[str]:
    return [key for key in per_km if not stated & (CHANCE_KEYS if key == "mtbf" else {key})]


def _lengthened(
    base: Mapping[str, Any], per_km: Mapping[str, float], stated: set[str], km: float | None
) -> dict[str, float]:
    """The figures of `base` with those of `km` more of line, but for any that the link states."""
    keys = _keys_by_length(per_km, stated)
    if not keys:
        return {}
    if km is None:
        raise InputError(
            "[per_km] needs its length; give one, or the latitude and longitude of both ends, "
            f"or its own {keys[0]} under [switches]"
        )
    figures = {key: base.get(key, 0) + km * per_km[key] for key in keys if key != "mtbf"}
    if "mtbf" in keys:
        rate = km / per_km["mtbf"] + 1 / base.get("mtbf", LARGEST)
        figures["mtbf"] = min(1 / rate, LARGEST)
    return figures
