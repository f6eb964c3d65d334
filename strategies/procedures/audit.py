"""The check of a written procedure, for every job.

Its flow, which prices it, meets every defeat in the states that it follows. That is not enough in
two cases. There may be too many states to follow. And each reading of a test that errs makes a new
state, so that an endless round never shows as a loop of states. So the flowchart is also followed
in single worlds, where the steps and the ways between them make a small graph. A misreading is a
way on, but is no way out of a round: a crew must not depend on one.
"""

from collections.abc import Hashable

from ...networks.problem import Problem
from ..diagram import RULED_OUT, Diagram
from ..evaluate import affordable_flow
from ..flow import first_trapped
from ..following import Ending, Follower, Position, refusal, round_from
from ..registry import means
from ..search.budget import Meter, timer
from ..search.work import step_work
from .worlds import Showing, WorldModel

AUDIT_WORK, VISIT_WORK = 6e5, 15
"""Counted microseconds for all the worlds, and for one step in one of them."""

END = -1


def audit(problem: Problem, diagram: Diagram, meter: Meter | None = None) -> None:
    """Raise `DefeatError` if some fault is found that defeats `diagram`."""
    diagram, meter = diagram.fitted(problem), meter or timer()
    # A flow spends all its work on a round that it cannot see, so with loops worlds come first.
    if diagram.has_loops:
        _try_worlds(problem, diagram, meter)
    if not affordable_flow(diagram, problem, meter).is_whole and not diagram.has_loops:
        _try_worlds(problem, diagram, meter)


def _try_worlds(problem: Problem, diagram: Diagram, meter: Meter) -> None:
    model = means("worlds", problem)(problem, diagram)
    if model is None:
        return
    crew, work = Follower(problem, diagram), 0.0
    for world in model.candidates(meter):
        trial = _Trial(crew, diagram, model, world)
        work += trial.run(meter)
        if work > AUDIT_WORK or meter.stop:
            return


class _Trial:
    """A breadth-first search of all that can happen in one world, misreadings included."""

    def __init__(
        self, crew: Follower, diagram: Diagram, model: WorldModel, world: Hashable
    ) -> None:
        self._crew, self._diagram, self._model, self._world = crew, diagram, model, world
        self._nodes = [(0, world)]
        """A step, and the world as it is by then."""
        self._numbers = {(0, world): 0}
        self._sources: list[tuple[int, Showing] | None] = [None]
        self._work = 0.0

    def run(self, meter: Meter) -> float:
        """Raises the defeat if there is one, and else returns the work that it took."""
        onward: list[list[int]] = []
        for node, _ in enumerate(self._nodes):
            self._work += VISIT_WORK
            is_spent = self._work > AUDIT_WORK or meter.stop
            onward.append([END] if node and is_spent else self._expand(node))
        node = first_trapped(onward)
        if node is not None:
            self._refuse_round(node)
        return self._work

    def _expand(self, node: int) -> list[int]:
        """Add what can follow `node`, and return what follows it when nothing errs."""
        diagram, model = self._diagram, self._model
        step, world = self._nodes[node]
        test = diagram.tests.item(step)
        if test in self._crew.problem.conclusions.values():
            return [END]
        if model.is_in_doubt(world, test):
            self._replay(self._way_to(node))
        truly_onward = []
        for showing in model.showings(world, test):
            child, target = diagram.children.item(step, showing.outcome), END
            if showing.world is not None and child >= 0:
                target = self._numbers.setdefault((child, showing.world), len(self._nodes))
                if target == len(self._nodes):
                    self._nodes.append((child, showing.world))
                    self._sources.append((node, showing))
            elif showing.world is not None:
                claim = None if child == RULED_OUT else diagram.verdicts[~child]
                if not model.is_surely_right(showing.world, claim):
                    self._replay([*self._way_to(node), (test, showing)])
            if showing.outcome == showing.truth:
                truly_onward.append(target)
        return truly_onward

    def _way_to(self, node: int) -> list[tuple[int, Showing]]:
        way = []
        while (source := self._sources[node]) is not None:
            node, showing = source
            way.append((self._diagram.tests.item(self._nodes[node][0]), showing))
        return way[::-1]

    def _replay(self, way: list[tuple[int, Showing]]) -> bool:
        """Judge one way by what the crew knows, as a flow does. False if that rules it out."""
        crew, taken = self._crew, []
        self._work += (1 + len(way)) * step_work(crew.problem)
        place = crew.begin()
        for test, showing in way:
            if not isinstance(place, Position):
                return False
            if cause := crew.objection_to_step(place, test):
                raise crew.defeat(cause, taken, place)
            taken.append((place.state, test, showing.outcome))
            place = crew.after(place, test, showing.outcome)
        if place is None:
            return False
        if isinstance(place, Ending):
            cause = crew.objection_to_ending(place, way[-1][0] if way else None)
        else:
            cause = crew.objection_to_step(place, crew.test_at(place))
        if cause:
            raise crew.defeat(cause, taken, place)
        return True

    def _refuse_round(self, node: int) -> None:
        problem, way = self._crew.problem, self._way_to(node)
        if not self._replay(way):
            return
        seen = []
        for test, (outcome, truth, _) in way:
            words = problem.outcomes(test)
            misreading = "" if outcome == truth else f", misread as {words[outcome]}"
            seen.append(f"{problem.names[test]}: {words[truth]}{misreading}")
        cause = round_from(problem, self._diagram.tests.item(self._nodes[node][0]))
        raise refusal(self._model.in_words(self._world), cause, seen)
