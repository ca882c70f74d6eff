"""`nsp evaluate structure`: predict labeled chains and compute NetSurfP's metrics."""

from collections.abc import Iterator, Sequence
from itertools import chain, compress, islice
from pathlib import Path
from typing import Any

import numpy as np

from nsp_runtime.runtime.config import RuntimeConfig
from nsp_runtime.structure.prediction import StructurePrediction
from nsp_runtime.structure.spec import STRUCTURE_SPEC
from nsp_runtime.training.evaluation import (
    create_predictor,
    predict_sequences,
)
from nsp_runtime.training.structure.dataset import read_examples
from nsp_runtime.training.structure.labels import Example
from nsp_runtime.training.structure.metrics import Scorer, compute_disorder_auc

_SCORE_DECIMALS = 4


def evaluate_files(
    paths: Sequence[Path],
    model_name: str,
    config: RuntimeConfig,
    store_directory: Path | None,
) -> Iterator[dict[str, Any]]:
    """Yield the scores of each file in `paths`."""
    datasets = [read_examples(path) for path in paths]
    predictions = iter(
        predict_examples(model_name, config, [*chain(*datasets)], store_directory)
    )
    for path, examples in zip(paths, datasets, strict=True):
        scores = _compute_scores(list(islice(predictions, len(examples))), examples)
        yield {"data": path.name, "chains": len(examples)} | _round_scores(scores)


def predict_examples(
    model: str | Path,
    config: RuntimeConfig,
    examples: Sequence[Example],
    store_directory: Path | None,
) -> list[StructurePrediction]:
    sequences = [example.sequence for example in examples]
    with create_predictor(model, config, store_directory) as predictor:
        return predict_sequences(predictor, sequences, STRUCTURE_SPEC.name, {})


def _compute_scores(
    predictions: Sequence[StructurePrediction], examples: Sequence[Example]
) -> dict[str, Any]:
    labels = [example.labels for example in examples]
    asa_contexts = [example.asa_context for example in examples]
    scores_by_context = {}
    for asa_context in sorted(set(filter(None, asa_contexts))):
        is_selected = [name == asa_context for name in asa_contexts]
        selected_labels = list(compress(labels, is_selected))
        scores = Scorer(
            list(compress(predictions, is_selected)), selected_labels
        ).compute_pooled()
        scores_by_context[asa_context] = {
            "chains": len(selected_labels),
            "residues": sum(
                int(np.isfinite(chain_labels.asa).sum())
                for chain_labels in selected_labels
            ),
            "rsa_r": scores["rsa_r"],
            "asa_r": scores["asa_r"],
        }
    scorer = Scorer(predictions, labels)
    return scorer.compute_pooled() | {
        "intervals": scorer.compute_intervals(),
        "batch_averaged": scorer.compute_batch_averaged(),
        "by_asa_context": scores_by_context,
        "disorder_auc": compute_disorder_auc(predictions, labels),
    }


def _round_scores(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _round_scores(score) for name, score in value.items()}
    if isinstance(value, list):
        return [_round_scores(score) for score in value]
    return value and round(value, _SCORE_DECIMALS)
