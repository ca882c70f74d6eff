"""`nsp evaluate topology`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from nsp_runtime.runtime.config import RuntimeConfig
from nsp_runtime.topology.prediction import TopologyPrediction
from nsp_runtime.topology.spec import TOPOLOGY_SPEC
from nsp_runtime.training.evaluation import create_predictor, predict_sequences
from nsp_runtime.training.topology.dataset import (
    TopologyExample,
    read_topology_examples,
)
from nsp_runtime.training.topology.metrics import compute_topology_metrics


def evaluate_tables(
    paths: Sequence[Path],
    model_name: str,
    config: RuntimeConfig,
    store_directory: Path | None,
    is_out_of_fold: bool,
) -> Iterator[dict[str, Any]]:
    tables = [read_topology_examples(path) for path in paths]
    with create_predictor(model_name, config, store_directory) as predictor:
        for path, examples in zip(paths, tables, strict=True):
            pairs: list[tuple[TopologyExample, TopologyPrediction]] = []
            for fold in {e.fold for e in examples} if is_out_of_fold else [None]:
                members = [e for e in examples if fold in (None, e.fold)]
                predictions = predict_sequences(
                    predictor,
                    [example.sequence for example in members],
                    TOPOLOGY_SPEC.name,
                    {"fold": fold},
                )
                pairs += zip(members, predictions, strict=True)
            yield {"data": path.name} | compute_topology_metrics(pairs)
