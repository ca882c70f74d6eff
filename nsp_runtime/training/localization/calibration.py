"""Parameters fitted on the calibration split: SVM confidence and fusion weights."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from nsp_runtime.localization.fusion import FUSION_FEATURES, compute_fusion_features
from nsp_runtime.localization.hierarchy import get_leaves
from nsp_runtime.localization.hits import Hit
from nsp_runtime.localization.svm import HierarchicalSvm, LogOdds
from nsp_runtime.training.loss import compute_calibration_loss

# Gaussian priors, which regularize parameters that have few examples.
_SLOPE_PRIOR_STD = 0.2
_BIAS_PRIOR_STD = 0.5
_FUSION_PRIOR_STD = 2.0
_FUSION_PRIOR_MEANS = {"denovo": 1.0, "identity": 2.0}
"""The prior mean of all other fusion weights is 0."""


class CalibrationExample(NamedTuple):
    classes: Sequence[str]
    """The classes that count as correct."""
    prior: Mapping[str, float]
    hits: Sequence[Hit]


def calibrate_svm(
    svm: HierarchicalSvm, log_odds: LogOdds, labels: Sequence[str]
) -> HierarchicalSvm:
    """Fit one slope for the tree and one bias offset per node, and apply them.

    Platt scaling alone is overconfident on unseen families, because the training
    split has homologs across its folds and different class frequencies.
    """
    is_in_first_branch, is_in_second_branch = (
        np.array([np.isin(labels, get_leaves(svm.tree, child)) for child in children]).T
        for children in zip(*svm.tree.values(), strict=True)
    )
    signs = torch.from_numpy(is_in_first_branch.astype(float) - is_in_second_branch)
    log_odds_tensor = torch.from_numpy(log_odds)

    def compute_loss(parameters: Tensor) -> Tensor:
        margins = signs * (parameters[0] * log_odds_tensor + parameters[1:])
        return -functional.logsigmoid(margins[signs != 0]).sum()

    node_count = len(svm.tree)
    slope, *offsets = _fit_map_estimate(
        compute_loss,
        prior_means=[1] + [0] * node_count,
        prior_stds=[_SLOPE_PRIOR_STD] + [_BIAS_PRIOR_STD] * node_count,
    )
    biases = (svm.biases * slope + offsets).astype(np.float32)
    return replace(svm, scales=svm.scales * slope, biases=biases)


def fit_both_fusion_weights(
    examples: Sequence[CalibrationExample],
) -> tuple[dict[str, float], dict[str, float]]:
    """Return the weights of the methods auto and homology, whose prior is uniform."""
    uniform_prior_examples = [
        example._replace(prior=dict.fromkeys(example.prior, 1.0))
        for example in examples
    ]
    return fit_fusion_weights(examples), fit_fusion_weights(uniform_prior_examples)


def fit_fusion_weights(examples: Sequence[CalibrationExample]) -> dict[str, float]:
    """Fit on the examples that have hits; fusion is not applied to the others."""
    examples = [example for example in examples if example.hits]
    shape = len(examples), max((len(example.prior) for example in examples), default=1)
    features = torch.zeros(*shape, len(FUSION_FEATURES), dtype=torch.float64)
    is_padding = torch.ones(shape, dtype=torch.bool)
    is_true = torch.zeros(shape, dtype=torch.bool)
    for index, (classes, prior, hits) in enumerate(examples):
        features[index, : len(prior)] = torch.from_numpy(
            compute_fusion_features(prior, hits)
        )
        is_padding[index, : len(prior)] = False
        is_true[index, : len(prior)] = torch.tensor([name in classes for name in prior])

    def compute_loss(weights: Tensor) -> Tensor:
        logits = (features @ weights).masked_fill(is_padding, -torch.inf)
        return compute_calibration_loss(logits, is_true)

    weights = _fit_map_estimate(
        compute_loss,
        prior_means=[_FUSION_PRIOR_MEANS.get(name, 0.0) for name in FUSION_FEATURES],
        prior_stds=[_FUSION_PRIOR_STD] * len(FUSION_FEATURES),
    )
    return dict(zip(FUSION_FEATURES, weights, strict=True))


def _fit_map_estimate(
    compute_loss: Callable[[Tensor], Tensor],
    prior_means: Sequence[float],
    prior_stds: Sequence[float],
) -> list[float]:
    """Return the maximum a posteriori parameters under independent Gaussian priors."""
    means, stds = torch.tensor([prior_means, prior_stds], dtype=torch.float64)
    parameters = means.clone().requires_grad_()
    optimizer = torch.optim.LBFGS(
        [parameters], max_iter=200, line_search_fn="strong_wolfe"
    )

    def evaluate_objective() -> Tensor:
        optimizer.zero_grad()
        penalty = ((parameters - means) / stds).square().sum() / 2
        objective: Tensor = compute_loss(parameters) + penalty
        objective.backward()
        return objective

    optimizer.step(evaluate_objective)
    return [round(value, 4) for value in parameters.tolist()]
