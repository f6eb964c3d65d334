"""The `[simulation]` table of a scenario. One time unit holds throughout."""

from typing import Literal

import msgspec


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    job: Literal["check", "restore"] = "check"
    horizon: float = 8760
    check_every: float = 24
    replications: int = 30
    crews: int = 1
