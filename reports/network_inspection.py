"""What `inspect` says of a network: P, Q and the merit factors."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isnan
from textwrap import shorten

import numpy as np
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.table import Table
from rich.text import Text

from ..networks import Merits, Network, Verdict, merit_factors
from ..networks.merit import MeritTable, merits_at
from ..networks.network import Figures
from ..networks.outcomes import SYNONYMS
from ..strategies.ties import best_first, per_cost
from .wording import aligned, amount, chance_text, counted, one_line, with_unit

HEADINGS = Merits("H", "ΔP", "ΔQ", "F1", "F2", "F3", "F4", "F5", "SMF", "PMF")
_COLUMNS = "p", "cost", *HEADINGS

_ENDLESS_WIDTH = 10**6
"""A width at which a table is measured without being squeezed."""

KEY = (
    "H is the Birnbaum importance. F5 = pΔP/C, and F1 to F4 rank the switches as it does.\n"
    "SMF = q/C orders a series, and PMF = p/C a parallel group."
)


def network_json(network: Network) -> dict[str, object]:
    """P, Q, and each switch's figures and factors. Switches that never matter come last."""
    # The network keeps those idle switches aside, as rows of p, q and cost. Their H is 0.
    idle = np.array(list(network.idle.values())).reshape(-1, 3).T
    figures = Figures(*np.concatenate((network.figures, idle), axis=1))
    odds = network.odds._replace(birnbaum=np.pad(network.odds.birnbaum, (0, len(network.idle))))
    columns = (
        [None if isnan(value) else value for value in values.tolist()]
        for values in (*figures, *merits_at(figures, odds))
    )
    keys = "name", "p", "q", "cost", *Merits._fields
    rows = zip((*network.names, *network.idle), *columns, strict=True)
    return {
        "p_closed": network.odds.p_closed,
        "p_open": network.odds.p_open,
        "cost_unit": network.actions.units.cost,
        "switches": [dict(zip(keys, row, strict=True)) for row in rows],
    }


def decided_json(verdict: Verdict, symbolic: bool = False) -> dict[str, object]:
    """What stands in for a network's figures once its verdict is known."""
    words_for_closed = SYNONYMS[0]
    p_closed = 1 if verdict.label in words_for_closed else 0
    write = str if symbolic else float
    return {"p_closed": write(p_closed), "p_open": write(1 - p_closed), "switches": []}


def network_text(network: Network, most: int | None = None) -> RenderableType:
    """The switches from the best merit down: all of them, or the first `most`."""
    closed, opened, birnbaum = network.odds
    factors = merit_factors(network)
    # The size of pΔP/C, as ΔP = qH. H is negative for a switch that is better open.
    ranked = best_first(per_cost(network.p * network.q * np.abs(birnbaum), network.costs))

    rows = []
    for switch in map(int, ranked[:most]):
        name = one_line(network.names[switch])
        chance = chance_text(network.p[switch], network.q[switch], 4)
        merits = [factor[switch] for factor in factors]
        cells = ["undefined" if isnan(merit) else amount(merit, 3) for merit in merits]
        rows.append((name, chance, amount(network.costs[switch]), *cells))

    hidden = len(ranked) - len(rows)
    return Group(
        shorten(one_line(network.in_brief(80)), 480, placeholder=" …"),
        f"{counted(len(network.names), 'switch')}, {network.shape}",
        f"P (closed) = {chance_text(closed, opened, 6)}    "
        f"Q (open) = {chance_text(opened, closed, 6)}\n",
        _FittedTable(rows, network.actions.units.cost),
        f"… and {hidden:,} more; --all or --json gives every switch.\n" if hidden else "",
        KEY,
    )


@dataclass(frozen=True)
class _FittedTable:
    """Where the terminal is narrow, F1 to F5 go below the rest, so that no number is broken."""

    rows: list[tuple[str, ...]]
    cost_unit: str | None

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        whole = self._table(_COLUMNS)
        width = console.measure(whole, options=options.update_width(_ENDLESS_WIDTH)).maximum
        if width <= options.max_width:
            yield whole
        else:
            yield self._table([heading for heading in _COLUMNS if heading[0] != "F"])
            yield ""
            yield self._table([heading for heading in _COLUMNS if heading[0] == "F"])

    def _table(self, headings: Sequence[str]) -> Table:
        table = Table(box=None, pad_edge=False, padding=(0, 1, 0, 0))
        table.add_column("switch", overflow="fold")
        for heading in headings:
            label = with_unit(heading, self.cost_unit) if heading == "cost" else heading
            table.add_column(Text(label), justify="right", no_wrap=True)
        for name, *cells in self.rows:
            named = dict(zip(_COLUMNS, cells, strict=True))
            table.add_row(name, *(named[heading] for heading in headings))
        return table


def merit_table_text(table: MeritTable, most: int = 50) -> str:
    """The factors of the first `most` switches in plain columns, which need no terminal."""
    rows = [["switch", *HEADINGS]]
    for switch, name in enumerate(table.names[:most]):
        rows.append([one_line(name), *(amount(factor[switch]) for factor in table)])
    text = aligned(rows)
    hidden = len(table.names) - most
    return f"{text}\nand {hidden:,} more; see to_frame()" if hidden > 0 else text
