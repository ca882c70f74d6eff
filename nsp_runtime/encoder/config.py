"""The architecture of an encoder, and its entry in a model's manifest."""

from dataclasses import dataclass

from msgspec import Struct


@dataclass(frozen=True)
class EncoderConfig:
    """The hyperparameters that, with the weights, determine an encoder's output."""

    layer_count: int
    hidden_size: int
    attention_head_count: int
    rotary: bool
    """Whether position embeddings are rotary (ESM-2) or learned (ESM-1b)."""
    token_dropout: bool
    norm_epsilon: float = 1e-5

    @property
    def head_size(self) -> int:
        """The number of channels per attention head."""
        return self.hidden_size // self.attention_head_count


class EncoderEntry(Struct, frozen=True):
    """The encoder that a model's heads were trained with."""

    name: str
    sha256: str
    """The checksum of the weights file."""
    layers: tuple[int, ...]
    """The layers whose hidden states are concatenated into an embedding."""
    revision: str | None = None
    """The commit of the Hugging Face repository `name`; None for a local encoder."""
    path: str | None = None
    """The location of a local encoder: absolute, or relative to the model directory."""
    config: EncoderConfig | None = None
    """None in manifests written by release 0.1.0."""
    crc32: int | None = None
    """The CRC-32 of the weights file followed by the text of `sha256`."""


def _create_esm2_config(layer_count: int, hidden_size: int) -> EncoderConfig:
    return EncoderConfig(
        layer_count,
        hidden_size,
        attention_head_count=20,
        rotary=True,
        token_dropout=True,
    )


_ESM2_8M_SHA256 = "24c5fa474c48f3b754b86efe752d5f189d2bcd88190fa2270fc92b2ef3034189"
_ESM2_150M_SHA256 = "c3f1da8aea53bddd32c246c86168c23b9fd72341fb9db9a94436f855f5053566"
_ESM2_650M_SHA256 = "a08adabb949fa67ad3c14b509d04fd60368b35007b0095e3358f81200c4f4db0"

PUBLISHED_CONFIGS = {
    _ESM2_8M_SHA256: _create_esm2_config(layer_count=6, hidden_size=320),
    _ESM2_150M_SHA256: _create_esm2_config(layer_count=30, hidden_size=640),
    _ESM2_650M_SHA256: _create_esm2_config(layer_count=33, hidden_size=1280),
}
"""The configurations of the bundled models' encoders, by the SHA-256 of the weights."""

PUBLISHED_CRC32S = {
    _ESM2_8M_SHA256: 0x4E2FC770,
    _ESM2_150M_SHA256: 0xB15419FF,
    _ESM2_650M_SHA256: 0xFB39B1F6,
}
"""The values of `EncoderEntry.crc32` for the same encoders."""


def get_expected_config(entry: EncoderEntry) -> EncoderConfig | None:
    """Return the configuration that the heads were trained with, if it is known."""
    return entry.config or PUBLISHED_CONFIGS.get(entry.sha256)
