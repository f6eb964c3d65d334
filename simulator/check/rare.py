"""Importance sampling, for faults that a run would meet too seldom to measure.

A check costs what it would without these faults, plus an extra. Histories measure the first part
well. The mean extra is measured apart, on conditions of the steady state that are drawn with these
faults made common, and weighted back to their true odds. A "fault" is here a column's less likely
state, whether that is open or closed.
"""

from itertools import chain, combinations, islice

import numpy as np

from ...networks.arrays import Floats, Ints, Worlds
from ...networks.network import Figures, Network
from ..results import Measure
from .fleet import Fleet

_RARE_CHANCE = 0.005
"""The chance of a switch's less likely state, below which it can be treated so."""

_ENOUGH_SIGHTINGS = 100
"""The independent sightings of a fault or an outage that a plain interval needs."""

_MOST_CAUSE_SETS = 256
"""The sets of active common causes over which the availability is summed, the smallest first."""


class RareFaults:
    """Draws some rare faults from an even mixture of three tilted laws, or "ways"."""

    def __init__(self, fleet: Fleet, chosen: Ints) -> None:
        """`chosen` are indices into `fleet.columns`."""
        opened, closed = (chances[chosen] for chances in fleet.chances)
        self.fleet = fleet
        self.columns = fleet.columns[chosen]
        self.usual = (closed > opened).view(np.uint8)
        """The likelier state of each column."""
        true = np.minimum(opened, closed)
        # On average, the ways draw one fault in proportion to its odds, any one, and any three.
        ways = np.broadcast_arrays(true / true.sum(), 1 / len(true), 3 / len(true))
        self.tilted = np.clip(ways, true, 0.5)
        """The chance of each fault, in each way."""
        # In each way, ln(tilted / true) of a draw is `_log_none` plus `_log_odds` for each fault.
        self._log_none = (np.log1p(-self.tilted) - np.log1p(-true)).sum(axis=1)
        self._log_odds = (_log_odds(self.tilted) - _log_odds(true)).T

    def among(self, conditions: Worlds) -> Ints:
        """The rows that hold any of these faults."""
        return (conditions[:, self.columns] != self.usual).any(axis=1).nonzero()[0]

    def mended(self, conditions: Worlds) -> Worlds:
        """A copy of the conditions, without any of these faults."""
        mended = conditions.copy()
        mended[:, self.columns] = self.usual
        return mended

    def draw(self, rng: np.random.Generator, count: int) -> tuple[Worlds, Floats]:
        """Conditions rich in these faults, and their weights.

        A weight is the likelihood ratio: the true chance over the mean of the ways' chances.
        """
        conditions = self.fleet.draw(rng, count)
        ways = rng.integers(len(self.tilted), size=count)
        faults = rng.random((count, len(self.columns))) < self.tilted[ways]
        conditions[:, self.columns] = self.usual ^ faults
        log_ratios = np.logaddexp.reduce(faults @ self._log_odds + self._log_none, axis=1)
        return conditions, len(self.tilted) * np.exp(-log_ratios)


def _log_odds(chances: Floats) -> Floats:
    return np.log(chances) - np.log1p(-chances)


def rare_faults(fleet: Fleet, checks: float, lanes: int, horizon: float) -> RareFaults | None:
    """The faults to sample apart, in a run of `checks` in all on `lanes` of length `horizon`.

    None if the run meets each fault often, or if most checks meet some fault or other.
    """
    chances = np.minimum(*fleet.chances)
    sightings = chances * checks
    # Checks that meet one spell of a clocked fault are one sighting. A lane may start in a spell.
    clocked = np.isin(fleet.columns, fleet.clocked)
    cycles = np.append(fleet.switches.cycles, fleet.causes.cycles)
    spells = lanes * (chances[clocked] + horizon / cycles)
    sightings[clocked] = np.minimum(sightings[clocked], spells)
    chosen = ((chances > 0) & (chances < _RARE_CHANCE)).nonzero()[0]
    # Ten times enough, as a second fault may be what tells two plans apart, and is rarer again.
    are_met_often = (sightings[chosen] >= 10 * _ENOUGH_SIGHTINGS).all()
    if fleet.is_new or chances.sum() >= 1 or are_met_often:
        return None
    return RareFaults(fleet, chosen)


def rare_availability(fleet: Fleet, lanes: int, horizon: float) -> Measure | None:
    """The exact availability, if the run would meet too few outages to measure it.

    If outages take the share d of a total time T, in spells of mean length s, the run meets about
    d T / s of them. The interval allows for the sets of common causes that were left out.
    """
    network, circuits = fleet.network, fleet.scenario.settings.circuits
    if network is None or not fleet.has_clocks or fleet.is_new:
        return None
    covered, down, shares = _unavailability(fleet, network)
    # Each column's share of the downtime comes in spells: of its repair, or between two changes.
    spells = np.full(len(shares), 1 / fleet.changes_per_time)
    spells[np.isin(fleet.columns, fleet.clocked)] = np.append(
        fleet.switches.repairs.means, fleet.causes.repairs.means * circuits
    )
    down_times_spell = shares @ np.minimum(spells, horizon * circuits)
    is_often_down = down > 10 * _RARE_CHANCE
    if is_often_down or down**2 * lanes * horizon > _ENOUGH_SIGHTINGS * down_times_spell:
        return None
    rounding = 1e-14
    least = max(covered - down - rounding, 0)
    most = min(1 - down + rounding, 1)
    return Measure(1 - down / covered, (least, most))


def _unavailability(fleet: Fleet, network: Network) -> tuple[float, float, Floats]:
    """The law of total probability, over the sets of common causes that may be active.

    Returns the chance of the sets that were summed, the chance of one of them together with an open
    circuit, and about how much of the latter is due to each of `fleet.columns`.
    """
    size = len(network.names)
    active_chances, quiet_chances = (chances[size:] for chances in fleet.chances)
    causes = range(len(active_chances))
    sets = chain.from_iterable(combinations(causes, count) for count in range(len(causes) + 1))
    covered = down = 0.0
    shares = np.zeros(len(fleet.columns))
    for active in map(list, islice(sets, _MOST_CAUSE_SETS)):
        p, q = network.p.copy(), network.q.copy()
        struck = [switch for cause in active for switch in fleet.scenario.struck[cause]]
        p[struck], q[struck] = 0, 1
        odds = network.with_figures(Figures(p, q, network.costs)).odds
        chance = float(np.where(np.isin(causes, active), active_chances, quiet_chances).prod())
        covered += chance
        down += chance * odds.p_open
        shares[:size] += chance * np.abs(odds.birnbaum) * np.minimum(p, q)
        shares[size:][active] += chance * odds.p_open
    return covered, down, shares
