"""A policy as a flowchart. Where tests can be repeated, remote states share a finish."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from heapq import heappop, heappush
from itertools import count
from math import inf

from ...networks.problem import Problem, Verdict
from ..diagram import RULED_OUT, Diagram, assembled, merged, unfold
from ..flow import flow_of
from ..policy import Policy
from ..problems.narrowed import NO_VERDICT
from ..registry import solve, strategies_for
from ..search.budget import Meter
from ..search.work import choice_work
from .problem import FieldProblem
from .repair import RESTORED, UnitRepair
from .visit import Visit

FEW_STEPS, MOST_STEPS, REMOTE = 100, 3000, 1e-8
"""Past a few steps, a state with less than this share of the cost at stake is cut short."""

TOLERABLE = 1e-3
"""The share of the cost that may go on states that were cut short, if the policy can be sampled."""

MERGING, ROOM_TO_FINISH = 5, 500
"""States to a step, and states beside those, that a short chart may have before merging."""


def flowchart(
    problem: FieldProblem, policy: Policy, most_steps: float = inf, meter: Meter | None = None
) -> Diagram | None:
    """None if it needs more steps, and cutting it short would change what it costs."""
    if isinstance(problem, UnitRepair) and problem.is_exact:
        return _cut_short(problem, policy, inf, None)[0]  # each step rules out some fault
    if not (problem.conclusions or isinstance(problem, UnitRepair)):
        chart = unfold(problem, policy, most_steps, meter)
        return chart and merged(chart)
    most_steps = MOST_STEPS if problem.is_small else min(most_steps, MOST_STEPS)
    chart, share = _cut_short(problem, policy, most_steps, meter)
    return None if share > TOLERABLE and not problem.is_small else chart


def _cut_short(
    problem: FieldProblem, policy: Policy, most_steps: float, meter: Meter | None
) -> tuple[Diagram, float]:
    """The weightiest states get steps of their own. With the share of the cost that others take."""
    tests, rows, steps = list[int](), list[list[int]](), dict[Visit, int]()
    verdicts, tickets, spent, forgone = dict[Verdict, int](), count(), 1e-300, 0.0
    frontier = [(-1.0, 0, 1.0, problem.start, [0], 0)]
    while frontier:
        stake, _, weight, state, row, way = heappop(frontier)
        is_remote = -stake < REMOTE * (spent if problem.conclusions else 1) and not problem.is_exact
        is_full = len(tests) >= (min(most_steps, FEW_STEPS) if is_remote else most_steps)
        is_cut = tests and (is_full or (meter and meter.stop))
        if (verdict := problem.verdict(state)) is not None:
            row[way] = ~verdicts.setdefault(verdict, len(verdicts))
        elif (step := steps.get(state)) is not None:
            row[way] = step
        elif is_cut and not problem.conclusions:
            forgone += weight * spent
        else:
            row[way] = steps[state] = len(tests)
            tests.append(test := problem.best_conclusion(state) if is_cut else policy(state))
            rows.append(row := [RULED_OUT] * len(problem.outcomes(test)))
            spent += (price := weight * problem.price(state, test))
            forgone += price if is_cut else 0
            for outcome, chance in enumerate(problem.chances(state, test)):
                if (after := problem.after(state, test, outcome)) is not None:
                    stake = -weight * chance * _risk(problem, after)
                    heappush(frontier, (stake, next(tickets), weight * chance, after, row, outcome))
    chart = merged(completed(problem, assembled(tests, rows, tuple(verdicts))[0]))
    return replace(chart, names=problem.names), forgone / spent


def _risk(problem: FieldProblem, state: Visit) -> float:
    """The price of stopping here, where that is allowed."""
    return problem.price(state, problem.best_conclusion(state)) if problem.conclusions else 1


def completed(problem: Problem, chart: Diagram) -> Diagram:
    """For repairs, lead each outcome that has no sequel to steps that mend any set of faults."""
    if not (isinstance(problem, UnitRepair) and len(chart)):
        return chart
    tests, turns = chart.tests.tolist(), problem.last_steps()
    rows = [
        [
            len(tests) if child == RULED_OUT else child
            for child in row[: len(problem.outcomes(test))]
        ]
        for test, row in zip(tests, chart.children.tolist(), strict=True)
    ]
    verdicts = tuple(dict.fromkeys((*chart.verdicts, RESTORED, *[NO_VERDICT] * problem.has_skips)))
    for turn, (replacement, guards) in enumerate(turns, 1):
        guards = guards if turn < len(turns) or problem.has_skips else []
        mend = len(tests) + len(guards)
        for guard in guards:
            rows.append([mend] * len(problem.outcomes(guard)))
            rows[-1][problem.sound[guard]] = len(rows) + (len(rows) == mend)
        rows.append([mend + 1, ~verdicts.index(RESTORED)])
        tests += *guards, replacement
    end = ~verdicts.index(NO_VERDICT) if problem.has_skips else RULED_OUT
    rows = [[end if child == len(rows) else child for child in row] for row in rows]
    return replace(
        assembled(tests, rows, verdicts)[0], names=chart.names, is_unfolded=chart.is_unfolded
    )


def short_charts(
    problem: FieldProblem, policy: Policy, most_steps: int, meter: Meter
) -> Iterator[Diagram]:
    """`policy` in its likeliest states. In all others a guess, swaps, or a rule of few steps."""
    work, charts = choice_work(problem, policy) / 1e6, list[Callable[[int], Diagram | None]]()
    may_swap = isinstance(problem, UnitRepair) and not problem.needs_proof.any()
    if problem.conclusions or may_swap:
        charts.append(lambda kept: _cut_short(problem, policy, kept, meter)[0])
    served = strategies_for(problem)
    rule = solve(problem, next(x for x in ("depth-first", "splitting", "listed") if x in served))

    def grafted(kept: int) -> Diagram | None:
        flow = flow_of(problem, policy, max(kept, 1))
        own = dict(zip(flow.states, flow.diagram.tests.tolist()[:kept], strict=False))
        room = MERGING * most_steps + ROOM_TO_FINISH
        return flowchart(problem, lambda at: own[at] if at in own else rule(at), room, meter)

    for chart_of in *charts, grafted:
        fewest, most = 0, MERGING * most_steps
        while fewest <= most and not meter.stop:
            chart = chart_of(kept := (fewest + most) // 2)
            meter.spend(2 * (kept + most_steps) * work)
            yield from filter(None, [chart])
            fits = chart is not None and len(chart) <= most_steps
            fewest, most = (kept + 1, most) if fits else (fewest, kept - 1)
