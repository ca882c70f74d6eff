"""Accuracy of the method `denovo` on a public test set, in that set's classes.

python -m benchmarks.accuracy.public_localization deeploc1.tsv.gz --store embeddings

It also prints the reliability of the method `auto` on the proteins that have no class
in nsp.
"""

import json
import random
from pathlib import Path

import click
import numpy as np

from nsp_runtime.cli.options import (
    DIRECTORY_PATH,
    EXISTING_FILE,
    model_option,
    runtime_options,
)
from nsp_runtime.io.tables import read_rows
from nsp_runtime.localization.config import LocalizationConfig
from nsp_runtime.localization.labels import Organism
from nsp_runtime.runtime.config import RuntimeConfig
from nsp_runtime.training.localization.evaluate import (
    predict_labeled_proteins,
    read_split,
)
from nsp_runtime.training.localization.metrics import compute_metrics

# Each test set's classes, with the name prefixes of the corresponding nsp classes.
DEEPLOC_CLASSES = {
    "Cytoplasm": ("cytoplasm",),
    "Nucleus": ("nucleus",),
    "Extracellular": ("secreted",),
    "Cell.membrane": ("plasma membrane",),
    "Mitochondrion": ("mitochondrion",),
    "Plastid": ("chloroplast", "plastid"),
    "Endoplasmic.reticulum": ("endoplasmic reticulum",),
    "Golgi.apparatus": ("golgi",),
    "Lysosome/Vacuole": ("vacuole",),
    "Peroxisome": ("peroxisome",),
}
DEEPLOCPRO_CLASSES = {
    "Cytoplasmic": ("cytoplasm",),
    "CYtoplasmicMembrane": ("inner membrane", "plasma membrane"),
    "Periplasmic": ("periplasm",),
    "OuterMembrane": ("outer membrane",),
    "Extracellular": ("secreted", "fimbrium"),
}
CLASS_PREFIXES = DEEPLOC_CLASSES | DEEPLOCPRO_CLASSES
GRAM_ORGANISMS: dict[str, Organism] = {
    "negative": "gram-negative",
    "positive": "gram-positive",
}


@click.command(help=__doc__)
@click.argument("table", type=EXISTING_FILE)
@click.option("--store", type=DIRECTORY_PATH, required=True)
@click.option(
    "--sample", "sample_size", type=click.IntRange(1), help="Score a random sample."
)
@model_option
@runtime_options
def main(
    table: Path,
    store: Path,
    sample_size: int | None,
    model: str,
    settings: RuntimeConfig,
) -> None:
    source_classes, gram_stains = {}, {}
    for line_number, row in read_rows(table):
        label, _, gram_stains[line_number] = row["source_label"].partition("|")
        source_classes[line_number] = label.partition("-")[0]
    proteins = [
        protein._replace(
            organism=GRAM_ORGANISMS.get(gram_stains[protein.line], protein.domain)
        )
        for protein in read_split(table, "test", None)
    ]
    random.Random(0).shuffle(proteins)
    proteins = proteins[:sample_size]

    # predict_labeled_proteins replaces the organism with that of each protein.
    config = LocalizationConfig("eukaryota", "denovo")
    predictions = predict_labeled_proteins(proteins, config, model, settings, store)
    prefixes = [
        CLASS_PREFIXES.get(source_classes[protein.line], ()) for protein in proteins
    ]
    is_correct = np.array(
        [
            prediction.localization.startswith(true_prefixes)
            for prediction, true_prefixes in zip(predictions, prefixes, strict=True)
        ]
    )
    print(f"all: {is_correct.mean():.1%} of {len(proteins)}")
    organisms = np.array([protein.organism for protein in proteins])
    for organism in np.unique(organisms):
        print(f"{organism}: {is_correct[organisms == organism].mean():.1%}")

    unlabeled = [protein for protein in proteins if not protein.entry.localization]
    if not unlabeled:
        return
    predictions = predict_labeled_proteins(
        unlabeled, LocalizationConfig("eukaryota"), model, settings, store
    )
    for label in ["all", *sorted({source_classes[item.line] for item in unlabeled})]:
        selected = [
            prediction
            for prediction, protein in zip(predictions, unlabeled, strict=True)
            if label in ("all", source_classes[protein.line])
        ]
        print(label, json.dumps(compute_metrics(selected, [""] * len(selected), [])))


if __name__ == "__main__":
    main()
