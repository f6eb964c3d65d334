"""Users' text, made safe to show and easy to match."""

import json
import unicodedata

_JOINERS = "\u200c\u200d"
"""They are not printable, but Persian, the Indic scripts and emoji are spelled with them."""


def one_line(text: str) -> str:
    """`text` without line breaks or control codes, which would act on a terminal or break XML."""
    return text if text.isprintable() else "".join(map(_shown, text))


def printable(text: str) -> str:
    """The same for a text of several lines, which keeps its line feeds."""
    return "\n".join(map(one_line, text.split("\n")))


def printable_json(text: str) -> str:
    """The same JSON, with escapes for the control codes that the format lets stand as they are."""
    if text.replace("\n", "").isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\n" else json.dumps(c)[1:-1] for c in text)


def folded(name: str) -> str:
    """The form in which two names are equal if only their letter case or spacing differs."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def _shown(character: str) -> str:
    if character.isprintable() or character in _JOINERS:
        return character
    return " " if character.isspace() else "\ufffd"
