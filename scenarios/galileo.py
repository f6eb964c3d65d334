"""Static fault trees in the Galileo format: `toplevel A; A or B C; B prob=0.1; C lambda=2e-4;`."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from ..networks.errors import InputError, located, suggestion
from .tree_model import FaultTree, TreeBuilder, evaluate, given_time, named_top, unused_note

_TOKEN = re.compile(r'//.*|/\*[\s\S]*?(?:\*/|\Z)|"[^"\n]*"|[;="]|(?:[^\s;="/]++|/(?![/*]))++')
_VOTE = re.compile(r"vot([0-9]{1,9})|([0-9]{1,9})of([0-9]{1,9})")
_DYNAMIC = re.compile(r"(p|s)and.*|por.*|[chw]sp|spare|seq|[fpr]dep|mutex|.*insp.*")
_NEUTRAL = {"cov": 1, "res": 0, "repl": 1, "phases": 1, "repair": 0}
"""Attributes of dynamic or repairable events, at the one value where they change nothing."""


class _Statement(NamedTuple):
    line: int
    name: str
    words: list[str]

    @property
    def is_gate(self) -> bool:
        return bool(self.words) and (self.words[1:2] != ["="] or self.words[0].lower() == "pdep")

    def __str__(self) -> str:
        return f"line {self.line}: {self.name}"


def read_galileo(text: str, mission_time: float | None, top: str | None = None) -> FaultTree:
    toplevel, events = _events(text)
    thresholds: dict[str, int] = {}
    figures: dict[str, dict[str, float]] = {}
    for name, event in events.items():  # unused ones too: an FDEP acts without being an input
        with located(event):
            if event.is_gate:
                thresholds[name] = _threshold(event.words[0].lower(), event.words[1:])
            else:
                figures[name] = _attributes(event.words)
    builder = TreeBuilder()

    def known(word: str, user: _Statement) -> str:
        if (name := word.strip('"')) not in events:
            mend = suggestion(name, events) if events else "define it"
            raise InputError(f"{user}: {name!r} is not defined; {mend}")
        return name

    def inputs_of(name: str) -> list[str]:
        words = events[name].words[1:] if name in thresholds else []
        return [known(word, events[name]) for word in words]

    def combine(name: str, inputs: list[int]) -> int:
        return builder.at_least(thresholds[name], inputs) if inputs else builder.basic_event(name)

    def probability(name: str) -> float | None:
        if "lambda" not in figures[name]:
            return figures[name].get("prob")
        with located(events[name]):
            return -math.expm1(-figures[name]["lambda"] * given_time(mission_time))

    built: dict[str, int] = {}
    top = known(toplevel.words[0], toplevel) if top is None else named_top(top, events)
    formula = builder.formula(evaluate(top, inputs_of, combine, str, built))
    notes = unused_note(name for name in events if name not in built)
    return FaultTree(formula, list(figures), probability, notes)


def _events(text: str) -> tuple[_Statement, dict[str, _Statement]]:
    top, events = None, dict[str, _Statement]()
    for line, (first, *words) in _statements(text):
        statement = _Statement(line, first.strip('"'), words)
        if first.lower() == "param":
            raise InputError(f"{statement}: parameters are not supported; write their values")
        if first.lower() == "toplevel":
            if top is not None or len(words) != 1:
                raise InputError(f"{statement}: name one top event, once, and end with ';'")
            top = statement
        elif first == "=" or not statement.name.strip():
            raise InputError(f"line {line}: the name is missing; start the line with one")
        elif statement.name in events:
            earlier = events[statement.name].line
            raise InputError(f"{statement}: it is defined on line {earlier} too; keep one")
        else:
            events[statement.name] = statement
    if top is None:
        raise InputError('it names no top event; add a line like toplevel "System";')
    return top, events


def _statements(text: str) -> Iterator[tuple[int, list[str]]]:
    """The words up to each semicolon, and the line on which they start."""
    words, line, counted = list[str](), 1, 0
    for match in _TOKEN.finditer(text):
        token = match[0]
        if not words or token == '"':
            line, counted = line + text.count("\n", counted, match.start()), match.start()
        if token == '"' or (token.startswith("/*") and not token[2:].endswith("*/")):
            raise InputError(f"line {line}: this {token[:2]} is never closed; close it")
        if token == ";":
            if words:
                yield line, words
            words = []
        elif not token.startswith(("//", "/*")):
            words.append(token)
    if words:
        yield line, words


def _threshold(kind: str, inputs: list[str]) -> int:
    """How many of its inputs must fail for a gate to fail."""
    if _DYNAMIC.fullmatch(kind):
        raise InputError(f"the dynamic gate {kind!r} is not supported; use and, or and KofN alone")
    vote = _VOTE.fullmatch(kind)
    if not vote and kind not in ("and", "or"):
        raise InputError(f"the gate {kind!r} is not supported; use and, or, or a vote like 2of3")
    if any(word.lower() in ("=", "and", "or") for word in inputs):
        raise InputError("it runs into the next statement; end it with ';'")
    if not (count := len(inputs)):
        raise InputError("this gate has no inputs; name them")
    if not vote:
        return count if kind == "and" else 1
    if vote[3] and int(vote[3]) != count:
        raise InputError(f"{kind} has {count} inputs; correct the number, or add a missing ';'")
    if not 0 < (needed := int(vote[1] or vote[2])) <= count:
        raise InputError(f"{kind} needs a number from 1 to its {count} inputs; correct it")
    return needed


def _attributes(words: list[str]) -> dict[str, float]:
    if len(words) % 3 or any(word != "=" for word in words[1::3]):
        raise InputError("write its attributes like lambda=0.001 dorm=1, and end them with ';'")
    figures: dict[str, float] = {}
    for key, word in zip(map(str.lower, words[::3]), words[2::3], strict=True):
        if key not in ("lambda", "prob", "dorm", *_NEUTRAL):
            raise InputError(f"the attribute {key!r} is not supported; use lambda or prob")
        if key in figures or {key, *figures} >= {"lambda", "prob"}:
            raise InputError(f"{key}={word} is a second figure for the same thing; keep one")
        try:
            figures[key] = value = float(word.strip('"'))
        except ValueError:
            raise InputError(f"{key}={word} is not a number; write one like 0.001") from None
        if key == "prob" and not 0 <= value <= 1:
            raise InputError(f"prob={word} is not a probability; write one from 0 to 1")
        if not 0 <= value < math.inf:
            raise InputError(f"{key}={word}; write a finite number of 0 or more")
        if value != _NEUTRAL.get(key, value):
            raise InputError(f"{key}={word} is not supported in a static tree; leave it out")
    return figures
