"""Nucleotide detection and ASCII encoding."""

import numpy as np
from numpy.typing import NDArray

_MIN_BASE_FRACTION = 0.9
_PROTEIN_ONLY_LETTERS = frozenset("EFIJLOPQZ")
_MIN_PRIMER_LENGTH = 12


def has_nucleotide_alphabet(sequence: str) -> bool:
    return _PROTEIN_ONLY_LETTERS.isdisjoint(sequence) and (
        sum(map(sequence.count, "ACGTUN")) >= _MIN_BASE_FRACTION * len(sequence)
    )


def is_nucleotide_like(sequence: str) -> bool:
    """Exclude short peptides (GATTACA) and repeats (AAAA, GAGAGA)."""
    return (
        len(sequence) >= _MIN_PRIMER_LENGTH
        and has_nucleotide_alphabet(sequence)
        and len(set(sequence.replace("U", "T")) & set("ACGT")) >= 3
    )


def encode_ascii(text: str) -> NDArray[np.uint8]:
    return np.frombuffer(text.encode("ascii"), np.uint8)


def encode_labels(text: str, names: str) -> NDArray[np.int64]:
    """Return the index in `names` of each character of `text`."""
    matches = np.equal(encode_ascii(text)[:, None], encode_ascii(names))
    indices: NDArray[np.int64] = matches.argmax(axis=1)
    return indices
