"""A bounded memo that is read by subscript, for functions of a set of faults.

The key is an integer with bit i set if switch i is open. The simulation reads these tables at every
failure. A hit is a plain dictionary look-up, which is several times faster than a call to a
memoised function.
"""

from typing import TypeVar

Value = TypeVar("Value")

_MOST_REMEMBERED_FAULT_SETS = 50_000


class LazyTable(dict[int, Value]):
    """`table[faults]` works its value out on first use. A full table forgets everything."""

    def _work_out(self, faults: int) -> Value:
        """The value for a set of faults that is not in the table. A subclass defines it."""
        raise NotImplementedError

    def __missing__(self, faults: int) -> Value:
        if len(self) >= _MOST_REMEMBERED_FAULT_SETS:
            self.clear()
        value = self[faults] = self._work_out(faults)
        return value
