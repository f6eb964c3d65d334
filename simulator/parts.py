"""What the user says about one switch: a row of the switch table, with its validation.

`scenarios` decodes each row into a `Part`. Strategies plan on its *stated* figures, such as `mtbf`.
To see what a wrong belief costs, a part may also have *true* figures, which only the simulation
uses. A figure that the user left out is None.
"""

from math import inf
from typing import Literal

import msgspec

from ..networks.action import Action
from ..networks.errors import InputError

LARGEST = 1e100
"""The limit on any figure, which keeps sums and squares of figures finite."""

_RANGES = {
    **dict.fromkeys(("mttr", "cost", "duration", "part_cost"), (0, LARGEST)),
    **dict.fromkeys(("life_shape", "repair_shape"), (0.2, 50)),
    **dict.fromkeys(("false_alarm", "miss"), (0, 1)),
    "life_sigma": (0.01, 3),
    "repair_sigma": (0, 3),
}
"""The least and the greatest value of each key."""

CLOCK_KEYS = "true_mtbf", "final_mtbf", "life_shape", "life_sigma", "repair_shape", "repair_sigma"
"""The keys that mean something only for a switch with an mtbf."""


class Part(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Each field is a key in a scenario file and a column in a switch table."""

    p: float | None = None
    """The chance that it is closed."""
    q: float | None = None
    """The chance that it is open, in place of `p`."""
    mtbf: float | None = None
    """Its mean time between failures, in place of `p` or `q`."""
    mttr: float | None = None
    """Its mean time to repair."""
    cost: float | None = None
    """The price of its test."""
    duration: float | None = None
    """How long its test takes."""
    part_cost: float | None = None
    """The price of repairing it, in the restore job."""
    life_shape: float | None = None
    """Makes its life Weibull: above 1 it wears out. The mean stays `mtbf`."""
    life_sigma: float | None = None
    """Makes its life lognormal, with this standard deviation of the logarithm."""
    repair_shape: float | None = None
    repair_sigma: float | None = None
    """These two do for repair times what the last two do for lives. At a sigma of 0, every repair
    takes exactly `mttr`."""
    true_mtbf: float | None = None
    """What the simulation uses, while strategies go on believing `mtbf`."""
    true_q: float | None = None
    """The same, for a switch that has p or q."""
    final_mtbf: float | None = None
    """The true mtbf at the horizon of the restore job. The rate drifts there evenly."""
    testable: bool = True
    swap: bool = True
    """Whether it may be replaced untested, given that it has a `part_cost`."""
    on_failure: Literal["hidden", "alarm", "recovers"] = "hidden"
    """Whether its failure goes unseen, calls a crew, or ends by itself after `mttr`."""
    false_alarm: float = 0
    """The chance that its test reads open when it is closed."""
    miss: float = 0
    """The chance that its test reads closed when it is open."""
    needs: tuple[str, ...] = ()
    """The set-ups that must come before any work on it."""
    site: str | None = None
    """Where a crew must be to work on it."""
    instructions: str = ""
    """How its test is made."""
    if_closed: str = ""
    if_open: str = ""
    """These two are the words for what its test shows."""

    def __post_init__(self) -> None:
        for key, value in ("p", self.p), ("q", self.q), ("true_q", self.true_q):
            if value is not None and not 0 <= value <= 1:
                raise InputError(f"{key} = {value:g} is not a probability; write one from 0 to 1")
        for key, (least, most) in _RANGES.items():
            if (value := getattr(self, key)) is not None:
                check_range(key, value, least, most)
        for key in "mtbf", "true_mtbf", "final_mtbf":
            if (value := getattr(self, key)) is not None:
                check_positive(key, value)
        for law in "life", "repair":
            if None not in (getattr(self, f"{law}_shape"), getattr(self, f"{law}_sigma")):
                raise InputError(f"it has both {law}_shape and {law}_sigma; keep one")
        if self.mtbf is None:
            for key in CLOCK_KEYS:
                if getattr(self, key) is not None:
                    raise InputError(f"{key} needs mtbf and mttr; add them, or leave it out")
        elif self.true_q is not None:
            raise InputError("true_q goes with p or q; with mtbf, write true_mtbf")

    def chances(self) -> tuple[float, float]:
        """The long-run chances of being closed and of being open, by the stated figures.

        A switch that alternates between lives and repairs is closed for the share mtbf / (mtbf +
        mttr) of the time, whatever their distributions.
        """
        given = [key for key in ("p", "q", "mtbf") if getattr(self, key) is not None]
        if len(given) > 1:
            raise InputError(f"it has both {given[0]} and {given[1]}; keep one")
        if self.p is not None:
            return self.p, 1 - self.p
        if self.q is not None:
            return 1 - self.q, self.q
        if self.mtbf is None:
            raise InputError("it has no probability; give p, or q, or mtbf and mttr")
        if self.mttr is None:
            raise InputError("it has mtbf but no mttr; add the mean time to repair")
        return self.mtbf / (self.mtbf + self.mttr), self.mttr / (self.mtbf + self.mttr)

    def test(self, name: str) -> Action:
        """Its own test."""
        return Action(
            name,
            "test",
            self.cost or 0,
            self.duration,
            false_alarm=self.false_alarm,
            miss=self.miss,
            needs=self.needs,
            site=self.site,
            instructions=self.instructions,
            if_closed=self.if_closed,
            if_open=self.if_open,
        )

    def replacement(self, name: str) -> Action:
        """The action that replaces it.

        That needs proof that the switch is open, unless the user gave it a price and allows a swap.
        """
        return Action(
            name,
            "replace",
            self.part_cost or 0,
            self.mttr,
            mends=(name,),
            needs_proof=self.part_cost is None or not self.swap,
            needs=self.needs,
            site=self.site,
        )

    @property
    def is_misjudged(self) -> bool:
        """Whether the truth may differ from what strategies believe."""
        return (self.true_mtbf, self.true_q, self.final_mtbf) != (None, None, None)

    def at_fixed_mttr(self) -> "Part":
        """The part with a replacement that takes exactly `mttr`, as plans for a deadline assume.

        It is unchanged if it states a distribution for repairs, has no mtbf, or recovers by itself.
        """
        is_stated = self.repair_shape is not None or self.repair_sigma is not None
        if is_stated or self.mtbf is None or self.on_failure == "recovers":
            return self
        return msgspec.structs.replace(self, repair_sigma=0)

    def in_truth(self) -> "Part":
        """The part with its true figures in place of the believed ones."""
        if self.true_q is not None:
            return msgspec.structs.replace(self, p=None, q=self.true_q)
        return msgspec.structs.replace(self, mtbf=self.true_mtbf) if self.true_mtbf else self


def check_range(key: str, value: float, least: float = 0, most: float = LARGEST) -> None:
    if not least <= value <= most:
        wanted = f"a number from {least:g} to {most:g}"
        is_too_large = most < value < inf
        if most == LARGEST and not is_too_large:  # so vast a limit is named only if it is broken
            wanted = f"a finite number of {least:g} or more"
        raise InputError(f"{key} = {value:g}; write {wanted}")


def check_positive(key: str, value: float) -> None:
    if not 0 < value < inf:
        raise InputError(f"{key} = {value:g}; write a finite number above 0")
    check_range(key, value, 1 / LARGEST, LARGEST)
