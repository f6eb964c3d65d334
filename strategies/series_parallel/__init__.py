"""Sequential testing of a series-parallel system: the rules of Banks's memo, and an exact search.

A switch is closed with chance p and open with chance q, and costs C to test. A plan tests until it
knows whether the network is closed, which it is with chance P = 1 − Q. A switch is *live* while its
outcome can still matter. H is its Birnbaum importance: the chance that it is pivotal.

An outcome *decides* a gate if it settles the gate alone: open in series, or closed in parallel.
The other outcome *passes*. A *world* gives the outcome that each test would have.
"""
