"""Leave-one-out analysis of the tests: the rise in a job's expected cost without each of them.

    worth(test) = the cost of the best plan without the test - the cost of the best plan

scenarios/planning.py and the HTML report call `appraise`. Each term takes a search, and all the
searches share one budget. Where they prove no optimum, the worth is estimated from the plans at
hand, and their bounds give a range for its true value.

Where a search is not worth its effort, a plan *by rule* stands in. It makes the choices of the plan
with every test where it can, and otherwise those of the problem's *fast rule*, which needs no
search. A plan is costed from its *flow* (core/flow.py), a Markov chain with a node for each step in
each state. A large flow keeps only its likeliest states, and *breaks off* at the others.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import inf
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...display import presenter
from ...networks.arrays import Floats
from ...networks.frames import data_frame
from ...networks.problem import Problem
from ..core.flow import Flow, flow_of
from ..core.narrowed import without
from ..effort.budget import Budget, Meter
from ..kinds import kind_of
from ..objectives.clocked import Timed
from ..objectives.tabled import Tabled, table_number
from ..planning import plan
from ..plans import Plan
from ..ties import TOLERANCE

if TYPE_CHECKING:
    from pandas import DataFrame

APPRAISAL_EFFORT = 16
"""The effort for all the searches together, if the budget states none. It is a total, so that the
wait for a report does not grow with the number of tests."""

_FIRST_SHARE = 0.2
"""The part of the budget for the plan that has every test. Every worth is measured from that plan,
so it gets a fixed part, however many tests share the rest."""

_LEAST_SEARCH_EFFORT = 2
"""After a search that proved nothing, the next is made only if its share is at least this. A
shorter one would probably prove nothing either, and the plan by rule is far quicker to find."""

_MOST_LEFT_OUT = 1e-4
"""A plan by rule is followed until the chance of all the states that are left out is below this.
Those are the rare incidents with many faults, which have most of the states."""

_ESTIMATE_ERROR = _MOST_LEFT_OUT
"""The relative error allowed for in a cost that is not exact. An incident that is left out costs
about one more average job, so the error is about the chance of those."""

_FLOW_SIZES = 60, 100, 160, 300, 1000, 3000
"""The numbers of states that are tried in turn, to get below `_MOST_LEFT_OUT`. Each state costs a
choice by the rule, so the sizes start small, and the last caps the work spent on one test."""

_CLOCKED_SCALE = 10
"""Under a penalty the flows may be this many times larger. A state then includes the time, so one
state of the problem recurs at many times, and yet needs only one choice by the rule."""

_REMEMBERED_CHOICES = 1000
"""A plan's choices are kept in this many of its likeliest states, to guide the plans by rule. Those
follow only likely states themselves, so they would seldom meet the rest."""

_SAMPLED_INCIDENTS = 50
"""The incidents in which tests are counted, for a plan that has no diagram. Such a plan is slow to
follow, and the counts serve only to order the tests and to show roughly how much each is used."""

_TRACE_OF_USE = 1e-300
"""This is added to the uses of each test that a plan may make. It changes no printed figure, but
tells a test that is made only in incidents that were not followed from one that is never made."""

_PROVEN_WIDTH = 3 * TOLERANCE
"""A worth counts as proven if its range is within this share of the cost. Each of the two optima is
proven only to within the tolerance for ties, and the third leaves room for rounding."""

_NEARLY_ALL = 1 - 1e-9
"""The part of its share that an unproven search is charged. To charge all of it would stop the
meter after the last search, before the plan by rule could be costed."""


class Appraisal(NamedTuple):
    """The worth of one test. Costs are for one job."""

    test: str
    uses: float
    """How often the plan makes the test in a job."""
    cost_without: float | None = None
    """None if the job cannot be done without the test, or if the budget ran out."""
    worth: float | None = None
    range: tuple[float, float] | None = None
    """The worth to the best plan of all lies within this. None if `worth` is proven."""
    needed: str = ""
    """Why the job cannot be done without the test, if it cannot."""


@dataclass(frozen=True, eq=False)
class Worth:
    """The worth of every test. Iterating over it gives an `Appraisal` of each.

    Those that the job cannot do without come first, and then the others by falling worth.
    """

    problem: Problem
    cost: float
    """The expected cost with every test."""
    tests: tuple[Appraisal, ...]
    jobs_a_year: float | None = None
    """If this is known, a report can show each worth by the year too."""

    def __iter__(self) -> Iterator[Appraisal]:
        return iter(self.tests)

    def __getitem__(self, name: str) -> Appraisal:
        by_name = {appraisal.test: appraisal for appraisal in self}
        return by_name[self.problem.names[self.problem.test_named(name)]]

    def to_frame(self) -> "DataFrame":
        return data_frame(presenter().worth_records(self), "test")

    def __repr__(self) -> str:
        return presenter().worth_text(self)


class _Costing(NamedTuple):
    """What is known of the cost of one plan, and of the problem that it solves."""

    cost: float
    """The plan's expected cost, or an estimate of it."""
    most: float
    """The top of the interval round an estimate. For an exact cost, that cost."""
    least: float
    """A lower bound on the cost of any plan for the same problem."""
    uses: Floats
    """How often the plan takes each action in a job, on average."""
    flow: Flow
    choices: Mapping[Any, int]
    """The plan's action in each of its likely states. The key is the problem's `canonical_state`,
    which stands for all the states that only a pointless action could tell apart."""


def appraise(problem: Problem, budget: Budget | None = None, best: Plan | None = None) -> Worth:
    """Work out the worth of each test, with one `budget` for all the searches together.

    `best` is the plan of the strategy `auto`, if that is at hand. Where a search proves nothing in
    its share of the budget, the problem's fast rule stands in for the test that is gone.
    """
    meter = (budget or Budget()).start(APPRAISAL_EFFORT)
    best = best or _searched(problem, meter.share(_FIRST_SHARE), has_rivals=True)
    return _Appraiser(problem, meter, best).run()


class _Appraiser:
    """Appraises the tests in turn, the most used first, and shares the budget out among them."""

    def __init__(self, problem: Problem, meter: Meter, best: Plan) -> None:
        self._problem = problem
        self._meter = meter
        tests = [test for test in range(len(problem.names)) if _is_offered_test(problem, test)]
        self._reasons = {test: problem.guidance.needed(test) for test in tests}
        """Why each test is needed. The reason is empty if it is not, and None if in doubt."""
        self._best = _costing(best)
        """The searched plan with every test, whose bounds give the range of a worth."""
        self._base = self._best
        """The plan from which a worth is measured: the searched one, or a cheaper one by rule."""
        if not best.proven_optimal and not all(self._reasons.values()):
            self._base = _cheaper(self._best, _by_rule(problem, meter, {}))
        dispensable = [test for test in tests if not self._reasons[test]]
        self._shares_left = int(np.count_nonzero(self._base.uses[dispensable]))
        """How many tests may still need a search. They share what is left of the budget equally."""
        self._was_proven = best.proven_optimal
        """Whether the latest search proved its plan. If so, the next is likely to as well."""

    def run(self) -> Worth:
        most_used_first = sorted(self._reasons, key=lambda test: -self._base.uses[test])
        rows = [self._appraisal(test) for test in most_used_first]
        rows.sort(key=lambda row: -inf if row.needed else -(row.worth or 0))
        return Worth(self._problem, self._base.cost, tuple(rows))

    def _appraisal(self, test: int) -> Appraisal:
        reason = self._reasons[test]
        uses = float(self._base.uses[test])
        row = Appraisal(self._problem.names[test], uses, needed=reason or "")
        if row.needed:
            return row
        without = self._base if self._is_unused(test) else self._costing_without(test)
        if without is None:
            return row
        if self._falls_short(without, may_be_needed=reason is None):
            return row._replace(needed="some cases would stay unsettled")
        return self._with_worth(row, without)

    def _is_unused(self, test: int) -> bool:
        """Whether the base plan does without `test` already, so that no other plan is needed."""
        uses = self._base.uses[test]
        if self._base is self._best:
            return uses <= 0
        # The base plan is by rule. If it has only a trace of use, the plan without the test would
        # differ only in incidents that its cost leaves out anyway.
        return uses <= _TRACE_OF_USE

    def _costing_without(self, test: int) -> _Costing | None:
        """The cheapest plan that is found without `test`. None if none is costed in the budget."""
        if self._meter.stop:
            return None
        reduced = _without(self._problem, test)
        share = self._meter.share(1 / self._shares_left)
        self._shares_left -= 1
        searched = None
        if self._was_proven or share.left >= _LEAST_SEARCH_EFFORT:
            found = _searched(reduced, share)
            self._was_proven = found.proven_optimal
            searched = _costing(found)
        if self._was_proven:
            return searched
        # The base plan's choices mean the same only if the actions have kept their numbers.
        usual = self._base.choices if reduced.names == self._problem.names else {}
        ruled = _by_rule(reduced, self._meter, usual)
        return ruled if searched is None else _cheaper(searched, ruled)

    def _falls_short(self, without: _Costing, may_be_needed: bool) -> bool:
        """Whether the plan `without` a test leaves part of the job undone.

        One sign is an ending that the base plan never comes to. That counts only where the problem
        could not say if the test is needed, which is `may_be_needed`. The other sign is a cost
        below the lower bound with every test, which no plan that does the whole job can have.
        """
        base = self._base
        if may_be_needed and base.flow.is_whole and without.flow.is_whole:
            usual_endings = set(map(str, base.flow.diagram.verdicts))
            if not usual_endings.issuperset(map(str, without.flow.diagram.verdicts)):
                return True
        return without.most < self._best.least * (1 - _ESTIMATE_ERROR)

    def _with_worth(self, row: Appraisal, without: _Costing) -> Appraisal:
        """Fill in the difference of the two plans' costs, held within the range of the true worth.

        Each of the two optima lies between its `least` and its `most`, which gives that range. It
        never goes below 0, since losing a test cannot make the best plan cheaper.
        """
        base_cost = self._base.cost
        low = max(without.least - self._best.most, 0)
        high = max(without.most - self._best.least, 0)
        worth = min(max(without.cost - base_cost, low), high)
        is_exact = without.most == without.cost
        noise = base_cost * (TOLERANCE if is_exact else _ESTIMATE_ERROR)
        if worth <= noise:  # the difference is within the error of the costs
            worth = 0.0
        is_proven = high - low <= _PROVEN_WIDTH * base_cost
        span = None if is_proven else (low, high)
        return row._replace(cost_without=without.cost, worth=worth, range=span)


def _is_offered_test(problem: Problem, test: int) -> bool:
    """Whether this action is a test, and not a mend, and is one that the crew may make."""
    return problem.actions[test].verb == "test" and problem.procedure_rules.allows(
        problem.start, test
    )


def _without(problem: Problem, test: int) -> Problem:
    """The same job on the same terms, where `test` cannot be made."""
    reduced = without(problem, problem.start, frozenset([test]))
    reduced.agreement = problem.agreement
    return reduced


def _searched(problem: Problem, meter: Meter, has_rivals: bool = False) -> Plan:
    """The plan that the strategy `auto` finds within `meter`.

    With `has_rivals`, the search's plan is also compared with those of the bundled rules, and the
    best is kept. To cost those takes work beyond the budget, so it is done only for the plan with
    every test. For the others, `_by_rule` makes a cheaper comparison.
    """
    effort = None if meter.effort == inf else meter.effort
    seconds = None if meter.seconds == inf else meter.seconds
    budget = Budget(effort, seconds, meter.budget.memory)
    found = plan(problem, "auto", budget, rivals=() if has_rivals else None).uninterrupted()
    # The search ran on a meter of its own. One that proved its plan is taken to have cost nothing,
    # and any other to have used its share.
    is_free = found.proven_optimal or effort is None
    meter.spend(0 if is_free else meter.effort * _NEARLY_ALL)
    return found


def _costing(found: Plan) -> _Costing:
    """The cost, the bounds, the uses of each action and the likely choices of a finished plan."""
    problem = found.problem
    flow = found.flow
    count = len(problem.names)
    if found.diagram is None:
        worlds = problem.draw(np.random.default_rng(0), _SAMPLED_INCIDENTS)
        made = np.bincount(found.walk(worlds).tests, minlength=count)
        uses = made / _SAMPLED_INCIDENTS + _TRACE_OF_USE
    else:
        uses = _uses_in(flow, count)
        uses[np.isin(np.arange(count), found.diagram.tests)] += _TRACE_OF_USE
    most = found.ci95[1] if found.ci95 else found.expected_cost
    choices = {}
    if flow.states:
        # The likeliest node comes last, so that it wins where two have the same canonical state.
        for node in np.argsort(flow.visits)[-_REMEMBERED_CHOICES:].tolist():
            choices[problem.canonical_state(flow.states[node])] = flow.diagram.tests.item(node)
    return _Costing(found.expected_cost, most, found.lower_bound, uses, flow, choices)


def _uses_in(flow: Flow, count: int) -> Floats:
    """How often each of `count` actions is taken in a job, in the states that `flow` follows."""
    return np.bincount(flow.diagram.tests, flow.visits, count).astype(float)


def _cheaper(first: _Costing, second: _Costing | None) -> _Costing:
    """The cheaper of two plans for one problem, or the first if the second is None.

    A lower bound holds for the problem, so a second plan that wins keeps the higher of the two.
    """
    if second is None or first.cost <= second.cost:
        return first
    return second._replace(least=max(first.least, second.least))


def _by_rule(problem: Problem, meter: Meter, usual: Mapping[Any, int]) -> _Costing | None:
    """Cost the plan that makes the `usual` choices where it can, and else the fast rule's.

    `usual` maps canonical states to actions. Only the plan's likeliest states are followed. Returns
    None if even the largest flow leaves out too great a chance.
    """
    # The table numbers the states and remembers the work done on each, for the flows to share.
    table = Tabled(problem, meter)
    rule = table.rule(kind_of(problem).fast_rule(problem).policy)
    choices: dict[Any, int] = {}

    def choose(clocked_state: Any) -> int:
        number = table_number(clocked_state)
        state = table.states[number]
        test = usual.get(state)
        if test is None or test not in table.useful_tests(number):
            test = rule(number)
        choices[state] = test
        return test

    followed: Problem = table
    scale = 1
    if problem.agreement.penalty:
        followed = Timed(table)  # its states are those of the table, each with the time so far
        scale = _CLOCKED_SCALE
    for size in _FLOW_SIZES:
        flow = flow_of(followed, choose, size * scale, meter)
        if flow.chance_of_breaking_off < _MOST_LEFT_OUT:
            return _partial_costing(problem, flow, choices)
    return None


def _partial_costing(problem: Problem, flow: Flow, choices: Mapping[Any, int]) -> _Costing:
    """Cost a plan from a flow that may leave out some unlikely states.

    The flow counts nothing beyond the point at which it breaks off. An incident that comes there is
    estimated to cost one more average job. For the top of the interval, it also takes every action
    once and pays the penalty. That is a generous allowance, though not a proven bound.
    """
    uses = _uses_in(flow, len(problem.names))
    if not flow.is_whole:
        uses += _TRACE_OF_USE
    followed_cost = flow.cost + problem.agreement.call_out
    left_out = flow.chance_of_breaking_off
    most = followed_cost + left_out * (
        problem.costs.sum() + problem.agreement.penalty + followed_cost
    )
    return _Costing(
        cost=followed_cost + left_out * flow.cost,
        most=float(most),
        least=problem.cost_floor() + problem.agreement.call_out,
        uses=uses,
        flow=flow,
        choices=choices,
    )
