"""Named fields that read alike in kernels, compiled or not: `frames[depth].ceiling`."""

from typing import Any

import numpy as np


def record_type(**fields: str) -> np.dtype[Any]:
    return np.dtype((np.record, list(fields.items())), align=True)
