"""Random samples of a proteome, as benchmark input."""

import random
from collections.abc import Iterable, Sequence
from pathlib import Path

from nsp_runtime import Protein
from nsp_runtime.sequences.loading import load_sequences


def sample_proteins(proteome: Path, count: int | None, seed: int) -> list[Protein]:
    """Return up to `count` proteins in random order, or all if `count` is None.

    The sequences are distinct, so that deduplication does not inflate throughput.
    """
    with load_sequences(proteome) as database:
        by_sequence = {
            protein.sequence: protein for protein in database.iter_proteins()
        }
    proteins = list(by_sequence.values())
    sample_size = len(proteins) if count is None else min(count, len(proteins))
    return random.Random(seed).sample(proteins, sample_size)


def count_residues(proteins: Iterable[Protein]) -> int:
    return sum(len(protein.sequence) for protein in proteins)


def describe_sample(proteins: Sequence[Protein]) -> str:
    return f"{len(proteins):,} proteins, {count_residues(proteins):,} residues"


def write_fasta(path: Path, proteins: Iterable[Protein]) -> Path:
    path.write_text("".join(protein.fasta for protein in proteins), encoding="utf-8")
    return path
