"""Named fields that read alike in kernels, compiled or not: `frames[depth].ceiling`."""

from typing import Any, TypeAlias

import numpy as np

Records: TypeAlias = Any
"""An array of such records. Their fields are beyond a type checker."""


def record_type(**fields: str) -> np.dtype[Any]:
    return np.dtype((np.record, list(fields.items())), align=True)
