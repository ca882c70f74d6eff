"""The masked multi-task loss, and temperature scaling."""

import torch
from torch import Tensor
from torch.nn import functional

from nsp_runtime.structure.head import StructureHead, StructureOutputs
from nsp_runtime.training.config import StructureTrainingConfig
from nsp_runtime.training.loss import fit_temperature
from nsp_runtime.training.structure.labels import UNLABELED, Labels

_DISTANCE_EPSILON = 1e-4  # Keeps the gradient of a distance finite at zero.


def compute_multitask_loss(
    outputs: StructureOutputs, labels: Labels, config: StructureTrainingConfig
) -> Tensor:
    """Return the weighted sum of each output's mean loss over its labeled residues."""
    q8, q3, disorder, rsa, _, phi, psi = (
        torch.from_numpy(array).to(outputs.q8.device, non_blocking=True)
        for array in labels
    )

    def compute_angle_loss(predicted: Tensor, degrees: Tensor) -> Tensor:
        radians = degrees.nan_to_num().deg2rad()
        squares = (predicted - torch.stack([radians.sin(), radians.cos()], 1)).square()
        if config.angle_loss == "squared":
            return _compute_masked_mean(squares.mean(1), ~degrees.isnan())
        # Minimal near the median angle, which also minimizes the mean absolute error.
        distances = (squares.sum(1) + _DISTANCE_EPSILON).sqrt()
        return _compute_masked_mean(distances, ~degrees.isnan())

    rsa_squares = (outputs.rsa[:, 0] - rsa.nan_to_num()).square()
    weights = config.loss_weights
    return (
        weights.q8 * compute_cross_entropy(outputs.q8, q8)
        + weights.q3 * compute_cross_entropy(outputs.q3, q3)
        + weights.disorder * compute_cross_entropy(outputs.disorder, disorder)
        + weights.rsa * _compute_masked_mean(rsa_squares, ~rsa.isnan())
        + weights.phi * compute_angle_loss(outputs.phi, phi)
        + weights.psi * compute_angle_loss(outputs.psi, psi)
    )


def compute_cross_entropy(logits: Tensor, classes: Tensor) -> Tensor:
    losses = functional.cross_entropy(
        logits, classes, ignore_index=UNLABELED, reduction="none"
    )
    return _compute_masked_mean(losses, classes != UNLABELED)


def _compute_masked_mean(losses: Tensor, is_labeled: Tensor) -> Tensor:
    """Return 0, not NaN, if no residue is labeled."""
    return (losses * is_labeled).sum() / is_labeled.sum().clamp(min=1)


@torch.no_grad()
def calibrate_head(
    head: StructureHead, outputs: StructureOutputs, labels: Labels
) -> dict[str, float]:
    """Fit a temperature per class output, and fold it into the output layer."""
    weights, biases = (
        StructureOutputs(*tensor.split(head.output_sizes))._asdict()
        for tensor in (head.outputs.weight, head.outputs.bias)
    )
    temperatures = {}
    for name in ("q8", "q3", "disorder"):
        if weights[name].numel():
            logits = getattr(outputs, name)
            classes = torch.from_numpy(getattr(labels, name)).to(logits.device)
            temperatures[name] = fit_temperature(compute_cross_entropy, logits, classes)
            weights[name] /= temperatures[name]
            biases[name] /= temperatures[name]
    return temperatures
