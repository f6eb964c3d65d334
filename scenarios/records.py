"""Checking plain data against a struct, with messages in the user's terms.

msgspec does the checking. Its messages speak of Python's types, as in

    Expected `float | null`, got `str` - at `$.cost`

and are reworded here, to "cost: expected a number, got text".
"""

import re
from collections.abc import Collection, Iterable
from typing import Any, TypeVar, get_args, get_type_hints

import msgspec

from ..networks.errors import InputError, suggestion

Record = TypeVar("Record", bound=msgspec.Struct)

_TYPE_WORDS = {
    "float": "a number",
    "int": "a whole number",
    "str": "text",
    "bool": "true or false",
    "object": "a table",
    "array": "a list",
}


def validated(data: Any, kind: type[Record]) -> Record:
    """`data`, which is dicts and lists as read from a file, as a `kind`. Refuses a misfit."""
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError as error:
        message = str(error)
    cause, _, path = message.partition(" - at `$.")
    path = path.rstrip("`")
    unknown_field = re.search("unknown field `(.*)`", cause)
    if unknown_field and not path:  # only the keys of the top level are at hand to suggest
        refuse_unknown([unknown_field[1]], kind.__struct_encode_fields__)
    cause = _in_plain_words(_with_choices(cause, kind, path))
    raise InputError(f"{path}: {cause}" if path else cause)


def refuse_unknown(keys: Iterable[str], known: Collection[str]) -> None:
    """Raise an error for the first key that is not `known`, and suggest one that is."""
    for key in keys:
        if key not in known:
            raise InputError(f"unknown key {key!r}; {suggestion(key, known)}")


def _with_choices(cause: str, kind: type[msgspec.Struct], field: str) -> str:
    """A cause that lists the words which `field` takes, if it was given another; else `cause`."""
    wrong_word = re.match("Invalid enum value (.*)", cause)
    if not wrong_word:
        return cause
    literal = get_type_hints(kind).get(field)
    if literal is None:  # the field is a nested one
        return cause
    choices = " or ".join(map(repr, get_args(literal)))
    return f"{wrong_word[1]} is not known; write {choices}"


def _in_plain_words(cause: str) -> str:
    """`cause` without the names of types, and with a small first letter."""
    cause = re.sub(r"`([a-z |]+)`", _type_words, cause).replace("Object contains ", "")
    return cause[0].lower() + cause[1:]


def _type_words(union: re.Match[str]) -> str:
    """The words for a union such as `int | str`. Any other name in backticks is only quoted."""
    names = [name for name in union[1].split(" | ") if name != "null"]
    return " or ".join(_TYPE_WORDS.get(name, repr(name)) for name in names)
