"""The restore job: an alarm calls a crew, which tests and repairs until the circuit closes.

This is a discrete-event simulation. Its terms:

- A *fault* is an open switch. A set of switches is an integer, in which bit i stands for switch i.
- An *outage* lasts while the circuit is open. It is an *incident* if a crew can end it.
- A *history* is one simulated span of all the circuits. A replication has one history or several.

`incident`, `long_run` and `repricing` pose the problem that strategies solve. `sizing` sets up an
`experiment`. In each history, a circuit's `equipment` fails, its `installation` notices, `dispatch`
sends a `crew` that follows a `playbook`, and `accounts` sums the costs. `afresh` stands
in for all that where parts have no failure rates. `tuning` has the numbers that tune a run.
"""
