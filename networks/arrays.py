"""Names for the array types that pass between the packages."""

from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]

Records: TypeAlias = Any
"""A structured array. numpy's types cannot say what its fields hold."""

Worlds: TypeAlias = NDArray[np.uint8]
"""One row for each incident and one column for each test: the outcome that the test would have."""

Array = TypeVar("Array", bound=NDArray[Any])


def read_only(array: Array) -> Array:
    """Lock `array` against writing, and return it."""
    array.flags.writeable = False
    return array


def record_type(**fields: Any) -> np.dtype[Any]:
    """Named fields that read alike in kernels, compiled or not: `frames[depth].ceiling`."""
    return np.dtype((np.record, list(fields.items())), align=True)
