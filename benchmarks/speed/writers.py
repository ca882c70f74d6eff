"""Single-core throughput of each output format.

python -m benchmarks.speed.writers PROTEOME.fasta

A report's time includes its fixed cost, such as drawing the first proteins of a PDF.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import click

from benchmarks.sampling import sample_proteins
from benchmarks.speed.recorded_heads import MODEL, ORGANISM, record_heads, replay_heads
from benchmarks.timing import print_throughput
from nsp_runtime import Predictor, Protein
from nsp_runtime.cli.options import EXISTING_FILE, POSITIVE
from nsp_runtime.pipeline.output import select_formats, write_formats
from nsp_runtime.sequences.loading import load_sequences
from nsp_runtime.sequences.provenance import CdsLocation, Provenance, Segment
from nsp_runtime.task_registry import JOIN_SPECS, REPORT_SPECS, TASK_SPECS

_RECORDED_PROTEIN_COUNT = 50
_CONTIG_LENGTH = 10**9


@click.command(help=__doc__)
@click.argument("proteome", type=EXISTING_FILE)
@click.option("--proteins", "protein_count", type=POSITIVE, default=4000)
def main(proteome: Path, protein_count: int) -> None:
    recording = record_heads(sample_proteins(proteome, _RECORDED_PROTEIN_COUNT, seed=0))
    proteins = list(_add_coordinates(recording.generate_proteins(protein_count)))
    format_names = {*JOIN_SPECS, *REPORT_SPECS}
    format_names.update(*(spec.formats for spec in TASK_SPECS.values()))
    options = {"organism": ORGANISM, "method": "denovo"}
    with (
        replay_heads(recording, "cuda"),
        Predictor(MODEL, device="cpu") as predictor,
        load_sequences(proteins) as database,
    ):
        tasks = predictor.create_tasks({"structure": {}, "localization": options})
        run = predictor.create_run(tasks, database)
        results = list(run.iter_results(progress=False))
        for selected in select_formats(run, format_names):
            with TemporaryDirectory() as directory:
                start = process_time()
                write_formats(run, results, [selected], Path(directory))
                seconds = process_time() - start
            print_throughput(" and ".join(selected.spec.file_names), proteins, seconds)


def _add_coordinates(proteins: Iterator[Protein]) -> Iterator[Protein]:
    end = 0
    for protein in proteins:
        start, end = end + 1, end + 3 * len(protein.sequence) + 3
        location = CdsLocation((Segment(start, end, False, 0),), _CONTIG_LENGTH, False)
        yield replace(protein, provenance=Provenance("", "contig", "", location))


if __name__ == "__main__":
    main()
