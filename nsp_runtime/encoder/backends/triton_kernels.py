"""Triton kernels for the encoder's memory-bound steps, with one program per token.

All tensors are contiguous. Arithmetic is in float32, whatever their dtype.
"""

import triton
import triton.language as tl


@triton.jit
def add_and_normalize(
    hidden_states: tl.tensor,
    residual: tl.tensor | None,
    outputs: tl.tensor,
    weight: tl.tensor,
    bias: tl.tensor,
    epsilon: tl.constexpr,
    hidden_size: tl.constexpr,
    block_size: tl.constexpr,
) -> None:
    """Add `residual` to `hidden_states` in place, and write their layer norm."""
    channels = tl.arange(0, block_size)
    mask = channels < hidden_size
    offsets = tl.program_id(0) * hidden_size + channels
    values = tl.load(hidden_states + offsets, mask, other=0).to(tl.float32)
    if residual is not None:
        values += tl.load(residual + offsets, mask, other=0)
        tl.store(hidden_states + offsets, values, mask)
    centered = tl.where(mask, values - tl.sum(values) / hidden_size, 0)
    scale = tl.rsqrt(tl.sum(centered * centered) / hidden_size + epsilon)
    normalized = centered * scale * tl.load(weight + channels, mask)
    tl.store(outputs + offsets, normalized + tl.load(bias + channels, mask), mask)


@triton.jit
def rotate_queries_and_keys(
    qkv: tl.tensor,
    position_ids: tl.tensor,
    table: tl.tensor,
    hidden_size: tl.constexpr,
    head_size: tl.constexpr,
    block_size: tl.constexpr,
) -> None:
    """Rotate in place. `table` has (cosine, sine) pairs, `head_size` values a row.

    The grid's second axis divides a token's queries and keys into blocks.
    """
    token = tl.program_id(0)
    channels = tl.program_id(1) * block_size + tl.arange(0, block_size)
    mask = channels < 2 * hidden_size
    pointers = qkv + token * 3 * hidden_size + channels
    values = tl.load(pointers, mask).to(tl.float32)
    rotations = tl.load(
        table + tl.load(position_ids + token) * head_size + channels % head_size
    )
    real, imaginary = tl.split(tl.reshape(values, (block_size // 2, 2)))
    cosine, sine = tl.split(tl.reshape(rotations, (block_size // 2, 2)))
    rotated = tl.interleave(
        real * cosine - imaginary * sine, real * sine + imaginary * cosine
    )
    tl.store(pointers, rotated, mask)
