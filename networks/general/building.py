"""Chooses how to hold a formula that is not read-once as written, and builds that network."""

from collections.abc import Collection, Sequence

from ..formula import Formula, Operator
from ..network import VERDICTS, Figures, Network
from .assembly import assemble
from .bdd import FIRST_NODE
from .bdd_network import BddNetwork, Residual, as_series_parallel
from .circuit import ReducibleCircuit
from .frontier import mesh_diagram
from .general_network import Builder
from .k_out_of_n import KOutOfN
from .logic import Logic, logic_of
from .rewriting import modular
from .tuning import DEFAULT_TUNING, DiagramTuning


def build_general(
    formula: Formula,
    figures: Figures,
    listed: Sequence[int] | None,
    keep: Collection[str],
    build: Builder,
    tuning: DiagramTuning = DEFAULT_TUNING,
) -> Network:
    """The network of any formula. See `build_network`, and `Builder` for `build`.

    If it turns out series-parallel, it drops the switches that never matter. Should that drop one
    in `keep`, it stays a decision diagram.
    """
    if isinstance(formula, ReducibleCircuit) and formula.mesh:
        diagram = mesh_diagram(formula.mesh, len(formula.names), tuning)
        if diagram is not None:
            nodes, levels = diagram
            return BddNetwork(formula, figures, listed, build, Residual(nodes.tobytes()), levels)

    logic = modular(logic_of(formula), tuning.rewriting_rounds)
    voters = _voters(logic)
    if voters is not None:
        return KOutOfN(formula, figures, listed, build, voters, logic.needed[logic.root >> 1])

    nodes, root, levels = assemble(logic, tuning)
    if root < FIRST_NODE:
        return BddNetwork(formula, figures, listed, build, VERDICTS[root], levels)
    series_parallel = as_series_parallel(nodes, formula.names, figures, listed)
    if series_parallel is not None and set(keep) <= set(series_parallel.names):
        return series_parallel
    return BddNetwork(formula, figures, listed, build, Residual(nodes.tobytes()), levels)


def _voters(logic: Logic) -> list[int] | None:
    """The switches of `logic` if it is one ATLEAST gate over distinct switches, with no NOT."""
    top = logic.root >> 1
    if logic.gates() != [top] or logic.root & 1 or logic.operator(top) is not Operator.ATLEAST:
        return None
    voters = [(signal >> 1) - 1 for signal in logic.inputs[top] if not signal & 1]
    return voters if len(set(voters)) == len(logic.inputs[top]) else None
