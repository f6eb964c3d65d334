"""A mark for kernels that allocate no arrays, and so can do without numba's reference counts.

A kernel that is handed a tuple of arrays counts a reference to each of them on every call. In the
small kernels of this package, that would take longer than the work itself.
"""

from ...networks.kernels import kernel

nonallocating_kernel = kernel(_nrt=False)
