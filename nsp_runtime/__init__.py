"""Protein annotation from sequence alone."""

from importlib import import_module
from typing import TYPE_CHECKING

from nsp_runtime.errors import InputError, ModelError, NspError, ProgramError
from nsp_runtime.sequences.records import Notice, Protein

if TYPE_CHECKING:
    from nsp_runtime.api import annotate, localize, predict_structure
    from nsp_runtime.localization.prediction import LocalizationPrediction
    from nsp_runtime.pipeline.predictions import (
        Annotation,
        Predictions,
        ProteinEmbedding,
    )
    from nsp_runtime.pipeline.predictor import Predictor
    from nsp_runtime.structure.prediction import StructurePrediction

__version__ = "0.2.0"
__all__ = [
    "Annotation",
    "InputError",
    "LocalizationPrediction",
    "ModelError",
    "Notice",
    "NspError",
    "Predictions",
    "Predictor",
    "ProgramError",
    "Protein",
    "ProteinEmbedding",
    "StructurePrediction",
    "annotate",
    "localize",
    "predict_structure",
]

# Imported on first access, because importing torch would delay `nsp --help` by seconds.
_LAZY_MODULES = {
    "Annotation": "nsp_runtime.pipeline.predictions",
    "LocalizationPrediction": "nsp_runtime.localization.prediction",
    "Predictions": "nsp_runtime.pipeline.predictions",
    "Predictor": "nsp_runtime.pipeline.predictor",
    "ProteinEmbedding": "nsp_runtime.pipeline.predictions",
    "StructurePrediction": "nsp_runtime.structure.prediction",
    "annotate": "nsp_runtime.api",
    "localize": "nsp_runtime.api",
    "predict_structure": "nsp_runtime.api",
}


def __getattr__(name: str) -> object:
    if name not in _LAZY_MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LAZY_MODULES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
