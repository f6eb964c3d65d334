"""Tseitin's encoding of decision diagrams as clauses, for a satisfiability solver.

The checks of written procedures (`strategies/procedures`) and of cards (restore/idling.py) use it
to ask whether there is a world in which something goes wrong.

A *function* is a Boolean function of the switches, known by the number of its root node in a shared
decision diagram (functions.py). A *literal* is a variable of the solver or its negation, and
`require` adds a *clause*, which says that at least one of its literals holds (clauses.py). The
literals ALWAYS and NEVER are the constants true and false.

Each variable of the diagram and each node gets a literal. Clauses make the literal of a node equal
to that of the child which its variable selects. A solution of the clauses is then a world, together
with what each function reads in it.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from ...networks.network import CLOSED
from .clauses import ALWAYS, NEVER, Clauses, UndecidedError, negated
from .evidence import UNKNOWN
from .functions import FALSE, TRUE, Functions
from .inference import Knowledge


class Encoding:
    """One unknown world, as literals of `clauses`.

    Literals and their clauses are added when they are first asked for. `functions` is only read.
    """

    def __init__(self, functions: Functions, clauses: Clauses) -> None:
        self._functions = functions
        self._clauses = clauses
        self._node_literals = {FALSE: NEVER, TRUE: ALWAYS}
        self._open_literals: dict[int, int] = {}
        self._before_mending: Encoding | None = None
        """The world that `mended` made this one from, whose literals serve for unmended levels."""

    def is_open(self, level: int) -> int:
        """The literal that holds just where the variable on `level` is open.

        The solver tries a literal as false first, so it opens only what it has a reason to open.
        """
        if level not in self._open_literals:
            before = self._before_mending
            literal = before.is_open(level) if before else self._clauses.variable()
            self._open_literals[level] = literal
        return self._open_literals[level]

    def is_closed(self, function: int) -> int:
        """The literal that holds just where `function` is closed."""
        literals = self._node_literals
        # `below` gives the nodes that have no literal yet, children before parents.
        for node in self._functions.below(function, literals):
            level, if_open, if_closed, _ = self._functions.rows[node]
            literals[node] = self._choice(
                self.is_open(level), literals[if_open], literals[if_closed]
            )
        return literals[function]

    def require_possible(self, known: Knowledge) -> None:
        """Allow only the worlds that agree with `known`, in which nothing may have been mended.

        `known` gives the value of some levels, and the *evidence*: a decision diagram, with its
        root last, in which the possible worlds have a path to TRUE. A node there has a third branch
        for a switch that is the *trigger*, the open switch whose failure rang the alarm.
        """
        clauses = self._clauses
        evidence, values = known.arrays()
        for level, value in enumerate(values.tolist()):
            if value != UNKNOWN:
                is_open = self.is_open(level)
                clauses.require(negated(is_open) if value == CLOSED else is_open)
        # A node's literal implies that the world has a path from that node to TRUE. An open switch
        # may take either the open branch or the trigger's.
        has_path = [NEVER, ALWAYS]
        for level, if_open, if_closed, if_trigger in evidence[TRUE + 1 :].tolist():
            node = clauses.variable()
            is_open = self.is_open(level)
            clauses.require(negated(node), is_open, has_path[if_closed])
            clauses.require(
                negated(node), negated(is_open), has_path[if_open], has_path[if_trigger]
            )
            has_path.append(node)
        clauses.require(has_path[-1])

    def mended(self, causes: Mapping[int, Sequence[int]]) -> "Encoding":
        """The world after repairs. `causes[level]` has a literal for each repair of that switch.

        A literal that holds closes its switch. So such a level is open afterwards just if it was
        open and none of its literals holds. The other levels stay as they were.
        """
        if not causes:
            return self
        require = self._clauses.require
        later = Encoding(self._functions, self._clauses)
        later._before_mending = self
        for level, literals in causes.items():
            was_open = self.is_open(level)
            is_open = self._clauses.variable()
            later._open_literals[level] = is_open
            require(negated(is_open), was_open)
            require(negated(was_open), is_open, *literals)
            for literal in literals:
                require(negated(literal), negated(is_open))
        return later

    def open_levels(self) -> list[int]:
        """The levels that are open in the solution that was just found."""
        holds = self._clauses.holds
        return [level for level, is_open in self._open_literals.items() if holds(is_open)]

    def ever_fewer_open(self) -> Iterator[list[int]]:
        """Solve the clauses again and again, and yield the open levels of each solution.

        After each solution, new clauses keep its closed levels closed and close at least one more.
        So each solution opens a proper subset of the one before, and the last is minimal: no proper
        subset of its faults meets the clauses. If the solver's work runs out after the first
        solution, the series just ends early. If it runs out before, `UndecidedError` is raised.
        """
        clauses = self._clauses
        is_open = self._open_literals
        is_solved = clauses.is_satisfiable()
        with suppress(UndecidedError):
            while is_solved:
                opened = self.open_levels()
                yield opened
                for level in is_open.keys() - opened:
                    clauses.require(negated(is_open[level]))
                clauses.require(*(negated(is_open[level]) for level in opened))
                is_solved = clauses.is_satisfiable()

    def _choice(self, condition: int, then: int, otherwise: int) -> int:
        """A literal that equals `then` where `condition` holds, and `otherwise` elsewhere."""
        if (then, otherwise) == (NEVER, ALWAYS):
            return negated(condition)
        result = self._clauses.variable()
        require = self._clauses.require
        require(negated(condition), negated(then), result)
        require(negated(condition), then, negated(result))
        require(condition, negated(otherwise), result)
        require(condition, otherwise, negated(result))
        # These two follow from the four above. With them, unit propagation finds the result
        # whenever both branches agree, before the condition is decided.
        require(negated(then), negated(otherwise), result)
        require(then, otherwise, negated(result))
        return result
