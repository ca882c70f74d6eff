"""`nsp models import`: conversion of NetSurfP-3.0's `nsp3.pth` to a model directory."""

import re
from collections.abc import Mapping
from pathlib import Path

import torch
from msgspec.structs import replace
from torch import Tensor

from nsp_runtime.encoder.checkpoint import (
    Checkpoint,
    count_encoder_layers,
    unpickle_data,
)
from nsp_runtime.encoder.config import EncoderConfig
from nsp_runtime.encoder.esm import EsmEncoder
from nsp_runtime.encoder.loading import write_encoder
from nsp_runtime.encoder.windows import WINDOW_LENGTH
from nsp_runtime.errors import ModelError, is_out_of_host_memory
from nsp_runtime.io.metadata import compute_sha256
from nsp_runtime.models.manifest import Manifest, write_manifest
from nsp_runtime.runtime.compute_mode import ComputeMode
from nsp_runtime.structure.head import StructureHead
from nsp_runtime.structure.spec import STRUCTURE_SPEC
from nsp_runtime.structure.weights import write_structure_head
from nsp_runtime.tasks.residue_head.config import HEAD_PRESETS, HeadConfig

_ENCODER_PREFIX = "embedding.model."
_ESM1B_ATTENTION_HEAD_COUNT = 20
_OUTPUT_NAMES = ("ss8", "ss3", "disorder", "rsa", "phi", "psi")
# NetSurfP-3.0's tensor names, and their replacements in `StructureHead`.
_HEAD_TENSOR_NAMES = {
    r"conv\.(\d+)\.1\.(\w+)": r"convolutions.\1.\2",
    r"batch_norm\.(\w+)": r"norm.\1",
    r"lstm\.(\w+)_l(\d+)": r"encoder.forwards.\2.\1_l0",
    r"lstm\.(\w+)_l(\d+)_reverse": r"encoder.backwards.\2.\1_l0",
}


def import_netsurfp(checkpoint_path: Path, model_directory: Path, name: str) -> None:
    content = unpickle_data(checkpoint_path)
    try:
        state = _get_state_dict(content)
        encoder_config, encoder_tensors = _extract_encoder(state)
        head_config, head = _extract_head(state, encoder_config.hidden_size)
        _check_forward_pass(encoder_config, encoder_tensors, head)
    except Exception as error:  # torch reports a wrong shape with many types of error.
        if is_out_of_host_memory(error):
            raise
        cause = f"no tensor {error}" if isinstance(error, KeyError) else str(error)
        raise ModelError(
            f"{checkpoint_path} is not a NetSurfP-3.0 checkpoint "
            f"({' '.join(cause.split())}); expected the nsp3.pth of its download"
        ) from error
    encoder = write_encoder(model_directory, "ESM-1b", encoder_config, encoder_tensors)
    origin = {"name": checkpoint_path.name, "sha256": compute_sha256(checkpoint_path)}
    entry = write_structure_head(
        model_directory, head, head_config, {"imported_from": origin}, torch.float32
    )
    manifest = Manifest(name=name, encoder=encoder)
    write_manifest(model_directory, manifest.replace_head(STRUCTURE_SPEC.name, entry))


def _get_state_dict(content: object) -> dict[str, Tensor]:
    state = content.get("state_dict") if isinstance(content, Mapping) else None
    if not isinstance(state, Mapping):
        raise ValueError("it has no state_dict")
    return {name: value for name, value in state.items() if isinstance(value, Tensor)}


def _extract_encoder(
    state: Mapping[str, Tensor],
) -> tuple[EncoderConfig, dict[str, Tensor]]:
    # EsmEncoder treats this layer norm as optional, so its absence is detected here.
    hidden_size = len(state[f"{_ENCODER_PREFIX}emb_layer_norm_before.weight"])
    tensors = {
        name.removeprefix(_ENCODER_PREFIX): tensor.contiguous()
        for name, tensor in state.items()
        if name.startswith(_ENCODER_PREFIX) and "_head." not in name
    }
    config = EncoderConfig(
        layer_count=count_encoder_layers(tensors),
        hidden_size=hidden_size,
        attention_head_count=_ESM1B_ATTENTION_HEAD_COUNT,
        rotary=False,
        token_dropout=True,
    )
    return config, tensors


def _extract_head(
    state: Mapping[str, Tensor], input_size: int
) -> tuple[HeadConfig, StructureHead]:
    tensors = {
        match.expand(replacement): tensor
        for name, tensor in state.items()
        for pattern, replacement in _HEAD_TENSOR_NAMES.items()
        if (match := re.fullmatch(pattern, name))
    }
    for parameter_name in ("weight", "bias"):
        tensors[f"outputs.{parameter_name}"] = torch.cat(
            [state[f"{name}.0.{parameter_name}"] for name in _OUTPUT_NAMES]
        )
    filters = [state[f"conv.{index}.1.weight"] for index in (0, 1)]
    config = replace(
        HEAD_PRESETS["paper"],
        kernel_sizes=tuple(weight.shape[2] for weight in filters),
        channel_count=len(filters[0]),
        hidden_size=state["lstm.weight_hh_l0"].shape[1],
    )
    head = StructureHead(config, input_size)
    head.load_state_dict(tensors)
    output_sizes = tuple(len(state[f"{name}.0.bias"]) for name in _OUTPUT_NAMES)
    if output_sizes != head.output_sizes:
        raise ValueError(
            f"its output sizes are {output_sizes}, not {head.output_sizes}"
        )
    return config, head.eval()


@torch.inference_mode()
def _check_forward_pass(
    config: EncoderConfig, tensors: dict[str, Tensor], head: StructureHead
) -> None:
    """Expose missing and misshapen tensors here instead of in the first prediction."""
    checkpoint = Checkpoint(
        config, {name: name for name in tensors}, tensors.__getitem__
    )
    encoder = EsmEncoder(
        checkpoint, [config.layer_count], ComputeMode.FLOAT32, torch.device("cpu")
    )
    # A full window, so that every position embedding is read.
    head(encoder.encode_batch(["A" * WINDOW_LENGTH]))
