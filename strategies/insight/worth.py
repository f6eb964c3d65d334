"""What each test is worth: the rise in the expected cost when the job is done without it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import inf
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...display import presenter
from ...networks.arrays import Floats
from ...networks.frames import data_frame
from ...networks.problem import Problem
from ..flow import Flow, flow_of
from ..objectives.clocked import Clocked, Tabled, bare
from ..planning import plan
from ..plans import Plan
from ..problems.narrowed import Narrowed
from ..registry import fast_rule
from ..search.budget import Budget, Meter
from ..ties import TOLERANCE

if TYPE_CHECKING:
    from pandas import DataFrame

DEFAULT_EFFORT, FIRST_SHARE, WORTH_A_SEARCH = 16, 0.2, 2
FLOW_SIZES, UNLIKELY = (60, 100, 160, 300, 1000, 3000), 1e-4
"""The fast rule is followed until the chance of all other states is below this."""

RARELY = 1e-300
"""The uses of a test that a plan may make, though in no incident that was followed."""


class Appraisal(NamedTuple):
    """Of one test. Costs are for one job."""

    test: str
    uses: float
    """How often the plan makes it in a job."""
    cost_without: float | None = None
    """None if the job cannot be done without it, or if the budget ran out."""
    worth: float | None = None
    range: tuple[float, float] | None = None
    """The worth to the best plan of all lies within this. None if `worth` is proven."""
    needed: str = ""
    """Why the job cannot be done without it, if it cannot."""


@dataclass(frozen=True, eq=False)
class Worth:
    """Iterating over it gives an `Appraisal` of each test, the most valuable first."""

    problem: Problem
    cost: float
    """With every test."""
    tests: tuple[Appraisal, ...]
    jobs_a_year: float | None = None

    def __iter__(self) -> Iterator[Appraisal]:
        return iter(self.tests)

    def __getitem__(self, name: str) -> Appraisal:
        problem = self.problem
        return {each.test: each for each in self}[problem.names[problem.test_named(name)]]

    def to_frame(self) -> "DataFrame":
        return data_frame(presenter().worth_records(self), "test")

    def __repr__(self) -> str:
        return presenter().worth_text(self)


class _Costing(NamedTuple):
    cost: float
    most: float
    """The top of its interval, if it is sampled."""
    least: float
    """For any plan."""
    uses: Floats
    flow: Flow
    choices: Mapping[Any, int]


def appraise(problem: Problem, budget: Budget | None = None, best: Plan | None = None) -> Worth:
    """`budget` is for all the searches together. `best` is `auto`'s plan, if that is at hand.

    Where `auto` proves nothing in its share, the fast rule stands in for the test that is gone.
    """
    meter = (budget := budget or Budget()).start(DEFAULT_EFFORT)
    best = best or _searched(problem, meter.share(FIRST_SHARE), has_rivals=True)
    tests = [at for at in range(len(problem.names)) if _is_offered_test(problem, at)]
    reasons = {test: problem.needed(test) for test in tests}
    known = base = _costing(best)
    if not (best.proven_optimal or all(reasons.values())):
        base = _cheaper(known, _by_rule(problem, meter, {}))
    due, found = sum(not reasons[test] and base.uses[test] > 0 for test in tests), []
    is_provable = best.proven_optimal
    for test in sorted(tests, key=lambda test: -base.uses[test]):
        row = Appraisal(problem.names[test], float(base.uses[test]), needed=reasons[test] or "")
        # The fast rule's plan without it differs only in the incidents that were not followed.
        other = base if row.uses <= RARELY * (base is not known) and not row.needed else None
        if not (row.needed or other or meter.stop):
            left, share, due = _without(problem, test), meter.share(1 / due), due - 1
            if is_provable or share.left >= WORTH_A_SEARCH:
                is_provable = (searched := _searched(left, share)).proven_optimal
                other = _costing(searched)
            if not is_provable:
                usual = base.choices if left.names == problem.names else {}
                ruled = _by_rule(left, meter, usual)
                other = _cheaper(other, ruled) if other else ruled
        if other and _falls_short(other, base, known, reasons[test] is None):
            row = row._replace(needed="some cases would stay unsettled")
        elif other:
            row = _beside(row, other, base, known)
        found.append(row)
    found.sort(key=lambda row: -inf if row.needed else -(row.worth or 0))
    return Worth(problem, base.cost, tuple(found))


def _is_offered_test(problem: Problem, test: int) -> bool:
    return problem.action(test).verb == "test" and problem.allows(problem.start, test)


def _without(problem: Problem, test: int) -> Problem:
    start, skipped = problem.start, frozenset([test])
    left = problem.without(start, skipped) or Narrowed(problem, start, skipped)
    left = left.described(problem.details.values(), problem.figure_units)
    left.call_out, left.call_out_time = problem.call_out, problem.call_out_time
    return left.with_deadline(problem.deadline, problem.penalty)


def _searched(problem: Problem, meter: Meter, has_rivals: bool = False) -> Plan:
    """To cost the rules takes work beyond the budget, so mostly `_by_rule` stands in for them."""
    effort, seconds = (None if limit == inf else limit for limit in (meter.effort, meter.seconds))
    budget = Budget(effort, seconds, meter.budget.memory)
    found = plan(problem, "auto", budget, rivals=() if has_rivals else None).uninterrupted()
    meter.spend(0 if found.proven_optimal or meter.effort == inf else meter.effort * (1 - 1e-9))
    return found


def _costing(found: Plan) -> _Costing:
    problem, flow, count = found.problem, found.flow, len(found.problem.names)
    if found.diagram is None:
        tests = found.walk(problem.draw(np.random.default_rng(0), 50)).tests
        uses = np.bincount(tests, None, count) / 50 + RARELY
    else:
        uses = np.bincount(flow.diagram.tests, flow.visits, count).astype(float)
        uses += RARELY * np.isin(np.arange(count), found.diagram.tests)
    most = found.ci95[1] if found.ci95 else found.expected_cost
    rising = np.argsort(flow.visits)[-FLOW_SIZES[-2] :].tolist() if flow.states else []
    choices = {problem.essence(flow.states[at]): flow.diagram.tests.item(at) for at in rising}
    return _Costing(found.expected_cost, most, found.lower_bound, uses, flow, choices)


def _cheaper(first: _Costing, second: _Costing | None) -> _Costing:
    if second is None or first.cost <= second.cost:
        return first
    return second._replace(least=max(first.least, second.least))


def _by_rule(problem: Problem, meter: Meter, usual: Mapping[Any, int]) -> _Costing | None:
    """The `usual` choices where they are still offered, and else the fast rule's.

    None if too many states are likely.
    """
    table, count = Tabled(problem, meter), len(problem.names)
    rule, choices = table.rule(fast_rule(problem).policy), dict[Any, int]()
    terms = problem.deadline or inf, problem.penalty, problem.call_out_time
    followed = Clocked(table, table.duration, *terms) if problem.penalty else table

    def choose(reading: Any) -> int:
        test = usual.get(state := table.states[number := bare(reading)])
        is_offered = test is not None and test in table.useful_tests(number)
        choices[state] = usual[state] if is_offered else rule(number)
        return choices[state]

    for size in FLOW_SIZES:
        flow = flow_of(followed, choose, size * (10 if problem.penalty else 1), meter)
        if flow.chance_of_breaking_off < UNLIKELY:
            uses = np.bincount(flow.diagram.tests, flow.visits, count) + RARELY * (
                not flow.is_whole
            )
            cost, rest = flow.cost + problem.call_out, flow.chance_of_breaking_off
            most = cost + rest * (problem.costs.sum() + problem.penalty + cost)
            least = problem.cost_floor() + problem.call_out
            return _Costing(
                cost + rest * flow.cost, float(most), least, uses.astype(float), flow, choices
            )
    return None


def _falls_short(other: _Costing, base: _Costing, best: _Costing, is_in_doubt: bool) -> bool:
    """Whether a plan does less than the whole job: it ends in a new way, or is too cheap."""
    ends = [set(map(str, each.flow.diagram.verdicts)) for each in (other, base)]
    is_new = is_in_doubt and base.flow.is_whole and other.flow.is_whole and ends[0] - ends[1]
    return bool(is_new) or other.most < best.least * (1 - UNLIKELY)


def _beside(row: Appraisal, other: _Costing, base: _Costing, best: _Costing) -> Appraisal:
    """No plan without the test costs less than the best with it."""
    low, high = max(other.least - best.most, 0), max(other.most - best.least, 0)
    worth = min(max(other.cost - base.cost, low), high)
    noise = base.cost * (TOLERANCE if other.most == other.cost else UNLIKELY)
    span = None if high - low <= 3 * TOLERANCE * base.cost else (low, high)
    return row._replace(cost_without=other.cost, worth=worth * (worth > noise), range=span)
