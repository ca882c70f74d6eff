"""The proteins in each part of a merge, and the renaming of repeated ids."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from isal import isal_zlib

from nsp_runtime.errors import InputError
from nsp_runtime.io.temporary_database import TemporaryDatabase
from nsp_runtime.sequences.records import Notice, Protein

# `checksum` covers the protein's records in all files, of which `file` is the latest.
_SCHEMA = "CREATE TABLE proteins (id, part, checksum, file, UNIQUE (id, part))"


@dataclass
class Part:
    """One argument of `nsp merge`: a result file or a run's directory."""

    path: Path
    index: int
    database: TemporaryDatabase
    """Shared by all parts."""
    new_ids: dict[str, str] = field(default_factory=dict)
    file_count: int = 0


class PartFile:
    """One file of a part, which accumulates statistics while it is read."""

    def __init__(self, path: Path, part: Part) -> None:
        self.path, self.part, self.row_count = path, part, 0
        part.file_count += 1
        self._number = part.file_count

    def add_protein(self, protein_id: str, text: str, row_count: int = 1) -> None:
        """Register all rows of one protein, whose content is `text`."""
        cursor = self.part.database.execute_statement(
            "INSERT INTO proteins VALUES (?, ?, ?, ?) ON CONFLICT (id, part) DO UPDATE "
            "SET checksum = checksum + excluded.checksum, file = excluded.file "
            "WHERE file != excluded.file",
            (protein_id, self.part.index, isal_zlib.crc32(text.encode()), self._number),
        )
        if not cursor.rowcount:
            raise InputError(
                f"{self.path} repeats the id {protein_id!r}, or its rows are not "
                "consecutive; merge the unmodified results"
            )
        self.row_count += row_count


@contextmanager
def open_parts(paths: Sequence[Path]) -> Iterator[list[Part]]:
    with closing(TemporaryDatabase("the protein ids", _SCHEMA)) as database:
        yield [Part(path, index, database) for index, path in enumerate(paths)]


def rename_repeated_ids(parts: Sequence[Part]) -> list[Notice]:
    """Fill `new_ids` by the rule of a single run: the second `p` becomes `p_2`."""
    _check_no_duplicate_parts(parts)
    database = parts[0].database
    new_ids: set[str] = set()

    def is_unused(name: str) -> bool:
        rows = database.iter_rows("SELECT 1 FROM proteins WHERE id = ?", (name,))
        return name not in new_ids and not any(rows)

    notices = []
    for protein_id, index, first_index in database.iter_rows(
        "SELECT id, part, first_part FROM proteins JOIN (SELECT id, min(part) AS "
        "first_part FROM proteins GROUP BY id HAVING count(*) > 1) USING (id) "
        "WHERE part > first_part ORDER BY part, proteins.rowid"
    ):
        part, first_part = parts[index], parts[first_index]
        new_id = next(filter(is_unused, (f"{protein_id}_{n}" for n in count(2))))
        new_ids.add(new_id)
        part.new_ids[protein_id] = new_id
        reason = f"{protein_id} of {part.path} is also in {first_part.path}"
        notices.append(Notice(new_id, 0, "renamed", reason))
    return notices


def derive_accession(protein_id: str) -> str:
    return Protein(protein_id, "", "").accession


def _check_no_duplicate_parts(parts: Sequence[Part]) -> None:
    """Reject a copy of a part, and an earlier merge that contains a part."""
    database = parts[0].database
    sizes = dict(database.iter_rows("SELECT part, count(*) FROM proteins GROUP BY 1"))
    for index, first_index, overlap in database.iter_rows(
        "SELECT part, first_part, count(*) FROM proteins JOIN (SELECT id, checksum, "
        "min(part) AS first_part FROM proteins WHERE id IN (SELECT id FROM proteins "
        "GROUP BY id HAVING count(*) > 1) GROUP BY id, checksum) USING (id, checksum) "
        "WHERE part > first_part GROUP BY part, first_part ORDER BY part, first_part"
    ):
        if overlap == min(sizes[index], sizes[first_index]):
            raise InputError(
                f"{parts[index].path} duplicates the results of "
                f"{parts[first_index].path}; remove copies and earlier merged results "
                "from PARTS"
            )
