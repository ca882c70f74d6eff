"""The interface between an encoder and the code that batches its input."""

from collections.abc import Sequence
from typing import Protocol

import torch


class Encoder(Protocol):
    """Maps sequences to embeddings. Instances can be called from several threads."""

    @property
    def output_size(self) -> int:
        """The number of channels of an embedding."""

    @property
    def device(self) -> torch.device:
        """The device of the embeddings."""

    @property
    def token_budget(self) -> int:
        """The maximum number of tokens in a batch of several windows."""

    def encode_batch(self, windows: Sequence[str]) -> list[torch.Tensor]:
        """Return one (residues, output_size) embedding per window."""
