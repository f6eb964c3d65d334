"""Strategies for D-matrices, which find out which one of many faults is present.

This is the problem of the optimal decision tree (Garey and Graham's binary identification), with
unequal priors and costs. These terms are used throughout the package:

- A *row* is one distinct row of the matrix, and a *suspect* is a row that is still possible.
  Kernels get the suspects as `members`, their row numbers, and `weights`, their chances.
- An *answer* is the set of units that a row points to. Testing ends when one answer is left.
- A *state* is a bit set of the suspects (networks/matrix/states.py has the layout).
- A *weighted* cost is the expected cost from a state on, times the chance of coming to that state.
  The weighted costs of a test's branches simply add up.
- An *option* is a test that the search may make in a state. It has a *branch* for each outcome.
"""
