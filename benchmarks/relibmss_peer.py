"""P and all importances by relibmss, through its direct interface, in a given order."""

from collections.abc import Mapping, Sequence

import relibmss

from switchdiag.networks.formula import Formula, Operator


def variable_orders(formula: Formula) -> list[tuple[str, ...]]:
    """The peer does not reorder, so it is offered the usual static orders, each way round.

    They are the order of the file, and that of a depth-first walk from the top gate.
    """
    met, pending = dict[int, None](), [formula.root]
    while pending:
        node = pending.pop()
        if node not in met and node < 0:
            pending += reversed(formula.gates[~node].inputs)
        met[node] = None
    depth_first = tuple(formula.names[node] for node in met if node >= 0)
    orders = depth_first, depth_first[::-1], formula.names, formula.names[::-1]
    return list(dict.fromkeys(orders))


def odds_by_relibmss(
    formula: Formula, chances: Mapping[str, float], order: Sequence[str]
) -> tuple[float, dict[str, float]]:
    """The chance that the circuit is closed, and each switch's Birnbaum importance."""
    bdd = relibmss.BDD()
    variables = {name: bdd.defvar(name) for name in order}
    built = [variables.get(name) for name in formula.names] + [None] * len(formula.gates)
    for index, (operator, inputs, needed) in enumerate(formula.gates):
        parts = [built[node] for node in inputs]
        if operator is Operator.ATLEAST:
            built[~index] = bdd.kofn(needed, parts)
        elif operator is Operator.NOT:
            built[~index] = bdd.Not(parts[0])
        else:
            built[~index] = bdd.And(parts) if operator is Operator.AND else bdd.Or(parts)
    top = built[formula.root]
    return top.prob(chances), top.bmeas(chances)
