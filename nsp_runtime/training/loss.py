"""Losses and calibration that several tasks share."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

# Ordered by distance from 1, so that an output without labels keeps temperature 1.
_TEMPERATURES = sorted((n / 100 for n in range(50, 301)), key=lambda t: abs(t - 1))


def compute_partial_label_loss(log_probabilities: Tensor, is_allowed: Tensor) -> Tensor:
    """Return, per row, the negative log of the allowed classes' total probability."""
    return -log_probabilities.masked_fill(~is_allowed, -torch.inf).logsumexp(-1)


def fit_temperature(
    compute_loss: Callable[[Tensor, Tensor], Tensor], logits: Tensor, targets: Tensor
) -> float:
    """Return the divisor of `logits` that minimizes `compute_loss`."""
    return min(_TEMPERATURES, key=lambda t: compute_loss(logits / t, targets).item())


def compute_calibration_loss(class_logits: Tensor, is_true: Tensor) -> Tensor:
    """Return the summed loss of the true classes and of the top class's probability.

    The second term makes the top class's probability the frequency with which it is
    among the true classes.
    """
    log_probabilities = class_logits.log_softmax(1)
    top = log_probabilities.max(1)
    reliability_loss = functional.binary_cross_entropy(
        top.values.exp().clamp(max=1 - 1e-6),
        is_true.gather(1, top.indices[:, None])[:, 0].to(top.values),
        reduction="none",
    )
    class_loss = compute_partial_label_loss(log_probabilities, is_true)
    return (class_loss + reliability_loss).sum()
