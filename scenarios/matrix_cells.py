"""Read the outcomes in one test's column of a D-matrix, however they are spelled.

A two-way test has the sides 0 (pass) and 1 (fail), which `SIDES` gives for each known word. A
column may also mark failures alone, with an x. Any other column has one outcome for each distinct
word. A cell that could be meant in two ways is refused, and never guessed at.
"""

import re
from collections.abc import Collection, Sequence
from decimal import Decimal
from difflib import get_close_matches
from functools import lru_cache
from unicodedata import normalize

from ..networks.errors import InputError
from ..networks.matrix.checks import MOST_OUTCOMES
from ..networks.matrix.rows import UNKNOWN
from ..networks.outcomes import PASS_FAIL, SIDES, TWO_WAY

_UNKNOWN_WORDS = {"u", "?", "unknown"}
_GAP = re.compile(r"n/?a|n\.a|nan|null|tbd|\?\?+|#.+[!?a]")
"""A cell that stands for missing data, such as "n/a", "tbd", "???", "#ref!" or "#n/a"."""
_SPELLINGS = {"passed": "pass", "failed": "fail", "×": "x", "✗": "x", "–": "-", "—": "-"}
_INITIALS = ({"p": "pass", "f": "fail"}, {"n": "no", "y": "yes"}, {"f": "false", "t": "true"})
"""Pairs of initials. One is spelled out only in a column that holds nothing else."""
_MARKS = {"": 0, "-": 0, "x": 1}
"""The side of each cell in a column that only marks failures."""
_CHANCE = re.compile(r"(\d*[.,]?\d+(?:e[-+]?\d{1,3})?) ?(%)?")
"""A number such as "0.9", ",5", "1e-3" or "90 %". Group 2 is the per cent sign."""
_WHOLE = re.compile(r"'?(\d+)([.,]0{1,2})?")
"""A whole number as a spreadsheet may write it: "1", "1.0", "1,00" or "'1"."""
_MISTYPED_DIGITS = {"o": "0", "l": "1"}
_LEAST_LIKENESS = 0.75
"""How like a known outcome a word must be, by difflib's ratio, to count as a slip of the pen."""


class CellError(InputError):
    """What is wrong with the cell of the fault numbered `fault`."""

    def __init__(self, fault: int, message: str) -> None:
        super().__init__(message)
        self.fault = fault


@lru_cache(maxsize=4096)
def word_of(cell: str) -> str:
    """`cell` apart from its case, its spacing, a full stop, or the ".0" of a whole number."""
    word = " ".join(normalize("NFKC", cell).casefold().split())
    word = word.rstrip(".") or word
    if whole := _WHOLE.fullmatch(word):
        return whole[1]
    return _SPELLINGS.get(word, word)


def is_two_way(cells: Collection[str]) -> bool:
    """Whether each cell is a known word for passing or failing, a mark, or unknown."""
    return all(word in SIDES or word in _MARKS or word == "?" for word in _words(cells).values())


def spells_out_passes(cells: Collection[str]) -> bool:
    """Whether any cell says "pass" in some way, so that an empty cell cannot be taken for one."""
    return any(SIDES.get(word) == 0 or word in ("p", "n") for word in map(word_of, cells))


def detection_chances(cells: Collection[str], in_percent: bool) -> dict[str, float]:
    """The chance in each different cell such as 0.9 or 90%. Empty in a column of readings."""
    chances: dict[str, float] = {}
    for cell, word in _words(cells).items():
        if found := _CHANCE.fullmatch(word):
            is_percent = in_percent or bool(found[2])
            chance = float(Decimal(found[1].replace(",", ".")) / (100 if is_percent else 1))
            if chance > 1:
                return {}
            # A plain 0 or 1 is an outcome, and not a chance.
            if is_percent or 0 < chance < 1 or (word not in SIDES and "e" in word):
                chances[cell] = chance
        elif word not in SIDES and word not in _MARKS and word != "?" and not _is_gap(word):
            return {}
    return chances


def _is_gap(word: str) -> bool:
    return bool(_GAP.fullmatch(word))


def read_column(cells: Sequence[str], blank_is_pass: bool) -> tuple[bytes, tuple[str, ...]]:
    """The number of each cell's outcome, and the names of the outcomes.

    `blank_is_pass` says that the table as a whole only marks failures. A column of x always does.
    """
    words = _words(cells)
    known = {cell: word for cell, word in words.items() if word != "?"}
    column = set(known.values())
    # An error cell comes first, as it may be what makes the blanks beside it doubtful.
    for cell, word in sorted(known.items(), key=lambda pair: not _is_gap(pair[1])):
        if cause := _doubt(word, column, blank_is_pass):
            raise CellError(cells.index(cell), f"{repr(cell) if cell else 'the cell'} {cause}")

    if is_two_way(words):
        number_of_word = SIDES | _MARKS
        names = next((pair for pair in TWO_WAY if set(pair) & column), PASS_FAIL)
    else:
        number_of_word, names = _many_outcomes(known)
    numbers = {cell: number_of_word[known[cell]] if cell in known else UNKNOWN for cell in words}
    return bytes(map(numbers.__getitem__, cells)), names


def _many_outcomes(words: dict[str, str]) -> tuple[dict[str, int], tuple[str, ...]]:
    """The number of each word, and the names of the outcomes, from the word in each cell.

    Words come first, alphabetically, and then whole numbers by size. An outcome is named as it is
    first spelled.
    """
    spelled: dict[str, str] = {}
    for cell, word in words.items():
        spelled.setdefault(word, word if word in SIDES or word.isdigit() else cell)
    order = sorted(spelled, key=lambda word: (len(word) if word.isdigit() else 0, word))
    if len(order) > MOST_OUTCOMES:
        raise CellError(0, f"a test has at most {MOST_OUTCOMES} outcomes; group its readings")
    names = tuple(spelled[word] for word in order)
    if len(names) == 1:
        names += (f"not {names[0]}",)
    return {word: number for number, word in enumerate(order)}, names


def _words(cells: Collection[str]) -> dict[str, str]:
    """What each different cell says, with "?" for an unknown outcome and initials spelled out."""
    words = {cell: word_of(cell) for cell in dict.fromkeys(cells)}
    words = {cell: "?" if word in _UNKNOWN_WORDS else word for cell, word in words.items()}
    for initials in _INITIALS:
        if set(words.values()) <= {*initials, *initials.values(), "?", ""}:
            return {cell: initials.get(word, word) for cell, word in words.items()}
    return words


def _doubt(word: str, column: set[str], blank_is_pass: bool) -> str | None:
    """Why `word` cannot be trusted among the other words of its column, if it cannot."""
    sides = {SIDES[other] for other in column if other in SIDES}
    marks_only = 0 not in sides and all(other in SIDES or other in _MARKS for other in column)
    if word == "" and not (marks_only and (blank_is_pass or "x" in column)):
        return "is empty; write the outcome, or ? if it is not known"
    if (word == "-" and 0 in sides) or (word == "x" and len(sides) == 2):
        return "could be an outcome or a gap; write the outcome, or ? if it is not known"
    if _is_gap(word):
        return "is no outcome; write the outcome, or ? if it is not known"
    if word in SIDES and word not in PASS_FAIL and column & set(PASS_FAIL):
        return "could mean pass or fail; use one pair of words in a column"
    if sides and word not in SIDES:
        meant = _intended_word(word)
        if any(meant in pair and column & set(pair) for pair in TWO_WAY):
            return f"is no outcome; did you mean {meant!r}?"
    return None


def _intended_word(word: str) -> str | None:
    """The known outcome of which `word` may be a mistyping."""
    if word in _MISTYPED_DIGITS:
        return _MISTYPED_DIGITS[word]
    close = get_close_matches(word, SIDES, 1, _LEAST_LIKENESS)
    return close[0] if close else None
