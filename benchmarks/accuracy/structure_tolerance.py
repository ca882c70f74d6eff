"""Tolerance check of `--precision auto` against `exact` for structure prediction.

python -m benchmarks.accuracy.structure_tolerance VALID.jsonl.gz

The exit status is 1 if a tolerance is exceeded.
"""

import sys
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from nsp_runtime.cli.options import (
    EXISTING_FILE,
    model_option,
    runtime_options,
    store_option,
)
from nsp_runtime.runtime.config import RuntimeConfig
from nsp_runtime.runtime.device import ExecutionContext
from nsp_runtime.sequences.alphabet import encode_ascii
from nsp_runtime.training.structure.dataset import read_examples
from nsp_runtime.training.structure.evaluate import predict_examples
from nsp_runtime.training.structure.metrics import Scorer

CHAIN_COUNT = 200
TOLERANCES = {"q3": 0.3, "q8": 0.3, "rsa_r": 0.003}
MIN_Q3_AGREEMENT = 0.98


def is_within_tolerance(
    validation_path: Path,
    model_name: str,
    config: RuntimeConfig,
    store: Path | None = None,
) -> bool:
    """Compare `config` with `exact` on the first CHAIN_COUNT chains; print both."""
    examples = read_examples(validation_path)[:CHAIN_COUNT]
    labels = [example.labels for example in examples]
    scores, q3_labels = [], []
    for run_config in (config, replace(config, precision="exact")):
        context = ExecutionContext.from_config(run_config)
        predictions = predict_examples(model_name, run_config, examples, store)
        all_scores = Scorer(predictions, labels).compute_pooled()
        checked_scores = {name: all_scores[name] for name in TOLERANCES}
        print(context.compute_mode, checked_scores)
        scores.append(np.array(list(checked_scores.values()), float))
        q3_labels.append(encode_ascii("".join(result.q3 for result in predictions)))

    agreement = np.mean(q3_labels[0] == q3_labels[1])
    has_close_scores = all(abs(scores[0] - scores[1]) <= list(TOLERANCES.values()))
    has_passed = bool(has_close_scores and agreement >= MIN_Q3_AGREEMENT)
    print(f"equal Q3 labels: {agreement:.2%}")
    print(f"tolerance check {'passed' if has_passed else 'failed'}")
    return has_passed


@click.command(help=__doc__)
@click.argument("validation_path", type=EXISTING_FILE)
@model_option
@store_option
@runtime_options
def main(
    validation_path: Path, model: str, store: Path | None, settings: RuntimeConfig
) -> None:
    sys.exit(not is_within_tolerance(validation_path, model, settings, store))


if __name__ == "__main__":
    main()
