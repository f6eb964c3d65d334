"""A formula as a graph of threshold gates with complemented edges, which is easy to rewrite.

Every gate is "at least k of these inputs": an OR has k = 1, and an AND has k = all. Equal gates are
stored once (structural hashing), and constants are folded away as gates are made.

Node 0 is the constant false, node `i + 1` is switch `i`, and gates follow their inputs. A *signal*
is a node or its negation, in one number, as a literal is in an and-inverter graph:

    2 * node        the node as it is       signal >> 1     the node of a signal
    2 * node + 1    its negation            signal & 1      whether it is negated
                                            signal ^ 1      the opposite signal
"""

from collections.abc import Iterable, Mapping, Sequence

from ..formula import Formula, Gate, Operator

FALSE, TRUE = 0, 1
"""The two signals of node 0."""


def switch_signal(switch: int) -> int:
    return 2 * (switch + 1)


def translated(signals: Iterable[int], new_signal: Sequence[int] | Mapping[int, int]) -> list[int]:
    """`signals` in a copy of their logic, where each node has become `new_signal[node]`."""
    return [new_signal[signal >> 1] ^ (signal & 1) for signal in signals]


class Logic:
    """Gate `node` is true when at least `needed[node]` of the signals `inputs[node]` are.

    `root` is the signal of the whole circuit. Every node is false while all switches are open, so a
    circuit in which closing a switch never harms needs no negation.
    """

    def __init__(self, switches: int) -> None:
        self.first_gate = switches + 1
        self.needed = [0] * self.first_gate
        self.inputs: list[tuple[int, ...]] = [()] * self.first_gate
        self.root = FALSE
        self._node_by_gate: dict[tuple[int, ...], int] = {}

    def plain_signals(self) -> list[int]:
        """Each node's own signal: where a copy starts from, as it keeps the switches' numbers."""
        return list(range(0, 2 * len(self.inputs), 2))

    def gate(self, needed: int, signals: Iterable[int]) -> int:
        """The signal that is true when `needed` of `signals` are. Equal gates are one gate."""
        given = list(signals)
        inputs = [signal for signal in given if signal > TRUE]
        needed -= given.count(TRUE)
        if needed <= 0:
            return TRUE
        if needed > len(inputs):
            return FALSE
        if needed in (1, len(inputs)):
            # In an OR or an AND, a repeated input counts once, and x with NOT x settles the gate.
            distinct = dict.fromkeys(inputs)
            if any(signal ^ 1 in distinct for signal in inputs if signal & 1):
                return TRUE if needed == 1 else FALSE
            inputs = list(distinct)
            needed = min(needed, len(inputs))
        if len(inputs) == 1:
            return inputs[0]
        # A gate that is true while all switches are open is stored as its negation, by De Morgan.
        negated = sum(signal & 1 for signal in inputs) >= needed
        if negated:
            needed = len(inputs) - needed + 1
            inputs = [signal ^ 1 for signal in inputs]
        node = self._node_by_gate.setdefault((needed, *sorted(inputs)), len(self.inputs))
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
        """For each node, the gates under the root that take it, as signals: odd if negated."""
        users: list[list[int]] = [[] for _ in self.inputs]
        for node in range(self.root >> 1, self.first_gate - 1, -1):
            if users[node] or node == self.root >> 1:
                for signal in self.inputs[node]:
                    users[signal >> 1].append(2 * node + (signal & 1))
        return users

    def gates(self) -> list[int]:
        """The gates that the root needs, inputs first."""
        users = self.users()
        top = self.root >> 1
        return [node for node in range(self.first_gate, top + 1) if users[node] or node == top]

    def formula(self, names: tuple[str, ...]) -> Formula:
        """The same function as a `Formula`, with a NOT gate for each negated signal."""
        gates: list[Gate] = []
        formula_node = {switch_signal(switch): switch for switch in range(len(names))}

        def add(gate: Gate) -> int:
            gates.append(gate)
            return ~(len(gates) - 1)

        def node_for(signal: int) -> int:
            if signal <= TRUE:
                return add(Gate(Operator.AND if signal == TRUE else Operator.OR, ()))
            if signal not in formula_node:
                formula_node[signal] = add(Gate(Operator.NOT, (formula_node[signal ^ 1],)))
            return formula_node[signal]

        for node in self.gates():
            operator = self.operator(node)
            needed = self.needed[node] if operator is Operator.ATLEAST else 0
            inputs = tuple(map(node_for, self.inputs[node]))
            formula_node[2 * node] = add(Gate(operator, inputs, needed))
        root = node_for(self.root)
        return Formula(names, tuple(gates), root)


def logic_of(formula: Formula, switches: list[int] | None = None) -> Logic:
    """The logic of `formula`. `switches` may give each switch a signal, such as a constant."""
    if switches is None:
        switches = [switch_signal(switch) for switch in range(len(formula.names))]
    logic = Logic(max(switches, default=0) >> 1)
    signals = switches + [FALSE] * len(formula.gates)  # so that ~g counts from the end
    for index, (operator, inputs, needed) in enumerate(formula.gates):
        if operator is Operator.NOT:
            signals[~index] = signals[inputs[0]] ^ 1
            continue
        if operator is Operator.AND:
            needed = len(inputs)
        elif operator is Operator.OR:
            needed = 1
        signals[~index] = logic.gate(needed, map(signals.__getitem__, inputs))
    logic.root = signals[formula.root]
    return logic


def without_negations(formula: Formula) -> tuple[Formula, list[int]] | None:
    """Push the NOTs down to the switches by De Morgan's laws, and leave them out there.

    Returns that formula and the switches that lost a NOT. Returns None unless each switch stands
    once, under AND, OR and NOT alone.
    """
    logic = logic_of(formula)
    if any(len(users) > 1 for users in logic.users()):
        return None
    gates = logic.gates()
    negated = {logic.root >> 1: logic.root & 1}  # 1 for a node under an odd number of NOTs
    for node in reversed(gates):
        if logic.operator(node) is Operator.ATLEAST:
            return None
        for signal in logic.inputs[node]:
            negated[signal >> 1] = negated[node] ^ (signal & 1)

    plain = Logic(len(formula.names))
    new_signal = logic.plain_signals()
    for node in gates:
        inputs = [new_signal[signal >> 1] for signal in logic.inputs[node]]
        is_series = (logic.operator(node) is Operator.AND) != negated[node]
        new_signal[node] = plain.gate(len(inputs) if is_series else 1, inputs)
    plain.root = new_signal[logic.root >> 1]
    flipped = [node - 1 for node in range(1, plain.first_gate) if negated.get(node)]
    return plain.formula(formula.names), flipped


def restricted(formula: Formula, kept: list[int], closed: Iterable[bool]) -> Formula:
    """The formula over the `kept` switches, with each of the others fixed as `closed` says."""
    switches = [TRUE if is_closed else FALSE for is_closed in closed]
    for number, switch in enumerate(kept):
        switches[switch] = switch_signal(number)
    return logic_of(formula, switches).formula(tuple(formula.names[switch] for switch in kept))
