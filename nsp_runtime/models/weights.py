"""Reading and writing the weights file of a neural head."""

from collections.abc import Callable
from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import nn

from nsp_runtime.errors import ModelError
from nsp_runtime.io.metadata import compute_sha256
from nsp_runtime.models.directory import ModelDirectory, get_weights_path
from nsp_runtime.models.manifest import MANIFEST


def load_head_weights[Head: nn.Module](
    model: ModelDirectory, head_name: str, create_head: Callable[[int], Head]
) -> Head:
    """Verify and load a head. `create_head` receives the size of its input rows."""
    weights_path = model.verify_head_weights(head_name)
    input_size = model.get_head_input_size(head_name)
    # Initializing on the meta device would import SymPy, which takes much longer.
    with torch.random.fork_rng(devices=[]):
        head = create_head(input_size)
    try:
        head.load_state_dict(load_file(weights_path), assign=True)
    except RuntimeError as error:
        raise ModelError(
            f"the tensors in {weights_path} do not match the head and layers in "
            f"{model.path / MANIFEST}; reinstall the model"
        ) from error
    return head.float().eval()


def write_head_weights(
    model_directory: Path,
    head_name: str,
    head: nn.Module,
    dtype: torch.dtype = torch.float16,
) -> str:
    """Store the parameters as `dtype`, and return the file's checksum.

    Buffers keep their type: batch norm statistics need the range of float32.
    """
    tensors = head.state_dict() | {
        name: parameter.detach().to(dtype)
        for name, parameter in head.named_parameters()
    }
    path = get_weights_path(model_directory, head_name)
    path.write_bytes(save({name: tensor.cpu() for name, tensor in tensors.items()}))
    return compute_sha256(path)
