"""Reads figures in any form that a caller may give: a number, a list, a dict or a pandas object.

Whatever has labels is matched by them, never by position. In each function, `what` is the word for
one value in an error message, such as "cost".
"""

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from typing import Any

import numpy as np

from .arrays import Floats
from .errors import InputError, some_of


def labels_of(given: Any) -> Mapping[Any, Any] | None:
    """A dict or a pandas Series as a mapping, or None for what has no labels."""
    if isinstance(given, Mapping):
        return given
    if not (hasattr(given, "items") and hasattr(given, "index")):
        return None
    found = dict(given.items())
    keys = given.keys()
    if len(found) < len(keys):
        twice = (str(key) for key, count in Counter(keys).items() if count > 1)
        raise InputError(f"the labels {some_of(twice)} stand twice; keep one of each")
    return found


def in_order(names: Sequence[str], what: str, given: Any) -> Any:
    """The values for `names` if `given` has labels, and else `given` as it is."""
    found = labels_of(given)
    if found is None:
        if isinstance(given, Set):
            raise InputError(f"a set has no order; give each {what} in a list or a dict")
        return given
    by_name = {str(key): value for key, value in found.items()}
    missing = [name for name in names if name not in by_name]
    if not missing:
        return [by_name[name] for name in names]
    is_numbered = not isinstance(given, Mapping) and list(found) == list(range(len(found)))
    if is_numbered and len(missing) == len(names):  # as pandas labels what has no labels
        return list(found.values())
    known = f"; the labels are {some_of(by_name)}" if by_name else ""
    raise InputError(f"{some_of(missing)} has no {what}; add it{known}")


def spread(names: Sequence[str], what: str, given: Any) -> Floats:
    """A number for each name: from one number, a list, a dict, a Series or a data frame."""
    if hasattr(given, "columns"):
        given = _column(given, what)
    ordered = in_order(names, what, given)
    try:
        values = np.asarray(ordered)
        is_complex = values.dtype.kind == "c"  # which an unsafe cast would cut to its real part
        values = values.astype(float, casting="same_kind" if is_complex else "unsafe")
    except (TypeError, ValueError, OverflowError):
        raise InputError(
            f"each {what} must be a number; give one for all, a list, or a dict by name"
        ) from None
    if values.ndim and values.shape != (len(names),):
        shape = " by ".join(map(str, values.shape))
        raise InputError(f"{what} needs {len(names)} values or one for all, not {shape}")
    return values if values.ndim else np.full(len(names), values)


def _column(frame: Any, what: str) -> Any:
    """The one column of a data frame that can be meant."""
    frame = frame.set_index("name") if "name" in frame.columns else frame
    meant = [key for key in frame.columns if str(key).casefold() in (what, what + "s")]
    if len(meant) != 1:
        raise InputError(f"the data frame has no single column {what!r}; give the column itself")
    return frame[meant[0]]
