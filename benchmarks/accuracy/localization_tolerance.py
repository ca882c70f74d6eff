"""Tolerance check of `--precision auto` against `exact` for localization.

python -m benchmarks.accuracy.localization_tolerance splits.tsv.gz --store embeddings

The exit status is 1 if too few predictions are equal in any domain.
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
from nsp_runtime.localization.config import LocalizationConfig
from nsp_runtime.runtime.config import RuntimeConfig
from nsp_runtime.training.localization.dataset import group_by_domain
from nsp_runtime.training.localization.evaluate import (
    predict_labeled_proteins,
    read_split,
)

PROTEINS_PER_DOMAIN = 200
MIN_CLASS_AGREEMENT = 0.97


@click.command(help=__doc__)
@click.argument("table", type=EXISTING_FILE)
@store_option
@model_option
@runtime_options
def main(table: Path, store: Path | None, model: str, settings: RuntimeConfig) -> None:
    calibration_proteins = read_split(table, "calibration", None)
    agreements = []
    for domain, proteins in group_by_domain(calibration_proteins).items():
        classes = []
        for config in (settings, replace(settings, precision="exact")):
            predictions = predict_labeled_proteins(
                proteins[:PROTEINS_PER_DOMAIN],
                # Hits are independent of the precision, and would mask differences.
                LocalizationConfig(domain, "denovo"),
                model,
                config,
                store,
            )
            classes.append(np.array([result.localization for result in predictions]))
        is_equal = classes[0] == classes[1]
        agreements.append(float(is_equal.mean()))
        print(
            f"{domain}: {agreements[-1]:.1%} of {len(is_equal)} predictions are equal"
        )
    sys.exit(min(agreements) < MIN_CLASS_AGREEMENT)


if __name__ == "__main__":
    main()
