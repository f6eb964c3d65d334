"""What is being diagnosed: switch networks and D-matrices."""

from .build import build_network, parse
from .errors import InputError, LimitError, UnfitError
from .formula import Formula
from .merit import Merits, merit_factors
from .network import CLOSED, OPEN, Figures, Network, Odds
from .polish import format_formula, parse_formula
from .problem import Problem
from .series_parallel import SeriesParallel
from .verdict import Verdict

__all__ = [
    "CLOSED",
    "OPEN",
    "Figures",
    "Formula",
    "InputError",
    "LimitError",
    "Merits",
    "Network",
    "Odds",
    "Problem",
    "SeriesParallel",
    "UnfitError",
    "Verdict",
    "build_network",
    "format_formula",
    "merit_factors",
    "parse",
    "parse_formula",
]
