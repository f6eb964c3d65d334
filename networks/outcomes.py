"""The words for the outcomes of a test: the model's, the usual ones, and the user's own.

The user's own words come first. A valve that must stand open may have `if_closed = "open"`, and
whoever then says "open" of it means that it passed.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from .action import Action
from .errors import InputError
from .text import folded, one_line

ALIKE = (
    ("closed", "restored", "pass", "c", "ok", "good", "passed", "fixed", "up"),
    ("open", "still open", "fail", "o", "bad", "failed", "down"),
)
"""The words that people use for good news, and for bad."""

PASS_FAIL = ("pass", "fail")

TWO_WAY: tuple[tuple[str, str], ...] = (("0", "1"), PASS_FAIL, ("no", "yes"), ("false", "true"))
"""In a D-matrix: outcome 0, where the test notices nothing, and outcome 1."""

SIDES = {word: side for pair in TWO_WAY for side, word in enumerate(pair)}

_SPOKEN_SIDES = {word: side for side, words in enumerate(ALIKE) for word in words} | SIDES

_INITIALS = {"c": "closed", "o": "open"}

_FAMILIES = (
    {"closed", "open", "still open", "c", "o"},
    {"pass", "passed", "fail", "failed"},
    {"ok", "good", "bad"},
    {"up", "down"},
    {"0", "1"},
    {"no", "yes", "false", "true"},
)
"""Words that go together. Once the user turns one of them round, the others are in doubt."""


def reading(action: Action, outcome: str) -> str:
    """The word to show for an outcome, given its label: the user's own, if there is one."""
    own = action.if_closed, action.if_open
    return outcome if outcome in own else _own_word(action, outcome)


def outcome_side(action: Action, outcome: str) -> int | None:
    """0 if the outcome with this label is good news, 1 if it is bad, and None if it is neither."""
    own = action.if_closed, action.if_open
    return own.index(outcome) if outcome in own else _SPOKEN_SIDES.get(_key(outcome))


@dataclass(frozen=True)
class OutcomeWords:
    """What the outcomes of one action are called."""

    action: Action
    names: Sequence[str]
    """In the model, and so in saved plans and event logs."""

    @property
    def shown(self) -> list[str]:
        """On cards and in prompts."""
        return [_own_word(self.action, name) for name in self.names]

    @property
    def labels(self) -> Sequence[str]:
        """Words that are read back as they were meant: the names, unless those would be misread."""
        if not (self.action.if_closed or self.action.if_open):
            return self.names
        are_safe = all(self._find(name) == at for at, name in enumerate(self.names))
        return self.names if are_safe else self.shown

    def check(self) -> None:
        """Refuse own words that leave two outcomes with one word."""
        keys = [_key(word) for word in self.shown]
        for word in self.shown:
            if keys.count(_key(word)) > 1:
                raise InputError(
                    f"two outcomes of {self.action.name} are both called {word!r}; "
                    "give if_closed and if_open different words"
                )

    def has(self, word: str) -> bool:
        return self._find(word) is not None

    def number(self, word: str) -> int:
        """The outcome that a person means by `word`."""
        if self.action.if_closed or self.action.if_open:
            self.check()
        outcome = self._find(word)
        if outcome is None:
            choices = " or ".join(self.shown)
            raise InputError(f"{word!r} is not an outcome of {self.action.name}; write {choices}")
        return outcome

    def _find(self, word: str) -> int | None:
        typed = _key(word)
        shown = [_key(each) for each in self.shown]
        for spelling in typed, _INITIALS.get(typed):
            if spelling in shown:
                return shown.index(spelling)
        return None if self._is_in_doubt(typed) else self._usual(typed)

    def _is_in_doubt(self, typed: str) -> bool:
        """Whether a usual word could be taken either way, beside the user's own."""
        for side, own in enumerate(map(_key, (self.action.if_closed, self.action.if_open))):
            is_turned = _SPOKEN_SIDES.get(own, side) != side
            if is_turned and any({own, typed} <= family for family in _FAMILIES):
                return True
            if typed in _INITIALS and own.startswith(typed) and _SPOKEN_SIDES[typed] != side:
                return True
        return False

    def _usual(self, typed: str) -> int | None:
        names = [_key(name) for name in self.names]
        if tuple(names) in TWO_WAY:
            return _SPOKEN_SIDES.get(typed)
        alike = next((words for words in ALIKE if typed in words), ())
        return next((names.index(word) for word in (typed, *alike) if word in names), None)


def _own_word(action: Action, name: str) -> str:
    side = _SPOKEN_SIDES.get(_key(name))
    own = "" if side is None else (action.if_closed, action.if_open)[side]
    return own if own.strip() else name


def _key(word: str) -> str:
    """A word as it is shown, whatever its letter case or spacing."""
    return folded(one_line(word))
