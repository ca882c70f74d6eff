"""`nsp split`: a FASTA file as chunks of equal residue count."""

import math
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from nsp_runtime.io.atomic import open_atomic_directory
from nsp_runtime.io.text import open_text_output
from nsp_runtime.sequences.database import SequenceDatabase
from nsp_runtime.sequences.loading import load_sequences
from nsp_runtime.sequences.notices import NOTICES_FILE, write_notices
from nsp_runtime.sequences.records import Protein

_MIN_DIGIT_COUNT = 4


def split_fasta(
    source: Path,
    output_directory: Path,
    *,
    chunk_count: int | None,
    residues_per_chunk: int,
    strict: bool,
    force: bool,
) -> int:
    """Return the number of chunks. Ids are unique across all chunks."""
    with load_sequences(source, strict) as database:
        residue_count = database.get_counts()["residues"]
        max_count = chunk_count or math.ceil(residue_count / residues_per_chunk)
        count = len({index for index, _ in _assign_chunks(database, max_count)})
        digit_count = max(len(str(count)), _MIN_DIGIT_COUNT)
        names = [f"chunk_{index + 1:0{digit_count}}.fasta" for index in range(count)]
        with open_atomic_directory(
            output_directory,
            [*names, NOTICES_FILE],
            force,
            owner="split",
            inputs=[source],
            shared_names=[NOTICES_FILE],
        ) as staging_directory:
            chunks = groupby(_assign_chunks(database, max_count), itemgetter(0))
            for name, (_, members) in zip(names, chunks, strict=True):
                with open_text_output(staging_directory / name) as file:
                    file.writelines(protein.fasta for _, protein in members)
            with open_text_output(staging_directory / NOTICES_FILE) as file:
                write_notices(file, database.iter_notices())
    return count


def _assign_chunks(
    database: SequenceDatabase, chunk_count: int
) -> Iterator[tuple[int, Protein]]:
    """Yield each protein after the index of the chunk that contains its midpoint."""
    residue_count, offset = database.get_counts()["residues"], 0
    for protein in database.iter_proteins():
        length = len(protein.sequence)
        yield (2 * offset + length) * chunk_count // (2 * residue_count), protein
        offset += length
