"""The simulation of the check job: is the circuit closed, or which fault is present?

Checks change nothing, so failures are drawn apart from the strategies, in arrays. The terms:

- A *history* is one replication. A *block* of histories is simulated together.
- A *lane* is one circuit in one history of a block.
- A *window* is an interval of time that is short enough to hold in memory, for all lanes.
- A *world* is the row of hidden facts that decides every outcome of one check.
- A check's *figures* are its cost, its number of tests and, where needed, its duration.

`sizing.py` sets up the experiment of `experiment.py`. In each window, `arrivals.py` says when
checks come, and `fleet.py` what they find, from the failures that `history.py` draws. `batch.py`
follows each plan through the checks, `depot.py` queues them for crews, and `totals.py` adds them
up. `rare.py` measures faults that are too rare to meet, and `logbook.py` writes the event log.
"""
