"""The task-independent training loop: AdamW, weight averaging and early stopping."""

import hashlib
import logging
import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import batched
from pathlib import Path
from typing import NamedTuple, Protocol

import msgspec
import torch
from torch import Tensor, nn
from torch.optim.lr_scheduler import LambdaLR

from nsp_runtime import __version__
from nsp_runtime.errors import InputError
from nsp_runtime.runtime.batching import batch_by_length
from nsp_runtime.training.checkpoint import TrainingCheckpoint
from nsp_runtime.training.config import TrainingConfig

_logger = logging.getLogger(__name__)

_WARMUP_FRACTION = 0.03
_LOSS_DECIMALS = 5


class HasSequence(Protocol):
    @property
    def sequence(self) -> str: ...


class TrainingResult[Network](NamedTuple):
    network: Network
    losses: list[float]
    """Per epoch: the validation loss or, without validation, the training loss."""


def get_checkpoint_path(store_directory: Path | None, *settings: object) -> Path | None:
    """A run resumes only with the same `settings` and the same version of nsp."""
    digest = hashlib.sha256(msgspec.json.encode([__version__, settings])).hexdigest()
    return store_directory and store_directory / f"checkpoint-{digest[:16]}.state"


def create_batches[Example: HasSequence](
    examples: Sequence[Example], config: TrainingConfig
) -> list[Sequence[Example]]:
    if config.batch_size:
        return list(batched(examples, config.batch_size))
    lengths = [len(example.sequence) for example in examples]
    return [
        [examples[index] for index in batch]
        for batch in batch_by_length(lengths, config.batch_residues)
    ]


@dataclass(frozen=True)
class Trainer[Network: nn.Module, Example: HasSequence]:
    config: TrainingConfig
    create_network: Callable[[], Network]
    compute_loss: Callable[[Network, Sequence[Example]], Tensor]

    def train_network(
        self,
        examples: Sequence[Example],
        checkpoint_path: Path | None = None,
        compute_validation_loss: Callable[[Network], float] | None = None,
    ) -> TrainingResult[Network]:
        """Return the best epoch's network or, without validation, the last epoch's."""
        config = self.config
        torch.manual_seed(config.seed)
        network = self.create_network()
        optimizer = torch.optim.AdamW(
            network.parameters(),
            config.learning_rate,
            betas=(0.9, 0.99),
            weight_decay=config.weight_decay,
            fused=True,
        )
        checkpoint = TrainingCheckpoint(network, optimizer, checkpoint_path)
        for epoch in range(len(checkpoint.losses), config.epochs):
            if compute_validation_loss and (
                checkpoint.epochs_since_best >= config.patience
            ):
                break
            is_averaged = epoch >= config.epochs - config.averaged_epochs
            average = checkpoint.average if is_averaged else None
            loss = self._train_epoch(network, optimizer, average, examples, epoch)
            candidate = checkpoint.average.module if is_averaged else network
            if compute_validation_loss:
                loss = compute_validation_loss(candidate.eval())  # type: ignore[arg-type]
            _logger.info("epoch %d: loss %.4f", epoch + 1, loss)
            if not math.isfinite(loss):
                raise InputError(
                    f"training diverged with learning rate {config.learning_rate}; "
                    "lower --learning-rate"
                )
            checkpoint.losses.append(round(loss, _LOSS_DECIMALS))
            if not compute_validation_loss or checkpoint.epochs_since_best == 0:
                checkpoint.best.load_state_dict(candidate.state_dict())
            checkpoint.save_state()
        return TrainingResult(checkpoint.best.eval(), checkpoint.losses)

    def _train_epoch(
        self,
        network: Network,
        optimizer: torch.optim.Optimizer,
        average: torch.optim.swa_utils.AveragedModel | None,
        examples: Sequence[Example],
        epoch: int,
    ) -> float:
        config = self.config
        # Seeded per epoch, so that a resumed run equals an uninterrupted one.
        rng = random.Random(f"{config.seed} {epoch}")
        torch.manual_seed(rng.getrandbits(32))
        batches = create_batches(rng.sample(examples, len(examples)), config)
        rng.shuffle(batches)

        def compute_rate_factor(step: int) -> float:
            progress = (epoch + (step + 0.5) / len(batches)) / config.epochs
            factor = min(progress / _WARMUP_FRACTION, 1 - progress)
            return factor if config.schedule == "linear" else 1

        scheduler = LambdaLR(optimizer, compute_rate_factor)
        network.train()
        losses = []
        for batch in batches:
            optimizer.zero_grad()
            loss = self.compute_loss(network, batch)
            torch.autograd.backward(loss)
            if config.max_gradient_norm:
                nn.utils.clip_grad_norm_(network.parameters(), config.max_gradient_norm)
            optimizer.step()
            scheduler.step()
            if average:
                average.update_parameters(network)
            losses.append(loss.detach())
        return torch.stack(losses).mean().item()
