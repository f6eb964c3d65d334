"""Reads and writes Polish (prefix) notation, as in `(AND a (OR b "line card"))`.

A comment runs from `;` or `#` to the end of its line. The parser keeps its own stack of open gates,
so an expression may have any depth.
"""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

from .errors import InputError, suggestion
from .formula import Formula, Gate, Operator

_BARE_NAME = r"""[^\s()"';#,][^\s()";#,]*"""
_TOKEN_KINDS = (
    r"\)",
    rf"\(?{_BARE_NAME}",  # a name, or a bracket and its operator, which is quicker as one token
    r"\(",
    r'"(?:[^"\n]|"")*"',  # within double quotes, two of them stand for one
    r"'[^'\n]*'",
    r"[;#].*",  # a comment
    r"""["']""",  # a quote that is never closed
)
_TOKEN = re.compile(rf"\s?({'|'.join(_TOKEN_KINDS)})")
_INFIX = re.compile(r"[^&|*+^∧∨]+[&|*+^∧∨]+[^&|*+^∧∨].*|[~!¬].+")
"""An expression that is one name of this form, such as a&b, was meant as infix notation."""
_INFIX_SIGNS = "&", "&&", "|", "||", "~", "!", "∧", "∨", "¬"
_INFIX_ADVICE = "write a&b|c as (OR (AND a b) c), or put the name of one switch in quotes"

# Short cuts for the parser's inner loop, in which they halve the time.
_OPENINGS = {"(AND": (Operator.AND, 0), "(OR": (Operator.OR, 0)}
_NOT = Operator.NOT
_gate = partial(tuple.__new__, Gate)


class _MisplacedError(Exception):
    """A fault at the token of this number, `skip` characters into it.

    Tokens do not keep their places, so the line and the column are worked out only for an error.
    """

    def __init__(self, token: int, message: str, skip: int = 0) -> None:
        self.token = token
        self.message = message
        self.skip = skip


def parse_formula(text: str) -> Formula:
    """Read an expression of any depth. Errors give the line and the column."""
    try:
        return _assemble(_TOKEN.findall(text))
    except _MisplacedError as fault:
        match = next(islice(_TOKEN.finditer(text), fault.token, None), None)
        offset = match.start(1) + fault.skip if match else len(text)
        line = text.count("\n", 0, offset) + 1
        column = offset - text.rfind("\n", 0, offset)
        raise InputError(f"line {line}, column {column}: {fault.message}") from None


def _assemble(tokens: list[str]) -> Formula:
    numbers: dict[str, int] = {}
    gates: list[Gate] = []
    # For each open gate: its token's number, its operator, its `needed`, and its parent's `nodes`.
    enclosing: list[tuple[int, Operator, int, list[int]]] = []
    nodes: list[int] = []  # the inputs so far of the innermost open gate
    words = enumerate(tokens)
    for at, token in words:
        if token == ")":
            if not enclosing:
                raise _MisplacedError(at, "this ')' closes nothing; remove it")
            inputs = tuple(nodes)
            opened, operator, needed, nodes = enclosing.pop()
            if len(inputs) < 2 or needed or operator is _NOT:
                _check_inputs(opened, operator, needed, len(inputs))
            nodes.append(~len(gates))
            gates.append(_gate((operator, inputs, needed)))
        elif (lead := token[0]) in ";#":
            continue
        elif not enclosing and nodes:
            message = f"{token!r} stands after the end; join the parts with (AND ...) or (OR ...)"
            raise _MisplacedError(at, message)
        elif lead == "(":
            operator, needed = _OPENINGS.get(token) or _opening(at, token, words)
            enclosing.append((at, operator, needed, nodes))
            nodes = []
        else:
            name = _unquoted(at, token) if lead in "\"'" else token
            if not enclosing and lead not in "\"'" and _INFIX.fullmatch(name):
                raise _MisplacedError(at, f"{name!r} is not in Polish notation; {_INFIX_ADVICE}")
            nodes.append(numbers.setdefault(name, len(numbers)))
    if enclosing:
        raise _MisplacedError(enclosing[-1][0], "this '(' is never closed; add a ')'")
    if not nodes:
        raise _MisplacedError(len(tokens), "the expression is empty; write one like (AND a b)")
    for sign in _INFIX_SIGNS:
        if sign in numbers and sign in tokens:  # a name that was not in quotes
            raise _MisplacedError(
                tokens.index(sign), f"{sign} is no operator here; {_INFIX_ADVICE}"
            )
    return Formula(tuple(numbers), tuple(gates), nodes[0])


def _opening(at: int, token: str, words: Iterator[tuple[int, str]]) -> tuple[Operator, int]:
    """The operator of the bracket in `token`, and its `needed`. May take more from `words`."""
    following = ((number, word) for number, word in words if word[0] not in ";#")
    if token == "(":
        at, word = next(following, (at + 1, ""))
        skip = 0
    else:
        word = token[1:]
        skip = 1
    if word.upper() not in Operator.__members__:
        mend = suggestion(word, Operator.__members__)
        raise _MisplacedError(at, f"{word!r} is not an operator; {mend}", skip)
    operator = Operator[word.upper()]
    if operator is not Operator.ATLEAST:
        return operator, 0
    at, word = next(following, (at, ""))
    return operator, _count(at, word)


def _count(at: int, word: str) -> int:
    if not re.fullmatch("[0-9]{1,9}", word):
        message = f"ATLEAST needs a whole number first, not {word!r}, as in (ATLEAST 2 a b c)"
        raise _MisplacedError(at, message)
    return int(word)


def _check_inputs(at: int, operator: Operator, needed: int, count: int) -> None:
    if operator is Operator.NOT and count != 1:
        raise _MisplacedError(at, f"NOT takes one input, not {count}")
    if count == 0:
        raise _MisplacedError(at, f"this {operator.value} is empty; name its switches")
    if count < needed:
        raise _MisplacedError(at, f"ATLEAST {needed} has only {count} inputs; lower the number")


def _unquoted(at: int, token: str) -> str:
    if len(token) == 1:
        raise _MisplacedError(at, f"this {token} is never closed on its line; add another")
    name = token[1:-1].replace('""', '"') if token[0] == '"' else token[1:-1]
    if not name.strip():
        raise _MisplacedError(at, "this name is empty; write one between the quotes")
    return name


def quoted(name: str) -> str:
    """A switch's name as an expression holds it."""
    is_bare = re.fullmatch(_BARE_NAME, name) and not (
        _INFIX.fullmatch(name) or name in _INFIX_SIGNS
    )
    return name if is_bare else '"' + name.replace('"', '""') + '"'


def format_formula(formula: Formula, most: int | None = None) -> str:
    """The expression on one line, cut after `most` words. Shared gates are written out again."""
    words: list[str] = []
    pending: list[int | None] = [formula.root]  # None stands for a closing bracket
    while pending:
        node = pending.pop()
        if node is None:
            words.append(")")
        elif most is not None and len(words) >= most:
            words.append(" …")
            break
        elif node >= 0:
            words.append(" " + quoted(formula.names[node]))
        else:
            gate = formula.gates[~node]
            count = f" {gate.needed}" if gate.operator is Operator.ATLEAST else ""
            words.append(f" ({gate.operator.value}{count}")
            pending += [None, *reversed(gate.inputs)]
    return "".join(words)[1:]
