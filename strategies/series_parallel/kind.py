"""The strategies for a series-parallel network. A new one is a file and a line here.

`strategies/kinds.py` finds this class for such a problem. In `own`, a `Rule` gives its policy at
once. A `Search` runs under a budget, and its number is its default effort. `has_variants` allows a
name such as "resistor:power". `fast_rule_name` is the best rule that serves at any size. `usual`
lists what `compare` runs by default, each with the most switches at which simulating it stays
quick. Strategies that serve every kind, such as "cheapest", are inherited from `Kind`.
"""

from collections.abc import Mapping, Sequence
from math import inf
from typing import ClassVar

from ...networks.arrays import Ints
from ...networks.series_parallel import SeriesParallel
from ..core.entries import Entry, Rule, Search
from ..core.policy import Solution
from ..generic.kind import Kind
from . import fixed_order
from .auto import auto
from .berlekamp import berlekamp
from .depth_first import depth_first
from .look_ahead import look_ahead
from .merit import merit
from .optimal import exhaustive, optimal
from .resistor import resistor
from .rollout import rollout


class SeriesParallelKind(Kind):
    name = SeriesParallel.kind
    own: ClassVar[Mapping[str, Entry]] = {
        "auto": Search(auto, 5),
        "optimal": Search(optimal, 60),
        "exhaustive": Search(exhaustive, 60),
        "rollout": Search(rollout, 3),
        "berlekamp": Rule(berlekamp),
        "depth-first": Rule(depth_first),
        "test-at-a-time": Rule(look_ahead, has_variants=True),
        "merit": Rule(merit),
        "resistor": Rule(resistor, has_variants=True),
    }
    fast_rule_name = "berlekamp"
    usual: ClassVar[Mapping[str, float]] = {
        "auto": inf,
        "berlekamp": 2000,
        "depth-first": inf,
        "test-at-a-time": 30,
        "merit": 2000,
        "resistor": 30,
        "cheapest": 2000,
    }

    def in_order(self, problem: SeriesParallel, order: Sequence[int] | Ints) -> Solution:
        """The plan that follows a fixed order, with a faster walk than the generic one has."""
        return fixed_order.in_order(problem, order)
