"""The encoder, head and training configuration, from presets or from another model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import msgspec
from msgspec.structs import replace

from nsp_runtime.encoder.loading import ONE_HOT
from nsp_runtime.errors import InputError, ModelError
from nsp_runtime.models.directory import ModelDirectory
from nsp_runtime.structure.spec import STRUCTURE_SPEC
from nsp_runtime.structure.weights import StructureEntry
from nsp_runtime.tasks.residue_head.config import HEAD_PRESETS, HeadConfig
from nsp_runtime.training.config import (
    TRAINING_PRESETS,
    StructureTrainingConfig,
    override_config,
)


@dataclass(frozen=True)
class TrainingSpec:
    encoder_source: str
    revision: str
    layers: Sequence[int]
    head: HeadConfig
    training: StructureTrainingConfig

    @classmethod
    def from_model(cls, name: str) -> Self:
        """Read the settings that the manifest of the model `name` records."""
        model = ModelDirectory.from_name_or_path(name)
        encoder = model.manifest.encoder
        entry = model.get_head_entry(STRUCTURE_SPEC.name, StructureEntry)
        try:
            config = msgspec.convert(entry.training["recipe"], StructureTrainingConfig)
        except (KeyError, msgspec.ValidationError) as error:
            raise ModelError(
                f"--like {name} records no training configuration; use --trunk, --head "
                "and --recipe"
            ) from error
        is_local = encoder.path is not None and encoder.name != ONE_HOT
        return cls(
            encoder_source=str(model.resolve_encoder_path())
            if is_local
            else encoder.name,
            revision=encoder.revision or "main",
            layers=model.get_head_layers(STRUCTURE_SPEC.name),
            head=entry.head,
            training=config,
        )

    @classmethod
    def from_options(
        cls,
        base_model: str | None,
        encoder_source: str | None,
        layers: Sequence[int],
        head_preset: str | None,
        dropout: float | None,
        training_preset: str | None,
        loss_weights: Sequence[tuple[str, float]],
        overrides: Mapping[str, Any],
    ) -> Self:
        """Explicit options take precedence over `base_model`, and it over defaults."""
        if base_model is not None:
            base = cls.from_model(base_model)
        elif encoder_source is not None:
            defaults = HEAD_PRESETS["narrow"], StructureTrainingConfig()
            base = cls(encoder_source, "main", (), *defaults)
        else:
            raise InputError("missing encoder; use --trunk or --like")
        config = TRAINING_PRESETS[training_preset] if training_preset else base.training
        weights = replace(config.loss_weights, **dict(loss_weights))
        head = HEAD_PRESETS[head_preset] if head_preset else base.head
        return cls(
            encoder_source=encoder_source or base.encoder_source,
            revision="main" if encoder_source else base.revision,
            layers=layers or (() if encoder_source else base.layers),
            head=override_config(head, {"dropout": dropout}),
            training=override_config(config, {**overrides, "loss_weights": weights}),
        )
