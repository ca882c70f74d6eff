"""CPU time and peak memory of each job, for an input and for ten times as much.

python -m benchmarks.speed.scaling PROTEOME.fasta

The heads' outputs are replayed, so neither the encoder nor the search is included.
Each job has its own process, and its time excludes imports.
"""

import multiprocessing
import resource
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from itertools import batched
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import click
from Bio import SeqIO
from Bio.Seq import Seq
from Bio.SeqFeature import SeqFeature, SimpleLocation
from Bio.SeqRecord import SeqRecord

from benchmarks.sampling import sample_proteins, write_fasta
from benchmarks.speed.recorded_heads import (
    Recording,
    record_heads,
    replay_heads,
    run_command,
)
from nsp_runtime import Protein
from nsp_runtime.cli.options import EXISTING_FILE, POSITIVE

_RECORDED_PROTEIN_COUNT = 50
_GENES_PER_CONTIG = 50
_SIZE_FACTOR, _MAX_TIME_FACTOR, _MAX_MEMORY_FACTOR = 10, 11, 1.2
_JOBS = (
    "structure input.fasta -o structure",
    "structure input.fasta -o archive --format archive",
    "annotate input.fasta -o annotate --format tsv,json,csv2,csv3,netsurfp,gff3,tmhmm",
    "localize input.fasta -o localize --format tsv,loctree,go,deeploc",
    "localize input.gbk -o genome --format genome",
    "split input.fasta -o split",
    "merge annotate -o merge",
    "extract structure/residues.tsv -o extract.fasta --region disordered",
    "compare localize/localization.tsv -o compare.tsv",
)


@click.command(help=__doc__)
@click.argument("proteome", type=EXISTING_FILE)
@click.option(
    "--proteins",
    "protein_count",
    type=POSITIVE,
    default=200,
    help="Size of the smaller input.",
)
def main(proteome: Path, protein_count: int) -> None:
    sample_size = min(protein_count, _RECORDED_PROTEIN_COUNT)
    recording = record_heads(sample_proteins(proteome, sample_size, seed=0))
    multiprocessing.set_forkserver_preload(["benchmarks.speed.recorded_heads"])
    context = multiprocessing.get_context("forkserver")
    failure_count = 0
    with (
        TemporaryDirectory() as root,
        ProcessPoolExecutor(1, context, max_tasks_per_child=1) as executor,
    ):
        directories = [
            _write_inputs(Path(root, str(n)), list(recording.generate_proteins(n)))
            for n in (protein_count, _SIZE_FACTOR * protein_count)
        ]
        for job in _JOBS:
            (small_time, small_memory), (time, memory) = (
                executor.submit(_measure_job, job, directory, recording).result()
                for directory in directories
            )
            failure_count += (
                time > _MAX_TIME_FACTOR * small_time
                or memory > _MAX_MEMORY_FACTOR * small_memory
            )
            print(
                f"{job}: {time:.2f} s ({time / small_time:.1f}x), "
                f"{memory:.0f} MB ({memory / small_memory:.2f}x)",
                flush=True,
            )
    if failure_count:
        raise click.ClickException(
            f"{failure_count} jobs exceed {_MAX_TIME_FACTOR}x the time or "
            f"{_MAX_MEMORY_FACTOR}x the memory"
        )


def _measure_job(
    job: str, directory: Path, recording: Recording
) -> tuple[float, float]:
    """Return the CPU seconds and the peak megabytes."""
    with chdir(directory), replay_heads(recording, "cpu"):
        start = process_time()
        run_command(*job.split())
        seconds = process_time() - start
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3


def _write_inputs(directory: Path, proteins: Sequence[Protein]) -> Path:
    directory.mkdir()
    write_fasta(directory / "input.fasta", proteins)
    contigs = map(_create_contig, enumerate(batched(proteins, _GENES_PER_CONTIG)))
    SeqIO.write(contigs, directory / "input.gbk", "genbank")
    return directory


def _create_contig(numbered_proteins: tuple[int, Iterable[Protein]]) -> SeqRecord:
    number, proteins = numbered_proteins
    features, end = [], 0
    for index, protein in enumerate(proteins):
        start, end = end, end + 3 * len(protein.sequence) + 3
        qualifiers = {
            "locus_tag": [f"g{number}_{index}"],
            "translation": [protein.sequence],
        }
        location = SimpleLocation(start, end, strand=1)
        features.append(SeqFeature(location, "CDS", qualifiers=qualifiers))
    return SeqRecord(
        Seq("N" * end),
        id=f"contig{number}",
        features=features,
        annotations={"molecule_type": "DNA"},
    )


if __name__ == "__main__":
    main()
