"""JSON arrays of rounded values, from lookup tables instead of Python floats."""

from functools import cache
from typing import Any

import numpy as np
from msgspec import Raw
from numpy.typing import NDArray

from nsp_runtime.tasks.number_tables import DecimalRange, format_range
from nsp_runtime.tasks.residue_table import FRACTIONS, MEASUREMENTS, Floats

_MAGNITUDES = MEASUREMENTS._replace(minimum=0)
_FIELD_TYPE = np.dtype("<u8")
"""Seven bytes for a number and its NUL padding, and one for a delimiter."""
_COMMA, _ROW_END_MASK = (
    np.uint64(code << 56) for code in (ord(","), ord(",") ^ ord("]"))
)
_ROW_START = int.from_bytes(b",[", "little")


def encode_fractions(values: Floats) -> Any:
    """Return what `msgspec` encodes like `values.tolist()`, for a vector or matrix."""
    fields = _build_table(FRACTIONS, 0).take(FRACTIONS.compute_indices(values.T))
    if values.ndim == 1:
        return Raw(b"[%b]" % _remove_padding(fields)[:-1])
    rows = np.empty((len(values), len(fields) + 1), _FIELD_TYPE)
    rows[:, 0], rows[:, 1:] = _ROW_START, fields.T
    rows[:, -1] ^= _ROW_END_MASK
    return Raw(b"[%b]" % _remove_padding(rows)[1:])


def encode_measurements(values: Floats) -> Any:
    """Like `encode_fractions`, for a vector. The sign is separate because of -0.0."""
    fields = _build_table(_MAGNITUDES, 1).take(_MAGNITUDES.compute_indices(abs(values)))
    fields.view(np.uint8)[::8] = np.signbit(values) * np.uint8(ord("-"))
    return Raw(b"[%b]" % _remove_padding(fields)[:-1])


def _remove_padding(fields: NDArray[np.uint64]) -> bytes:
    codes = fields.reshape(-1).view(np.uint8)
    return bytes(codes[codes != 0].data)


@cache
def _build_table(numbers: DecimalRange, sign_width: int) -> NDArray[np.uint64]:
    texts = np.strings.rstrip(format_range(numbers), b"0")
    texts = np.strings.add(texts, np.where(np.strings.endswith(texts, b"."), b"0", b""))
    fields = texts.astype("S8").view(_FIELD_TYPE) << np.uint64(8 * sign_width)
    return fields | _COMMA
