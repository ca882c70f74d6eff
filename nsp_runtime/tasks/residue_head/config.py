"""The architecture of a per-residue head."""

from typing import Literal

from msgspec import Struct, field
from msgspec.structs import replace


class HeadConfig(Struct, frozen=True, forbid_unknown_fields=True):
    projection_size: int | None = field(name="projection")
    """The size that standardized hidden states are projected to, if any."""
    kernel_sizes: tuple[int, ...] = field(name="kernels")
    channel_count: int = field(name="channels")
    hidden_size: int = field(name="hidden")
    """The size of one LSTM direction, or of a transformer's feed-forward layer."""
    layer_count: int = field(name="depth")
    """The number of sequence layers. With 0, the head is purely convolutional."""
    dropout: float
    layer_type: Literal["lstm", "transformer"] = field(name="encoder", default="lstm")
    separate_q3: bool = False
    """Structure heads: Q3 has its own outputs, as in NetSurfP, instead of Q8 sums."""
    conditional_on_order: bool = False
    """Structure heads: Q3 and Q8 are conditional on the residue being ordered."""


_NARROW = HeadConfig(256, (5, 13), 64, 160, 2, dropout=0.2, conditional_on_order=True)
_CNN_TRANSFORMER = replace(_NARROW, layer_type="transformer", hidden_size=512)

HEAD_PRESETS = {
    "narrow": _NARROW,
    "small": HeadConfig(
        128, (5, 13), 32, 96, 2, dropout=0.1, conditional_on_order=True
    ),
    "paper": HeadConfig(None, (129, 257), 32, 1024, 2, dropout=0.5, separate_q3=True),
    "cnn-transformer": _CNN_TRANSFORMER,
    "transformer": replace(_CNN_TRANSFORMER, kernel_sizes=()),
}
