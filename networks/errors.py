"""The errors that a user can cause, and mend."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

from .text import one_line, printable


class InputError(ValueError):
    """Bad input. The message names the place, the cause and the mend."""

    def __str__(self) -> str:
        """It quotes the user's names, whose control codes must not reach a terminal."""
        return printable(super().__str__())


class UnfitError(InputError):
    """A strategy was asked to solve a problem that it is not made for."""


class LimitError(InputError):
    """The input is past a stated limit."""


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put `place`, such as a file or a switch, in front of any input error raised inside."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{place}: {error}") from None


def suggestion(word: str, known: Iterable[str]) -> str:
    """A mend for a mistyped `word`: the nearest of `known`, or else the first few of them."""
    by_folded = {name.casefold(): name for name in known}
    if close := get_close_matches(word.casefold(), by_folded, n=1):
        return f"did you mean {by_folded[close[0]]!r}?"
    return f"choose from {some_of(by_folded.values(), 14)}"


def some_of(names: Iterable[str], most: int = 5) -> str:
    """The first few names, and a count of the rest."""
    listed = list(names)
    rest = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return one_line(", ".join(listed[:most])) + rest
