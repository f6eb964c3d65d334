"""Networks beyond Banks's: repeated switches, ATLEAST, NOT and bridges."""

from collections.abc import Sequence

from ..errors import InputError
from ..formula import Formula
from ..network import Figures, Network


def build_general(formula: Formula, figures: Figures, listed: Sequence[int] | None) -> Network:
    raise InputError("only AND and OR, with each switch in one place, are supported")
