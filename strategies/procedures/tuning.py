"""The numbers that set how hard the audit of a written procedure looks for a defeat.

A world *defeats* a flowchart if it can make a crew end wrongly or too soon, take a forbidden step,
or go round for ever. The audit tries the worlds that a search by satisfiability finds, and then
random ones.

The numbers trade time against the chance of missing a defeat; no value makes a refusal wrong. No
benchmark measures them. The tests in `tests/strategies/procedures` hold the audit against brute
force.
"""

from typing import NamedTuple


class AuditTuning(NamedTuple):
    most_work: float = 6e5
    """The counted microseconds for following the flowchart in all worlds together."""
    visit_work: float = 15
    """The counted microseconds for one step in one world."""
    few_switches: int = 8
    """In a network of up to this many switches, every possible world is tried."""
    most_events: int = 3
    """The most repairs and misreadings that the search by satisfiability allows before a defeat."""
    search_effort: float = 1.0
    """The effort for all of that search, or for listing every world."""
    usual_sample: int = 32_768
    """How many outages are drawn at their true chances, in a job that restores the circuit."""
    most_sampled_cells: int = 3_000_000
    """The most switches in all of those outages together. A large network gets fewer outages."""
    first_batch: int = 16
    largest_batch: int = 4096
    """Those outages are walked in batches, which double from the first size up to this one."""
    rare_sample: int = 200
    """How many worlds are drawn for each artificial chance of a switch being open."""
    rare_chances: tuple[float, ...] = (0.1, 0.5, 0.9)
    """Those chances. One more, which opens one switch on average, comes before them."""


DEFAULT_AUDIT_TUNING = AuditTuning()
