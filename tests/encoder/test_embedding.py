"""Windows of long sequences, and batching of the sequence stream."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from nsp_runtime.encoder.embedding import embed_sequences
from nsp_runtime.encoder.windows import join_windows, split_into_windows
from nsp_runtime.runtime.thread_pool import WorkerPool
from tests.encoder.support import compute_embeddings
from tests.oracles import fair_esm
from tests.support import CPU, generate_random_protein


class RecordingEncoder:
    """Embeds a residue as its code point, and records each batch's token count."""

    output_size = 1
    device = CPU

    def __init__(self, token_budget):
        self.token_budget = token_budget
        self.token_counts = []

    def encode_batch(self, windows):
        self.token_counts.append(sum(len(window) + 2 for window in windows))
        return [encode_code_points(window) for window in windows]


def encode_code_points(text):
    return torch.tensor([float(ord(character)) for character in text])[:, None]


@pytest.mark.parametrize("length", [1023, 1649, 1849, 5000])
def test_long_sequence_interpolates_trimmed_windows(length, esm1b_file):
    sequence, oracle = generate_random_protein(length), fair_esm.create_random_esm1b()
    candidates = [[] for _ in sequence]
    for start in range(0, length - 200, 822):
        window = fair_esm.compute_embedding(oracle, sequence[start : start + 1022], [3])
        trimmed_end = len(window) if start + len(window) == length else len(window) - 50
        for offset in range(50 if start else 0, trimmed_end):
            candidates[start + offset].append(window[offset])

    (actual,) = compute_embeddings(esm1b_file, [sequence], [3])
    minimum = torch.stack([torch.stack(rows).amin(0) for rows in candidates])
    maximum = torch.stack([torch.stack(rows).amax(0) for rows in candidates])
    assert ((minimum - 1e-4 <= actual) & (actual <= maximum + 1e-4)).all()


@given(st.integers(1, 6000))
def test_join_windows_inverts_split_into_windows(length):
    text = "".join(map(chr, range(length)))
    windows = [encode_code_points(window) for window in split_into_windows(text)]
    assert max(map(len, windows)) <= 1022
    assert join_windows(windows).flatten().tolist() == list(range(length))


@given(st.lists(st.integers(1, 2500), max_size=8), st.integers(1024, 4000))
def test_embeddings_follow_input_order(lengths, token_budget):
    sequences = [generate_random_protein(length, seed=length) for length in lengths]
    with WorkerPool(2) as workers:
        actual = list(
            embed_sequences(RecordingEncoder(token_budget), sequences, workers)
        )
    expected = list(map(encode_code_points, sequences))
    torch.testing.assert_close(actual, expected, rtol=0, atol=0)


def test_batches_stay_within_token_budget():
    encoder = RecordingEncoder(token_budget=5000)
    with WorkerPool(1) as workers:
        list(embed_sequences(encoder, ["M" * 1900] * 20, workers))
    assert 4000 < max(encoder.token_counts) <= 5000
