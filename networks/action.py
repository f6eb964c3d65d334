"""An action of the decision process, as the user described it.

In the papers each switch has one test, so the two share a name. In the field they come apart: one
test may read a whole section, one repair may mend several parts, and a part may have no test.
"""

from typing import Literal

import msgspec


class Action(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A test, the replacement of one part, a repair, or the declaring of a guessed verdict."""

    name: str
    verb: Literal["test", "replace", "repair", "conclude"] = "test"
    """To "conclude" is to stop and declare the verdict `name`, at the risk that it is wrong."""
    cost: float = 0
    """The price of the work alone, without downtime, set-ups or travel."""
    duration: float | None = None
    """None if it was not stated. It then takes no time."""
    checks: str | None = None
    """The Polish expression that a section test reads. None for the test of the part `name`."""
    mends: tuple[str, ...] = ()
    """The parts that a replacement or a repair closes."""
    success: float = 1
    """The chance that a repair works. If it fails once in an incident, it fails every time."""
    needs_proof: bool = False
    """Whether a replacement must wait until its part is known to be open, or has read open."""
    false_alarm: float = 0
    """The chance that a test reads open when it should read closed."""
    miss: float = 0
    """The chance that a test reads closed when it should read open."""
    needs: tuple[str, ...] = ()
    """The set-ups that must be made first."""
    site: str | None = None
    """Where the crew must be. None if the action can be taken from anywhere."""
    instructions: str = ""
    """The user's text on how to do it, for cards and prompts."""
    if_closed: str = ""
    if_open: str = ""
    """The user's own words for a test's two outcomes, such as "light" and "dark"."""

    @property
    def label(self) -> str:
        """Its entry in `Problem.names`. The verb tells "replace fuse" from the test of the fuse."""
        return f"{self.verb} {self.name}" if self.verb in ("replace", "conclude") else self.name

    @property
    def errs(self) -> bool:
        """Whether it is a test that can read wrongly."""
        return bool(self.false_alarm or self.miss)
