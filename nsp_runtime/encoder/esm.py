"""The forward pass of ESM-1b and ESM-2 on packed batches."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import torch
from torch import Tensor

from nsp_runtime.encoder.backends.base import Backend, Layer, ResidualNorm
from nsp_runtime.encoder.backends.selection import select_backend
from nsp_runtime.encoder.checkpoint import ROTARY_FREQUENCIES, Checkpoint
from nsp_runtime.encoder.packed_batch import PackedBatch
from nsp_runtime.encoder.tokenizer import FIRST_POSITION_INDEX, VOCABULARY_SIZE
from nsp_runtime.encoder.windows import MAX_TOKEN_COUNT
from nsp_runtime.errors import ModelError
from nsp_runtime.runtime.compute_mode import ComputeMode

# Pretraining masked 15% of the tokens and zeroed the embeddings of 80% of those.
# Inference masks none, and scales the embeddings to the same expected magnitude.
_TOKEN_DROPOUT_SCALE = 1 - 0.15 * 0.8
_ROTARY_BASE = 10_000

type _LayerMap = Callable[
    [Callable[[str], _TransformerLayer], Sequence[str]], Iterable[_TransformerLayer]
]


class EsmEncoder:
    """An `Encoder` for ESM-1b and ESM-2. It keeps no state between calls."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        layers: Sequence[int],
        compute_mode: ComputeMode,
        device: torch.device,
        map_layers: _LayerMap = map,
    ) -> None:
        """An embedding is the hidden states of `layers`, concatenated in that order.

        As in fair-esm, layer 0 is the input of the first transformer layer.
        `map_layers` can be a parallel `map`, which loads the layers concurrently.
        """
        self.config = config = checkpoint.config
        if not layers or not all(0 <= index <= config.layer_count for index in layers):
            raise ModelError(
                f"invalid layers {list(layers)}; the encoder has layers 0 to "
                f"{config.layer_count}"
            )
        backend = select_backend(compute_mode, device, config)
        loader = _WeightLoader(checkpoint, backend)
        self.device = device
        self.output_size = config.hidden_size * len(layers)
        self.token_budget = backend.token_budget
        self._backend = backend
        self._output_layers = tuple(layers)

        self._token_embeddings = loader.load_token_embeddings()
        self._position_table = loader.load_position_table()
        self._input_norm = None
        if "emb_layer_norm_before.weight" in checkpoint:
            self._input_norm = loader.load_layer_norm("emb_layer_norm_before")
        layer_names = [f"layers.{index}" for index in range(max(layers))]
        self._transformer_layers = list(
            map_layers(partial(_TransformerLayer, loader), layer_names)
        )
        if config.layer_count:
            self._output_norm = loader.load_layer_norm("emb_layer_norm_after")

    @torch.inference_mode()
    def encode_batch(self, windows: Sequence[str]) -> list[Tensor]:
        """Return one (residues, output_size) embedding per window."""
        batch = PackedBatch.from_sequences(windows, self.device)
        hidden_states = self._token_embeddings[batch.tokens]
        attention = self._backend.create_attention(batch)
        rotary_embedding = None
        if self.config.rotary:
            rotary_embedding = self._backend.create_rotary_embedding(
                batch, self._position_table
            )
        else:
            hidden_states += self._position_table[batch.position_ids]
        if self._input_norm:
            hidden_states = self._input_norm(hidden_states, None)

        outputs = {0: hidden_states.clone()} if 0 in self._output_layers else {}
        residual = None
        for index, layer in enumerate(self._transformer_layers, 1):
            residual = layer.compute_residual(
                hidden_states, residual, rotary_embedding, attention
            )
            if index == self.config.layer_count:
                outputs[index] = self._output_norm(hidden_states, residual)
            elif index in self._output_layers:
                outputs[index] = hidden_states + residual
        embeddings = torch.cat([outputs[index] for index in self._output_layers], 1)
        # Remove each window's start and end tokens.
        sizes = [size for window in windows for size in (1, len(window), 1)]
        return list(embeddings.split(sizes)[1::3])


class _WeightLoader:
    """Converts a checkpoint's tensors to a backend's layers."""

    def __init__(self, checkpoint: Checkpoint, backend: Backend) -> None:
        self.config = checkpoint.config
        self.backend = backend
        self._checkpoint = checkpoint

    def load_token_embeddings(self) -> Tensor:
        embeddings = self._load_tensor("embed_tokens.weight").to(self.backend.dtype)
        if len(embeddings) != VOCABULARY_SIZE:
            raise ModelError(
                f"the encoder's vocabulary has {len(embeddings)} tokens; expected the "
                f"{VOCABULARY_SIZE} of ESM-1b and ESM-2"
            )
        if self.config.token_dropout:
            return embeddings * _TOKEN_DROPOUT_SCALE
        return embeddings

    def load_position_table(self) -> Tensor:
        """Return the rotary table or the learned embeddings, indexed by position."""
        if self.config.rotary:
            return _compute_rotary_table(self._checkpoint).to(self.backend.device)
        embeddings = self._load_tensor("embed_positions.weight")
        return embeddings.to(self.backend.dtype)[FIRST_POSITION_INDEX:]

    def load_layer_norm(self, name: str) -> ResidualNorm:
        return self.backend.create_layer_norm(*self._load_weight_and_bias(name))

    def load_linear(self, name: str) -> Layer:
        return self.backend.create_linear(*self._load_weight_and_bias(name))

    def load_gelu_linear(self, name: str) -> Layer:
        return self.backend.create_gelu_linear(*self._load_weight_and_bias(name))

    def load_qkv_projection(self, name: str) -> Layer:
        """Return the query, key and value projections as one linear layer."""
        projections = [self._load_weight_and_bias(f"{name}.{x}_proj") for x in "qkv"]
        weight, bias = (
            self._concatenate_qkv(*parameters)
            for parameters in zip(*projections, strict=True)
        )
        return self.backend.create_linear(weight, bias)

    def _concatenate_qkv(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        """Concatenate in one copy, making each head's rotary pairs adjacent channels.

        The rotation is then one complex multiplication. Queries and keys are permuted
        identically, so attention scores are unchanged.
        """
        head_count = self.config.attention_head_count
        query, key = (
            torch.unflatten(parameter, 0, (head_count, 2, -1)).transpose(1, 2)
            for parameter in (query, key)
        )
        return torch.stack([query, key, value.view(query.shape)]).flatten(0, 3)

    def _load_weight_and_bias(self, name: str) -> tuple[Tensor, Tensor]:
        return self._load_tensor(f"{name}.weight"), self._load_tensor(f"{name}.bias")

    def _load_tensor(self, name: str) -> Tensor:
        return self._checkpoint[name].to(self.backend.device)


class _TransformerLayer:
    def __init__(self, loader: _WeightLoader, name: str) -> None:
        self._qkv_shape = (3, loader.config.attention_head_count, -1)
        self._attention_norm = loader.load_layer_norm(f"{name}.self_attn_layer_norm")
        self._qkv_projection = loader.load_qkv_projection(f"{name}.self_attn")
        self._output_projection = loader.load_linear(f"{name}.self_attn.out_proj")
        self._feed_forward_norm = loader.load_layer_norm(f"{name}.final_layer_norm")
        self._up_projection = loader.load_gelu_linear(f"{name}.fc1")
        self._down_projection = loader.load_linear(f"{name}.fc2")

    def compute_residual(
        self,
        hidden_states: Tensor,
        previous_residual: Tensor | None,
        rotary_embedding: Layer | None,
        attention: Layer,
    ) -> Tensor:
        """Update `hidden_states` in place, except for the feed-forward output.

        That residual is returned, so that the next layer norm adds it in the same pass.
        """
        normalized = self._attention_norm(hidden_states, previous_residual)
        qkv = self._qkv_projection(normalized)
        qkv = torch.unflatten(qkv, 1, self._qkv_shape)
        if rotary_embedding:
            qkv = rotary_embedding(qkv)
        residual = self._output_projection(attention(qkv))
        normalized = self._feed_forward_norm(hidden_states, residual)
        return self._down_projection(self._up_projection(normalized))


def _compute_rotary_table(checkpoint: Checkpoint) -> Tensor:
    """Return unit complex numbers of shape (positions, head_size / 2)."""
    if ROTARY_FREQUENCIES in checkpoint:
        # The stored frequencies are rounded to float16, as they were in pretraining.
        frequencies = checkpoint[ROTARY_FREQUENCIES]
    else:
        head_size = checkpoint.config.head_size
        frequencies = _ROTARY_BASE ** -(torch.arange(0, head_size, 2) / head_size)
    angles = torch.outer(torch.arange(MAX_TOKEN_COUNT), frequencies)
    return torch.polar(torch.ones_like(angles), angles)
