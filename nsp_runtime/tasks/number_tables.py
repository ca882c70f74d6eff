"""Lookup tables with the text of every rounded per-residue value."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

type Texts = NDArray[np.bytes_]


class DecimalRange(NamedTuple):
    """The numbers from `minimum` to `maximum` that have `decimals` decimals."""

    minimum: int
    maximum: int
    decimals: int

    def compute_indices(self, values: NDArray[np.float64]) -> NDArray[np.intp]:
        """Return the index in `format_range(self)` of each value, in C order."""
        scale = 10.0**self.decimals
        indices = values * scale
        indices += 0.5 - self.minimum * scale
        return indices.astype(np.intp, "C")


@cache
def format_range(numbers: DecimalRange) -> Texts:
    """Join leading digits to the last two, because `format` would delay each start."""
    scale = 10**numbers.decimals
    steps = np.arange(numbers.minimum * scale, numbers.maximum * scale + 1)
    leading, trailing = np.divmod(abs(steps), 100)
    prefixes = [
        b"%#.*f" % (numbers.decimals - 2, digits * 100 / scale)
        for digits in range(leading.max() + 1)
    ]
    suffixes = [b"%02d" % digits for digits in range(100)]
    texts = np.strings.add(np.array(prefixes)[leading], np.array(suffixes)[trailing])
    signed_texts: Texts = np.strings.add(np.where(steps < 0, b"-", b""), texts)
    return signed_texts
