"""The training loop, on a linear model."""

from typing import NamedTuple

import pytest
import torch
from msgspec.structs import replace
from torch import nn

from nsp_runtime.errors import InputError
from nsp_runtime.training.config import TRAINING_PRESETS, TrainingConfig
from nsp_runtime.training.folds import train_fold_networks
from nsp_runtime.training.trainer import Trainer


class Example(NamedTuple):
    sequence: str
    fold: int


EXAMPLES = [Example("A" * (index + 1), index % 5) for index in range(38)]
CONFIG = TrainingConfig(epochs=3, batch_size=10, learning_rate=0.05)


class RecordingLoss:
    """Records the batch and the weights before each step."""

    def __init__(self, interrupt_at=None):
        self.batches, self.weights, self.interrupt_at = [], [], interrupt_at

    def __call__(self, network, batch):
        if len(self.batches) == self.interrupt_at:
            raise KeyboardInterrupt
        self.batches.append(batch)
        self.weights.append(network.weight.item())
        inputs = torch.tensor([[len(example.sequence) / 38] for example in batch])
        noise = torch.randn_like(inputs)
        return (network(inputs) - 9 * inputs + noise).square().mean()


def create_trainer(config, loss):
    return Trainer(config, lambda: nn.Linear(1, 1), loss)


def test_paper_preset_uses_batches_of_15_and_a_constant_rate():
    weights, batch_sizes = [], []

    def compute_linear_loss(network, batch):
        weights.append(network.weight.item())
        batch_sizes.append(len(batch))
        return network.weight.sum()

    config = replace(TRAINING_PRESETS["paper"], epochs=1)
    create_trainer(config, compute_linear_loss).train_network(EXAMPLES)
    assert sorted(batch_sizes) == [8, 15, 15]
    # Under a constant gradient, Adam's step is the learning rate.
    assert torch.tensor(weights).diff() == pytest.approx([-5e-4] * 2, rel=1e-3)


def test_early_stopping_returns_best_epoch():
    losses, weights = iter([5, 3, 4, 3.5, 1]), []

    def compute_validation_loss(network):
        weights.append(network.weight.item())
        return next(losses)

    trainer = create_trainer(replace(CONFIG, epochs=9, patience=2), RecordingLoss())
    network, history = trainer.train_network(EXAMPLES, None, compute_validation_loss)
    assert history == [5, 3, 4, 3.5]
    assert [network.weight.item() == w for w in weights] == [False, True, False, False]


def test_resumed_training_reproduces_weights(tmp_path):
    config, path = replace(CONFIG, averaged_epochs=2), tmp_path / "checkpoint"
    expected, _ = create_trainer(config, RecordingLoss()).train_network(EXAMPLES)
    with pytest.raises(KeyboardInterrupt):
        create_trainer(config, RecordingLoss(interrupt_at=10)).train_network(
            EXAMPLES, path
        )
    loss = RecordingLoss()
    actual, _ = create_trainer(config, loss).train_network(EXAMPLES, path)
    assert len(loss.batches) == 4
    assert actual.weight.item() == expected.weight.item()


def test_result_is_mean_of_weights_in_averaged_epochs():
    loss = RecordingLoss()
    last, _ = create_trainer(CONFIG, loss).train_network(EXAMPLES)
    weights_after_steps = [*loss.weights[1:], last.weight.item()]
    trainer = create_trainer(replace(CONFIG, averaged_epochs=2), RecordingLoss())
    average, _ = trainer.train_network(EXAMPLES)
    assert average.weight.item() == pytest.approx(sum(weights_after_steps[4:]) / 8)


def test_divergence_is_an_error():
    trainer = create_trainer(
        CONFIG, lambda network, _: network.weight.sum() * torch.nan
    )
    with pytest.raises(InputError, match="lower --learning-rate"):
        trainer.train_network(EXAMPLES)


def test_each_fold_network_is_trained_on_all_other_folds(tmp_path):
    loss = RecordingLoss()
    trainer = create_trainer(replace(CONFIG, epochs=1, batch_size=99), loss)
    train_fold_networks(trainer, EXAMPLES, tmp_path, "settings")
    assert [set(batch) for batch in loss.batches] == [
        {example for example in EXAMPLES if example.fold != fold} for fold in range(5)
    ]
    assert not list(tmp_path.iterdir())
