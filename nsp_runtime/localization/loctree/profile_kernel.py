"""LocTree2's profile kernel (Kuang et al. 2005), as an explicit feature vector.

Each window of a profile counts every k-mer whose negative log-probability (its cost)
is below sigma. The kernel is the cosine similarity of two proteins' counts. Signed
feature hashing reduces the up to 20^6 k-mers to 2^18 buckets, and preserves dot
products up to a small, unbiased error.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from nsp_runtime.localization.labels import Domain
from nsp_runtime.localization.search.psiblast import Profile
from nsp_runtime.localization.search.scoring import BACKGROUND_FREQUENCIES, RESIDUES

_BUCKET_BITS = 18
_WINDOW_BLOCK_SIZE = 64
_HASH_MULTIPLIERS = np.array([0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9], np.uint64)


class ProfileKernel(NamedTuple):
    k: int
    sigma: float

    @property
    def feature_count(self) -> int:
        return int(min(len(RESIDUES) ** self.k, 2**_BUCKET_BITS))

    def compute_features(self, profile: Profile) -> NDArray[np.float32]:
        """Return a unit vector, or zeros if no k-mer has a cost below `sigma`."""
        size = self.feature_count
        counts = np.zeros(2 * size, np.int64)
        for kmers in self.iter_kmers(compute_negative_log_probabilities(profile)):
            indices = kmers if size < 2**_BUCKET_BITS else _hash_kmers(kmers)
            np.add.at(counts, indices, 1)
        signed_counts = (counts[:size] - counts[size:]).astype(np.float32)
        return signed_counts / max(float(np.sqrt(np.square(signed_counts).sum())), 1)

    def iter_kmers(self, costs: Profile) -> Iterator[NDArray[np.intp]]:
        """Yield blocks of base-20 k-mer codes, one per k-mer and matching window."""
        if len(costs) < self.k:
            return
        min_costs = costs.min(1)
        window_budgets = self.sigma - sliding_window_view(min_costs, self.k).sum(1)
        excess_costs = (costs - min_costs[:, None]).astype(np.float32)
        for start in range(0, len(window_budgets), _WINDOW_BLOCK_SIZE):
            block = slice(start, start + _WINDOW_BLOCK_SIZE)
            budgets = window_budgets[block].astype(np.float32)
            positions = start + np.arange(len(budgets))
            kmers = np.zeros(len(budgets), np.intp)
            # Extend only prefixes that have a completion with a cost below sigma.
            for _ in range(self.k):
                next_budgets = budgets[:, None] - excess_costs[positions]
                extensions = np.flatnonzero(next_budgets > 0)
                prefix_indices, residue_codes = np.divmod(extensions, len(RESIDUES))
                budgets = next_budgets.take(extensions)
                positions = positions[prefix_indices] + 1
                kmers = kmers[prefix_indices] * len(RESIDUES) + residue_codes
            yield kmers


KERNELS: dict[Domain, ProfileKernel] = {
    "archaea": ProfileKernel(3, 5),
    "bacteria": ProfileKernel(5, 9),
    "eukaryota": ProfileKernel(6, 11),
}


def compute_negative_log_probabilities(profile: Profile) -> Profile:
    """Convert scores, which include PSI-BLAST's pseudocounts, to residue costs."""
    frequencies = BACKGROUND_FREQUENCIES * np.exp2(profile / 2)
    costs: Profile = -np.log(frequencies / frequencies.sum(1, keepdims=True))
    return costs


def _hash_kmers(kmers: NDArray[np.intp]) -> NDArray[np.intp]:
    """Return a sign bit and a bucket index. Stored SVMs depend on these values."""
    hashes: NDArray[np.uint64] = kmers.astype(np.uint64) * _HASH_MULTIPLIERS[0]
    hashes ^= hashes >> np.uint64(32)
    hashes *= _HASH_MULTIPLIERS[1]
    hashes >>= np.uint64(63 - _BUCKET_BITS)
    return hashes.astype(np.intp)
