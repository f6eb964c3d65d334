"""Pictures, with matplotlib. Each function draws on a given `ax`, or else on a new figure."""

from .circuit import draw_circuit
from .decision_diagram import draw_decision_diagram
from .intervals import draw_intervals
from .p_against_cost import draw_p_against_cost
from .problem_tree import draw_problem_tree
from .spread import draw_spread
from .style import check_figure_path, save_figure

__all__ = [
    "check_figure_path",
    "draw_circuit",
    "draw_decision_diagram",
    "draw_intervals",
    "draw_p_against_cost",
    "draw_problem_tree",
    "draw_spread",
    "save_figure",
]
