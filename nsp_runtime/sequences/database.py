"""Temporary SQLite database of one input's proteins and notices.

Memory use is independent of the input size, and piped input can be validated in full
before prediction starts.
"""

import hashlib
from collections.abc import Callable, Iterator
from itertools import count
from typing import NamedTuple, Self

import msgspec

from nsp_runtime.io.temporary_database import TemporaryDatabase
from nsp_runtime.sequences.provenance import Provenance
from nsp_runtime.sequences.records import Notice, Protein

_SCHEMA = """
    CREATE TABLE proteins (
        number INTEGER PRIMARY KEY, line, id, description, digest, provenance, sequence
    );
    CREATE TABLE sequences (digest PRIMARY KEY, first_number, last_number)
        WITHOUT ROWID;
    CREATE TABLE notices (id, line, action, reason);
    CREATE INDEX proteins_by_id ON proteins (id);
    CREATE INDEX notices_by_line ON notices (line);
"""
_JOINED_TABLES = "proteins JOIN sequences USING (digest)"
_PROTEIN_COLUMNS = "id, description, sequence, provenance"
_PROVENANCE_DECODER = msgspec.msgpack.Decoder(Provenance)


class Occurrence(NamedTuple):
    """A protein, and whether no earlier or no later protein has its digest."""

    protein: Protein
    digest: bytes
    """Equal for proteins with equal sequences, missing termini and variants."""
    is_first: bool
    is_last: bool


class SequenceDatabase:
    seconds = 0.0
    """Time spent reading and validating the input."""

    def __init__(self) -> None:
        self._database = TemporaryDatabase("the input", _SCHEMA)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    def add_protein(self, protein: Protein, line: int) -> None:
        digest = _compute_digest(protein.sequence, protein.provenance.missing_termini)
        provenance = None
        if any(protein.provenance):
            provenance = msgspec.msgpack.encode(protein.provenance)
        cursor = self._database.execute_statement(
            "INSERT INTO proteins VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            (
                line,
                protein.id,
                protein.description,
                digest,
                provenance,
                protein.sequence,
            ),
        )
        self._database.execute_statement(
            "INSERT INTO sequences VALUES (:digest, :number, :number) "
            "ON CONFLICT (digest) DO UPDATE SET last_number = :number",
            {"digest": digest, "number": cursor.lastrowid},
        )

    def add_record(
        self, line: int, proteins: list[Protein], notices: list[Notice]
    ) -> None:
        for protein in proteins:
            self.add_protein(protein, line)
        for notice in notices:
            self.add_notice(notice)

    def add_notice(self, notice: Notice) -> None:
        self._database.execute_statement(
            "INSERT INTO notices VALUES (?, ?, ?, ?)", notice
        )

    def rename_repeated_ids(self) -> None:
        """Rename the second `p` to `p_2`, or to the next such id that is unused."""
        self._database.execute_statement(
            "CREATE TABLE repeats AS SELECT * FROM (SELECT id, number, line, "
            "row_number() OVER (PARTITION BY id ORDER BY number) AS rank "
            "FROM proteins) WHERE rank > 1"
        )
        previous_id, suffixes = None, count(2)
        query = "SELECT id, number, line FROM repeats ORDER BY id, rank"
        for id_, number, line in self._database.iter_rows(query):
            if id_ != previous_id:
                previous_id, suffixes = id_, count(2)
            candidates = (f"{id_}_{suffix}" for suffix in suffixes)
            new_id = next(name for name in candidates if not self._has_id(name))
            self._database.execute_statement(
                "UPDATE proteins SET id = ? WHERE number = ?", (new_id, number)
            )
            self._database.execute_statement(
                "UPDATE notices SET id = ? WHERE line = ? AND id = ?",
                (new_id, line, id_),
            )
            reason = f"an earlier record is named {id_}"
            self.add_notice(Notice(new_id, line, "renamed", reason))

    def separate_variants(self, get_variant: Callable[[Protein], str]) -> None:
        """Treat equal sequences as distinct if `get_variant` differs for them."""
        self._database.connection.create_function(
            "refine_digest",
            5,
            lambda digest, *row: _compute_digest(
                digest.hex(), get_variant(_create_protein(*row))
            ),
        )
        self._database.execute_statement(
            f"UPDATE proteins SET digest = refine_digest(digest, {_PROTEIN_COLUMNS})"
        )
        self._database.execute_statement("DELETE FROM sequences")
        self._database.execute_statement(
            "INSERT INTO sequences "
            "SELECT digest, min(number), max(number) FROM proteins GROUP BY digest"
        )

    def iter_proteins(self) -> Iterator[Protein]:
        query = f"SELECT {_PROTEIN_COLUMNS} FROM proteins ORDER BY number"
        return (_create_protein(*row) for row in self._database.iter_rows(query))

    def iter_unique_sequences(self) -> Iterator[str]:
        """Yield the first occurrence of each sequence, in input order."""
        rows = self._database.iter_rows(
            f"SELECT sequence FROM {_JOINED_TABLES} "
            "WHERE number = first_number ORDER BY number"
        )
        return (sequence for (sequence,) in rows)

    def iter_occurrences(self) -> Iterator[Occurrence]:
        """Yield every protein in input order, with its occurrence marks."""
        for *fields, digest, is_first, is_last in self._database.iter_rows(
            f"SELECT {_PROTEIN_COLUMNS}, digest, "
            "number = first_number, number = last_number "
            f"FROM {_JOINED_TABLES} ORDER BY number"
        ):
            protein = _create_protein(*fields)
            yield Occurrence(protein, digest, bool(is_first), bool(is_last))

    def iter_notices(self) -> Iterator[Notice]:
        rows = self._database.iter_rows("SELECT * FROM notices ORDER BY line, rowid")
        return map(Notice._make, rows)

    def get_counts(self) -> dict[str, int]:
        cursor = self._database.execute_statement(
            f"""SELECT count(*) AS proteins,
                sum(length(sequence)) AS residues,
                sum(number = first_number) AS distinct_sequences,
                sum((number = first_number) * length(sequence)) AS distinct_residues,
                (SELECT count(*) FROM notices) AS notices
            FROM {_JOINED_TABLES}"""
        )
        names = [column[0] for column in cursor.description]
        return dict(zip(names, cursor.fetchone(), strict=True))

    def _has_id(self, id_: str) -> bool:
        return any(
            self._database.iter_rows("SELECT 1 FROM proteins WHERE id = ?", (id_,))
        )


def _compute_digest(*values: str) -> bytes:
    return hashlib.sha256(" ".join(values).encode()).digest()


def _create_protein(
    id_: str, description: str, sequence: str, provenance: bytes | None
) -> Protein:
    if provenance is None:
        return Protein(id_, description, sequence)
    return Protein(id_, description, sequence, _PROVENANCE_DECODER.decode(provenance))
