"""The targets and the loss of the multi-label localization network."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, Self

import torch
from torch import Tensor
from torch.nn import functional

from nsp_runtime.localization.attention_network import (
    OUTPUT_CLASSES,
    LocalizationLogits,
)
from nsp_runtime.localization.compartments import COMPARTMENTS
from nsp_runtime.training.localization.fold_table import FoldExample
from nsp_runtime.training.loss import compute_partial_label_loss

# Most labeled prokaryotic proteins are cytoplasmic homologs of each other.
_PROKARYOTIC_BALANCING_EXPONENT = 0.3
_MEMBRANE_LOSS_WEIGHT = 0.5
_RANDOM_EXAMPLE_WEIGHT = 2.0


class LocalizationTargets(NamedTuple):
    """One row per example. NaN marks a binary target that is unknown."""

    classes: Tensor
    compartments: Tensor
    is_membrane_bound: Tensor
    class_weights: Tensor

    @classmethod
    def from_examples(cls, examples: Sequence[FoldExample]) -> Self:
        counts = Counter(e.classes[:1] for e in examples if not e.compartments)
        mean_count = sum(count**2 for count in counts.values()) / max(counts.total(), 1)
        weights = [
            1.0
            if example.compartments
            else (mean_count / counts[example.classes[:1]])
            ** _PROKARYOTIC_BALANCING_EXPONENT
            for example in examples
        ]
        compartments = [
            [
                name in e.compartments if e.compartments else torch.nan
                for name in COMPARTMENTS
            ]
            for e in examples
        ]
        is_membrane_bound = [
            [torch.nan if e.is_membrane_bound is None else e.is_membrane_bound]
            for e in examples
        ]
        return cls(
            torch.tensor([[n in e.classes for n in OUTPUT_CLASSES] for e in examples]),
            torch.tensor(compartments, dtype=torch.float32),
            torch.tensor(is_membrane_bound, dtype=torch.float32),
            torch.tensor(weights),
        )


def compute_localization_loss(
    logits: LocalizationLogits, targets: LocalizationTargets
) -> Tensor:
    """An example without classes is random, and has a uniform target distribution."""
    is_random = ~targets.classes.any(1, keepdim=True)
    log_probabilities = logits.classes.log_softmax(1)
    is_possible = log_probabilities > -1e3
    uniform_loss = -(log_probabilities * is_possible).sum(1) / is_possible.sum(1)
    class_loss = compute_partial_label_loss(
        log_probabilities, targets.classes | is_random
    )
    random_loss = compute_binary_loss(logits.is_random, is_random.float())
    losses = (
        torch.where(is_random[:, 0], uniform_loss, targets.class_weights * class_loss)
        + compute_binary_loss(logits.compartments, targets.compartments)
        + _MEMBRANE_LOSS_WEIGHT
        * compute_binary_loss(logits.is_membrane_bound, targets.is_membrane_bound)
        + torch.where(is_random[:, 0], _RANDOM_EXAMPLE_WEIGHT, 1) * random_loss
    )
    return losses.mean()


def compute_binary_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """Return each row's summed cross entropy over the targets that are not NaN."""
    losses = functional.binary_cross_entropy_with_logits(
        logits, targets.nan_to_num(), reduction="none"
    )
    return (losses * ~targets.isnan()).sum(1)
