"""The reader of safetensors files, compared with the tensors that were saved."""

import os
from pathlib import Path

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import save_file

from nsp_runtime import ModelError
from nsp_runtime.encoder.safetensors_reader import SafetensorsReader

DTYPES = st.sampled_from([torch.float16, torch.bfloat16, torch.float32, torch.float64])
SHAPES = st.lists(st.integers(1, 5), max_size=3)


def list_open_files():
    return [path.resolve() for path in Path("/proc/self/fd").iterdir()]


@pytest.fixture
def weights_path(tmp_path):
    path = tmp_path / "model.safetensors"
    save_file({"weight": torch.ones(4), "ids": torch.arange(3)}, path)
    return path


@given(layouts=st.lists(st.tuples(SHAPES, DTYPES), min_size=1, max_size=4))
def test_tensors_round_trip(layouts, tmp_path_factory):
    torch.manual_seed(0)
    expected = {
        f"tensor{index}": torch.randn(shape).to(dtype)
        for index, (shape, dtype) in enumerate(layouts)
    }
    path = tmp_path_factory.getbasetemp() / "round-trip.safetensors"
    save_file(expected, path, metadata={"format": "pt"})
    reader = SafetensorsReader(path)
    actual = {name: reader.read_tensor(name) for name in reader.names}
    torch.testing.assert_close(actual, expected, rtol=0, atol=0)


def test_integer_tensor_is_rejected(weights_path):
    with pytest.raises(ModelError, match=r"tensor ids in .* has dtype I64"):
        SafetensorsReader(weights_path).read_tensor("ids")


def test_truncation_after_opening_is_reported(weights_path):
    reader = SafetensorsReader(weights_path)
    os.truncate(weights_path, weights_path.stat().st_size - 1)
    with pytest.raises(ModelError, match="is truncated"):
        reader.read_tensor("weight")


def test_replacing_open_file_does_not_change_tensors(weights_path, tmp_path):
    reader = SafetensorsReader(weights_path)
    save_file({"weight": torch.zeros(4), "ids": torch.arange(3)}, tmp_path / "other")
    (tmp_path / "other").replace(weights_path)
    assert reader.read_tensor("weight").tolist() == [1, 1, 1, 1]


def test_file_is_closed_with_reader(weights_path):
    reader = SafetensorsReader(weights_path)
    assert weights_path in list_open_files()
    del reader
    assert weights_path not in list_open_files()
