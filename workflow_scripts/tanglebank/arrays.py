"""Names for the kinds of array that the package passes around."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]
Records = NDArray[np.void]
# numba checks a signed index for wrapping around, which hot loops avoid with an unsigned one.
Index = int | np.uint64
