"""Strategies for networks beyond the series-parallel: stochastic Boolean function evaluation.

These terms are used throughout the package:

- A *state* is what is left of the network after some tests. Kernels get it as `nodes`, a binary
  decision diagram whose layout networks/general/bdd.py explains. The root is the last node, and
  each switch that still matters has one *leaf*, a node whose ASKS is `~switch`.
- An *outcome* of a test, and a *verdict* on the network, are 0 for open and 1 for closed. A switch
  *agrees* with a verdict if its outcome is that verdict.
- An *event* is one outcome of one test, numbered `2 * switch + outcome`.
- A *proof* (a certificate) of a verdict is a set of switches whose agreement gives that verdict
  when all others disagree: a path for closed, or a cut for open.
- A *fast rule* chooses a test from the state alone, with no search.
- p and q are a switch's chances to be closed and open, C is the cost of its test, and H its
  Birnbaum importance. P is the chance that the network is closed.
- *Work* is counted in rough microseconds, and *effort* in rough seconds. Neither is timed.
"""
