"""Secondary structure and disorder of the residues in single-pass membrane helices.

python -m benchmarks.accuracy.membrane_helices tmbed.tsv structure_train.jsonl

Topology is predicted out of fold. The structure head has no folds, so the proteins that
are absent from its training file are also reported separately.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import numpy as np

from nsp_runtime import Predictor, Protein, StructurePrediction
from nsp_runtime.cli.options import (
    EXISTING_FILE,
    model_option,
    runtime_options,
    store_option,
)
from nsp_runtime.runtime.config import RuntimeConfig
from nsp_runtime.sequences.alphabet import encode_ascii
from nsp_runtime.sequences.loading import load_sequences
from nsp_runtime.topology.labels import HELIX
from nsp_runtime.topology.prediction import find_segments
from nsp_runtime.training.evaluation import create_predictor
from nsp_runtime.training.structure.dataset import read_examples
from nsp_runtime.training.topology.dataset import (
    TopologyExample,
    read_topology_examples,
)


def predict_out_of_fold(
    predictor: Predictor, examples: Sequence[TopologyExample]
) -> Iterator[tuple[TopologyExample, StructurePrediction]]:
    for fold in {example.fold for example in examples}:
        members = [example for example in examples if example.fold == fold]
        tasks = predictor.create_tasks({"topology": {"fold": fold}, "structure": {}})
        proteins = [Protein(str(i), "", e.sequence) for i, e in enumerate(members)]
        with load_sequences(proteins) as database:
            results = predictor.create_run(tasks, database).iter_results(progress=False)
            yield from zip(members, (r["structure"] for r in results), strict=True)


@click.command(help=__doc__)
@click.argument("topology_path", type=EXISTING_FILE)
@click.argument("training_path", type=EXISTING_FILE)
@store_option
@model_option
@runtime_options
def main(
    topology_path: Path,
    training_path: Path,
    store: Path | None,
    model: str,
    settings: RuntimeConfig,
) -> None:
    examples = [
        example
        for example in read_topology_examples(topology_path)
        if sum(s.label == HELIX for s in find_segments(example.topology)) == 1
    ]
    trained = {example.sequence for example in read_examples(training_path)}
    outcomes = {}
    with create_predictor(model, settings, store) as predictor:
        for example, result in predict_out_of_fold(predictor, examples):
            is_segment = encode_ascii(example.topology) == ord(HELIX)
            columns = [encode_ascii(result.q3) == ord("H"), result.disorder < 0.5]
            outcomes[example.sequence] = np.column_stack(columns)[is_segment]
    for label, sequences in (("all", outcomes), ("unseen", outcomes.keys() - trained)):
        helix, ordered = np.vstack([outcomes[text] for text in sequences]).mean(0)
        print(
            f"{label}: {len(sequences)} proteins, "
            f"{helix:.1%} helix, {ordered:.1%} not disordered"
        )


if __name__ == "__main__":
    main()
