"""A formula in the one form that is easy to rewrite: threshold gates over signed inputs."""

from collections.abc import Iterable

from ..formula import Formula, Gate, Operator

FALSE, TRUE = 0, 1


class Logic:
    """Node 0 is the constant, node `i + 1` is switch `i`, and gates follow their inputs.

    A signal is `2 * node`, or `2 * node + 1` for its negation. Every node is false while all
    switches are open, so a circuit in which closing a switch never harms needs no negation.
    """

    def __init__(self, switches: int) -> None:
        self.first_gate = switches + 1
        self.needed = [0] * self.first_gate
        self.inputs: list[tuple[int, ...]] = [()] * self.first_gate
        self.root = FALSE
        self._known: dict[tuple[int, ...], int] = {}

    def gate(self, needed: int, signals: Iterable[int]) -> int:
        """The signal that is true when `needed` of `signals` are. Equal gates are one gate."""
        given = list(signals)
        inputs = [signal for signal in given if signal > TRUE]
        needed -= given.count(TRUE)
        if needed <= 0 or needed > len(inputs):
            return int(needed <= 0)
        if needed in (1, len(inputs)):
            distinct = dict.fromkeys(inputs)
            if any(signal ^ 1 in distinct for signal in inputs if signal & 1):
                return int(needed == 1)
            needed, inputs = min(needed, len(distinct)), list(distinct)
        if len(inputs) == 1:
            return inputs[0]
        negated = sum(signal & 1 for signal in inputs) >= needed
        if negated:
            needed, inputs = len(inputs) - needed + 1, [signal ^ 1 for signal in inputs]
        node = self._known.setdefault((needed, *sorted(inputs)), len(self.inputs))
        if node == len(self.inputs):
            self.needed.append(needed)
            self.inputs.append(tuple(inputs))
        return 2 * node + negated

    def joined(self, operator: Operator, signals: list[int]) -> int:
        """The AND or the OR of `signals`."""
        return self.gate(len(signals) if operator is Operator.AND else 1, signals)

    def operator(self, node: int) -> Operator:
        if self.needed[node] == 1:
            return Operator.OR
        return Operator.AND if self.needed[node] == len(self.inputs[node]) else Operator.ATLEAST

    def users(self) -> list[list[int]]:
        """For each node, the gates under the root that take it, signed as they take it."""
        users: list[list[int]] = [[] for _ in self.inputs]
        for node in range(self.root >> 1, self.first_gate - 1, -1):
            if users[node] or node == self.root >> 1:
                for signal in self.inputs[node]:
                    users[signal >> 1].append(2 * node + (signal & 1))
        return users

    def gates(self) -> list[int]:
        """The gates that the root needs, inputs first."""
        users, top = self.users(), self.root >> 1
        return [node for node in range(self.first_gate, top + 1) if users[node] or node == top]

    def formula(self, names: tuple[str, ...]) -> Formula:
        gates: list[Gate] = []
        written = {2 * switch + 2: switch for switch in range(len(names))}

        def add(gate: Gate) -> int:
            gates.append(gate)
            return ~(len(gates) - 1)

        def refer(signal: int) -> int:
            if signal <= TRUE:
                return add(Gate(Operator.AND if signal else Operator.OR, ()))
            if signal not in written:
                written[signal] = add(Gate(Operator.NOT, (written[signal ^ 1],)))
            return written[signal]

        for node in self.gates():
            operator = self.operator(node)
            needed = self.needed[node] if operator is Operator.ATLEAST else 0
            written[2 * node] = add(Gate(operator, tuple(map(refer, self.inputs[node])), needed))
        root = refer(self.root)
        return Formula(names, tuple(gates), root)


def logic_of(formula: Formula, switches: list[int] | None = None) -> Logic:
    """`switches` gives each of the formula's switches another signal, such as a constant."""
    if switches is None:
        switches = list(range(2, 2 * len(formula.names) + 2, 2))
    logic = Logic(max(switches, default=0) >> 1)
    signals = switches + [FALSE] * len(formula.gates)  # so that ~g counts from the end
    for index, (operator, inputs, needed) in enumerate(formula.gates):
        if operator is Operator.NOT:
            signals[~index] = signals[inputs[0]] ^ 1
        else:
            needed = needed if operator is Operator.ATLEAST else 1
            needed = len(inputs) if operator is Operator.AND else needed
            signals[~index] = logic.gate(needed, map(signals.__getitem__, inputs))
    logic.root = signals[formula.root]
    return logic


def without_negations(formula: Formula) -> tuple[Formula, list[int]] | None:
    """If each switch stands once under AND, OR and NOT: the formula with the NOTs pushed down to
    the switches and left out there, and the switches that lose a NOT."""
    logic = logic_of(formula)
    if any(len(users) > 1 for users in logic.users()):
        return None
    gates, negated = logic.gates(), {logic.root >> 1: logic.root & 1}
    for node in reversed(gates):
        if logic.operator(node) is Operator.ATLEAST:
            return None
        negated |= {signal >> 1: negated[node] ^ signal & 1 for signal in logic.inputs[node]}
    plain = Logic(len(formula.names))
    moved = list(range(0, 2 * len(logic.inputs), 2))
    for node in gates:
        inputs = [moved[signal >> 1] for signal in logic.inputs[node]]
        is_series = (logic.operator(node) is Operator.AND) != negated[node]
        moved[node] = plain.gate(len(inputs) if is_series else 1, inputs)
    plain.root = moved[logic.root >> 1]
    flipped = [node - 1 for node in range(1, plain.first_gate) if negated.get(node)]
    return plain.formula(formula.names), flipped


def restricted(formula: Formula, kept: list[int], closed: Iterable[bool]) -> Formula:
    """The formula over the `kept` switches, with each of the others fixed as `closed` says."""
    switches = [TRUE if is_closed else FALSE for is_closed in closed]
    for number, switch in enumerate(kept):
        switches[switch] = 2 * number + 2
    return logic_of(formula, switches).formula(tuple(formula.names[switch] for switch in kept))
