"""Banks's merit factors F1 to F5, and Berlekamp's SMF and PMF: greedy scores for the next test.

A switch has the chances p and q, the cost C and the Birnbaum importance H. Finding it closed raises
the circuit's P by ΔP = qH, and finding it open raises Q by ΔQ = pH. Then

    F1 = (pΔP + qΔQ) / C              F4 = (pΔP/Q + qΔQ/P) / C        SMF = q / C
    F2 = (pΔP/P + qΔQ/Q) / C          F5 = pΔP / C                    PMF = p / C
    F3 = (P·pΔP + Q·qΔQ) / C
"""

from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

import numpy as np

from ..display import presenter
from .arrays import Floats
from .errors import InputError, UnfitError, suggestion
from .frames import data_frame
from .network import Figures, Network, Odds

if TYPE_CHECKING:
    from pandas import DataFrame

Value = TypeVar("Value")


class Merits(NamedTuple, Generic[Value]):
    """The factors of one switch, or arrays of them for all."""

    birnbaum: Value
    delta_p: Value
    delta_q: Value
    f1: Value
    f2: Value
    f3: Value
    f4: Value
    f5: Value
    smf: Value
    pmf: Value


def merits_from(p: Any, q: Any, cost: Any, birnbaum: Any, closed: Any, opened: Any) -> Merits[Any]:
    """The factors for arrays, fractions or symbols alike. `closed` is P, and `opened` is Q."""
    delta_p, delta_q = q * birnbaum, p * birnbaum
    rise, fall = p * delta_p, q * delta_q
    return Merits(
        birnbaum,
        delta_p,
        delta_q,
        f1=(rise + fall) / cost,
        f2=(rise / closed + fall / opened) / cost,
        f3=(closed * rise + opened * fall) / cost,
        f4=(rise / opened + fall / closed) / cost,
        f5=rise / cost,
        smf=q / cost,
        pmf=p / cost,
    )


class MeritTable(Merits[Floats]):
    """An array for each factor, in the order of `names`."""

    names: tuple[str, ...] = ()

    def __getitem__(self, key: Any) -> Any:
        """A name gives the factors of that switch."""
        if not isinstance(key, str):
            return tuple(self)[key]
        if key not in self.names:
            raise InputError(f"there is no switch {key!r}; {suggestion(key, self.names)}")
        return Merits(*(float(values[self.names.index(key)]) for values in self))

    def to_frame(self) -> "DataFrame":
        """A row for each switch, by its name."""
        return data_frame({"name": self.names, **self._asdict()}, "name")

    def __repr__(self) -> str:
        return presenter().merit_table_text(self)


def merit_factors(network: Network) -> MeritTable:
    """Every factor of every switch. One that divides by a cost, P or Q of 0 is NaN: undefined.

    >>> from switchdiag.networks import parse
    >>> merit_factors(parse("(AND a b)", p=0.5, costs=[1, 2])).f5.tolist()
    [0.125, 0.0625]
    """
    if not isinstance(network, Network):
        raise UnfitError("merit factors belong to networks; give one, as in scenario.problem")
    table = MeritTable._make(merits_at(network.figures, network.odds))
    table.names = network.names
    return table


def merits_at(figures: Figures, odds: Odds) -> Merits[Floats]:
    """The factors of every switch, with NaN for any that divides by 0."""
    with np.errstate(all="ignore"):
        factors = merits_from(*figures, odds.birnbaum, odds.p_closed, odds.p_open)
    return Merits(*(np.where(np.isfinite(values), values, np.nan) for values in factors))
