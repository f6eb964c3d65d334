"""Checking plain data against a struct, with messages in the user's terms."""

import re
from typing import Any, TypeVar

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
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError as error:
        problem, _, path = str(error).partition(" - at `$.")
    if not path and (unknown := re.search("unknown field `(.*)`", problem)):
        mend = suggestion(unknown[1], kind.__struct_encode_fields__)
        raise InputError(f"unknown key {unknown[1]!r}; {mend}")
    problem = re.sub(r"`([a-z |]+)`", _in_words, problem).replace("Object contains ", "")
    place = f"{path.rstrip('`')}: " if path else ""
    raise InputError(place + problem[0].lower() + problem[1:])


def _in_words(types: re.Match[str]) -> str:
    named = [name for name in types[1].split(" | ") if name != "null"]
    return " or ".join(_TYPE_WORDS.get(name, repr(name)) for name in named)
