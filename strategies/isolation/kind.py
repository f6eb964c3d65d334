"""The strategies for a D-matrix. A new one is a file and a line here.

`strategies/kinds.py` finds this class for such a problem. In `own`, a `Rule` gives its policy at
once. A `Search` runs under a budget, and its number is its default effort. `has_variants` allows a
name such as "splitting:best". `fast_rule_name` is the best rule that serves at any size. `usual`
lists what `compare` runs by default, each with the most tests at which it stays quick.
"""

from collections.abc import Mapping
from math import inf
from typing import ClassVar

from ...networks.matrix import DMatrix
from ..core.entries import Entry, Rule, Search
from ..generic.kind import Kind
from .huffman import huffman
from .optimal import exhaustive, optimal
from .rollout import rollout
from .splitting import splitting


class MatrixKind(Kind):
    name = DMatrix.kind
    own: ClassVar[Mapping[str, Entry]] = {
        "auto": Search(optimal, 10),
        "optimal": Search(optimal, 60),
        "exhaustive": Search(exhaustive, 60),
        "rollout": Search(rollout, 6),
        "splitting": Rule(splitting, has_variants=True),
        "huffman": Rule(huffman),
    }
    fast_rule_name = "splitting"
    usual: ClassVar[Mapping[str, float]] = {"auto": inf, "splitting": inf, "cheapest": inf}
