"""One-call functions, each of which creates a `Predictor` for a single input."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypedDict, Unpack

from nsp_runtime.localization.prediction import LocalizationPrediction
from nsp_runtime.pipeline.predictions import Annotation, Predictions
from nsp_runtime.pipeline.predictor import LocalizationArguments, Predictor
from nsp_runtime.runtime.config import Device, Precision
from nsp_runtime.sequences.loading import Source
from nsp_runtime.sequences.records import Notice
from nsp_runtime.structure.prediction import StructurePrediction


class Options(TypedDict, total=False):
    """Arguments of `Predictor`."""

    model: str | Path
    device: Device
    precision: Precision
    threads: int | None
    cache: str | Path | None
    cache_size: float
    strict: bool
    progress: bool
    on_notice: Callable[[Notice], object]


class LocalizationOptions(Options, LocalizationArguments):
    """Arguments of `Predictor` and of `Predictor.localize`."""


def predict_structure(
    source: Source, **options: Unpack[Options]
) -> Predictions[StructurePrediction]:
    """Return an iterator over one structure prediction per protein, in input order.

    See `Predictor` for `source` and `options`. Invalid input raises `InputError`, and
    an unusable model `ModelError`. Each call loads the model; for several calls, use
    a `Predictor`.
    """
    predictor = Predictor(**options)
    return predictor.predict_structure(source).call_on_close(predictor.close)


def localize(
    source: Source, **options: Unpack[LocalizationOptions]
) -> Predictions[LocalizationPrediction]:
    """Like `predict_structure`, for subcellular localization. Requires `organism`."""
    predictor, arguments = _create_predictor(**options)
    return predictor.localize(source, **arguments).call_on_close(predictor.close)


def annotate(
    source: Source, **options: Unpack[LocalizationOptions]
) -> Predictions[Annotation]:
    """Combine `predict_structure` and `localize` in one pass of the encoder."""
    predictor, arguments = _create_predictor(**options)
    return predictor.annotate(source, **arguments).call_on_close(predictor.close)


def _create_predictor(**options: Any) -> tuple[Predictor, dict[str, Any]]:
    """Return a predictor, and those of `options` that are localization arguments."""
    arguments = {
        name: options.pop(name)
        for name in LocalizationArguments.__annotations__
        if name in options
    }
    return Predictor(**options), arguments
