"""Banks's plot: how P, the chance that the circuit is closed, moves as a plan spends on tests."""

from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import count
from math import sqrt
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from ...networks import CLOSED, OPEN, Network, UnfitError
from ...networks.network import network_of
from ...strategies import Plan
from ...strategies.effort.work import step_work, work_of
from ..wording import cost_text, shortened, with_unit
from .labels import PointLabels
from .style import BLUE, INK, MUTED, VERMILION, new_axes, plain

_WORK = 2e6
"""The counted work to spend on following the plan. The last path may take as much again."""

_MOST_PATHS = 48
_MOST_LABELS = 16
_DASHES = (0, (3, 1.5))


class Segment(NamedTuple):
    """One outcome of one test, from a (cost spent, P) to another."""

    test: int
    outcome: int
    chance: float
    """Of the whole path, up to and with this outcome."""
    before: tuple[float, float]
    after: tuple[float, float]
    is_last: bool
    """Whether it ends in a verdict."""


class _Fork(NamedTuple):
    """A way down the decision tree, as an entry of a heap."""

    priority: float
    """Its chance, negated so that the likeliest comes first."""
    arrival: int
    """Breaks ties."""
    state: Any
    segment: Segment | None
    """The segment that leads to `state`. None at the start."""


def likely_segments(plan: Plan, network: Network) -> list[Segment]:
    """The segments of the decision tree; or of a large tree, those of its likeliest paths.

    A path follows the likelier outcome of each test down to a verdict. The other outcome waits in
    a heap, and the next path starts from the likeliest that waits.
    """
    affordable = _WORK / (2 * step_work(network) + work_of(plan.policy.policy))
    segments: list[Segment] = []
    arrivals = count()
    waiting = [_Fork(-1.0, next(arrivals), network.start, None)]
    for _ in range(_MOST_PATHS):
        if not waiting or len(segments) > affordable:
            break
        fork = heappop(waiting)
        while True:
            if fork.segment is not None:
                segments.append(fork.segment)
            if network.verdict(fork.state) is not None or len(segments) >= 2 * affordable:
                break
            fork, rarer = sorted(_forks(network, plan.policy(fork.state), fork, arrivals))
            heappush(waiting, rarer)
    return segments


def _forks(network: Network, test: int, start: _Fork, arrivals: Iterator[int]) -> list[_Fork]:
    """The two ways on from `start`, by the outcomes of `test`."""
    here = start.segment.after if start.segment else (0, network.odds.p_closed)
    reach = start.segment.chance if start.segment else 1
    forks = []
    for outcome, chance in enumerate(network.chances(start.state, test)):
        state = network.after(start.state, test, outcome)
        there = here[0] + network.costs[test], network.odds_at(state).p_closed
        is_last = network.verdict(state) is not None
        segment = Segment(test, outcome, reach * chance, here, there, is_last)
        forks.append(_Fork(-segment.chance, next(arrivals), state, segment))
    return forks


def draw_p_against_cost(
    plan: Plan, ax: Axes | None = None, *, title: str = "P against cost spent"
) -> Axes:
    """Each test forks the line: one way if the switch is closed, the other if it is open."""
    network = network_of(plan.problem)
    if network is None or network is not plan.problem:
        raise UnfitError("P against cost needs a switch network; draw the decision diagram instead")
    segments = likely_segments(plan, network)
    ax = new_axes(ax, 7.2, 4.6)
    key = _draw_segments(ax, network, segments)
    label = plain(f"expected cost {cost_text(plan.expected_cost, network.actions.units)}")
    key.append(ax.axvline(plan.expected_cost, color=MUTED, lw=1, ls=":", label=label))
    _label_tests(ax, network, segments)

    farthest = max([plan.expected_cost, *(segment.after[0] for segment in segments)]) or 1
    ax.set(xlim=(-0.04 * farthest, 1.04 * farthest), ylim=(-0.08, 1.12))
    spent = plain(with_unit("Cost spent", network.actions.units.cost))
    ax.set(xlabel=spent, ylabel="P, the chance that the circuit is closed")
    ax.set_title(plain(title), loc="left", size=11, weight="bold", color=INK, pad=20)
    caption = plain(f"{shortened(plan.strategy, 30)}. {_note(segments)}")
    ax.annotate(caption, (0, 1), (0, 7), "axes fraction", "offset points", size=8, color=MUTED)
    ax.legend(
        handles=key,
        loc="upper center",
        bbox_to_anchor=(0.5, -0.14),
        ncols=4,
        frameon=False,
        fontsize=9,
    )
    return ax


def _draw_segments(ax: Axes, network: Network, segments: list[Segment]) -> list[Line2D]:
    """Draw the lines, and a dot at each verdict, bolder for more chance. Returns their legend."""
    key = []
    for outcome, colour, dashes in (CLOSED, BLUE, "solid"), (OPEN, VERMILION, _DASHES):
        alike = [segment for segment in segments if segment.outcome == outcome]
        lines = LineCollection(
            [(segment.before, segment.after) for segment in alike],
            linewidths=[0.4 + 3.2 * sqrt(segment.chance) for segment in alike],
            colors=[(colour, min(0.3 + 2.5 * sqrt(segment.chance), 1)) for segment in alike],
            linestyles=[dashes],
        )
        ax.add_collection(lines)
        word = network.outcomes(0)[outcome]
        key.append(Line2D([], [], color=colour, ls=dashes, lw=2, label=f"switch {word}"))

    ends = [segment for segment in segments if segment.is_last]
    costs = [end.after[0] for end in ends]
    chances_closed = [end.after[1] for end in ends]
    areas = [2 + 90 * end.chance for end in ends]
    ax.scatter(costs, chances_closed, s=areas, color=INK, lw=0, zorder=3)
    key.append(Line2D([], [], color=INK, marker="o", ms=5, ls="", label="verdict"))
    return key


def _label_tests(ax: Axes, network: Network, segments: list[Segment]) -> None:
    """Name the test at each point where the line forks, from the likeliest point down."""
    likeliest_first = sorted(segments, key=lambda segment: -segment.chance)
    test_at = {segment.before: segment.test for segment in likeliest_first}
    labels = [(point, shortened(network.names[test], 22)) for point, test in test_at.items()]
    if len(labels) > _MOST_LABELS:  # a crowd: name each switch once, where it is likeliest
        first_point: dict[str, tuple[float, float]] = {}
        for point, name in labels:
            first_point.setdefault(name, point)
        labels = [(point, name) for name, point in first_point.items()]
    PointLabels(ax, labels[: 3 * _MOST_LABELS], _MOST_LABELS)  # with spares, as some find no room


def _note(segments: list[Segment]) -> str:
    covered = sum(segment.chance for segment in segments if segment.is_last)
    if segments and covered < 1 - 1e-9:
        return "Likelier paths are thicker; only the likeliest are drawn."
    return "Likelier paths are thicker."
