"""The search for a setting of the switches that defeats a flowchart, by bounded model checking.

A turn is a step at which something is mended or a test misreads. Between two turns lies a stretch,
in which the world stands still and so selects one way on from each step. A walk of a few stretches
is a question of satisfiability. Each stretch has a variable for each switch, and one for each step
that says that the walk comes to it. The clauses lead the walk on from step to step, and forbid
every good ending. So a solution is a world in which it ends badly or never ends.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...networks.network import CLOSED, OPEN
from ...networks.problem import Verdict
from ..diagram import RULED_OUT, Diagram
from ..knowledge import Inference, Knowledge
from ..knowledge.encoding import Encoding
from ..search.clauses import ALWAYS, NEVER, Clauses, negated


class Job(NamedTuple):
    """A job on a network of switches, as far as logic goes."""

    inference: Inference
    known: Knowledge
    """What holds of every world at the start."""
    restores: bool
    right_where: Callable[[Verdict | None], Sequence[int]]
    """The states of the circuit, `OPEN` or `CLOSED`, in which an ending may be right."""
    barred: frozenset[int] = frozenset()
    """The actions that may never be taken."""


def require_idle_step(
    clauses: Clauses,
    inference: Inference,
    world: Encoding,
    action: int,
    unless: Sequence[int],
    onward: Sequence[int],
    works: int,
) -> None:
    """Unless one of these literals holds, `action` mends nothing, reads truly, and leads on.

    `onward` has a literal for each outcome, and `works` is that of a repair's luck.
    """
    if inference.actions[action].verb == "test":
        reads_closed = world.is_closed(inference.reads[action])
        clauses.require(*unless, reads_closed, onward[OPEN])
        clauses.require(*unless, negated(reads_closed), onward[CLOSED])
        return
    clauses.require(*unless, onward[OPEN])
    for switch in inference.touched[action]:
        clauses.require(*unless, negated(works), world.is_closed(inference.switches[switch]))


def mends_what_it_finds(inference: Inference, test: int, next_action: int) -> bool:
    """Whether `next_action` is sure to mend the switch that `test` has just found open.

    Such a pair is never idle. The clauses imply that, but the search would learn it pair by pair.
    """
    first, second = inference.actions[test], inference.actions[next_action]
    is_own_test = first.verb == "test" and first.checks is None
    return is_own_test and second.success == 1 and first.name in second.mends


def defeating_levels(job: Job, diagram: Diagram, turns: int, clauses: Clauses) -> list[int] | None:
    """Those of the open switches, in a world that defeats `diagram` after at most so many turns.

    None proves that there is no such world.
    """
    return _Walk(job, diagram, clauses).solve(turns)


class _Walk:
    def __init__(self, job: Job, diagram: Diagram, clauses: Clauses) -> None:
        self._job, self._diagram, self._clauses = job, diagram, clauses
        self._guesses: list[int] = []
        self._work: dict[int, tuple[int, list[int]]] = {}
        """The action and the children of each other step, unless to come to it is a defeat."""
        for step, test in enumerate(diagram.tests.tolist()):
            if test >= len(job.inference.actions):
                self._guesses.append(step)
            elif test not in job.barred:
                self._work[step] = test, diagram.children[step].tolist()
        self._works = {repair: clauses.variable() for repair in job.inference.chancy}

    def solve(self, turns: int) -> list[int] | None:
        clauses, inference = self._clauses, self._job.inference
        comes_to = [[clauses.variable() for _ in self._diagram.tests] for _ in range(turns + 1)]
        clauses.require(comes_to[0][0])
        first = world = Encoding(inference.functions, clauses)
        first.require_possible(self._job.known)
        for now, later in zip(comes_to, [*comes_to[1:], None], strict=True):
            world = self._stretch(world, now, later)
        if self._job.restores:  # and as mending opens nothing, it was open all along
            clauses.require(negated(world.is_closed(inference.circuit)))
        return min(first.ever_fewer_open(), key=len, default=None)

    def _stretch(self, world: Encoding, now: list[int], later: list[int] | None) -> Encoding:
        """Lead the walk on to a turn, if there is a `later` stretch. Returns the world after it."""
        clauses, inference = self._clauses, self._job.inference
        turns, causes = dict[int, int](), defaultdict[int, list[int]](list)
        for step, (test, row) in self._work.items():
            action = inference.actions[test]
            if later is not None and (action.mends or action.errs):
                turns[step] = self._turn(world, test, self._onward(world, later, row))
                clauses.require(negated(turns[step]), now[step])
                for switch in inference.touched[test] if action.mends else ():
                    causes[inference.levels.item(switch)].append(turns[step])
        clauses.require_at_most_one(turns.values())
        for step, (test, row) in self._work.items():
            unless = [negated(now[step]), turns.get(step, NEVER)]
            if inference.actions[test].needs_proof:
                own_test = inference.actions[inference.touched[test][0]]
                # To replace a good part without proof is a defeat in itself.
                unless += [] if own_test.errs else [world.is_closed(inference.reads[test])]
            onward = self._onward(world, now, row)
            if_open = self._work.get(row[OPEN])
            if if_open and mends_what_it_finds(inference, test, if_open[0]):
                onward[OPEN] = turns.get(row[OPEN], NEVER)
            works = self._works.get(test, ALWAYS)
            require_idle_step(clauses, inference, world, test, unless, onward, works)
        for step in self._guesses:  # a guess is never a defeat
            clauses.require(negated(now[step]))
        return world.mended(causes)

    def _turn(self, world: Encoding, test: int, onward: list[int]) -> int:
        """The literal that says that this step mends or misreads, and so leads `onward`."""
        clauses, action = self._clauses, self._job.inference.actions[test]
        turn = clauses.variable()
        if action.mends:
            clauses.require(negated(turn), self._works.get(test, ALWAYS))
            clauses.require(negated(turn), onward[OPEN])
            return turn
        reads_closed = world.is_closed(self._job.inference.reads[test])
        if_open = onward[CLOSED] if action.miss else NEVER
        if_closed = onward[OPEN] if action.false_alarm else NEVER
        clauses.require(negated(turn), reads_closed, if_open)
        clauses.require(negated(turn), negated(reads_closed), if_closed)
        return turn

    def _onward(self, world: Encoding, comes_to: list[int], row: list[int]) -> list[int]:
        return [comes_to[child] if child >= 0 else self._is_wrong(world, child) for child in row]

    def _is_wrong(self, world: Encoding, ending: int) -> int:
        claim = None if ending == RULED_OUT else self._diagram.verdicts[~ending]
        right = self._job.right_where(claim)
        if len(right) != 1:
            return NEVER if right else ALWAYS
        is_closed = world.is_closed(self._job.inference.circuit)
        return is_closed if OPEN in right else negated(is_closed)
