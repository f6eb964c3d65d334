"""Finding the switches that open a circuit that is down, by brute force over sets of faults.

No code is shared with the product. Every switch must have a test.
"""

from math import inf

from .incidents import Incident

DOUBT = 1e-3
"""Where tests err, the product's manual counts a switch as found at this chance of being closed."""


class Down(Incident):
    def __init__(self, case):
        super().__init__(case | {"repairs": {}})
        self.actions = {name: row for name, row in self.actions.items() if "mends" not in row}
        self.errs = any(row.get("miss") or row.get("false_alarm") for row in self.actions.values())

    def found(self, belief):
        """The switches that are open in all worlds, or nearly all if tests err."""
        most = DOUBT * sum(belief.values()) * (1 + 1e-9) if self.errs else 0
        return frozenset(
            name
            for name in self.names
            if sum(weight for (faults, _), weight in belief.items() if name not in faults) <= most
        )

    def optimum(self):
        """Infinite where tests err, as a bound that says nothing."""

        def least(belief, place):
            if not self.works(self.found(belief)):
                return 0
            costs = []
            for name in self.actions:
                ways = self.branches(belief, name)
                if all(ways):
                    price, then = self.take(place, name)
                    costs.append(price * sum(belief.values()) + sum(least(x, then) for x in ways))
            return min(costs)

        return inf if self.errs else least(self.belief(), self.start_place)

    def cost_of(self, diagram):
        """Fails unless each verdict names suspects, or found switches that open the circuit."""
        cost = 0
        pending = [(0 if len(diagram) else diagram.verdicts[0], self.belief(), self.start_place)]
        while pending:
            node, belief, place = pending.pop()
            if isinstance(node, int):
                name = diagram.names[diagram.tests[node]]
                price, place = self.take(place, name)
                cost += price * sum(belief.values())
                children = dict(diagram.branches(node))
                ways = enumerate(self.branches(belief, name))
                pending += [(children[outcome], way, place) for outcome, way in ways if way]
            elif not (self.errs and node.label.startswith("one or more of")):
                assert self.found(belief).issuperset(node.faults)
                assert not self.works(frozenset(node.faults))
        return cost
