"""Labeled chains, and the residues that are scored for each output."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple, Self

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from nsp_runtime.sequences.alphabet import encode_ascii, encode_labels
from nsp_runtime.structure.labels import Q3, Q8, Q8_TO_Q3
from nsp_runtime.structure.max_asa import STANDARD_RESIDUES, get_max_asa

UNLABELED = -1

_Flags = Annotated[str, Meta(pattern="^[01]+$")]
_Numbers = list[float | None] | None


class Geometry(Struct):
    asa_context: str | None = None
    """The chain's surroundings when its ASA was computed, such as `isolated`."""


class Chain(Struct, omit_defaults=True):
    id: str
    sequence: Annotated[str, Meta(pattern="^[A-Z]+$")]
    q8: Annotated[str, Meta(pattern=f"^[{Q8}]+$")] | None = None
    disorder: _Flags | None = None
    mask: _Flags | None = None
    asa: _Numbers = None
    phi: _Numbers = None
    psi: _Numbers = None
    geometry: Geometry | None = None

    def __post_init__(self) -> None:
        if self.q8 is None and self.disorder is None:
            raise ValueError("`q8` and `disorder` are missing; expected at least one")
        for name in ("q8", "disorder", "mask", "asa", "phi", "psi"):
            labels = getattr(self, name)
            if labels is not None and len(labels) != len(self.sequence):
                raise ValueError(
                    f"`{name}` has length {len(labels)}, but `sequence` has length "
                    f"{len(self.sequence)}"
                )


class Labels(NamedTuple):
    """One entry per residue. An unscored class is UNLABELED, and a number is NaN."""

    q8: NDArray[np.int64]
    q3: NDArray[np.int64]
    disorder: NDArray[np.int64]
    rsa: NDArray[np.float32]
    asa: NDArray[np.float32]
    phi: NDArray[np.float32]
    psi: NDArray[np.float32]

    @classmethod
    def from_chain(cls, chain: Chain) -> Self:
        """As in NetSurfP, an unresolved residue counts as coil and has no geometry."""
        length = len(chain.sequence)
        is_scored = encode_ascii(chain.mask or "1" * length) == ord("1")
        is_resolved = encode_ascii(chain.disorder or "0" * length) == ord("0")
        is_standard = np.isin(
            encode_ascii(chain.sequence), encode_ascii(STANDARD_RESIDUES)
        )

        def encode_classes(labels: str | None, alphabet: str) -> NDArray[np.int64]:
            if labels is None:
                return np.full(length, UNLABELED)
            return np.where(is_scored, encode_labels(labels, alphabet), UNLABELED)

        def encode_numbers(labels: _Numbers) -> NDArray[np.float32]:
            values = np.array(labels or [None] * length, np.float32)
            has_geometry = is_scored & is_resolved & is_standard
            return np.where(has_geometry, values, np.float32("nan"))

        asa = encode_numbers(chain.asa)
        return cls(
            q8=encode_classes(chain.q8, Q8),
            q3=encode_classes(chain.q8 and chain.q8.translate(Q8_TO_Q3), Q3),
            disorder=encode_classes(chain.disorder, "01"),
            rsa=(asa / get_max_asa(chain.sequence)).clip(0, 1).astype(np.float32),
            asa=asa,
            phi=encode_numbers(chain.phi),
            psi=encode_numbers(chain.psi),
        )

    @classmethod
    def from_parts(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def mask_disordered_classes(self) -> Self:
        """Return the labels without Q3 and Q8 at disordered residues."""
        q8, q3 = np.where(self.disorder == 1, UNLABELED, [self.q8, self.q3])
        return self._replace(q8=q8, q3=q3)


class Example(NamedTuple):
    sequence: str
    labels: Labels
    asa_context: str | None

    @classmethod
    def from_chain(cls, chain: Chain) -> Self:
        asa_context = chain.geometry.asa_context if chain.geometry else None
        return cls(chain.sequence, Labels.from_chain(chain), asa_context)
