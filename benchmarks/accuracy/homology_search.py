"""Accuracy and CPU time of the default homology search, compared with PSI-BLAST.

python -m benchmarks.accuracy.homology_search splits.tsv.gz

Each protein is assigned the class of its hit with the highest sequence identity.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

import click

from benchmarks.timing import get_cpu_seconds
from nsp_runtime.cli.options import EXISTING_FILE
from nsp_runtime.localization.hits import Hit, select_highest_identity_hit
from nsp_runtime.localization.reference.database import ReferenceDatabase
from nsp_runtime.localization.reference.labeled_proteins import LabeledProtein
from nsp_runtime.localization.search.homology_search import HomologySearch
from nsp_runtime.localization.search.psiblast import start_psiblast
from nsp_runtime.training.localization.dataset import exclude_self_hits, group_by_domain
from nsp_runtime.training.localization.evaluate import read_split


def evaluate_search(
    name: str,
    search: Callable[[str], Sequence[Hit]],
    proteins: Sequence[LabeledProtein],
) -> None:
    start, hit_count, correct_count = get_cpu_seconds(), 0, 0
    for protein in proteins:
        hits = exclude_self_hits(search(protein.entry.sequence), protein)
        if hit := select_highest_identity_hit(hits):
            hit_count += 1
            correct_count += hit.localization == protein.entry.localization
    seconds = (get_cpu_seconds() - start) / len(proteins)
    print(
        f"{proteins[0].domain}, {name}: {len(proteins)} proteins, {hit_count} with a "
        f"hit, {correct_count} correct, {seconds:.3f} CPU seconds per protein",
        flush=True,
    )


@click.command(help=__doc__)
@click.argument("table", type=EXISTING_FILE)
@click.option("--split", default="calibration")
@click.option("--peers/--no-peers", default=True, help="Include PSI-BLAST.")
def main(table: Path, split: str, peers: bool) -> None:
    for domain, proteins in group_by_domain(read_split(table, split, None)).items():
        entries = ReferenceDatabase.from_directory().read_entries(domain)
        evaluate_search("default", HomologySearch(entries).search, proteins)
        if not peers:
            continue
        with start_psiblast(entries, None) as psiblast:
            evaluate_search(
                "PSI-BLAST", lambda sequence: psiblast.search(sequence).hits, proteins
            )


if __name__ == "__main__":
    main()
