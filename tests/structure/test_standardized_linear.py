import pytest
import torch
from torch import nn

from nsp_runtime.tasks.standardized_linear import apply_standardized_linear


@pytest.mark.parametrize("seed", range(3))
def test_folded_layer_matches_norm_followed_by_linear(seed):
    torch.manual_seed(seed)
    inputs = torch.randn(50, 24) * torch.rand(24).mul(6).exp() + 40 * torch.randn(24)
    layers = nn.Sequential(nn.BatchNorm1d(24, affine=False), nn.Linear(24, 7))
    layers(inputs)
    torch.testing.assert_close(
        apply_standardized_linear(inputs, *layers),
        layers.eval()(inputs),
        atol=1e-4,
        rtol=1e-4,
    )
