"""The profile kernel, compared with exhaustive enumeration of k-mers."""

from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nsp_runtime.localization.loctree.profile_kernel import (
    KERNELS,
    ProfileKernel,
    compute_negative_log_probabilities,
)
from nsp_runtime.localization.search.scoring import (
    BACKGROUND_FREQUENCIES,
    RESIDUES,
    SUBSTITUTION_SCORES,
    encode_residues,
)
from tests.support import generate_random_protein, mutate_sequence


def generate_noisy_profile(sequence, seed):
    noise = np.random.default_rng(seed).normal(size=(len(sequence), 20))
    return SUBSTITUTION_SCORES[encode_residues(sequence)] + noise


def count_kmers_exhaustively(costs, k, sigma):
    counts = Counter()
    for start in range(len(costs) - k + 1):
        kmer_costs = np.zeros(1)
        for row in costs[start : start + k]:
            kmer_costs = np.add.outer(kmer_costs, row).ravel()
        counts.update(np.flatnonzero(kmer_costs < sigma).tolist())
    return counts


def compute_dot_product(left, right):
    return sum(count * right[kmer] for kmer, count in left.items())


def compute_cosine_similarity(left, right):
    squared_norms = compute_dot_product(left, left) * compute_dot_product(right, right)
    return compute_dot_product(left, right) / squared_norms**0.5


@given(st.integers(1, 140), st.integers(1, 3), st.floats(0.5, 9), st.integers(0, 99))
def test_kmers_are_those_with_cost_below_sigma(length, k, sigma, seed):
    profile = generate_noisy_profile(generate_random_protein(length, seed), seed)
    costs = compute_negative_log_probabilities(profile)
    blocks = ProfileKernel(k, sigma).iter_kmers(costs)
    actual = Counter(kmer for block in blocks for kmer in block.tolist())
    expected = count_kmers_exhaustively(costs, k, sigma)
    # Rounding to float32 can move a k-mer across the threshold.
    assert (actual - expected).total() + (expected - actual).total() <= 1


def test_kmer_code_is_base_20():
    costs = np.where(np.eye(20)[encode_residues("WAY")], 0.0, 9.0)
    (kmers,) = ProfileKernel(3, 5).iter_kmers(costs)
    assert kmers.tolist() == [[*product(RESIDUES, repeat=3)].index(tuple("WAY"))]


@pytest.mark.parametrize(
    ("domain", "length", "tolerance"),
    [("archaea", 60, 1e-5), ("bacteria", 20, 0.008), ("eukaryota", 7, 0.008)],
)
def test_feature_dot_products_approximate_kernel(domain, length, tolerance):
    kernel, sequence = KERNELS[domain], generate_random_protein(length)
    profiles = [
        generate_noisy_profile(sequence, 0),
        generate_noisy_profile(mutate_sequence(sequence, 0.3, 1), 1),
        generate_noisy_profile(generate_random_protein(length, 2), 2),
    ]
    counts = [
        count_kmers_exhaustively(compute_negative_log_probabilities(profile), *kernel)
        for profile in profiles
    ]
    features = np.array([kernel.compute_features(profile) for profile in profiles])
    expected = [
        [compute_cosine_similarity(left, right) for right in counts] for left in counts
    ]
    assert expected[0][1] > 5 * tolerance
    np.testing.assert_allclose(features @ features.T, expected, atol=tolerance)


def test_hash_buckets_match_stored_svms():
    profile = np.eye(20)[encode_residues("MKWVTFI")] * 60
    features = KERNELS["eukaryota"].compute_features(profile)
    signs = {int(index): np.sign(features[index]) for index in features.nonzero()[0]}
    assert signs == {130264: -1, 133536: -1}


def test_zero_scores_give_background_frequencies():
    (costs,) = compute_negative_log_probabilities(np.zeros((1, 20)))
    np.testing.assert_allclose(np.exp(-costs), BACKGROUND_FREQUENCIES)
