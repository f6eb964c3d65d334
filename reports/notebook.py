"""Problems and results as Jupyter shows them."""

from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.axes import Axes

from ..networks import Problem
from ..networks.matrix import DMatrix
from ..networks.network import network_of
from ..scenarios import Scenario
from ..simulator.results import Comparison
from ..strategies import Plan
from .comparison import comparison_rows
from .drawings import draw_circuit, draw_decision_diagram, draw_intervals
from .headline import headline
from .page.pieces import Grid, picture
from .page.rendering import rendered
from .page.subject import matrix_grid, merit_grid, rating_grid


class _Fragment(NamedTuple):
    """The parts of what is shown, in their order on the page."""

    sentences: Sequence[str] = ()
    text: str = ""
    """Set in a fixed width."""
    drawing: Axes | None = None
    grid: Grid | None = None


def html_of(subject: object) -> str | None:
    """A fragment of HTML, or None for what is best shown by its `repr`."""
    lead = []
    if isinstance(subject, Scenario):
        lead = [subject.title, *subject.notes]
        subject = subject.problem
    fragment = _fragment_of(subject)
    if fragment is None:
        return None
    image = None if fragment.drawing is None else picture(fragment.drawing, repr(subject))
    return rendered(
        "notebook.html",
        sentences=[*lead, *fragment.sentences],
        image=image,
        grid=fragment.grid,
        text=fragment.text,
    )


def _fragment_of(subject: object) -> _Fragment | None:
    if isinstance(subject, Problem):
        return _problem_fragment(subject)
    if isinstance(subject, Plan):
        return _Fragment(drawing=draw_decision_diagram(subject, title=""))
    if isinstance(subject, Comparison):
        grid = Grid(*comparison_rows(subject))
        return _Fragment(headline(subject), drawing=draw_intervals(subject), grid=grid)
    text = _explained(subject)
    return _Fragment(text=text) if text else None


def _problem_fragment(problem: Problem) -> _Fragment | None:
    if (network := network_of(problem)) is not None:
        return _Fragment(drawing=draw_circuit(network, title=""), grid=merit_grid(network))
    if isinstance(problem, DMatrix):
        return _Fragment([repr(problem).strip("<>")], grid=matrix_grid(problem))
    grid = rating_grid(problem)
    return None if grid is None else _Fragment(grid=grid)


def _explained(subject: object) -> str:
    """What `explain` prints of a result, or nothing. Only these results need sympy."""
    from rich.console import Console

    from ..strategies.insight.break_even import BreakEven
    from ..strategies.insight.identities import Identities
    from .theorems import identities_text
    from .what_if import break_even_text

    console = Console(markup=False, emoji=False, color_system=None, force_jupyter=False, width=100)
    with console.capture() as capture:
        if isinstance(subject, BreakEven):
            console.print(break_even_text(subject))
        elif isinstance(subject, Identities):
            console.print(identities_text(subject))
    return capture.get()
