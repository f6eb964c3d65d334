"""Networks, D-matrices, plans and comparisons as Jupyter shows them."""

from ..networks import Network
from ..networks.matrix import DMatrix
from ..simulator.results import Comparison
from ..strategies import Plan
from .comparison import comparison_rows
from .drawings import draw_circuit, draw_decision_diagram, draw_intervals
from .page.answer import answer, recommended
from .page.pieces import Grid, picture
from .page.rendering import rendered
from .page.subject import matrix_grid


def html_of(subject: object) -> str | None:
    """A fragment of HTML, or None for what is best shown by its `repr`."""
    sentences, drawing, grid = [], None, None
    if isinstance(subject, Network):
        drawing = draw_circuit(subject, title="")
    elif isinstance(subject, Plan):
        drawing = draw_decision_diagram(subject, title="")
    elif isinstance(subject, DMatrix):
        sentences, grid = [repr(subject).strip("<>")], matrix_grid(subject)
    elif isinstance(subject, Comparison):
        sentences, grid = answer(subject), Grid(*comparison_rows(subject))
        drawing = draw_intervals(subject, marked=recommended(subject).name)
    else:
        return None
    image = None if drawing is None else picture(drawing, repr(subject))
    return rendered("notebook.html", sentences=sentences, image=image, grid=grid)
