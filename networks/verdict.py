"""Where the work on a problem ends."""

import re
from dataclasses import dataclass

from .outcomes import SYNONYMS
from .text import one_line

_LEAD = r"(verdict:|replace|swap|repair|fault:?|(the )?circuit( is)?)\s+"
"""Words that people put before a verdict, as in "replace psu" or "the circuit is open"."""


@dataclass(frozen=True, slots=True)
class Verdict:
    """The answer: "closed", "open", "restored", a fault, or faults that no test separates."""

    label: str
    faults: tuple[str, ...] = ()

    def __str__(self) -> str:
        return self.label

    def allows(self, words: str) -> bool:
        """Whether a written procedure may end with `words` here, as in "replace psu"."""
        said = one_line(words).strip().casefold()
        without_leads = re.sub(f"^({_LEAD})+", "", said)
        without_first_lead = re.sub(f"^{_LEAD}", "", said)
        meant = {said, without_leads, without_first_lead}
        meant |= {synonyms[0] for synonyms in SYNONYMS if meant.intersection(synonyms)}
        names = self.label, *self.label.split(" or "), *self.faults
        return not meant.isdisjoint(one_line(name).casefold() for name in names)


NO_VERDICT = Verdict("no verdict")
"""Where work ends for want of the actions that were skipped."""
