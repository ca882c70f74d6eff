"""Cross-validation: one network per fold, trained on the other folds."""

import logging
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from msgspec import structs
from torch import nn

from nsp_runtime.errors import InputError
from nsp_runtime.training.trainer import (
    HasSequence,
    Trainer,
    TrainingResult,
    get_checkpoint_path,
)

_logger = logging.getLogger(__name__)

FOLD_COUNT = 5


class HasFold(HasSequence, Protocol):
    @property
    def fold(self) -> int: ...


def parse_fold(text: str, sequence: str) -> int:
    """A row without a fold gets one from its sequence."""
    if not text:
        return zlib.crc32(sequence.encode()) % FOLD_COUNT
    if not text.removesuffix(".0").isdecimal():
        raise ValueError(f"invalid fold {text!r}; expected an integer from 0")
    return int(float(text))


def train_fold_networks[Network: nn.Module, Example: HasFold](
    trainer: Trainer[Network, Example],
    examples: Sequence[Example],
    store_directory: Path | None,
    settings: object,
) -> list[TrainingResult[Network]]:
    """No epoch is selected on the held-out fold, so its predictions are unbiased.

    `settings` identifies the run's checkpoints in `store_directory`.
    """
    if len({example.fold for example in examples}) < 2:
        raise InputError("training needs sequences in at least two folds; found fewer")
    paths = [
        get_checkpoint_path(store_directory, settings, k) for k in range(FOLD_COUNT)
    ]
    results = []
    for fold, path in enumerate(paths):
        _logger.info("fold %d", fold)
        config = structs.replace(trainer.config, seed=trainer.config.seed + fold)
        subset = [example for example in examples if example.fold != fold]
        results.append(replace(trainer, config=config).train_network(subset, path))
    for path in filter(None, paths):
        path.unlink()
    return results
