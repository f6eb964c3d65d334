"""A D-matrix as plain data, for saved plans."""

from collections.abc import Mapping
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from ..errors import InputError


class MatrixRecord(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    faults: list[str]
    tests: list[str]
    cells: list[str]
    """One string for each fault, with two hexadecimal digits for each outcome; ff is unknown."""
    outcomes: list[list[str]]
    priors: list[float]
    costs: list[float]
    units: list[str] | None
    detection: list[tuple[int, int, float]] = []
    """The fault, the test and the chance of outcome 1, for unknown cells that are not even."""


def checked_record(record: Mapping[str, Any]) -> tuple[MatrixRecord, NDArray[Any]]:
    """The record, and its cells as `DMatrix` takes them. Refuses a record that is damaged."""
    try:
        saved = msgspec.convert(record, MatrixRecord)
        cells = np.array([np.frombuffer(bytes.fromhex(row), np.uint8) for row in saved.cells])
        cells = cells.astype(float) if saved.detection else cells
        for fault, test, chance in saved.detection:
            cells[fault, test] = chance
    except (ValueError, IndexError) as error:
        raise InputError(f"the saved D-matrix is damaged ({error}); plan it again") from None
    return saved, cells
