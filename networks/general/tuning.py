"""The numbers that tune the building of decision diagrams, from gates or from a mesh.

The benchmarks behind them are `python -m benchmarks.general` and `python -m benchmarks.meshes`.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from ..errors import LimitError
from .logic import Logic
from .ordering import by_force, fewest_new_first, last_written_first

Ordering: TypeAlias = Callable[[Logic], list[int]]
"""A heuristic that orders the switches of some gates, from the top level of a diagram down."""


class DiagramTuning(NamedTuple):
    # From gates: see compiler.py.
    most_nodes: int = 4_000_000
    """The nodes that one ordering may make, and that the finished diagram may have."""
    orderings: tuple[Ordering, ...] = (fewest_new_first, by_force, last_written_first)
    """The orderings that race each other."""
    head_start: int = 5_000
    """The nodes that the first ordering may make before the others are even worked out."""
    checkpoint: float = 0.25
    """The share of `most_nodes` at which the progress of the orderings is compared."""
    last_allowance: int = 5
    """The multiple of `most_nodes` that a last ordering may make once all others have failed,
    provided that it had come at least as far as any of them at the checkpoint."""
    spare_bytes: int = 250_000_000
    """The memory that must be free before each operation on a large diagram."""
    rewriting_rounds: int = 4
    """How often the gates are rewritten at most. Each round can reveal more for the next."""

    # From a mesh: see frontier.py.
    most_states: int = 16_000_000
    """The frontier states of all levels together, past which the mesh is turned into gates."""
    states_per_sweep: int = 100
    """The estimated states, for each junction, that are worth one more sweep for a better order."""
    most_sweeps: int = 40
    """About how many junctions are tried as the start of a sweep."""

    def too_large(self) -> LimitError:
        """The error for a diagram that passes `most_nodes`."""
        return LimitError(
            f"the network's decision diagram passes the limit of {self.most_nodes:,} nodes; "
            "split the model into parts that share no switch"
        )


DEFAULT_TUNING = DiagramTuning()
