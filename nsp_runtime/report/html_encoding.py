"""Compression of the page's payload. `page/data.js` decodes it."""

import string
import zlib
from collections.abc import Iterator, Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray

from nsp_runtime.report.planes import PLANES, Estimate, PlaneValues
from nsp_runtime.sequences.alphabet import encode_ascii

# RFC 1924's digits, with "/" for "<" so that the text cannot close its <script>.
_BASE85_DIGITS = encode_ascii(
    string.digits
    + string.ascii_uppercase
    + string.ascii_lowercase
    + "!#$%&()*+-;/=>?@^_`{|}~"
)


def encode_json(content: object) -> str:
    return _encode_base85(zlib.compress(msgspec.json.encode(content)))


def encode_planes(proteins: Sequence[PlaneValues], sequence: str) -> str:
    """Encode the planes of `proteins`, whose sequences concatenate to `sequence`.

    The result has about nine characters per residue, so a proteome fits in one page.
    """
    values = {
        name: np.concatenate([protein[name] for protein in proteins])
        for name in proteins[0]
    }
    residuals = np.array([*_iter_residuals(values, sequence)], np.int16)
    # Zigzag encoding maps small values of either sign to small unsigned values.
    zigzag = ((residuals << 1) ^ (residuals >> 15)).astype("<u2")
    compressor = zlib.compressobj(strategy=zlib.Z_RLE)
    chunks = []
    for row in (*zigzag.astype(np.uint8), *(zigzag >> 8).astype(np.uint8)):
        # A separate deflate block gives each row its own Huffman code.
        chunks += [compressor.compress(row.tobytes()), compressor.flush(zlib.Z_BLOCK)]
    return _encode_base85(b"".join([*chunks, compressor.flush()]))


def _iter_residuals(values: PlaneValues, sequence: str) -> Iterator[NDArray[np.int64]]:
    for name, plane in PLANES.items():
        if name in values:
            residual = values[name].astype(np.int64)
            if plane.estimate:
                residual -= _evaluate_estimate(plane.estimate, values, sequence)
            yield np.diff(residual, prepend=0) if plane.is_delta_encoded else residual


def _evaluate_estimate(
    estimate: Estimate, values: PlaneValues, sequence: str
) -> NDArray[np.int64]:
    total = np.full(len(sequence), float(estimate.offset))
    for name, weight in estimate.weights.items():
        total += weight * values[name]
    factors = [estimate.amino_acid_factors.get(chr(code), 1) for code in range(128)]
    scaled = total * np.array(factors)[encode_ascii(sequence)] / estimate.divisor
    return np.asarray(np.floor(scaled), np.int64)


def _encode_base85(content: bytes) -> str:
    """Encode like `base64.b85encode`, whose Python loop is several times slower."""
    padding = -len(content) % 4
    words = np.frombuffer(content + bytes(padding), ">u4").astype(np.uint32)
    digits = np.stack([words // 85**power % 85 for power in range(4, -1, -1)], axis=1)
    return _BASE85_DIGITS.take(digits).tobytes()[: digits.size - padding].decode()
