"""Reading checkpoints in the fair-esm and Hugging Face layouts."""

import os
import re
import shutil

import esm
import pytest
import torch
from safetensors.torch import load_file, save_file

from nsp_runtime import ModelError
from nsp_runtime.encoder.checkpoint import open_checkpoint
from tests.encoder.support import assert_matches_oracle
from tests.oracles import fair_esm


@pytest.mark.filterwarnings("ignore:Regression weights")
@pytest.mark.parametrize("name", ["esm2", "esm1b", "esm1b-without-options"])
def test_fair_esm_checkpoint_matches_fair_esm_loader(name, tiny_encoder_path, tmp_path):
    if name == "esm2":
        model = fair_esm.load_esm2_8m(tiny_encoder_path)
    else:
        has_options = name == "esm1b"
        model = fair_esm.create_random_esm1b(has_options, has_input_norm=has_options)
    path = fair_esm.save_checkpoint(model, tmp_path / "encoder.pt")
    content = torch.load(path, weights_only=False)
    oracle, _ = esm.pretrained.load_model_and_alphabet_core(name, content)
    assert_matches_oracle(path, oracle.eval(), [oracle.num_layers])


@pytest.mark.parametrize("weights_name", ["model.safetensors", "pytorch_model.bin"])
def test_esm1b_in_hub_layout_matches_fair_esm(weights_name, tmp_path):
    model = fair_esm.create_random_esm1b()
    directory = fair_esm.save_hub_directory(model, tmp_path / "encoder", weights_name)
    assert_matches_oracle(directory, model, [3])


@pytest.mark.parametrize("has_frequencies", [True, False])
def test_transformers_5_names_are_read(has_frequencies, tiny_encoder_path, tmp_path):
    oracle = fair_esm.load_esm2_8m(tiny_encoder_path)
    tensors = {}
    for name, tensor in load_file(tiny_encoder_path / "model.safetensors").items():
        if "inv_freq" not in name:
            name = name.replace("LayerNorm.weight", "LayerNorm.gamma")
            tensors[name.replace("LayerNorm.bias", "LayerNorm.beta")] = tensor
        elif has_frequencies:
            tensors[re.sub(r"\d", "*", name)] = tensor
    if not has_frequencies:
        for layer in oracle.layers:
            layer.self_attn.rot_emb = esm.rotary_embedding.RotaryEmbedding(16)
    save_file(tensors, tmp_path / "model.safetensors")
    shutil.copy(tiny_encoder_path / "config.json", tmp_path)
    assert_matches_oracle(tmp_path, oracle, [6])


def test_float16_weights_are_converted_to_float32(tmp_path):
    model = fair_esm.create_random_esm1b().half()
    path = fair_esm.save_checkpoint(model, tmp_path / "float16.pt")
    assert_matches_oracle(path, model.float(), [3])


def test_pickled_code_is_rejected_without_running(tmp_path):
    class CreatesDirectory:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "created"),)

    torch.save({"model": CreatesDirectory()}, tmp_path / "encoder.pt")
    with pytest.raises(ModelError, match="could run code"):
        open_checkpoint(tmp_path / "encoder.pt")
    assert not (tmp_path / "created").exists()


def test_truncated_checkpoint_error_names_the_file(esm1b_file):
    esm1b_file.write_bytes(esm1b_file.read_bytes()[:100_000])
    with pytest.raises(ModelError, match=r"esm1b\.pt is corrupt"):
        open_checkpoint(esm1b_file)


def test_truncated_config_error_names_the_file(esm1b_directory):
    (esm1b_directory / "config.json").write_text('{"hidden_size": 6')
    with pytest.raises(ModelError, match=r"config\.json is corrupt"):
        open_checkpoint(esm1b_directory)


def test_missing_config_error_names_the_file(esm1b_directory):
    (esm1b_directory / "config.json").unlink()
    with pytest.raises(ModelError, match=r"config\.json is missing"):
        open_checkpoint(esm1b_directory)
