"""Prepares a problem for searching: its tables, its prior, and a cache that fits the budget."""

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

    Inputs that are `for_plans_only` charge each stage the whole price of a mend that it shares.
    That guides a weighted search better, but gives no lower bound.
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
        """The share of the outages that the tables cover, in which no stage left out is open."""
        if self.coverage <= 0 or not stages:
            raise TooLargeError
        self.lacks_witnesses = _lacks_witnesses(data.inference, left_out)
        """If True, only the root's first bound holds, as it shows each failed repair for free."""
        self.tables = build_tables(data, stages, shares_mend_prices=not for_plans_only)

        wanted = tuning.base_bytes + tuning.bytes_per_effort * meter.left
        memory = min(meter.budget.memory * tuning.max_memory_share, wanted)
        # Inputs for plans stand beside those of the exact search, and must fit in what is left.
        self.memory = int(memory / 3 if for_plans_only else memory)
        """Bytes, of which the cache takes half and the graphs the rest."""
        self.cache = new_cache(self.memory // 2, _memo_size(len(stages), self.memory), tuning)
        exact_width = _affordable_width(stages, meter, tuning)
        self.cache.scratch["exact_width"] = exact_width
        self.first_belief_count = _belief_count(stages, exact_width)
        """About how many stage beliefs the first bound evaluates."""

        self.terms = initial_terms(data, stages, hubs, self.cache)
        self.start_site = data.start_site
        self.history = data.history
        self.slicer = Slicer(tuning.slices)
        """One for all the searches, since only the very first slices need to be short."""


def _lacks_witnesses(inference: Inference, left_out: list[int]) -> bool:
    """Whether an unsure repair mends both switches that are left out and switches that are not.

    Testing one of the former could then show whether the repair has worked on the latter.
    """
    outside = set(left_out)
    for repair in inference.unsure_repairs:
        mended = inference.switches_of[repair]
        if not outside.isdisjoint(mended) and not outside.issuperset(mended):
            return True
    return False


def _memo_size(stage_count: int, memory: int) -> int:
    """The size of the memo of search costs: a power of two, which grows with the stages.

    It has at most 2²¹ records, and takes at most a tenth of the `memory`.
    """
    wanted_bits = min(8 + 2 * stage_count // 3, 21)
    affordable_bits = (memory // 500).bit_length()
    return 1 << min(wanted_bits, affordable_bits)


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
