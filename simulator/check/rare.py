"""Importance sampling, for faults that a run would meet too seldom to measure.

A check costs what it would without these faults, plus an *extra*. Histories measure the first part
well. The mean extra is measured apart, on draws in which these faults are made common, each
weighted back to its true chance. `sizing.py` calls `rare_faults` to see whether that is needed, and
`experiment.py` makes the draws. Likewise, `rare_availability` calculates the availability if
outages are too rare to measure.

These words are from `fleet.py`, whose `Fleet` holds the odds of the circuits:

- A *common cause* is a shock that opens several switches while it is active.
- A *condition* is a row with a column for each switch (1 if closed) and each common cause (1 if
  quiet). The columns are independent. A *fault* is here a column's less likely value, 0 or 1.
- A *clocked* column fails and is repaired in time. Any other is drawn afresh for each check.
- A *lane* is one circuit in one history, and the *horizon* is the length of a history.

Both methods use the odds of the steady state, so neither serves if the equipment starts new.
"""

from itertools import chain, combinations, islice

import numpy as np

from ...networks.arrays import Floats, Ints, Worlds
from ...networks.network import Figures, Network
from ..results import Measure
from .fleet import Fleet
from .tuning import CheckTuning

_ROUNDING = 1e-14
"""The error that rounding may leave in a calculated availability."""


class RareFaults:
    """Draws conditions from an even mixture of three proposal distributions.

    Under each proposal the faults are independent. The first gives one fault on average, in
    proportion to the true chances, which suits the faults that are met most. The second gives one
    on average with all equally likely, so that the rarest are seen too. The third gives several,
    for extras that only a combination brings. In a mixture, a draw's weight is at most three times
    its weight under the proposal that suits it best.
    """

    def __init__(self, fleet: Fleet, chosen: Ints, faults_at_once: float) -> None:
        """`chosen` are the indices in `fleet.columns` of the rare faults.

        `faults_at_once` is the mean number of faults under the third proposal.
        """
        opened, closed = (chances[chosen] for chances in fleet.chances)
        self.fleet = fleet
        self.columns = fleet.columns[chosen]
        self.usual = (closed > opened).view(np.uint8)
        """The likelier state of each of `columns`: 1 for closed, or 0 for open."""
        true = np.minimum(opened, closed)
        proposals = np.broadcast_arrays(
            true / true.sum(), 1 / len(true), faults_at_once / len(true)
        )
        self.tilted = np.clip(proposals, true, 0.5)
        """`tilted[k, f]` is the chance of fault f under proposal k: from its true chance to 1/2."""
        # Faults are independent. So ln(chance under proposal k / true chance) of a draw is
        # `_log_none[k]`, its value with no faults, plus `_log_odds[f, k]` for each fault f in it.
        self._log_none = (np.log1p(-self.tilted) - np.log1p(-true)).sum(axis=1)
        self._log_odds = (_log_odds(self.tilted) - _log_odds(true)).T

    def among(self, conditions: Worlds) -> Ints:
        """The indices of the rows of `conditions` that hold any of these faults."""
        return (conditions[:, self.columns] != self.usual).any(axis=1).nonzero()[0]

    def mended(self, conditions: Worlds) -> Worlds:
        """A copy of the conditions, without any of these faults."""
        mended = conditions.copy()
        mended[:, self.columns] = self.usual
        return mended

    def draw(self, rng: np.random.Generator, count: int) -> tuple[Worlds, Floats]:
        """`count` conditions that are rich in these faults, and the weight of each.

        A weight is the likelihood ratio: the true chance over the mean of the proposals' chances.
        So the mean of weight × extra is an unbiased estimate of the true mean extra. All other
        columns are drawn at their true odds, and cancel in the ratio.
        """
        conditions = self.fleet.draw(rng, count)
        proposals = rng.integers(len(self.tilted), size=count)
        faults = rng.random((count, len(self.columns))) < self.tilted[proposals]
        conditions[:, self.columns] = self.usual ^ faults
        log_ratios = np.logaddexp.reduce(faults @ self._log_odds + self._log_none, axis=1)
        return conditions, len(self.tilted) * np.exp(-log_ratios)


def _log_odds(chances: Floats) -> Floats:
    return np.log(chances) - np.log1p(-chances)


def rare_faults(
    fleet: Fleet, checks: float, lanes: int, horizon: float, tuning: CheckTuning
) -> RareFaults | None:
    """The faults to sample apart, in a run of `checks` in all on `lanes` of length `horizon`.

    The result is None if the run sees each rare fault often enough by itself. It is also None if a
    check meets one fault or more on average, as faults of some kind are then not rare.
    """
    chances = np.minimum(*fleet.chances)
    sightings = chances * checks
    # A clocked fault lasts for a spell, and all the checks that meet one spell are one sighting.
    # A lane may start in a spell, and then has one for each cycle of a life and a repair.
    clocked = np.isin(fleet.columns, fleet.clocked)
    cycles = np.append(fleet.switches.cycles, fleet.causes.cycles)
    spells = lanes * (chances[clocked] + horizon / cycles)
    sightings[clocked] = np.minimum(sightings[clocked], spells)
    chosen = ((chances > 0) & (chances < tuning.rare_chance)).nonzero()[0]
    are_met_often = (sightings[chosen] >= tuning.enough_sightings).all()
    if fleet.is_new or chances.sum() >= 1 or are_met_often:
        return None
    return RareFaults(fleet, chosen, tuning.faults_at_once)


def rare_availability(
    fleet: Fleet, lanes: int, horizon: float, tuning: CheckTuning
) -> Measure | None:
    """The calculated availability, or None if the run will meet enough outages to measure it.

    If outages take the share d of a total time T, in spells of mean length s, the run meets about d
    T / s of them. Here T is `lanes` × `horizon`.

    Some sets of common causes may be left out of the sum. The value is conditional on those that
    were covered. The ends of its interval take the circuit as always open, and as always closed,
    under the rest.
    """
    network = fleet.network
    circuits = fleet.scenario.settings.circuits
    if network is None or not fleet.has_clocks or fleet.is_new:
        return None
    covered, down, shares = _unavailability(fleet, network, tuning.most_cause_sets)
    # The mean downtime of one spell of each column's fault. A clocked fault lasts for its repair,
    # and a common cause does so in all circuits at once. Any other column is drawn afresh whenever
    # some clock changes. No spell can last longer than a history in all its circuits.
    spells = np.full(len(shares), 1 / fleet.changes_per_time)
    spells[np.isin(fleet.columns, fleet.clocked)] = np.append(
        fleet.switches.repairs.means, fleet.causes.repairs.means * circuits
    )
    down_times_spell = shares @ np.minimum(spells, horizon * circuits)
    # This is d T / s > enough_outages, with both sides multiplied by d s.
    meets_enough = down**2 * lanes * horizon > tuning.enough_outages * down_times_spell
    if down > tuning.often_down or meets_enough:
        return None
    least = max(covered - down - _ROUNDING, 0)
    most = min(1 - down + _ROUNDING, 1)
    return Measure(1 - down / covered, (least, most))


def _unavailability(fleet: Fleet, network: Network, most_sets: int) -> tuple[float, float, Floats]:
    """The chance that the circuit is open, by the law of total probability.

    The sum is over the sets of common causes that may be active together: the first `most_sets` of
    them, the smallest first. Given a set, the switches that it strikes are open and the others are
    independent, so the network's own odds apply. The result holds:

    1. the total chance of the sets that were covered;
    2. the chance that one of those sets is active and the circuit is open;
    3. about how much of that is due to each of `fleet.columns`. For a switch this is the chance of
       its fault times the chance that it decides the circuit, which is its Birnbaum importance. A
       common cause is blamed whenever it is active.
    """
    size = len(network.names)
    active_chances, quiet_chances = (chances[size:] for chances in fleet.chances)
    causes = range(len(active_chances))
    sets = chain.from_iterable(combinations(causes, count) for count in range(len(causes) + 1))
    covered = down = 0.0
    shares = np.zeros(len(fleet.columns))
    for active in map(list, islice(sets, most_sets)):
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
