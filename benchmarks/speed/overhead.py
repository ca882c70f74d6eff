"""CPU time of everything but the encoder, the heads and the search, from FASTA to TSV.

python -m benchmarks.speed.overhead PROTEOME.fasta

This work shares the GIL with the thread that launches GPU kernels. The heads' outputs
are recorded on a sample of the proteome, and replayed in batches of a GPU's size.
"""

from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import click

from benchmarks.sampling import sample_proteins, write_fasta
from benchmarks.speed.recorded_heads import record_heads, replay_heads, run_command
from benchmarks.timing import print_throughput
from nsp_runtime.cli.options import EXISTING_FILE

_RECORDED_PROTEIN_COUNT = 100
_PROTEIN_COUNT = 4000


@click.command(help=__doc__)
@click.argument("proteome", type=EXISTING_FILE)
def main(proteome: Path) -> None:
    recording = record_heads(sample_proteins(proteome, _RECORDED_PROTEIN_COUNT, seed=0))
    proteins = list(recording.generate_proteins(_PROTEIN_COUNT))
    with TemporaryDirectory() as directory, replay_heads(recording, "cuda"):
        input_path = write_fasta(Path(directory, "input.fasta"), proteins)
        for command in ("structure", "localize", "annotate"):
            start = process_time()
            run_command(command, str(input_path), "-o", f"{directory}/{command}")
            print_throughput(command, proteins, process_time() - start)


if __name__ == "__main__":
    main()
