"""The functions of a decision diagram as clauses, by Tseitin's encoding."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from ...networks.network import CLOSED
from ..search.clauses import ALWAYS, NEVER, Clauses, UndecidedError, negated
from .evidence import UNKNOWN
from .functions import FALSE, TRUE, Functions
from .inference import Knowledge


class Encoding:
    """One setting of the switches, and what each function reads in it. It adds no node."""

    def __init__(self, functions: Functions, clauses: Clauses) -> None:
        self._functions, self._clauses = functions, clauses
        self._nodes = {FALSE: NEVER, TRUE: ALWAYS}
        self._opens: dict[int, int] = {}
        self._earlier: Encoding | None = None

    def is_open(self, level: int) -> int:
        """The literal of one switch. A solution leaves closed what it has no reason to open."""
        if level not in self._opens:
            earlier = self._earlier
            self._opens[level] = earlier.is_open(level) if earlier else self._clauses.variable()
        return self._opens[level]

    def is_closed(self, function: int) -> int:
        """The literal that holds just where `function` is closed."""
        for node in self._functions.below(function, self._nodes):
            level, if_open, if_closed, _ = self._functions.rows[node]
            self._nodes[node] = self._choice(
                self.is_open(level), self._nodes[if_open], self._nodes[if_closed]
            )
        return self._nodes[function]

    def require_possible(self, known: Knowledge) -> None:
        """Allow only the settings that agree with `known`, before which nothing was mended."""
        clauses, (evidence, values) = self._clauses, known.arrays()
        for level, value in enumerate(values.tolist()):
            if value != UNKNOWN:
                is_open = self.is_open(level)
                clauses.require(negated(is_open) if value == CLOSED else is_open)
        # The literal of a node says that the setting has a path from there to true.
        passes = [NEVER, ALWAYS]
        for level, if_open, if_closed, if_trigger in evidence[len(passes) :].tolist():
            node, is_open = clauses.variable(), self.is_open(level)
            clauses.require(negated(node), is_open, passes[if_closed])
            clauses.require(negated(node), negated(is_open), passes[if_open], passes[if_trigger])
            passes.append(node)
        clauses.require(passes[-1])

    def mended(self, causes: Mapping[int, Sequence[int]]) -> "Encoding":
        """The same setting, but with each of these levels closed if one of its literals holds."""
        if not causes:
            return self
        later, require = Encoding(self._functions, self._clauses), self._clauses.require
        later._earlier = self
        for level, literals in causes.items():
            was_open = self.is_open(level)
            is_open = later._opens[level] = self._clauses.variable()
            require(negated(is_open), was_open)
            require(negated(was_open), is_open, *literals)
            for literal in literals:
                require(negated(literal), negated(is_open))
        return later

    def open_levels(self) -> list[int]:
        """Those of the switches that are open in the solution that was just found."""
        return [level for level, is_open in self._opens.items() if self._clauses.holds(is_open)]

    def ever_fewer_open(self) -> Iterator[list[int]]:
        """The open levels of a solution, and then of others with only some of those open.

        The last has no fault that plays no part, unless the work ran out after the first.
        """
        clauses = self._clauses
        is_solved = clauses.is_satisfiable()
        with suppress(UndecidedError):
            while is_solved:
                opened = self.open_levels()
                yield opened
                for level in self._opens.keys() - opened:
                    clauses.require(negated(self._opens[level]))
                clauses.require(*(negated(self._opens[level]) for level in opened))
                is_solved = clauses.is_satisfiable()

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
