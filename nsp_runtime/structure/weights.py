"""The structure head's manifest entry and weights file."""

from functools import partial
from pathlib import Path
from typing import Any

import torch

from nsp_runtime.models.directory import ModelDirectory
from nsp_runtime.models.manifest import HeadEntry
from nsp_runtime.models.weights import load_head_weights, write_head_weights
from nsp_runtime.structure.head import StructureHead
from nsp_runtime.structure.spec import STRUCTURE_SPEC
from nsp_runtime.tasks.residue_head.config import HeadConfig


class StructureEntry(HeadEntry, frozen=True, kw_only=True):
    head: HeadConfig
    training: dict[str, Any]
    """The training configuration, data and losses. Prediction does not read it."""


def load_structure_head(model: ModelDirectory) -> StructureHead:
    entry = model.get_head_entry(STRUCTURE_SPEC.name, StructureEntry)
    return load_head_weights(
        model, STRUCTURE_SPEC.name, partial(StructureHead, entry.head)
    )


def write_structure_head(
    model_directory: Path,
    head: StructureHead,
    config: HeadConfig,
    training: dict[str, Any],
    dtype: torch.dtype = torch.float16,
) -> StructureEntry:
    sha256 = write_head_weights(model_directory, STRUCTURE_SPEC.name, head, dtype)
    return StructureEntry(sha256=sha256, head=config, training=training)
