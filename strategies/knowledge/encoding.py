"""The functions of a decision diagram as clauses, by Tseitin's encoding."""

from collections import defaultdict

from ..search.clauses import ALWAYS, NEVER, Clauses, negated
from .functions import FALSE, TRUE, Functions


class Encoding:
    """One setting of the switches, and what each function reads in it. It adds no node."""

    def __init__(self, functions: Functions, clauses: Clauses) -> None:
        self._functions, self._clauses = functions, clauses
        self._nodes = {FALSE: NEVER, TRUE: ALWAYS}
        self._is_open = defaultdict[int, int](clauses.variable)
        """For each level. A solution leaves closed what it has no reason to open."""

    def is_closed(self, function: int) -> int:
        """The literal that holds just where `function` is closed."""
        for node in self._functions.below(function, self._nodes):
            level, if_open, if_closed, _ = self._functions.rows[node]
            self._nodes[node] = self._choice(
                self._is_open[level], self._nodes[if_open], self._nodes[if_closed]
            )
        return self._nodes[function]

    def open_levels(self) -> list[int]:
        """Those of the switches that are open in the solution that was just found."""
        return [level for level, is_open in self._is_open.items() if self._clauses.holds(is_open)]

    def require_fewer_open(self) -> None:
        """From now on the open switches are some, but not all, of those in this solution."""
        opened = set(self.open_levels())
        for level in self._is_open.keys() - opened:
            self._clauses.require(negated(self._is_open[level]))
        self._clauses.require(*(negated(self._is_open[level]) for level in opened))

    def _choice(self, condition: int, then: int, otherwise: int) -> int:
        if (then, otherwise) == (NEVER, ALWAYS):
            return negated(condition)
        result, require = self._clauses.variable(), self._clauses.require
        require(negated(condition), negated(then), result)
        require(negated(condition), then, negated(result))
        require(condition, negated(otherwise), result)
        require(condition, otherwise, negated(result))
        # These two follow from the four, but let both ways settle the result without a decision.
        require(negated(then), negated(otherwise), result)
        require(then, otherwise, negated(result))
        return result
