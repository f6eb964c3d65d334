"""The check job: is the circuit closed, or which fault is it?

Checks change nothing, so failures are drawn apart from the strategies, in arrays. The terms:

- A *history* is one replication. A *block* of histories is simulated together.
- A *lane* is one circuit in one history of a block.
- A *window* is an interval of time that is short enough to hold in memory, for all lanes.
- A *world* is the row of hidden facts that decides every outcome of one check.
- A check's *figures* are its cost, its number of tests and, where needed, its duration.

`sizing` sets up an `experiment`. In each window, `arrivals` says when checks come and `fleet` what
they find. `batch` walks each plan through them, `depot` queues them for crews, and `totals` sums.
"""
