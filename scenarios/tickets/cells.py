"""The cells of one column, which are read together so that one format holds for all."""

from collections.abc import Callable
from typing import NamedTuple

from ...networks.errors import InputError


class Cells(NamedTuple):
    """The text of one column in each ticket, with the means to read numbers and to name a cell."""

    texts: list[str]
    """An empty text is a cell with nothing to read."""
    fault: Callable[[int, object], InputError]
    """Makes the error that names the cell at an index, from its cause."""
    number: Callable[[str], float]
    """Reads a number with the decimal mark of the file."""
    are_typed: bool = False
    """Whether they come from a workbook or a data frame, whose dates drop a time of midnight."""

    def fault_at(self, text: str, cause: object) -> InputError:
        """The error that names the first cell that holds `text`."""
        return self.fault(self.texts.index(text), cause)

    def distinct(self) -> list[str]:
        """The texts that are not empty, each once, from the top down."""
        return [text for text in dict.fromkeys(self.texts) if text]
