"""CPU time of localization, compared with PSORTb and with `nsp structure`.

python -m benchmarks.speed.localization ecoli.fasta.gz

It times complete commands on a random sample of a Gram-negative proteome. Debian's
`psortb` requires `ncbi-blast+-legacy` and a rebuilt index: run `makeblastdb -in
sclblast -dbtype prot` in its directory conf/analysis/sclblast/gramneg.
"""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.sampling import describe_sample, sample_proteins, write_fasta
from benchmarks.timing import NSP_COMMAND, get_cpu_seconds, measure_process
from nsp_runtime import Protein
from nsp_runtime.cli.options import EXISTING_FILE
from nsp_runtime.localization.loctree.model import ProfileSvms
from nsp_runtime.localization.loctree.profile_kernel import KERNELS
from nsp_runtime.localization.reference.database import ReferenceDatabase
from nsp_runtime.localization.search.psiblast import start_psiblast
from nsp_runtime.localization.svm import HierarchicalSvm


def time_loctree2_svms(proteins: Sequence[Protein]) -> float:
    """Return the CPU seconds of the profile SVMs, excluding PSI-BLAST."""
    entries = ReferenceDatabase.from_directory().read_entries("bacteria")
    with start_psiblast(entries, None) as psiblast:
        profiles = [psiblast.search(protein.sequence).profile for protein in proteins]
    start = get_cpu_seconds()
    bundled_svms = ProfileSvms.from_directory(None)
    svm = HierarchicalSvm.from_file(
        bundled_svms.weights, "bacteria", bundled_svms.index.trees["bacteria"]
    )
    for profile in profiles:
        svm.compute_log_odds(KERNELS["bacteria"].compute_features(profile))
    return get_cpu_seconds() - start


@click.command(help=__doc__)
@click.argument("proteome", type=EXISTING_FILE)
@click.option("--proteins", "protein_count", default=100)
@click.option("--model", default="fast")
@click.option("--seed", default=0)
@click.option(
    "--peers/--no-peers", default=True, help="Include PSORTb and the LocTree methods."
)
def main(
    proteome: Path, protein_count: int, model: str, seed: int, peers: bool
) -> None:
    proteins = sample_proteins(proteome, protein_count, seed)
    print(describe_sample(proteins))

    def print_cpu_time(label: str, seconds: float) -> None:
        seconds_per_protein = seconds / len(proteins)
        print(f"{label}: {seconds_per_protein:.3f} CPU seconds per protein", flush=True)

    with TemporaryDirectory() as directory:
        input_path = write_fasta(Path(directory, "sample.fasta"), proteins)

        def time_nsp(*arguments: str) -> float:
            options = ["--model", model, "-o", directory, "--force"]
            usage = measure_process(*NSP_COMMAND, *arguments, input_path, *options)
            return usage.cpu_seconds

        organism = "--organism=gram-negative"
        print_cpu_time(f"structure, {model}", time_nsp("structure"))
        print_cpu_time(f"annotate, {model}", time_nsp("annotate", organism))
        print_cpu_time(f"localize, {model}", time_nsp("localize", organism))
        if peers:
            usage = measure_process("psort", "-n", "-o", "terse", input_path)
            print_cpu_time("PSORTb", usage.cpu_seconds)
            for method in ("homology", "loctree3"):
                seconds = time_nsp("localize", organism, "--method", method)
                print_cpu_time(method, seconds)
            print_cpu_time("loctree2, given profiles", time_loctree2_svms(proteins))


if __name__ == "__main__":
    main()
