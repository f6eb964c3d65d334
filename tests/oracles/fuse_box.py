"""A problem that the source knows nothing of, and its optimum from a closed form.

One of three fuses has blown. Reading a fuse needs the lid off, which is paid for once. The lamp
shows whether it is the first fuse, but may flicker, which tells nothing; it can be tried again.
"""

from fractions import Fraction

import numpy as np

from switchdiag import Problem, Verdict
from switchdiag.networks.wording import Wording

PRIORS = {"first": 0.5, "second": 0.3, "third": 0.2}
LID, FLICKERS = 6, 0.25

# The lamp until it answers; then, half the time, the lid and the second fuse.
OPTIMUM = 1 / (1 - Fraction(FLICKERS)) + Fraction(1, 2) * (LID + 2)


class LidWording(Wording):
    def preparation(self, state, test):
        return ["take the lid off"] * (test < 3 and not state[1])


class FuseBox(Problem):
    names = "first", "second", "third", "lamp"
    costs = np.array([2.0, 2.0, 3.0, 1.0])
    start = frozenset(PRIORS), False

    def outcomes(self, test):
        return ("sound", "blown", "flickers") if test == 3 else ("sound", "blown")

    def useful_tests(self, state):
        suspects, _ = state
        return [test for test in range(4) if len(suspects) > 1 and self._fuse(test) in suspects]

    def price(self, state, test):
        return self.costs[test] + LID * (test < 3 and not state[1])

    @property
    def wording(self):
        return LidWording()

    def chances(self, state, test):
        blown = PRIORS[self._fuse(test)] / sum(PRIORS[fuse] for fuse in sorted(state[0]))
        steady = 1 - FLICKERS * (test == 3)
        return [steady * (1 - blown), steady * blown, FLICKERS][: len(self.outcomes(test))]

    def after(self, state, test, outcome):
        suspects, fuse = state[0], {self._fuse(test)}
        left = [suspects - fuse, suspects & fuse, suspects][outcome]
        return (left, state[1] or test < 3) if left else None

    def verdict(self, state):
        return Verdict(*state[0]) if len(state[0]) == 1 else None

    def _fuse(self, test):
        return self.names[test % 3]


def cost_of(diagram):
    """The expected cost of a flowchart, which must name the blown fuse."""
    total = 0
    for fuse, prior in PRIORS.items():
        waiting = [(0, False, prior)]
        while waiting:
            node, is_off, weight = waiting.pop()
            if not isinstance(node, int):
                assert str(node) == fuse
            elif weight > 1e-15:
                test, branches = int(diagram.tests[node]), dict(diagram.branches(node))
                total += weight * (FuseBox.costs[test] + LID * (test < 3 and not is_off))
                flickers, shown = FLICKERS * (test == 3), int(FuseBox.names[test % 3] == fuse)
                waiting.append((branches[shown], is_off or test < 3, weight * (1 - flickers)))
                waiting += [(branches[2], is_off, weight * flickers)] if flickers else []
    return total
