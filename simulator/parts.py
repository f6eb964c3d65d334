"""What the user says about one switch: a row of the switch table."""

from math import isfinite

import msgspec

from ..networks.errors import InputError


class Part(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Each field is a key in a scenario file and a column in a switch table."""

    p: float | None = None
    q: float | None = None
    mtbf: float | None = None
    mttr: float | None = None
    cost: float | None = None
    duration: float | None = None
    """How long its test takes. The cost, if left out."""

    def __post_init__(self) -> None:
        for key, value in ("p", self.p), ("q", self.q):
            if value is not None and not 0 <= value <= 1:
                raise InputError(f"{key} = {value:g} is not a probability; write one from 0 to 1")
        for key in "mtbf", "mttr", "cost", "duration":
            value = getattr(self, key)
            if value is not None and not (isfinite(value) and value >= 0):
                raise InputError(f"{key} = {value:g}; write a finite number of 0 or more")
        if self.mtbf == 0:
            raise InputError("mtbf = 0; write the mean time between failures, which is above 0")

    def chances(self) -> tuple[float, float]:
        """The long-run chances of being closed and of being open."""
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
