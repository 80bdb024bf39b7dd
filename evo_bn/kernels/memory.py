"""Large arrays that cost nothing until they are used."""

import math
import mmap

import numpy as np
from numpy.typing import DTypeLike


def reserve(shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    """Zeros in small pages. NumPy asks for huge ones, and clearing a few takes longer than a short run."""
    size = math.prod(shape)
    pages = mmap.mmap(-1, max(size * np.dtype(dtype).itemsize, 1), access=mmap.ACCESS_COPY)
    return np.frombuffer(pages, dtype, size).reshape(shape)
