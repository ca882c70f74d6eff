"""Speed of `--method homology`, compared with `blastp` on the same reference.

python -m benchmarks.speed.homology_search yeast.fasta.gz --organism fungus

It times complete commands on a random sample of the proteome, excluding `makeblastdb`,
and then the search alone on one thread and on `--threads`.
"""

from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import click

from benchmarks.sampling import describe_sample, sample_proteins, write_fasta
from benchmarks.timing import NSP_COMMAND, measure_process
from nsp_runtime.cli.options import EXISTING_FILE
from nsp_runtime.localization.hits import MAX_EVALUE
from nsp_runtime.localization.labels import ORGANISM_DOMAINS, Organism
from nsp_runtime.localization.reference.database import (
    ReferenceDatabase,
    ReferenceEntry,
)
from nsp_runtime.localization.search.homology_search import HomologySearch
from nsp_runtime.runtime.thread_pool import WorkerPool


def time_blastp(input_path: Path, entries: list[ReferenceEntry]) -> float:
    """Return the CPU seconds of `blastp`, with a database next to `input_path`."""
    database = input_path.with_name("reference")
    database.write_text("".join(f">{e.accession}\n{e.sequence}\n" for e in entries))
    measure_process("makeblastdb", "-dbtype", "prot", "-in", database)
    options = ["-evalue", str(MAX_EVALUE), "-outfmt", "6"]
    usage = measure_process("blastp", "-db", database, "-query", input_path, *options)
    return usage.cpu_seconds


def time_search(
    search: HomologySearch, sequences: list[str], thread_count: int
) -> float:
    """Return the wall-clock seconds of searching `sequences`."""
    with WorkerPool(thread_count) as pool:
        start = perf_counter()
        list(pool.map(search.search, sequences))
        return perf_counter() - start


@click.command(help=__doc__)
@click.argument("proteome", type=EXISTING_FILE)
@click.option("--organism", type=click.Choice(list(ORGANISM_DOMAINS)), required=True)
@click.option("--proteins", "protein_count", default=400)
@click.option("--threads", "thread_count", default=2)
@click.option("--seed", default=0)
@click.option("--peers/--no-peers", default=True, help="Include blastp.")
def main(
    proteome: Path,
    organism: Organism,
    protein_count: int,
    thread_count: int,
    seed: int,
    peers: bool,
) -> None:
    proteins = sample_proteins(proteome, protein_count, seed)
    print(describe_sample(proteins))
    sequences = [protein.sequence for protein in proteins]
    entries = ReferenceDatabase.from_directory().read_entries(organism)
    search = HomologySearch(entries)
    search.search(sequences[0])  # Fills the cache of compiled kernels.

    with TemporaryDirectory() as directory:
        input_path = write_fasta(Path(directory, "sample.fasta"), proteins)
        options = [f"--organism={organism}", "--method=homology", "-o", directory]
        usage = measure_process(*NSP_COMMAND, "localize", input_path, *options)
        print(f"nsp localize: {usage.cpu_seconds:.1f} CPU seconds", flush=True)
        if peers:
            seconds = time_blastp(input_path, entries)
            ratio = seconds / usage.cpu_seconds
            print(f"blastp: {seconds:.1f} CPU seconds, {ratio:.1f}x", flush=True)

    serial_seconds = time_search(search, sequences, 1)
    print(
        f"search, 1 thread: {1e3 * serial_seconds / len(proteins):.1f} ms per protein"
    )
    speedup = serial_seconds / time_search(search, sequences, thread_count)
    print(f"search, {thread_count} threads: {speedup:.2f}x")


if __name__ == "__main__":
    main()
