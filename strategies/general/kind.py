"""The strategies for a network that is not series-parallel. A new one is a file and a line here."""

from collections.abc import Mapping, Sequence
from math import inf
from typing import ClassVar

from ...networks.arrays import Ints
from ...networks.general import BddNetwork, GeneralNetwork, KOutOfN
from ..core.entries import Entry, Rule, Search
from ..core.policy import Solution
from ..generic.kind import Kind
from ..series_parallel.look_ahead import look_ahead
from .fixed_order import in_order
from .merit import merit
from .optimal import exhaustive, optimal
from .rollout import rollout


class GeneralKind(Kind):
    name = GeneralNetwork.kind
    # The number of a search is the effort that it may spend if the budget states no limit.
    own: ClassVar[Mapping[str, Entry]] = {
        "auto": Search(optimal, 2),
        "optimal": Search(optimal, 60),
        "exhaustive": Search(exhaustive, 60),
        "rollout": Search(rollout, 2),
        "test-at-a-time": Rule(look_ahead, has_variants=True),
        "merit": Rule(merit),
    }
    fast_rule_name = "merit"
    # What `compare` runs by default, each with the most switches at which it stays quick.
    usual: ClassVar[Mapping[str, float]] = {"auto": inf, "merit": 60, "cheapest": inf}

    def in_order(self, problem: BddNetwork | KOutOfN, order: Sequence[int] | Ints) -> Solution:
        return in_order(problem, order)
