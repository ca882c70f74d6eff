"""A GPU backend with one kernel for each step between two matrix products."""

import torch
import triton
from torch import Tensor

from nsp_runtime.encoder.backends import triton_kernels
from nsp_runtime.encoder.backends.base import Layer, ResidualNorm
from nsp_runtime.encoder.backends.cuda import CudaBackend
from nsp_runtime.encoder.config import EncoderConfig
from nsp_runtime.encoder.packed_batch import PackedBatch

_ROTARY_BLOCK_SIZE = 512


class FusedBackend(CudaBackend):
    def __init__(
        self, config: EncoderConfig, device: torch.device, dtype: torch.dtype
    ) -> None:
        """Compile and run one kernel, so that an unusable Triton fails here."""
        super().__init__(config, device, dtype)
        row = torch.ones(1, config.hidden_size, device=device, dtype=dtype)
        self.create_layer_norm(row[0], row[0])(row.clone(), row)

    def create_gelu_linear(self, weight: Tensor, bias: Tensor) -> Layer:
        weight, bias = weight.to(self.dtype).T, bias.to(self.dtype)
        # cuBLAS applies the bias and the GELU to the product's float32 accumulators.
        # Its tanh approximation is within 0.0005 of the exact function.
        return lambda inputs: torch._addmm_activation(
            bias, inputs, weight, use_gelu=True
        )

    def create_layer_norm(self, weight: Tensor, bias: Tensor) -> ResidualNorm:
        weight, bias = weight.to(self.dtype), bias.to(self.dtype)
        hidden_size = self.config.hidden_size

        def add_and_normalize(hidden_states: Tensor, residual: Tensor | None) -> Tensor:
            outputs = torch.empty_like(hidden_states)
            triton_kernels.add_and_normalize[(len(hidden_states),)](
                hidden_states,
                residual,
                outputs,
                weight,
                bias,
                self.config.norm_epsilon,
                hidden_size,
                block_size=triton.next_power_of_2(hidden_size),
                enable_fp_fusion=True,
            )
            return outputs

        return add_and_normalize

    def create_rotary_embedding(self, batch: PackedBatch, table: Tensor) -> Layer:
        config, real_table = self.config, torch.view_as_real(table)
        block_count = triton.cdiv(2 * config.hidden_size, _ROTARY_BLOCK_SIZE)

        def rotate_queries_and_keys(qkv: Tensor) -> Tensor:
            triton_kernels.rotate_queries_and_keys[len(qkv), block_count](
                qkv,
                batch.position_ids,
                real_table,
                config.hidden_size,
                config.head_size,
                _ROTARY_BLOCK_SIZE,
                num_warps=2,
                enable_fp_fusion=True,
            )
            return qkv

        return rotate_queries_and_keys
