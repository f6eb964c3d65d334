"""AO*, the best-first search of an AND/OR graph, run a slice at a time under a meter.

This is the Python side of one search, which `optimal.py` drives. `expansion.py` has its kernel. A
*slice* is one short run of the kernel, after which the budget is checked. A node of the graph is a
state, an edge is an action, and a *tip* is a node that has not been expanded. The *best plan* takes
the best edge at each node. A search is in one of three modes:

- *Exact.* A tip is valued at its lower bound, so every value is a lower bound.
- *Weighted*, as in weighted A*. A tip is valued at its bound + heuristic_weight × its *error
  scale*, which is a rough measure of what the bound leaves out. Only promising actions are tried.
- *Frozen.* Each node keeps the edge that it has chosen, so the search only extends its plan.
"""

from math import ceil

import numpy as np

from ...effort.budget import Meter
from .expansion import grow, is_expanded_to
from .extraction import PartialPlan, extract_plan
from .graph import new_graph
from .inputs import SearchInputs
from .tables import NONE, TooLargeError


class AOStar:
    """One search, with its own graph. It is exact unless it has a `heuristic_weight`.

    Making one computes the root's bound, and raises TooLargeError if the root does not fit.
    """

    def __init__(self, inputs: SearchInputs, meter: Meter, heuristic_weight: float = 0) -> None:
        self.inputs = inputs
        term_count, stage_count = inputs.terms.shape
        tuning = inputs.tuning
        divisor = tuning.weighted_graph_divisor if heuristic_weight else tuning.exact_graph_divisor
        self.graph = new_graph(inputs.memory // divisor, stage_count, tuning)
        self.graph.header["heuristic_weight"] = heuristic_weight
        self.graph.header["start_term_count"] = term_count
        self.graph.header["start_site"] = inputs.start_site
        # The kernel makes the root from the prior, which it finds in the graph's first rows.
        self.graph.terms[:term_count] = inputs.terms
        self.graph.weights[:term_count] = 1
        self.root = NONE
        inputs.slicer.charge(meter, self._grow(allowance=0, min_chance=0))
        if self.root == NONE:
            raise TooLargeError

    @property
    def value(self) -> float:
        """The root's expected cost. It is a lower bound while the search is exact."""
        return float(self.graph.nodes["value"][self.root])

    @property
    def likeliest_tip(self) -> float:
        """The chance of the best plan's likeliest path to a node that can still be expanded."""
        return float(self.graph.nodes["likeliest_tip"][self.root])

    @property
    def tip_chance(self) -> float:
        """The chance that the best plan comes to any node that is not expanded."""
        return float(self.graph.nodes["tip_chance"][self.root])

    @property
    def is_full(self) -> bool:
        return bool(self.graph.header["is_full"][0] or self.inputs.cache.scratch["is_full"][0])

    def is_expanded_to(self, min_chance: float) -> bool:
        """Whether the best plan has no path left to expand that is likelier than `min_chance`."""
        return bool(is_expanded_to(self.graph, self.root, min_chance))

    def advance(self, meter: Meter, min_chance: float) -> bool:
        """Expand paths likelier than `min_chance` for one slice. False if nothing could be done."""
        if self.is_expanded_to(min_chance) or self.is_full:
            return False
        # If the inputs lack a test that a real crew could use, expanding might overrate the cost.
        if meter.stop or self.inputs.lacks_witnesses:
            return False
        slicer = self.inputs.slicer
        work = self._grow(ceil(slicer.allowance(meter)), min_chance)
        slicer.charge(meter, work)
        return True

    def run(self, meter: Meter, min_chance: float) -> None:
        """Advance for as long as possible."""
        while self.advance(meter, min_chance):
            pass

    def reweight(self, heuristic_weight: float) -> None:
        """Go on under a new heuristic weight. From now on, values are not lower bounds.

        A node or an edge holds the mean error scale of the tips below it. So its value moves by
        that times the change of weight.
        """
        header = self.graph.header[0]
        rise = heuristic_weight - header.heuristic_weight
        header.heuristic_weight = heuristic_weight
        for records in self.graph.nodes[: header.nodes_used], self.graph.edges[: header.edges_used]:
            records["value"] += rise * records["error_scale"]
        header.paused_node = NONE  # the edges that it has so far were valued under the old weight

    def freeze(self, new_node_penalty: float) -> None:
        """Keep every choice that has been made. From now on, values are not lower bounds.

        A new node seems dearer by the share `new_node_penalty`, so that paths rejoin known nodes.
        """
        self.graph.header["is_frozen"] = True
        self.graph.header["new_node_penalty"] = new_node_penalty

    def best_plan(self) -> PartialPlan:
        return extract_plan(self.inputs.tables, self.graph, self.root)

    def _grow(self, allowance: int, min_chance: float) -> int:
        """Run the kernel for about `allowance` units of work. Returns the work that it did."""
        inputs = self.inputs
        work_before = int(inputs.cache.scratch["work"][0])
        # The kernel is compiled only if it would take long as plain Python.
        python_steps = inputs.tuning.python_steps_per_work * allowance
        if not work_before:  # the first bound is computed whatever the allowance
            python_steps += inputs.tuning.python_steps_per_belief * inputs.first_belief_count
        run = grow.sized(python_steps)
        with np.errstate(all="ignore"):  # hashes wrap round, and tiny weights underflow
            root = run(
                inputs.tables,
                inputs.cache,
                self.graph,
                inputs.history,
                self.root,
                work_before + allowance,
                float(min_chance),
            )
            self.root = int(root)
        return int(inputs.cache.scratch["work"][0]) - work_before
