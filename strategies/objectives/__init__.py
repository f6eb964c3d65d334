"""Plans for the worst case, for the deadline, or for a mean cost with a penalty in it.

With a limit on time or money, the best action depends on how much of it is used. So the state is
augmented with that amount, its *clock*, and the generic LAO* and rollout run on the result.

| File | Job |
|---|---|
| `search.py` | The entry: the plan of least mean cost, and then one of the next two searches |
| `deadline.py`, `worst_case.py` | Those searches, which yield candidate plans |
| `workspace.py` | What both work with: the memoised problem, a fast rule and the budget |
| `best_so_far.py`, `ranking.py` | The best candidate, with the bounds; the order among plans |
| `layout.py` | From choices that depend on a clock to a flowchart |
| `rules.py` | Quick rules from which to start |
| `clocked_objectives.py` | What LAO* minimises on states that have a clock |
| `clocked.py`, `tabled.py` | A problem with a clock in its states; a memoised problem |
"""
