"""A class tree with one linear SVM per internal node, and its storage."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import save

from nsp_runtime.io.metadata import compute_sha256
from nsp_runtime.localization.hierarchy import Tree, get_leaves, prune_tree
from nsp_runtime.localization.labels import Domain
from nsp_runtime.localization.prediction import PathStep

_TENSOR_NAMES = ("weights", "scales", "biases")

LogOdds = NDArray[np.float32]
"""The log-odds of the first branch of each internal node, in tree order."""


@dataclass(frozen=True)
class HierarchicalSvm:
    """Standardization and Platt scaling are folded into the weights and biases."""

    tree: Tree
    weights: NDArray[Any]
    """One row per internal node, in units of that node's entry in `scales`."""
    scales: NDArray[np.float32]
    biases: NDArray[np.float32]

    def compute_log_odds(self, features: NDArray[np.float32]) -> LogOdds:
        # einsum avoids BLAS, whose thread pool ignores the allocated thread count.
        margins = np.einsum("...f,nf->...n", features, self.weights)
        log_odds: LogOdds = margins * self.scales + self.biases
        return log_odds

    @classmethod
    def from_file(cls, path: Path, domain: Domain, tree: Tree) -> Self:
        """Load the tensors of `domain` from the safetensors file at `path`."""
        with safe_open(path, "numpy") as file:
            arrays = [file.get_tensor(f"{domain}.{name}") for name in _TENSOR_NAMES]
        return cls(tree, *(array.astype(np.float32) for array in arrays))


def write_svms(path: Path, svms: Mapping[Domain, HierarchicalSvm]) -> str:
    """Write `svms` to a safetensors file at `path` and return its SHA-256."""
    arrays = {
        f"{domain}.{name}": getattr(svm, name)
        for domain, svm in svms.items()
        for name in _TENSOR_NAMES
    }
    path.write_bytes(save(arrays))
    return compute_sha256(path)


class TreePrediction:
    """One protein's paths and class probabilities in `tree`, pruned to `classes`.

    The probability of a pruned class goes to its sibling. For example, a plastid
    targeting signal in an animal protein counts for the mitochondrion.
    """

    def __init__(
        self, tree: Tree, log_odds: Sequence[float], classes: Collection[str]
    ) -> None:
        # This form of the logistic function cannot overflow.
        first_branch_probabilities = {
            node: (1 + math.tanh(node_log_odds / 2)) / 2
            for node, node_log_odds in zip(tree, log_odds, strict=True)
        }
        pruned_tree = prune_tree(tree, classes)
        allowed_leaves = [
            leaf for leaf in get_leaves(tree, next(iter(tree))) if leaf in classes
        ]
        root = next(iter(pruned_tree or allowed_leaves))
        self.paths: dict[str, list[PathStep]] = {root: []}
        for node, (first, second) in pruned_tree.items():
            path, probability = self.paths.pop(node), first_branch_probabilities[node]
            self.paths[first] = [*path, PathStep(first, second, probability)]
            self.paths[second] = [*path, PathStep(second, first, 1 - probability)]
        self.probabilities = dict.fromkeys(classes, 0.0) | {
            leaf: math.prod(step.probability for step in path)
            for leaf, path in self.paths.items()
        }

    def get_argmax_class(self) -> str:
        """Return the class with the highest path probability."""
        return max(self.probabilities, key=self.probabilities.__getitem__)

    def get_greedy_class(self) -> str:
        """Follow the more probable branch at each node, as LocTree2 does."""
        return next(
            leaf
            for leaf, path in self.paths.items()
            if all(step.probability >= 0.5 for step in path)
        )
