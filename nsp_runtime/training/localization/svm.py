"""Fitting of one SVM per tree node, with selection of C and Platt scaling."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import torch
from joblib import parallel_config
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.svm import SVC

from nsp_runtime.errors import InputError
from nsp_runtime.localization.hierarchy import TREES, get_leaves, prune_tree
from nsp_runtime.localization.labels import Domain
from nsp_runtime.localization.reference.labeled_proteins import LabeledProtein
from nsp_runtime.localization.svm import HierarchicalSvm
from nsp_runtime.runtime.thread_pool import WorkerPool

_logger = logging.getLogger(__name__)

_C_VALUES = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000)
_INITIAL_C = 3
_MAX_FOLD_COUNT = 5
_ROW_BLOCK_SIZE = 256
_COLUMN_BLOCK_SIZE = 8192
_MIN_WEIGHT_MAGNITUDE = 1e-12
# A motif's weight is far larger than the others, which must not underflow in float16.
_MAX_FLOAT16_WEIGHT = 1024


class _PlattScaling(NamedTuple):
    loss: float
    slope: float
    intercept: float


def fit_tree(
    domain: Domain,
    features: torch.Tensor,
    proteins: Sequence[LabeledProtein],
    class_weights: Mapping[tuple[Domain, str], float],
    thread_count: int,
) -> HierarchicalSvm:
    """Fit the tree of `domain`, pruned to the classes of `proteins`.

    The rows of `features` must have norms near 1. `class_weights` sets the priors.
    """
    labels = [protein.entry.localization for protein in proteins]
    tree = prune_tree(TREES[domain], set(labels))
    if not tree:
        raise InputError(
            f"training requires at least 2 classes in domain {domain}, but all its "
            f"proteins have the class {labels[0]!r}"
        )
    sample_weights = np.array([class_weights[domain, label] for label in labels])
    dual_coefficients = np.zeros((len(tree), len(labels)), np.float32)
    biases = np.zeros(len(tree), np.float32)
    gram_matrix = _compute_gram_matrix(features, thread_count)
    for index, (node, (first_child, _)) in enumerate(tree.items()):
        rows = np.flatnonzero(np.isin(labels, get_leaves(tree, node)))
        is_first = np.isin(labels, get_leaves(tree, first_child))[rows]
        kernel = gram_matrix[np.ix_(rows, rows)].astype(np.float64)
        # libsvm releases the GIL, so the cross-validation folds can run in threads.
        with parallel_config("threading", n_jobs=thread_count):
            dual_coefficients[index, rows], biases[index] = _fit_node(
                node, kernel, is_first, sample_weights[rows]
            )
    with WorkerPool(thread_count) as pool:
        weight_blocks = pool.map(
            lambda block: (torch.from_numpy(dual_coefficients) @ block.float()).numpy(),
            features.split(_COLUMN_BLOCK_SIZE, 1),
        )
        weights = np.hstack(list(weight_blocks))
    return HierarchicalSvm(tree, weights, np.ones(len(tree), np.float32), biases)


def quantize_svm(
    svm: HierarchicalSvm, dtype: type[np.int8 | np.float16]
) -> HierarchicalSvm:
    """Convert the weights of `svm` to `dtype`, with one scale per node."""
    is_integer = dtype is np.int8
    max_value = np.iinfo(np.int8).max if is_integer else _MAX_FLOAT16_WEIGHT
    scales = np.abs(svm.weights).max(1).clip(_MIN_WEIGHT_MAGNITUDE) / max_value
    weights: NDArray[Any] = svm.weights / scales[:, None]
    weights = (np.rint(weights) if is_integer else weights).astype(dtype)
    return replace(svm, weights=weights, scales=svm.scales * scales)


def _compute_gram_matrix(
    features: torch.Tensor, thread_count: int
) -> NDArray[np.float32]:
    """Compute `features @ features.T` in float32, converting one block at a time."""
    gram_matrix = np.zeros((len(features), len(features)), np.float32)
    gram_row_blocks = torch.from_numpy(gram_matrix).split(_ROW_BLOCK_SIZE)
    with WorkerPool(thread_count) as pool:
        for block in features.split(_COLUMN_BLOCK_SIZE, 1):
            columns = pool.submit(block.float).result()
            futures = [
                pool.submit(partial(gram_rows.addmm_, rows, columns.T))
                for gram_rows, rows in zip(
                    gram_row_blocks, columns.split(_ROW_BLOCK_SIZE), strict=True
                )
            ]
            for future in futures:
                future.result()
    return gram_matrix


def _fit_node(
    node: str,
    kernel: NDArray[np.float64],
    is_first: NDArray[np.bool],
    sample_weights: NDArray[np.float64],
) -> tuple[NDArray[np.float64], float]:
    """Return the dual coefficients and the bias, in units of log-odds."""
    dual_coefficients = np.zeros(len(kernel))
    prior_log_odds = float(
        np.log(sample_weights[is_first].sum() / sample_weights[~is_first].sum())
    )
    fold_count = min(_MAX_FOLD_COUNT, int(is_first.sum()), int((~is_first).sum()))
    if fold_count < 2:
        return dual_coefficients, prior_log_odds

    def create_classifier(c_index: int) -> SVC:
        return SVC(C=_C_VALUES[c_index], kernel="precomputed")

    @cache
    def cross_validate(c_index: int) -> _PlattScaling:
        margins = cross_val_predict(
            create_classifier(c_index),
            kernel,
            is_first,
            cv=StratifiedKFold(fold_count, shuffle=True, random_state=0),
            method="decision_function",
        )
        return _fit_platt_scaling(margins, is_first, sample_weights)

    # The loss is unimodal in C, so a local search finds the minimum of the grid.
    c_index = _C_VALUES.index(_INITIAL_C)
    while c_index != (
        best_index := min(
            [c_index, max(c_index - 1, 0), min(c_index + 1, len(_C_VALUES) - 1)],
            key=lambda index: round(cross_validate(index).loss, 4),
        )
    ):
        c_index = best_index
    loss, slope, intercept = cross_validate(c_index)
    _logger.info("%s: C %g, cross-validated loss %.3f", node, _C_VALUES[c_index], loss)
    if slope <= 0:
        return dual_coefficients, prior_log_odds
    classifier = create_classifier(c_index).fit(kernel, is_first)
    dual_coefficients[classifier.support_] = slope * classifier.dual_coef_[0]
    return dual_coefficients, slope * classifier.intercept_[0] + intercept


def _fit_platt_scaling(
    margins: NDArray[np.float64],
    is_first: NDArray[np.bool],
    sample_weights: NDArray[np.float64],
) -> _PlattScaling:
    standard_deviation = max(margins.std(), 1e-6)
    inputs = margins[:, None] / standard_deviation
    regression = LogisticRegression().fit(inputs, is_first, sample_weights)
    probabilities = regression.predict_proba(inputs)
    return _PlattScaling(
        loss=log_loss(is_first, probabilities, sample_weight=sample_weights),
        slope=regression.coef_.item() / standard_deviation,
        intercept=regression.intercept_.item(),
    )
