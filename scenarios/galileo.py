"""Parse static fault trees in the Galileo format.

A file is a series of statements, each of which names the top event, a gate or a basic event:

    toplevel A;
    A or B C;
    B prob=0.1;
    C lambda=2e-4;
"""

import re
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import NamedTuple

from ..networks.errors import InputError, located, suggestion
from . import tree_laws as laws
from .tree_model import (
    FaultTree,
    Mission,
    TimeNeededError,
    TreeBuilder,
    evaluate,
    file_marks,
    named_top,
    unused_note,
)

_TOKEN = re.compile(
    r"""//.*                            # a comment to the end of the line
    |/\*[\s\S]*?(?:\*/|\Z)              # a block comment, closed or not
    |"[^"\n]*"                          # a name in quotes
    |[;="]                              # punctuation, or a quote that is never closed
    |(?:[^\s;="/]++|/(?![/*]))++        # a bare word, which may hold a single stroke
    """,
    re.VERBOSE,
)
_VOTE = re.compile(r"vot([0-9]{1,9})|([0-9]{1,9})of([0-9]{1,9})")
"""A voting gate: "vot2" has its threshold in group 1, and "2of3" its numbers in groups 2 and 3."""
_DYNAMIC = re.compile(r"(p|s)and.*|por.*|[chw]sp|spare|seq|[fpr]dep|mutex|.*insp.*")
"""The gates whose result depends on the order of failures, such as "pand", "wsp" and "fdep"."""
_NEUTRAL = {"cov": 1, "res": 0, "repl": 1, "phases": 1, "repair": 0}
"""Attributes at the one value where they change nothing."""
_LAWS = (
    "prob",
    "lambda",
    "lambda phases",
    "lambda repair",
    "lambda phases repair",
    "rate shape",
    "scale shape",
    "mean stddev",
)
"""The sets of attributes that make up a law, each in alphabetical order."""
_ATTRIBUTES = {"dorm", *_NEUTRAL, *" ".join(_LAWS).split()}
_KNOWN_LAWS = "the laws are prob; lambda, with phases or repair; rate and shape; mean and stddev"
_MENDS = {
    "cov": "split the event into a covered one, and an uncovered one that fails the top",
    "res": "give the rate of the failures that last",
    "repl": "write each copy as an event of its own",
}
"""What to do instead, for each attribute that is supported only at its neutral value."""
_NOTES_ON_LAWS = {
    "rate": "A Weibull life is 1 - exp(-(rate t)^shape). For Storm's t/rate, write scale=.",
    "mean": "The mean and stddev of a lognormal life are those of its logarithm, as in Storm.",
}
"""A note for each attribute that tools read in different ways."""


class _Statement(NamedTuple):
    """One statement: its line, its first word without quotes, and the words that follow."""

    place: str
    name: str
    words: list[str]

    @property
    def is_gate(self) -> bool:
        """Whether it defines a gate. A basic event goes on with `key=`, but so does `pdep=0.2`."""
        return bool(self.words) and (self.words[1:2] != ["="] or self.words[0].lower() == "pdep")

    def __str__(self) -> str:
        return f"{self.place}: {self.name}"


def read_galileo(files: Mapping[str, str], mission: Mission, top: str | None = None) -> FaultTree:
    """One model from all of `files`, which are keyed by their names."""
    mission_time = mission.time_in(mission.unit)
    toplevel, events = _top_and_events(files)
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
        """The name in `word`, which must be defined. `user` is the statement that holds it."""
        name = word.strip('"')
        if name not in events:
            mend = suggestion(name, events) if events else "define it"
            raise InputError(f"{user}: {name!r} is not defined; {mend}")
        return name

    def inputs_of(name: str) -> list[str]:
        words = events[name].words[1:] if name in thresholds else []
        return [known(word, events[name]) for word in words]

    def combine(name: str, inputs: list[int]) -> int:
        return builder.at_least(thresholds[name], inputs) if inputs else builder.basic_event(name)

    def probability(name: str) -> float | None:
        if figures[name].keys() <= {"prob"}:
            return figures[name].get("prob")
        if mission_time is None:
            raise TimeNeededError(str(events[name]))
        chance, _ = _law(figures[name], mission_time)
        return chance

    def life(name: str) -> laws.Life | None:
        _, mean_times = _law(figures[name], 0)
        return mean_times

    built: dict[str, int] = {}
    top = known(toplevel.words[0], toplevel) if top is None else named_top(top, events)
    formula = builder.formula(evaluate(top, inputs_of, combine, str, built))
    notes = unused_note(name for name in events if name not in built)
    used_keys = {key for attributes in figures.values() for key in attributes}
    notes += [note for key, note in _NOTES_ON_LAWS.items() if key in used_keys]
    return FaultTree(formula, list(figures), probability, life, notes)


def _law(figures: dict[str, float], time: float) -> tuple[float, laws.Life | None]:
    """The chance that an event with these attributes is failed at `time`, and its mean times."""
    if "shape" in figures:
        scale = figures.get("scale") or 1 / figures["rate"]
        shape = figures["shape"]
        return laws.weibull(scale, shape, 0, time), laws.weibull_life(scale, shape)
    if "stddev" in figures:
        mu, sigma = figures["mean"], figures["stddev"]
        return laws.lognormal(mu, sigma, time), laws.lognormal_life(mu, sigma)
    failure_rate = figures.get("lambda", 0)
    repair_rate = figures.get("repair", 0)
    phases = int(figures.get("phases", 1))
    chance = laws.erlang(phases, failure_rate, repair_rate, time)
    return chance, laws.rate_life(failure_rate, repair_rate, phases)


def _top_and_events(files: Mapping[str, str]) -> tuple[_Statement, dict[str, _Statement]]:
    """The `toplevel` statement, and the statement that defines each gate and basic event."""
    top = None
    events: dict[str, _Statement] = {}
    statements = map(_statements, files.values(), file_marks(list(files)))
    for place, (first, *words) in chain.from_iterable(statements):
        statement = _Statement(place, first.strip('"'), words)
        if first.lower() == "param":
            raise InputError(f"{statement}: parameters are not supported; write their values")
        if first.lower() == "toplevel":
            if top is not None or len(words) != 1:
                raise InputError(f"{statement}: name one top event, once, and end with ';'")
            top = statement
        elif first == "=" or not statement.name.strip():
            raise InputError(f"{place}: the name is missing; start the line with one")
        elif statement.name in events:
            earlier = events[statement.name].place
            raise InputError(f"{statement}: it is defined on {earlier} too; keep one")
        else:
            events[statement.name] = statement
    if top is None:
        raise InputError('it names no top event; add a line like toplevel "System";')
    return top, events


def _statements(text: str, of_file: str) -> Iterator[tuple[str, list[str]]]:
    """The words up to each semicolon, and the line on which they start."""
    words: list[str] = []
    line = 1
    counted = 0  # the position up to which lines have been counted
    for match in _TOKEN.finditer(text):
        token = match[0]
        if not words or token == '"':
            line += text.count("\n", counted, match.start())
            counted = match.start()
        if token == '"' or (token.startswith("/*") and not token[2:].endswith("*/")):
            raise InputError(f"line {line}{of_file}: this {token[:2]} is never closed; close it")
        if token == ";":
            if words:
                yield f"line {line}{of_file}", words
            words = []
        elif not token.startswith(("//", "/*")):
            words.append(token)
    if words:
        yield f"line {line}{of_file}", words


def _threshold(kind: str, inputs: list[str]) -> int:
    """How many of its inputs must fail for a gate to fail."""
    if _DYNAMIC.fullmatch(kind):
        raise InputError(
            f"the dynamic gate {kind!r} is not supported; it needs a tool for dynamic trees"
        )
    vote = _VOTE.fullmatch(kind)
    if not vote and kind not in ("and", "or"):
        raise InputError(
            f"the gate {kind!r} is not supported; the gates are and, or, and votes like 2of3"
        )
    if any(word.lower() in ("=", "and", "or") for word in inputs):
        raise InputError("it runs into the next statement; end it with ';'")
    count = len(inputs)
    if not count:
        raise InputError("this gate has no inputs; name them")
    if not vote:
        return count if kind == "and" else 1
    if vote[3] and int(vote[3]) != count:
        raise InputError(f"{kind} has {count} inputs; correct the number, or add a missing ';'")
    needed = int(vote[1] or vote[2])
    if not 0 < needed <= count:
        raise InputError(f"{kind} needs a number from 1 to its {count} inputs; correct it")
    return needed


def _attributes(words: list[str]) -> dict[str, float]:
    """The attributes that make up a basic event's law, from words such as "lambda", "=", "2"."""
    if len(words) % 3 or any(word != "=" for word in words[1::3]):
        raise InputError("write its attributes like lambda=0.001 dorm=1, and end them with ';'")
    figures: dict[str, float] = {}
    for key, word in zip(map(str.lower, words[::3]), words[2::3], strict=True):
        if key not in _ATTRIBUTES:
            raise InputError(f"the attribute {key!r} is not supported; {_KNOWN_LAWS}")
        if key in figures:
            raise InputError(f"{key}={word} is a second figure for the same thing; keep one")
        figures[key] = _attribute_value(key, word)
    # Dormancy acts only in a spare gate.
    law = {
        key: value for key, value in figures.items() if key != "dorm" and value != _NEUTRAL.get(key)
    }
    if law and " ".join(sorted(law)) not in _LAWS:
        raise InputError(f"{' with '.join(law)} is not a known law; {_KNOWN_LAWS}")
    return law


def _attribute_value(key: str, word: str) -> float:
    """The number in `word`, which must be in the range of the attribute `key`."""
    try:
        value = float(word.strip('"'))
    except ValueError:
        raise InputError(f"{key}={word} is not a number; write one like 0.001") from None
    if key == "prob" and not 0 <= value <= 1:
        raise InputError(f"prob={word} is not a probability; write one from 0 to 1")
    if key == "phases" and value not in range(1, laws.MOST_PHASES + 1):
        raise InputError(f"phases={word}; it must be whole, from 1 to {laws.MOST_PHASES}")
    if key in ("rate", "scale", "shape", "stddev"):
        laws.check_positive(**{key: value})
    # The mean is that of a logarithm, so it may be negative and need only be finite.
    laws.check_not_negative(**{key: abs(value) if key == "mean" else value})
    if key in _MENDS and value != _NEUTRAL[key]:
        raise InputError(f"{key}={word} is not supported; {_MENDS[key]}")
    return value
