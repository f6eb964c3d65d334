"""Memoisation in a table of bounded size."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Value = TypeVar("Value")


class Memo(dict[Hashable, Any]):
    """The results of one function, by its arguments.

    The table is emptied whenever it has `most` entries and needs another. A pickled copy is empty
    too, so that a problem stays cheap to send to another process.
    """

    def __init__(self, most: int) -> None:
        super().__init__()
        self.most = most

    def __reduce__(self) -> tuple[Any, ...]:
        return Memo, (self.most,)

    def of(self, compute: Callable[..., Value], *arguments: Hashable) -> Value:
        """Return `compute(*arguments)`, from the table if it is there.

        The arguments alone are the key, so one memo must always be given the same function.
        """
        try:
            return self[arguments]
        except KeyError:
            if len(self) >= self.most:
                self.clear()
            value = self[arguments] = compute(*arguments)
            return value
