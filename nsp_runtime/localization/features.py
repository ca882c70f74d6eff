"""Fixed-size features of a protein: pooled hidden states and sorting motifs."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from nsp_runtime.localization.labels import Domain

# Sorting signals are at the termini, and a mean over all residues dilutes them.
_MEAN_POOL_SLICES = {
    "mean": slice(None),
    "first-1": slice(1),
    "first-10": slice(10),
    "first-30": slice(30),
    "first-80": slice(80),
    "last-1": slice(-1, None),
    "last-4": slice(-4, None),
    "last-30": slice(-30, None),
}
POOLS = (*_MEAN_POOL_SLICES, "max", "min", "spread")
"""Pool names, in the embedding store's order. `spread` is the standard deviation."""

SORTING_MOTIFS = {
    "PTS1": re.compile("[SAC][KRH][LM]$"),
    "KDEL": re.compile("[KHRQSA][DE]EL$"),
}
"""C-terminal motifs for peroxisomal import and endoplasmic reticulum retention."""


def pool_hidden_states(hidden_states: Tensor) -> Tensor:
    """Reduce one row per residue to one row per entry of `POOLS`."""
    states = hidden_states.float()
    means = [states[residues].mean(0) for residues in _MEAN_POOL_SLICES.values()]
    standard_deviation = (states - means[0]).square_().mean(0).sqrt()
    return torch.stack([*means, states.amax(0), states.amin(0), standard_deviation])


def build_feature_vector(
    pooled_states: Tensor, pool_names: Sequence[str], motif_matches: Sequence[bool]
) -> NDArray[np.float32]:
    """Concatenate the rows named by `pool_names`, followed by `motif_matches`."""
    row_indices = [POOLS.index(name) for name in pool_names]
    pooled_features = pooled_states[row_indices].flatten().cpu().numpy()
    return np.concatenate([pooled_features, motif_matches], dtype=np.float32)


def match_sorting_motifs(
    sequence: str, domain: Domain, motif_names: Iterable[str]
) -> list[bool]:
    """Test `sequence` for each motif. Prokaryotic sequences never match."""
    return [
        domain == "eukaryota" and bool(SORTING_MOTIFS[name].search(sequence))
        for name in motif_names
    ]
