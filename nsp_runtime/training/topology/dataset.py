"""Tables of proteins with topology labels."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nsp_runtime.errors import InputError
from nsp_runtime.io.tables import read_rows
from nsp_runtime.sequences.alphabet import encode_ascii
from nsp_runtime.topology.labels import (
    CLEAVAGE,
    GPI_SIGNAL,
    RESIDUE_CLASSES,
    SIGNAL,
    SIGNAL_TYPES,
)
from nsp_runtime.training.folds import FOLD_COUNT, parse_fold

UNKNOWN = "-"
_PATTERNS = {
    "sequence": "[A-Z]+",
    "topology": "S*[MBIO-]*G*",
    "signal_peptide": "|".join(["none", *SIGNAL_TYPES, ""]),
    "gpi_anchor": "yes|no|",
}


class TopologyExample(NamedTuple):
    """An empty field, or `UNKNOWN` in `topology`, is not known."""

    sequence: str
    topology: str
    signal_peptide: str
    gpi_anchor: str
    fold: int

    @property
    def signal_length(self) -> int:
        return self.topology.count(SIGNAL)

    def get_allowed_outputs(self) -> NDArray[np.bool]:
        """Return which `RESIDUE_CLASSES` and `SIGNAL_TYPES` each residue may have."""
        letters = encode_ascii(self.topology).copy()
        if self.signal_length:
            letters[self.signal_length - 1] = ord(CLEAVAGE)
        excluded = GPI_SIGNAL if self.gpi_anchor else ""
        if self.signal_length or self.signal_peptide == "none":
            excluded += SIGNAL + CLEAVAGE
        classes = np.where(
            letters[:, None] == ord(UNKNOWN),
            [name not in excluded for name in RESIDUE_CLASSES],
            letters[:, None] == encode_ascii(RESIDUE_CLASSES),
        )
        types = np.ones((len(letters), len(SIGNAL_TYPES)), bool)
        if self.signal_peptide in SIGNAL_TYPES:
            types[: self.signal_length] = [
                t == self.signal_peptide for t in SIGNAL_TYPES
            ]
        return np.hstack([classes, types])


def read_topology_examples(path: Path) -> list[TopologyExample]:
    examples = []
    for line_number, row in read_rows(path):
        try:
            examples.append(_parse_example(row))
        except ValueError as error:
            raise InputError(f"{path}, line {line_number}: {error}") from error
    if not examples:
        raise InputError(f"{path} has no rows; expected labeled proteins")
    return examples


def _parse_example(row: dict[str, str]) -> TopologyExample:
    for column, pattern in _PATTERNS.items():
        if not re.fullmatch(pattern, value := row.get(column, "")):
            raise ValueError(f"invalid {column} {value[:40]!r}; expected {pattern}")
    sequence, topology, signal_peptide, gpi_anchor = (row.get(c, "") for c in _PATTERNS)
    if len(topology) != len(sequence):
        raise ValueError(
            f"topology has {len(topology)} labels, but sequence has {len(sequence)} "
            "residues"
        )
    if (signal_peptide and (signal_peptide != "none") != (SIGNAL in topology)) or (
        gpi_anchor and (gpi_anchor == "yes") != (GPI_SIGNAL in topology)
    ):
        raise ValueError(
            f"topology contradicts signal_peptide {signal_peptide!r} or gpi_anchor "
            f"{gpi_anchor!r}"
        )
    fold = parse_fold(row.get("fold", ""), sequence)
    if fold >= FOLD_COUNT:
        raise ValueError(f"invalid fold {fold}; expected 0 to {FOLD_COUNT - 1}")
    return TopologyExample(sequence, topology, signal_peptide, gpi_anchor, fold)
