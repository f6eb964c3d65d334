"""Branch and bound over the AND/OR graph of a series-parallel network's states.

docs/exact-search.md states and proves the bounds. These terms are used throughout:

- A *node* is a state of the network: a verdict, a switch, or a *join* of two smaller nodes, its
  *parts*, in series or in parallel. Its *gap* is the distance between the bounds on its cost.
- A join's *deciding* outcome is the gate's controlling value: if either part has it, so has the
  join. It is open in series and closed in parallel. The other outcome is the *passing* one.
- A *move* is a test that may be made first in a node. It is *expanded* once the nodes after both of
  its outcomes have been made.
- A *stake* is the penalty for quitting in Whittle's retirement problem, and a node's *curve* is
  that problem's optimal cost as a function of the stake. `curves.py` has the definition.

From the bottom up: `store` holds the tables, `nodes` and `moves` build the graph, and `pairing`
maps the network's states to nodes. `stakes`, `prices`, `curves` and `screening` compute lower
bounds. `branching` is the search's loop, and `proof` runs it under a budget.
"""
