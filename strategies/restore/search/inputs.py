"""Prepares a problem for AO*: its tables, its prior, and a cache that fits the budget.

`optimal.py` makes the `SearchInputs`, and each search (`ao_star.py`) reads them.

- The *tables* (`tables.py`) are the problem as arrays, stage by stage. A stage's *width* is its
  number of switches, and a stage that is too wide is *left out* of the tables.
- A *hub* (`stages.py`) is a switch that lies in several stages. The prior is a mixture with one
  *term* for each state of the hubs (`initial_belief.py`).
- A *stage belief* (`cache.py`) is a probability distribution over which switches of one stage are
  open. To *evaluate* one is to compute what it adds to the lower bound. The *cache* holds them all,
  and a memo of *search costs*, which are another part of that bound (`search_cost.py`).
"""

from ...effort.budget import Meter
from ...effort.slicer import Slicer
from ...jobs.outage.restoring import RestoreJob
from ...knowledge import Inference
from .cache import new_cache
from .initial_belief import initial_terms
from .stage_tables import build_tables, chance_stages_closed, is_searchable, read_problem
from .stages import Stage, decompose
from .tables import TooLargeError
from .tuning import DEFAULT_TUNING, RestoreSearchTuning


class SearchInputs:
    """What all the searches of one problem share. Raises TooLargeError if the problem does not fit.

    Inputs that are `for_plans_only` charge each stage the whole price of a mend that it shares with
    other stages. That guides a search for a plan better. But it counts one price several times, and
    so gives no lower bound.
    """

    def __init__(
        self,
        problem: RestoreJob,
        meter: Meter,
        for_plans_only: bool = False,
        tuning: RestoreSearchTuning = DEFAULT_TUNING,
    ) -> None:
        if not is_searchable(problem):
            raise TooLargeError
        data = read_problem(problem)
        may_use_hubs = not (data.has_alarm or data.recovers.any())
        stages, hubs, left_out = decompose(data.inference, may_use_hubs, tuning)
        self.tuning = tuning

        self.coverage = chance_stages_closed(problem, left_out)
        """A lower bound on the share of the outages in which no stage that is left out is open."""
        if self.coverage <= 0 or not stages:
            raise TooLargeError
        self.lacks_witnesses = _lacks_witnesses(data.inference, left_out)
        """If True, a search must not expand its root. The root's first bound still holds, since it
        supposes that the crew sees for nothing whether each repair has worked."""
        self.tables = build_tables(data, stages, shares_mend_prices=not for_plans_only)

        wanted = tuning.base_bytes + tuning.bytes_per_effort * meter.left
        memory = min(meter.budget.memory * tuning.max_memory_share, wanted)
        if for_plans_only:
            memory /= tuning.plans_memory_divisor
        self.memory = int(memory)
        """Bytes, of which the cache and each search's graph take a part."""
        memo_size = _memo_size(len(stages), self.memory, tuning)
        self.cache = new_cache(self.memory // tuning.cache_divisor, memo_size, tuning)
        exact_width = _affordable_width(stages, meter, tuning)
        self.cache.scratch["exact_width"] = exact_width
        self.first_belief_count = _belief_count(stages, exact_width)
        """About how many stage beliefs the first bound evaluates."""

        self.terms = initial_terms(data, stages, hubs, self.cache)
        self.start_site = data.start_site
        self.history = data.history
        self.slicer = Slicer(tuning.slices)
        """Sets the length of each run of the kernel. The searches share it, since only the very
        first runs need to be short."""


def _lacks_witnesses(inference: Inference, left_out: list[int]) -> bool:
    """Whether an unsure repair mends both switches that are left out and switches that are not.

    A repair works on all its switches or on none. So testing one of the former could show whether
    it has worked on the latter: that switch would be a *witness*. The tables lack that test, so a
    search of them might overrate the optimum.
    """
    outside = set(left_out)
    for repair in inference.unsure_repairs:
        mended = inference.switches_of[repair]
        if not outside.isdisjoint(mended) and not outside.issuperset(mended):
            return True
    return False


def _memo_size(stage_count: int, memory: int, tuning: RestoreSearchTuning) -> int:
    """The records in the memo of search costs: a power of two, which grows with the stages.

    It is limited by the tuning and by `memory`, which is in bytes.
    """
    wanted_bits = tuning.min_memo_bits + int(stage_count / tuning.stages_per_memo_bit)
    affordable_bits = (memory // tuning.bytes_per_memo_record).bit_length()
    return 1 << min(wanted_bits, tuning.max_memo_bits, affordable_bits)


def _affordable_width(stages: list[Stage], meter: Meter, tuning: RestoreSearchTuning) -> int:
    """The most uncertain switches of a stage belief that the budget allows to evaluate exactly."""
    affordable = min(tuning.beliefs_per_effort * meter.left, tuning.max_first_beliefs)
    width = tuning.max_exact_width
    while width > tuning.min_exact_width and _belief_count(stages, width) > affordable:
        width -= 1
    return width


def _belief_count(stages: list[Stage], exact_width: int) -> int:
    """About how many stage beliefs need evaluating: each switch is open, closed or untested."""
    return sum(3 ** min(exact_width, len(stage.switches)) for stage in stages)
