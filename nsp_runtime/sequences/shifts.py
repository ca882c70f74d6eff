"""Sliding windows over per-residue values."""

import numpy as np
from numpy.typing import NDArray


def view_shifts[Scalar: np.generic](
    values: NDArray[Scalar], shift_count: int
) -> NDArray[Scalar]:
    """Return a matrix whose columns are the windows of `shift_count` values.

    It equals `sliding_window_view(values, shift_count).T`, whose argument checks take
    longer than a reduction over a protein. `values` must be contiguous.
    """
    shape = shift_count, len(values) - shift_count + 1
    return np.ndarray(shape, values.dtype, values.data, 0, values.strides * 2)


def compute_window_maxima(
    values: NDArray[np.float32], window_size: int, padding: int
) -> NDArray[np.float32]:
    """Return the maximum of each window, with `padding` zeros at both ends."""
    padded = np.zeros(len(values) + 2 * padding, values.dtype)
    padded[padding : padding + len(values)] = values
    maxima: NDArray[np.float32] = view_shifts(padded, window_size).max(0)
    return maxima
