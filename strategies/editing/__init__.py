"""Changing a finished flowchart: to shorten it, or to improve the procedure that crews follow.

| File | Job |
|---|---|
| `short.py` | The best complete procedure of at most so many steps |
| `review.py` | Where today's procedure loses to a better plan, and the edits that win that back |
| `candidates.py` | The edits among which a review chooses |
| `exchanges.py` | One family of those: two runs of steps in the other order |
"""
