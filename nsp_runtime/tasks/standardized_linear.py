"""The first layer of a head, which reads the wide hidden states only once."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from nsp_runtime.runtime.compute_mode import is_kernel_fusion_enabled


def apply_standardized_linear(
    inputs: Tensor, norm: nn.BatchNorm1d, linear: nn.Linear
) -> Tensor:
    """Return `linear(norm(inputs))` in evaluation mode, for a non-affine `norm`.

    With fused GPU kernels, the product has the precision of `inputs`.
    """
    assert norm.running_mean is not None
    assert norm.running_var is not None
    is_fused = inputs.is_cuda and is_kernel_fusion_enabled()
    dtype = inputs.dtype if is_fused else linear.weight.dtype
    weight = (linear.weight * torch.rsqrt(norm.running_var + norm.eps)).to(dtype)
    bias = linear.bias - weight.to(linear.weight) @ norm.running_mean
    return functional.linear(inputs.to(dtype), weight, bias.to(dtype)).to(bias)
