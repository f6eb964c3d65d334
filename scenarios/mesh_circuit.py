"""Turn a topology into a circuit for two-terminal reliability, with the figures of its switches.

The circuit is closed while some path joins the two terminals. Each link is a switch, and links of
one name are one switch. A site is a switch too if anything gives it a chance of failing.

A figure of a link comes from the first of these that gives it: the scenario's `[switches]`, the
file of links, or `[defaults]` plus `[per_km]` times the link's length.
"""

from collections import Counter
from collections.abc import Collection, Mapping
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
from .topology import Site, Topology

_PER_KM_KEYS = "mtbf", *RATE_KEYS, "cost", "duration"


def circuit_of(
    file: ScenarioFile, topology: Topology, table: SwitchTable, measures: Measures
) -> tuple[Formula, SwitchTable]:
    """The circuit of a scenario's `edges`, and `table` with a row for each of its switches."""
    sites = _site_names(topology)
    typed_edges = [(sites[span.one], sites[span.other], span.name) for span in topology.spans]
    names = list(link_names(typed_edges))
    with located("terminals"):
        words = map(str, file.terminals or ())
        first, last = (sites[_terminal_key(topology, sites, word)] for word in words)
    with located("[per_km]"):
        refuse_unknown(file.per_km, _PER_KM_KEYS)
        per_km = measures.figures(file.per_km)
        validated(per_km, Part)

    spelling = Spellings([*names, *sites.values()])
    keys_in_table = {
        spelling(name): set(figures) if isinstance(figures, Mapping) else set()
        for name, figures in table.entries.figures.items()
    }
    of_links = _link_figures(topology, names, keys_in_table, table.defaults, per_km)
    with located("[nodes]"):
        of_every_site = measures.figures(file.nodes)
    linked = {end for one, other, _ in typed_edges for end in (one, other)}
    linked_sites = [(name, topology.sites[key]) for key, name in sites.items() if name in linked]
    of_sites = _site_figures(linked_sites, of_links, keys_in_table, table.defaults, of_every_site)

    with located("edges"):
        edges = [
            (one, other, name) for (one, other, _), name in zip(typed_edges, names, strict=True)
        ]
        failing: dict[Any, str] = {name: name for name in of_sites}
        circuit = circuit_formula(edges, (first, last), failing)
    figures = of_links | of_sites
    # With no other source of figures, a switch that the table lacks is reported as missing there.
    is_table_alone = (
        isinstance(file.edges, list) and not table.defaults and not any(figures.values())
    )
    return circuit, table if is_table_alone else table.over(figures)


def _link_figures(
    topology: Topology,
    names: list[str],
    keys_in_table: Mapping[str, set[str]],
    defaults: Mapping[str, Any],
    per_km: Mapping[str, float],
) -> dict[str, dict[str, Any]]:
    """The figures that the links' file and their lengths give to each switch.

    `names` has the switch of each span, and `keys_in_table` the keys that `[switches]` gives for
    each switch. Spans of one name add up their lengths, and must agree in what they state.
    """
    figures: dict[str, dict[str, Any]] = {}
    for name, span in zip(names, topology.spans, strict=True):
        with located(f"link {name}"):
            stated = {*span.figures, *keys_in_table.get(name, ())}
            so_far = figures.setdefault(name, {})
            for key, value in span.figures.items():
                if so_far.get(key, value) != value:
                    raise InputError(f"its rows differ in {key}; give one value, or two names")
            usual = {*defaults, *per_km}
            if span.km is None and _keys_by_length(per_km, stated):
                usual.add("length")  # that of the great circle
            refuse_stand_ins(span.passed_over, stated, usual)
            so_far |= _lengthened({**defaults, **so_far}, per_km, stated, topology.km(span))
            so_far |= span.figures
    return figures


def _site_figures(
    sites: list[tuple[str, Site]],
    links: Collection[str],
    keys_in_table: Mapping[str, set[str]],
    defaults: Mapping[str, Any],
    of_every_site: Mapping[str, Any],
) -> dict[str, dict[str, Any]]:
    """The figures of each of the named `sites` that can fail: its own, over those of `[nodes]`.

    A site can fail if it has a chance from either source, or an entry in `[switches]` that is not
    that of one of the `links`.
    """
    figures: dict[str, dict[str, Any]] = {}
    for name, site in sites:
        has_entry = name in keys_in_table and name not in links and name not in figures
        fails = CHANCE_KEYS & {*of_every_site, *site.figures} or has_entry
        with located(f"site {name}"):
            stated = {*site.figures, *keys_in_table.get(name, ())}
            # A site with no chance of its own is taken never to fail, which is a default too.
            usual = {"p", *of_every_site, *defaults} if fails else {"p"}
            refuse_stand_ins(site.passed_over, stated, usual)
        if not fails:
            continue
        if name in links or name in figures:
            raise InputError(f"{name} names both a link and a site that fails; rename one")
        overruled = CHANCE_KEYS if CHANCE_KEYS & site.figures.keys() else ()
        common = {key: value for key, value in of_every_site.items() if key not in overruled}
        figures[name] = common | dict(site.figures)
    return figures


def _site_names(topology: Topology) -> dict[str, str]:
    """Each site's label, with its key where several share one."""
    labels = {key: site.label or key for key, site in topology.sites.items()}
    uses = Counter(labels.values())
    return {key: text if uses[text] == 1 else f"{text} #{key}" for key, text in labels.items()}


def _terminal_key(topology: Topology, names: dict[str, str], word: str) -> str:
    """The key of the site that `word` names."""
    by_key = [word] if word in names else []
    by_name = [key for key, name in names.items() if name == word]
    alike = [
        key
        for key, site in topology.sites.items()
        if folded(word) in (folded(site.label), folded(names[key]))
    ]
    by_label = by_name or alike
    found = (by_label or by_key) if topology.labels_first else (by_key or by_label)
    if not found:
        mend = suggestion(word, names.values()) if names else "add the edges"
        raise InputError(f"no edge touches the terminal {word!r}; {mend}")
    if len(found) > 1:
        choices = some_of(repr(names[key]) for key in found)
        raise InputError(f"{len(found)} sites are called {word!r}; write one of {choices}")
    return found[0]


def _keys_by_length(per_km: Mapping[str, float], stated: set[str]) -> list[str]:
    """The keys of `per_km` that apply to a link, as it has not `stated` that figure itself."""
    return [key for key in per_km if not stated & (CHANCE_KEYS if key == "mtbf" else {key})]


def _lengthened(
    base: Mapping[str, Any], per_km: Mapping[str, float], stated: set[str], km: float | None
) -> dict[str, float]:
    """The figures of `base` after adding `km` of line, except those that the link has `stated`.

    Costs and durations add up. So do failure rates: 1 / mtbf grows by km / (the mtbf of one km).
    """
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
