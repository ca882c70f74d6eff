"""The embedding store."""

import pytest
import torch

from nsp_runtime.errors import InputError
from nsp_runtime.training.embedding_store import EmbeddingStore
from tests.support import generate_random_protein


def test_interrupted_run_keeps_completed_shards(tmp_path):
    sequences = [generate_random_protein(9000, seed) for seed in range(5)]

    def interrupt_after_three():
        yield from (torch.full((9000, 2), float(index)) for index in range(3))
        raise KeyboardInterrupt

    store = EmbeddingStore(tmp_path, "abc", [6], "int8")
    with pytest.raises(KeyboardInterrupt):
        store.add_embeddings(sequences, interrupt_after_three())
    store = EmbeddingStore(tmp_path, "abc", [6], "int8")
    assert store.list_missing(sequences) == sequences[2:]
    assert store[sequences[1]].eq(1).all()


@pytest.mark.parametrize(
    "key", [("abd", [6], "int8"), ("abc", [5, 6], "int8"), ("abc", [6], "float32")]
)
def test_other_encoder_layer_or_variant_is_missing(key, tmp_path):
    store = EmbeddingStore(tmp_path, "abc", [6], "int8")
    store.add_embeddings(["MK"], iter([torch.ones(2, 2)]))
    assert EmbeddingStore(tmp_path, *key).list_missing(["MK"]) == ["MK"]


def test_any_combination_of_stored_layers_is_read(tmp_path):
    store = EmbeddingStore(tmp_path, "abc", [4, 5, 6], "int8")
    store.add_embeddings(["MK"], iter([torch.arange(12.0).view(2, 6)]))
    actual = EmbeddingStore(tmp_path, "abc", [6, 4], "int8")["MK"]
    assert actual.tolist() == [[4, 5, 0, 1], [10, 11, 6, 7]]


def test_corrupt_shard_is_named(tmp_path):
    store = EmbeddingStore(tmp_path, "abc", [6], "int8")
    store.add_embeddings(["MK"], iter([torch.ones(2, 2)]))
    (path,) = tmp_path.rglob("*.safetensors")
    path.write_bytes(path.read_bytes()[:-3])
    with pytest.raises(InputError, match=f"{path.name} is corrupt"):
        EmbeddingStore(tmp_path, "abc", [6], "int8")
