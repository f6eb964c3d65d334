"""Explicit-state model checking of a written procedure, for every job.

`Procedure.solve` calls `audit` before a user's flowchart is accepted. A world *defeats* a flowchart
if it can make a crew end wrongly or too soon, take a forbidden step, or go round for ever. A
`Follower` applies those rules to what the crew knows (`core/following.py`).

A procedure is priced by its flow, which follows it through the states of the crew's knowledge and
so meets every defeat in those states. That is not enough in two cases. There may be too many states
to follow. And each reading of a test that errs makes a new state, so that an endless loop of steps
never shows as a loop of states.

So the flowchart is also followed in single worlds. A `WorldModel` says which worlds to try, and
what each action can do in one. The pairs of a step and a world then make a small graph, which is
searched in full. A misreading may lead into a loop, but does not count as a way out of one: a crew
must not depend on it.
"""

from collections.abc import Hashable
from typing import TypeAlias

from ...networks.problem import Problem
from ..core.diagram import RULED_OUT, Diagram
from ..core.evaluate import affordable_flow
from ..core.flow import first_trapped
from ..core.following import Ending, Follower, Position, defeat_error, loop_cause
from ..effort.budget import Meter, timer
from ..effort.work import step_work
from .models import world_model
from .tuning import DEFAULT_AUDIT_TUNING, AuditTuning
from .worlds import Transition, WorldModel

_Trace: TypeAlias = list[tuple[int, Transition]]
"""Each action from the first step on, with what happened when it was taken."""

_END = -1
"""In place of the next node, where work ends."""


def audit(
    problem: Problem,
    diagram: Diagram,
    meter: Meter | None = None,
    tuning: AuditTuning = DEFAULT_AUDIT_TUNING,
) -> None:
    """Raise `DefeatError` if some fault is found that defeats `diagram`.

    The work is bounded, so a large flowchart that passes may still have a defeat.
    """
    diagram = diagram.fitted(problem)
    meter = meter or timer()
    # A flow spends all its work on a loop that it cannot see, so with loops the worlds come first.
    if diagram.has_loops:
        _try_worlds(problem, diagram, meter, tuning)
    flow = affordable_flow(diagram, problem, meter)  # which raises at any defeat that it meets
    if not flow.is_whole and not diagram.has_loops:
        _try_worlds(problem, diagram, meter, tuning)


def _try_worlds(problem: Problem, diagram: Diagram, meter: Meter, tuning: AuditTuning) -> None:
    """Search one world after another for a defeat, until the work or the time runs out."""
    model = world_model(problem, diagram)
    if model is None:
        return
    crew = Follower(problem, diagram)
    work = 0.0
    for world in model.candidates(meter, tuning):
        work += _WorldSearch(crew, diagram, model, world).run(meter, tuning)
        if work > tuning.most_work or meter.stop:
            return


class _WorldSearch:
    """A breadth-first search of all that can happen from one world, misreadings included.

    A world alone cannot show whether an ending or a step is justified, as that depends on what the
    crew knows. So the model of the worlds only points out traces that may be defeats. Each of them
    is replayed through the crew's knowledge, which decides, so every refusal rests on a real fault.
    """

    def __init__(
        self, crew: Follower, diagram: Diagram, model: WorldModel, world: Hashable
    ) -> None:
        self._crew = crew
        self._diagram = diagram
        self._model = model
        self._first_world = world
        self._nodes = [(0, world)]
        """Each node of the graph: a step, and the world as it is by then."""
        self._numbers = {(0, world): 0}
        """The index of each node in `_nodes`."""
        self._parents: list[tuple[int, Transition] | None] = [None]
        """The node and the transition by which each node was first reached. None for node 0."""
        self._work = 0.0

    def run(self, meter: Meter, tuning: AuditTuning) -> float:
        """Raise the defeat if there is one, and else return the work that the search took.

        `successors[node]` has the nodes that follow when nothing errs. A node from which those lead
        to no end is *trapped*: a crew that comes there goes round for ever.
        """
        successors: list[list[int]] = []
        while len(successors) < len(self._nodes):
            node = len(successors)
            self._work += tuning.visit_work
            is_spent = self._work > tuning.most_work or meter.stop
            # A node that is left unexpanded counts as an end, so that it causes no refusal.
            successors.append([_END] if is_spent and node > 0 else self._expand(node))
        trapped = first_trapped(successors)
        if trapped is not None:
            self._refuse_loop(trapped)
        return self._work

    def _expand(self, node: int) -> list[int]:
        """Add the nodes that can follow `node`, and return those that follow when nothing errs.

        A child in the diagram is a step if it is 0 or more, `RULED_OUT` where the procedure is
        blank, and otherwise `~v` for the ending `verdicts[v]`. A step that declares a guessed
        verdict ends the work, and is never a defeat, because the risk of a wrong guess is priced.
        """
        diagram = self._diagram
        step, world = self._nodes[node]
        test = diagram.tests.item(step)
        if test in self._crew.problem.conclusions.values():
            return [_END]
        if self._model.may_be_forbidden(world, test):
            self._replay(self._trace_to(node))
        true_successors = []
        for transition in self._model.transitions(world, test):
            child = diagram.children.item(step, transition.outcome)
            if transition.world is None:
                successor = _END
            elif child >= 0:
                successor = self._numbers.setdefault((child, transition.world), len(self._nodes))
                if successor == len(self._nodes):
                    self._nodes.append((child, transition.world))
                    self._parents.append((node, transition))
            else:
                successor = _END
                claim = None if child == RULED_OUT else diagram.verdicts[~child]
                if not self._model.is_surely_right(transition.world, claim):
                    self._replay([*self._trace_to(node), (test, transition)])
            if transition.outcome == transition.truth:
                true_successors.append(successor)
        return true_successors

    def _test_at(self, node: int) -> int:
        step, _ = self._nodes[node]
        return self._diagram.tests.item(step)

    def _trace_to(self, node: int) -> _Trace:
        """The way by which `node` was first reached, which is a shortest one."""
        backwards = []
        while (parent := self._parents[node]) is not None:
            node, transition = parent
            backwards.append((self._test_at(node), transition))
        return backwards[::-1]

    def _replay(self, trace: _Trace) -> bool:
        """Follow `trace` through the crew's knowledge, as a flow does, and raise at any defeat.

        Returns whether the crew can follow all of it. Its knowledge may rule an outcome out, or
        end the work sooner.
        """
        crew = self._crew
        self._work += (1 + len(trace)) * step_work(crew.problem)
        taken = []
        place = crew.begin()
        for test, transition in trace:
            if not isinstance(place, Position):
                return False
            if cause := crew.objection_to_step(place, test):
                raise crew.defeat(cause, taken, place)
            taken.append((place.state, test, transition.outcome))
            place = crew.after(place, test, transition.outcome)
        if place is None:
            return False
        if isinstance(place, Ending):
            last_test = trace[-1][0] if trace else None
            cause = crew.objection_to_ending(place, last_test)
        else:
            cause = crew.objection_to_step(place, crew.test_at(place))
        if cause:
            raise crew.defeat(cause, taken, place)
        return True

    def _refuse_loop(self, node: int) -> None:
        """Raise the defeat at a node from which true readings never end, if a crew can reach it."""
        problem = self._crew.problem
        trace = self._trace_to(node)
        if not self._replay(trace):
            return
        seen = []
        for test, (outcome, truth, _) in trace:
            words = problem.outcomes(test)
            misreading = "" if outcome == truth else f", misread as {words[outcome]}"
            seen.append(f"{problem.names[test]}: {words[truth]}{misreading}")
        cause = loop_cause(problem, self._test_at(node))
        raise defeat_error(self._model.in_words(self._first_world), cause, seen)
