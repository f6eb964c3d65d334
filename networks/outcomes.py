"""The words for the outcomes of a test: the model's, the usual ones, and the user's own.

An outcome has a *name* in the model, such as "closed". It is on one of two *sides*, if on any: 0 is
good news and 1 is bad. People type *usual words* for a side, such as "ok" and "fail". An action may
also give each side an *own word*, as `if_closed` and `if_open`.

Own words come first. A valve that must stand open may have `if_closed = "open"`, and whoever then
says "open" of it means that it passed. "closed" could then mean either side, and is refused.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from .action import Action
from .errors import InputError
from .text import folded, one_line

SYNONYMS = (
    ("closed", "restored", "pass", "c", "ok", "good", "passed", "fixed", "up"),
    ("open", "still open", "fail", "o", "bad", "failed", "down"),
)
"""The usual words for side 0, and for side 1."""

PASS_FAIL = ("pass", "fail")

TWO_WAY: tuple[tuple[str, str], ...] = (("0", "1"), PASS_FAIL, ("no", "yes"), ("false", "true"))
"""The pairs of names for a two-way test in a D-matrix. On side 0 the test notices nothing."""

SIDES = {word: side for pair in TWO_WAY for side, word in enumerate(pair)}
"""The side of each word that may stand in a D-matrix."""

_USUAL_SIDES = {word: side for side, words in enumerate(SYNONYMS) for word in words} | SIDES
"""The side of every usual word."""

_INITIALS = {"c": "closed", "o": "open"}

_FAMILIES = (
    {"closed", "open", "still open", "c", "o"},
    {"pass", "passed", "fail", "failed"},
    {"ok", "good", "bad"},
    {"up", "down"},
    {"0", "1"},
    {"no", "yes", "false", "true"},
)
"""Words that go together. If one is the own word of the side that it does not usually mean, then
nobody can tell which side is meant by the others."""


def reading(action: Action, outcome: str) -> str:
    """The word to show for an outcome: its own word, if there is one.

    `outcome` is one of `OutcomeWords.labels`, so it may be the own word already.
    """
    return outcome if outcome in _own_words(action) else _shown_word(action, outcome)


def outcome_side(action: Action, outcome: str) -> int | None:
    """0 if the outcome with this label is good news, 1 if it is bad, and None if it is neither."""
    own_words = _own_words(action)
    if outcome in own_words:
        return own_words.index(outcome)
    return _USUAL_SIDES.get(_key(outcome))


@dataclass(frozen=True)
class OutcomeWords:
    """What the outcomes of one action are called."""

    action: Action
    names: Sequence[str]
    """The names in the model, and so in saved plans and event logs."""

    @property
    def shown(self) -> list[str]:
        """The words on cards and in prompts: each outcome's own word, or else its name."""
        return [_shown_word(self.action, name) for name in self.names]

    @property
    def labels(self) -> Sequence[str]:
        """Words that `number` reads as they were meant: the names if it can, or else `shown`."""
        if not self._has_own_words:
            return self.names
        are_read_back = all(self._find(name) == outcome for outcome, name in enumerate(self.names))
        return self.names if are_read_back else self.shown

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
        """Whether `word` plainly means one of the outcomes."""
        return self._find(word) is not None

    def number(self, word: str) -> int:
        """The outcome that a person means by `word`. Refuses a word that is unknown or in doubt."""
        if self._has_own_words:
            self.check()
        outcome = self._find(word)
        if outcome is None:
            choices = " or ".join(self.shown)
            raise InputError(f"{word!r} is not an outcome of {self.action.name}; write {choices}")
        return outcome

    @property
    def _has_own_words(self) -> bool:
        return bool(self.action.if_closed or self.action.if_open)

    def _find(self, word: str) -> int | None:
        """The outcome that is shown as `word`, or else the one that it usually means, if any."""
        typed = _key(word)
        shown = [_key(each) for each in self.shown]
        for spelling in typed, _INITIALS.get(typed):
            if spelling in shown:
                return shown.index(spelling)
        if self._is_in_doubt(typed):
            return None
        return self._usual_meaning(typed)

    def _is_in_doubt(self, typed: str) -> bool:
        """Whether an own word makes the usual word `typed` point to either side."""
        for side, own_word in enumerate(_own_words(self.action)):
            own = _key(own_word)
            usually_means_other_side = _USUAL_SIDES.get(own, side) != side
            if usually_means_other_side and _are_one_family(own, typed):
                return True
            # With if_closed = "on", the letter "o" could stand for that or for "open".
            is_its_initial = typed in _INITIALS and own.startswith(typed)
            if is_its_initial and _USUAL_SIDES[typed] != side:
                return True
        return False

    def _usual_meaning(self, typed: str) -> int | None:
        """The outcome whose name is `typed`, or else a synonym of it."""
        names = [_key(name) for name in self.names]
        if tuple(names) in TWO_WAY:  # then the number of each outcome is its side
            return _USUAL_SIDES.get(typed)
        for word in typed, *_synonyms_of(typed):
            if word in names:
                return names.index(word)
        return None


def _own_words(action: Action) -> tuple[str, str]:
    """The own word of each side. One that the user did not give is empty."""
    return action.if_closed, action.if_open


def _shown_word(action: Action, name: str) -> str:
    """The own word for the side of the outcome `name`, if there is one, or else `name`."""
    side = _USUAL_SIDES.get(_key(name))
    if side is None:
        return name
    own = _own_words(action)[side]
    return own if own.strip() else name


def _synonyms_of(word: str) -> tuple[str, ...]:
    for synonyms in SYNONYMS:
        if word in synonyms:
            return synonyms
    return ()


def _are_one_family(word: str, other: str) -> bool:
    return any(word in family and other in family for family in _FAMILIES)


def _key(word: str) -> str:
    """The form in which words are compared, so that letter case and spacing do not matter."""
    return folded(one_line(word))
