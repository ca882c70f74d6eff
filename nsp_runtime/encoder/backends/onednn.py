"""The x86 backends: int8 linear layers and bfloat16 attention, on oneDNN."""

import ctypes
import sys
from itertools import count, cycle

import numpy as np
import torch
from torch import Tensor

from nsp_runtime.encoder.backends.base import Layer
from nsp_runtime.encoder.backends.reference import ReferenceBackend
from nsp_runtime.encoder.config import EncoderConfig
from nsp_runtime.runtime.thread_pool import use_idle_cores

# For shorter sequences, compiling bfloat16 kernels for the length takes longer than
# they save.
_MIN_BFLOAT16_TOKEN_COUNT = 96
_SCORE_BLOCK_SIZE = 2**19
_WEIGHT_BLOCK_SIZE = 2**18
_MIN_SCALE = 1e-20
# With AVX-512, packing a weight takes as long as it saves in about 30 calls. The layers
# take turns, so that no batch waits for all of them.
_UNPACKED_CALL_COUNTS = range(4, 20)


class Int8Backend(ReferenceBackend):
    def __init__(
        self, config: EncoderConfig, device: torch.device, dtype: torch.dtype
    ) -> None:
        super().__init__(config, device, dtype)
        self._unpacked_call_counts = cycle(_UNPACKED_CALL_COUNTS)

    def create_linear(self, weight: Tensor, bias: Tensor) -> Layer:
        return Int8Linear(weight, bias, next(self._unpacked_call_counts))


class Int8Bfloat16Backend(Int8Backend):
    def compute_group_attention(self, qkv: Tensor) -> list[Tensor]:
        if qkv.shape[1] < _MIN_BFLOAT16_TOKEN_COUNT:
            return super().compute_group_attention(qkv)
        return [compute_bfloat16_attention(sequence_qkv) for sequence_qkv in qkv]


class Int8Linear:
    """A linear layer with weights quantized per output channel, and inputs per token.

    Integer accumulation is exact, so a token's output is independent of the batch,
    of the thread count and of the weight's layout.
    """

    def __init__(self, weight: Tensor, bias: Tensor, unpacked_call_count: int) -> None:
        """The weight is packed into oneDNN's layout after `unpacked_call_count` calls.

        Packing takes longer than all other loading, and does not pay off in short runs.
        """
        quantized, self._weight_scales, self._weight_row_sums = _quantize_weight(weight)
        self._weight = _transpose_matrix(quantized.to_mkldnn())
        self._call_counter = count()
        self._unpacked_call_count = unpacked_call_count
        self._weight_zero_points = torch.zeros(len(weight), dtype=torch.long)
        self._bias = bias

    def __call__(self, inputs: Tensor) -> Tensor:
        """Return `inputs @ weight.T + bias`. Overwrites `inputs`."""
        if next(self._call_counter) == self._unpacked_call_count:
            self._pack_weight()
        minimum = inputs.amin(1, keepdim=True).clamp_max_(0)
        maximum = inputs.amax(1, keepdim=True).clamp_min_(0)
        # The range spans 254 steps, which leaves one for rounding the zero point to an
        # integer. Zero must be exact, because most GELU outputs are close to it.
        scale = (maximum - minimum).clamp_min_(_MIN_SCALE) / 254
        zero_point = (-minimum / scale).ceil_().clamp_max_(254)
        inputs.div_(scale).add_(zero_point + 0.5)
        # NumPy's cast is vectorized, and six times as fast as torch's.
        quantized = torch.from_numpy(inputs.numpy().astype(np.uint8))
        # The kernel takes one input scale and zero point per tensor, so the per-token
        # values and the bias are applied afterward.
        with use_idle_cores():
            product = self._multiply_inputs(quantized)
        product.addcmul_(zero_point, self._weight_row_sums, value=-1)
        return torch.addcmul(self._bias, product, scale, out=product)

    def _pack_weight(self) -> None:
        # Other threads use the unpacked weight until the assignment.
        self._weight = torch.ops.onednn.qlinear_prepack(
            _transpose_matrix(self._weight).to_dense(), None
        )
        # glibc would keep the unpacked weight's pages in the loading thread's arena.
        if sys.platform == "linux":
            ctypes.CDLL(None).malloc_trim(0)

    def _multiply_inputs(self, quantized_inputs: Tensor) -> Tensor:
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            quantized_inputs,
            1.0,  # input scale
            0,  # input zero point
            self._weight,
            self._weight_scales,
            self._weight_zero_points,
            None,  # bias
            1.0,  # output scale
            0,  # output zero point
            torch.float32,  # output dtype
            "none",  # fused operation
            [],  # its arguments
            "",  # its algorithm
        )
        return product


def compute_bfloat16_attention(qkv: Tensor) -> Tensor:
    """Map one sequence's (tokens, 3, heads, head_size) to (tokens, hidden_size).

    torch's fused attention kernel multiplies with MKL, which does not use AVX-512 on
    AMD processors.
    """
    query, key, value = qkv.permute(1, 2, 0, 3).to(
        torch.bfloat16, memory_format=torch.contiguous_format
    )
    query *= query.shape[-1] ** -0.5
    outputs = torch.empty_like(query)
    # Process as many heads at once as keeps their scores in the CPU cache.
    heads_per_block = max(_SCORE_BLOCK_SIZE // len(qkv) ** 2, 1)
    for start in range(0, len(query), heads_per_block):
        heads = slice(start, start + heads_per_block)
        scores = query[heads] @ key[heads].mT
        # oneDNN's softmax is twice as fast as torch's, layout conversions included.
        weights = scores.to_mkldnn().softmax(-1).to_dense()
        torch.bmm(weights, value[heads], out=outputs[heads])
    return outputs.transpose(0, 1).flatten(1).float()


def _transpose_matrix(matrix: Tensor) -> Tensor:
    """Return a transposed copy of a matrix in the `mkldnn` layout.

    Autograd treats `matrix.t()` as a view, which keeps `matrix` in memory.
    """
    return torch._mkldnn_transpose(matrix, 0, 1)


def _quantize_weight(weight: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Return the int8 weights, and the scale and the dequantized sum of each row."""
    # All blocks share one buffer, which stays in the CPU cache. Allocating full-size
    # temporaries takes longer than the computation.
    row_count = max(_WEIGHT_BLOCK_SIZE // weight.shape[1], 1)
    buffer = weight.new_empty(row_count, weight.shape[1])
    # torch's aligned allocations would fragment the heap.
    quantized = torch.from_numpy(np.empty(weight.shape, np.int8))
    scales, row_sums = weight.new_empty(2, len(weight))
    for start in range(0, len(weight), row_count):
        rows = slice(start, start + row_count)
        block = weight[rows]
        block_buffer = buffer[: len(block)]
        scales[rows] = _compute_weight_scales(block, block_buffer)
        rounded = torch.div(block, scales[rows, None], out=block_buffer).round_()
        quantized[rows], row_sums[rows] = rounded, rounded.sum(1)
    return quantized, scales, row_sums * scales


def _compute_weight_scales(weight: Tensor, buffer: Tensor) -> Tensor:
    """Return each row's scale. Overwrites `buffer`, which has the same shape."""
    # Without VNNI, the kernel adds the products of two adjacent weights in int16, and
    # saturates silently. 255 * 128 fits, so each pair's sum is limited to 128. This
    # keeps half a bit more than 7-bit weights, and gives equal results on every CPU.
    max_weight = torch.abs(weight, out=buffer).amax(1)
    pair_sums = buffer.view(2, len(weight), -1)[0]
    torch.add(weight[:, 0::2], weight[:, 1::2], out=pair_sums)
    max_magnitude = torch.maximum(max_weight, pair_sums.abs_().amax(1))
    return (max_magnitude / 127).clamp_min_(_MIN_SCALE)
