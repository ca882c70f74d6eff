"""Batching under a budget, and bisection on out-of-memory errors."""

from itertools import chain, pairwise

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from nsp_runtime.errors import GpuMemoryError
from nsp_runtime.runtime.batching import batch_by_length, batch_by_total_size
from nsp_runtime.runtime.out_of_memory import run_with_oom_bisection

LENGTHS = st.lists(st.integers(1, 50), max_size=30)
BUDGETS = st.integers(1, 120)


def negate_within_memory(batch):
    if sum(batch) > 10:
        raise torch.OutOfMemoryError
    return [-item for item in batch]


@given(LENGTHS, BUDGETS)
def test_batch_by_total_size_partitions_greedily(lengths, budget):
    batches = list(batch_by_total_size(lengths, int, budget))
    assert list(chain(*batches)) == lengths
    assert all(len(batch) == 1 or sum(batch) <= budget for batch in batches)
    assert all(sum(first) + second[0] > budget for first, second in pairwise(batches))


@given(LENGTHS, BUDGETS)
def test_batch_by_length_limits_padded_size(lengths, budget):
    batches = list(batch_by_length(lengths, budget))
    assert sorted(chain(*batches)) == list(range(len(lengths)))
    for batch in batches:
        padded_size = len(batch) * max(lengths[index] for index in batch)
        assert len(batch) == 1 or padded_size <= budget


@given(st.lists(st.integers(1, 10), max_size=30))
def test_bisection_returns_all_results_in_order(batch):
    expected = [-item for item in batch]
    assert run_with_oom_bisection(negate_within_memory, batch) == expected


def test_bisection_fails_if_one_item_does_not_fit():
    with pytest.raises(GpuMemoryError, match="batch size 1"):
        run_with_oom_bisection(negate_within_memory, [1, 11])
