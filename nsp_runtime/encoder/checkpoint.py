"""Encoder checkpoints in the Hugging Face and fair-esm layouts."""

import argparse
import pickle
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import save_file

from nsp_runtime.encoder.config import EncoderConfig
from nsp_runtime.encoder.config_file import (
    HUB_CONFIG,
    REINSTALL_ADVICE,
    check_config_file,
    read_config_file,
    write_config_file,
)
from nsp_runtime.encoder.safetensors_reader import SafetensorsReader
from nsp_runtime.errors import ModelError

SAFETENSORS_WEIGHTS = "model.safetensors"
PICKLED_WEIGHTS = "pytorch_model.bin"
ROTARY_FREQUENCIES = "layers.0.self_attn.rot_emb.inv_freq"

# Tensors are addressed by fair-esm's names. These substitutions, applied in order,
# convert the stored names of each layout.
_HUB_NAME_SUBSTITUTIONS = {
    r"^(esm\.)?(encoder\.)?": "",
    r"^embeddings\.word_embeddings": "embed_tokens",
    r"^embeddings\.position_embeddings": "embed_positions",
    r"^embeddings\.layer_norm": "emb_layer_norm_before",
    r"^layer\.": "layers.",
    r"attention\.self\.(q|k|v)(uery|ey|alue)": r"self_attn.\1_proj",
    r"attention\.self\.rotary_embeddings": "self_attn.rot_emb",
    r"attention\.output\.dense": "self_attn.out_proj",
    r"attention\.LayerNorm": "self_attn_layer_norm",
    r"intermediate\.dense": "fc1",
    r"output\.dense": "fc2",
    r"LayerNorm": "final_layer_norm",
    # The names that transformers 5 writes.
    r"\.gamma$": ".weight",
    r"\.beta$": ".bias",
    r"^layers\.\*": "layers.0",
}
_FAIR_ESM_NAME_SUBSTITUTIONS = {r"^encoder\.(sentence_encoder\.)?": ""}

# fair-esm pickles its arguments as a Namespace, and training loops pickle their
# metrics as NumPy scalars.
_SAFE_GLOBALS: list[Any] = [
    argparse.Namespace,
    np.dtype,
    np.dtypes.Float32DType,
    np.dtypes.Float64DType,
    (np.float64().__reduce__()[0], "numpy.core.multiarray.scalar"),
    (np.float64().__reduce__()[0], "numpy._core.multiarray.scalar"),
]


class Checkpoint:
    """An encoder's configuration and its tensors, which are read on demand."""

    def __init__(
        self,
        config: EncoderConfig,
        stored_names: Mapping[str, str],
        read_tensor: Callable[[str], torch.Tensor],
    ) -> None:
        """`stored_names` maps fair-esm's names to the arguments of `read_tensor`."""
        if config.hidden_size % (2 * config.attention_head_count):
            raise ModelError(
                f"the encoder's num_attention_heads={config.attention_head_count} does "
                f"not divide hidden_size={config.hidden_size} into heads of even size"
            )
        self.config = config
        self._stored_names = stored_names
        self._read_tensor = read_tensor

    def __contains__(self, name: str) -> bool:
        return name in self._stored_names

    def __getitem__(self, name: str) -> torch.Tensor:
        """Read a tensor in float32."""
        if name not in self:
            raise ModelError(
                f"the encoder has no tensor {name}; expected ESM-1b or ESM-2 weights"
            )
        return self._read_tensor(self._stored_names[name]).float()

    def infer_config(self) -> EncoderConfig:
        """Return `config` with the fields that the tensors determine replaced."""
        config = replace(
            self.config,
            layer_count=count_encoder_layers(self._stored_names),
            hidden_size=self["embed_tokens.weight"].shape[1],
        )
        if ROTARY_FREQUENCIES not in self:
            return config
        head_count = config.hidden_size // (2 * len(self[ROTARY_FREQUENCIES]))
        return replace(config, rotary=True, attention_head_count=head_count)


def count_encoder_layers(tensor_names: Iterable[str]) -> int:
    """Return the number of transformer layers, given fair-esm's tensor names."""
    return sum(name.endswith(".fc1.weight") for name in tensor_names)


def find_weights_file(encoder_path: Path) -> Path:
    """Return the weights file of a Hugging Face directory or a fair-esm checkpoint."""
    for path in (
        encoder_path,
        encoder_path / SAFETENSORS_WEIGHTS,
        encoder_path / PICKLED_WEIGHTS,
    ):
        if path.is_file():
            return path
    raise ModelError(
        f"no encoder at {encoder_path}; expected a fair-esm checkpoint file, or a "
        f"directory with {HUB_CONFIG} and {SAFETENSORS_WEIGHTS}"
    )


def open_checkpoint(encoder_path: Path) -> Checkpoint:
    weights_path = find_weights_file(encoder_path)
    with _translate_read_errors(weights_path):
        if encoder_path.is_file():
            return _open_fair_esm_checkpoint(weights_path)
        return _open_hub_checkpoint(encoder_path / HUB_CONFIG, weights_path)


def write_checkpoint(
    directory: Path, config: EncoderConfig, tensors: dict[str, torch.Tensor]
) -> None:
    """Create a directory for `open_checkpoint`. `tensors` has fair-esm's names."""
    directory.mkdir()
    write_config_file(directory / HUB_CONFIG, config)
    save_file(tensors, directory / SAFETENSORS_WEIGHTS)
    # safetensors creates files with mode 0600, and Galaxy may run jobs as other users.
    shutil.copymode(directory / HUB_CONFIG, directory / SAFETENSORS_WEIGHTS)


def unpickle_data(path: Path) -> Any:
    """Load a file written by `torch.save`, rejecting objects that could run code."""
    try:
        with torch.serialization.safe_globals(_SAFE_GLOBALS):
            return torch.load(path, map_location="cpu", weights_only=True)
    except pickle.UnpicklingError as error:
        raise ModelError(
            f"{path} is not a checkpoint, or contains objects that could run code; "
            "expected only tensors and hyperparameters"
        ) from error
    except (RuntimeError, EOFError, OSError, LookupError) as error:
        raise ModelError(f"{path} is corrupt; download it again") from error


@contextmanager
def _translate_read_errors(weights_path: Path) -> Iterator[None]:
    try:
        yield
    except (SafetensorError, RuntimeError, ValueError) as error:
        raise ModelError(f"{weights_path} is corrupt; {REINSTALL_ADVICE}") from error
    except (LookupError, AttributeError, TypeError) as error:
        raise ModelError(
            f"{weights_path} is not an ESM-1b or ESM-2 checkpoint"
        ) from error


def _open_hub_checkpoint(config_path: Path, weights_path: Path) -> Checkpoint:
    config = read_config_file(config_path)
    if weights_path.name == SAFETENSORS_WEIGHTS:
        reader = SafetensorsReader(weights_path)
        stored_names, read_tensor = reader.names, reader.read_tensor
    else:
        tensors = unpickle_data(weights_path)
        stored_names, read_tensor = list(tensors), tensors.__getitem__
    names = _map_tensor_names(stored_names, _HUB_NAME_SUBSTITUTIONS)
    checkpoint = Checkpoint(config, names, read_tensor)
    check_config_file(config_path, checkpoint.infer_config(), f"{weights_path} has")
    return checkpoint


def _open_fair_esm_checkpoint(path: Path) -> Checkpoint:
    content = unpickle_data(path)
    is_esm2 = content.get("cfg") is not None
    arguments = content["cfg"]["model"] if is_esm2 else content["args"]
    if not is_esm2 and arguments.arch != "roberta_large":
        raise ModelError(
            f"{path} has arch={arguments.arch!r}; expected ESM-1b or ESM-2"
        )
    config = EncoderConfig(
        layer_count=arguments.encoder_layers,
        hidden_size=arguments.encoder_embed_dim,
        attention_head_count=arguments.encoder_attention_heads,
        rotary=is_esm2,
        token_dropout=getattr(arguments, "token_dropout", False),
    )
    tensors = content["model"]
    names = _map_tensor_names(tensors, _FAIR_ESM_NAME_SUBSTITUTIONS)
    return Checkpoint(config, names, tensors.__getitem__)


def _map_tensor_names(
    stored_names: Iterable[str], substitutions: Mapping[str, str]
) -> dict[str, str]:
    """Return a mapping from fair-esm's name of each tensor to its stored name."""
    names = {}
    for stored_name in stored_names:
        name = stored_name
        for pattern, replacement in substitutions.items():
            name = re.sub(pattern, replacement, name)
        names[name] = stored_name
    return names
