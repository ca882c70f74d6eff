"""The settings of a training run."""

from collections.abc import Mapping
from typing import Any, Literal

from msgspec import Struct, field
from msgspec.structs import replace


class TrainingConfig(Struct, frozen=True, forbid_unknown_fields=True):
    epochs: int = 8
    patience: int = 3
    """Stop after this many epochs without a lower validation loss."""
    learning_rate: float = 2e-3
    schedule: Literal["linear", "constant"] = "linear"
    """`linear` warms up to `learning_rate`, then decays to zero at the last step."""
    weight_decay: float = 0.05
    max_gradient_norm: float | None = field(name="gradient_limit", default=10)
    batch_residues: int = 3000
    """The padded size of a batch, whose sequences have similar lengths."""
    batch_size: int | None = field(name="batch_chains", default=None)
    """If set, a batch is this many random sequences and `batch_residues` is unused."""
    averaged_epochs: int = 0
    """The result is the mean of the weights after each step of these last epochs."""
    seed: int = 0


class LossWeights(Struct, frozen=True, forbid_unknown_fields=True):
    q8: float = 1
    q3: float = 5
    disorder: float = 5
    rsa: float = 100
    phi: float = 5
    psi: float = 5


class StructureTrainingConfig(TrainingConfig, frozen=True):
    loss_weights: LossWeights = LossWeights()
    angle_loss: Literal["squared", "distance"] = "distance"
    calibrate: bool = True


TRAINING_PRESETS = {
    "default": StructureTrainingConfig(),
    "paper": StructureTrainingConfig(
        epochs=100,
        learning_rate=5e-4,
        schedule="constant",
        weight_decay=0,
        max_gradient_norm=None,
        batch_size=15,
        angle_loss="squared",
        calibrate=False,
    ),
}


def override_config[Config: Struct](
    config: Config, overrides: Mapping[str, Any]
) -> Config:
    """Return `config` with those `overrides` that are not None."""
    values = {name: value for name, value in overrides.items() if value is not None}
    if "batch_residues" in values:
        values["batch_size"] = None
    return replace(config, **values)
