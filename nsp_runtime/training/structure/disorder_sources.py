"""Training on both sources of disorder labels: missing density and curation.

The sources differ in definition and in frequency (6% and 34% of labeled residues), so a
shared output learns to recognize the source. Each therefore gets its own log odds from
the head's two logits (a, b): b - a for missing density, and b + a for curated labels.
"""

import numpy as np
import torch
from numpy.typing import NDArray

from nsp_runtime.structure.head import StructureHead, StructureOutputs
from nsp_runtime.training.structure.labels import UNLABELED, Labels

CURATED_WEIGHT = 0.35
"""Higher weights lower the validation Q3 without raising the disorder AUC."""


def get_curated_mask(labels: Labels) -> NDArray[np.bool_]:
    """A disorder label without a secondary structure label is not from a structure."""
    mask: NDArray[np.bool_] = (labels.disorder != UNLABELED) & (labels.q8 == UNLABELED)
    return mask


def select_disorder_source(
    outputs: StructureOutputs, labels: Labels
) -> StructureOutputs:
    signs = np.ones(outputs.disorder.shape, np.float32)
    signs[get_curated_mask(labels), 0] = -1
    factors = torch.from_numpy(signs).to(outputs.disorder.device, non_blocking=True)
    return outputs._replace(disorder=outputs.disorder * factors)


@torch.no_grad()
def merge_disorder_sources(head: StructureHead) -> None:
    """Make the head's log odds the weighted mean of the two sources' log odds."""
    for tensor in (head.outputs.weight, head.outputs.bias):
        rows = StructureOutputs(*tensor.split(head.output_sizes)).disorder
        rows[0] *= 1 - 2 * CURATED_WEIGHT
