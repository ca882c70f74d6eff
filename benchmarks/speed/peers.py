"""Other ESM-2 implementations, timed without loading, tokenization or a head.

None of them is a dependency. Install esm-cpp with `--no-deps`, because it requires an
outdated NumPy.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from time import perf_counter

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from benchmarks.timing import print_throughput
from nsp_runtime import Protein
from nsp_runtime.encoder.backends.selection import select_backend
from nsp_runtime.encoder.checkpoint import find_weights_file, open_checkpoint
from nsp_runtime.encoder.config import EncoderConfig
from nsp_runtime.encoder.tokenizer import (
    PADDING_INDEX,
    VOCABULARY_SIZE,
    tokenize_sequence,
)
from nsp_runtime.encoder.windows import split_into_windows
from nsp_runtime.models.directory import ModelDirectory
from nsp_runtime.runtime.batching import batch_by_length, batch_by_total_size
from nsp_runtime.runtime.compute_mode import has_bfloat16_kernels
from nsp_runtime.runtime.device import ExecutionContext

type PeerTimer = Callable[[list[Tensor], Path, ExecutionContext], float]

_ESM_CPP_TOKEN_BUDGET = 4096


def time_transformers(
    windows: list[Tensor], encoder_path: Path, context: ExecutionContext
) -> float:
    """Use SDPA, length-sorted batches, and 16-bit floats if the device has them."""
    from transformers import EsmConfig, EsmModel

    config = open_checkpoint(encoder_path).config
    model_config = EsmConfig(
        vocab_size=VOCABULARY_SIZE,
        pad_token_id=PADDING_INDEX,
        hidden_size=config.hidden_size,
        intermediate_size=4 * config.hidden_size,
        num_hidden_layers=config.layer_count,
        num_attention_heads=config.attention_head_count,
        position_embedding_type="rotary",
        attn_implementation="sdpa",
    )
    if context.device.type == "cuda":
        dtype = torch.float16
    else:
        dtype = torch.bfloat16 if has_bfloat16_kernels() else torch.float32
    with context.device:
        model = EsmModel(model_config, add_pooling_layer=False).to(dtype).eval()
    batches = []
    lengths = list(map(len, windows))
    for indices in batch_by_length(lengths, _get_token_budget(config, context)):
        padded = pad_sequence(
            [windows[index] for index in indices], True, PADDING_INDEX
        )
        batches.append(padded.long().to(context.device))
    return _time_forward_passes(
        lambda tokens: model(tokens, attention_mask=tokens != PADDING_INDEX),
        batches,
        context,
    )


def time_esm_cpp(
    windows: list[Tensor], encoder_path: Path, context: ExecutionContext
) -> float:
    """Use int8 and packed batches."""
    import esm_cpp

    model = esm_cpp.Model.load_from_safetensors(str(find_weights_file(encoder_path)))
    model.quantize_weights()
    arrays = [window.numpy() for window in windows]
    batches = list(batch_by_total_size(arrays, len, _ESM_CPP_TOKEN_BUDGET))
    return _time_forward_passes(model.forward_scheduled, batches, context)


def time_esm_efficient(
    windows: list[Tensor], encoder_path: Path, context: ExecutionContext
) -> float:
    """Use bfloat16 and packed batches. Requires flash-attn."""
    from esme import ESM2

    config = open_checkpoint(encoder_path).config
    model = ESM2(config.layer_count, config.hidden_size, config.attention_head_count)
    model.to(context.device).eval()
    batches = []
    for batch in batch_by_total_size(windows, len, _get_token_budget(config, context)):
        lengths = list(map(len, batch))
        offsets = torch.tensor([0, *lengths]).cumsum(0).int().to(context.device)
        tokens = torch.cat(batch).long().to(context.device)
        batches.append((tokens, (offsets, max(lengths))))
    return _time_forward_passes(
        lambda arguments: model.forward_representation(*arguments), batches, context
    )


_PEER_TIMERS: dict[str, dict[str, PeerTimer]] = {
    "cpu": {"transformers": time_transformers, "esm-cpp": time_esm_cpp},
    "cuda": {"transformers": time_transformers, "esm-efficient": time_esm_efficient},
}


def print_peer_throughputs(
    proteins: Sequence[Protein], model: str | Path, context: ExecutionContext
) -> None:
    """Time the encoder of `model` in each installed peer."""
    encoder_path = ModelDirectory.from_name_or_path(model).resolve_encoder_path()
    windows = [
        torch.tensor(list(tokenize_sequence(window)), dtype=torch.int32)
        for protein in proteins
        for window in split_into_windows(protein.sequence)
    ]
    for name, time_peer in _PEER_TIMERS[context.device.type].items():
        try:
            seconds = time_peer(windows, encoder_path, context)
        except ImportError as error:
            print(f"{name} skipped: {error}")
        else:
            print_throughput(f"{name}, encoder only", proteins, seconds)


def _get_token_budget(config: EncoderConfig, context: ExecutionContext) -> int:
    return select_backend(context.compute_mode, context.device, config).token_budget


@torch.inference_mode()
def _time_forward_passes[Batch](
    forward: Callable[[Batch], object],
    batches: Sequence[Batch],
    context: ExecutionContext,
) -> float:
    torch.set_num_threads(context.thread_count)
    synchronize = torch.get_device_module(context.device).synchronize
    forward(batches[-1])  # Warmup.
    synchronize()
    start = perf_counter()
    for batch in batches:
        forward(batch)
    synchronize()
    return perf_counter() - start
