"""`structure.zip`: merged files and per-protein directories, as in NetSurfP-3.0."""

import re
import time
from functools import partial
from typing import Annotated, BinaryIO

import msgspec

from nsp_runtime.io.zip_stream import Chunk, Member, ZipStream
from nsp_runtime.structure.prediction import StructurePrediction
from nsp_runtime.structure.writers.batches import BatchWriter, Predictions
from nsp_runtime.structure.writers.json import build_netsurfp_entry
from nsp_runtime.structure.writers.netsurfp import NetsurfpWriter
from nsp_runtime.structure.writers.netsurfp_csv import Csv3Writer

_RUN_NAME = "01"
"""NetSurfP-3.0's default, which downstream scripts expect."""
_MAX_NAME_BYTES = 80
_TABLE_WRITER_CLASSES = {"csv": Csv3Writer, "netsurfp.txt": NetsurfpWriter}
_COPY_BLOCK_SIZE = 2**20
_NEWLINE, _ARRAY_START, _SEPARATOR, _ARRAY_END = map(
    Chunk.from_content, (b"\n", b"[", b",", b"\n]\n")
)
_Count = Annotated[int, msgspec.Meta(ge=1)]


class ArchiveEntry(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The path of one protein's JSON file in the archive."""

    filename: str
    desc: str
    id: str


class ArchiveSummary(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The content of summary.json in structure.zip."""

    preds: list[ArchiveEntry]
    n_seqs: _Count
    n_residues: _Count
    method: str
    time: Annotated[float, msgspec.Meta(ge=0)]


class ArchiveWriter(BatchWriter):
    """A protein's text is compressed once, for its own member and the merged one."""

    def start(self) -> None:
        super().start()
        self._archive = ZipStream(self._files[0].buffer, self._open_binary_spool_file())
        self._tables = {
            suffix: writer_class([], self._metadata, self._stack)
            for suffix, writer_class in _TABLE_WRITER_CLASSES.items()
        }
        self._headers = {
            suffix: Chunk.from_content(table.format_header().encode())
            for suffix, table in self._tables.items()
        }
        self._merged_members = {
            suffix: Member(header, spool_file=self._open_binary_spool_file())
            for suffix, header in (self._headers | {"json": _ARRAY_START}).items()
        }
        self._entries_file = self._open_binary_spool_file()
        self._protein_count = self._residue_count = 0
        self._start_time = time.monotonic()

    def write_batch(self, predictions: Predictions) -> None:
        tables = [table.format_proteins(predictions) for table in self._tables.values()]
        for prediction, *texts in zip(predictions, *tables, strict=True):
            self._add_protein(prediction, dict(zip(self._tables, texts, strict=True)))

    def finish(self) -> None:
        super().finish()
        self._merged_members["json"].add_chunks(_ARRAY_END)
        for suffix, member in self._merged_members.items():
            self._archive.add_member(f"{_RUN_NAME}.{suffix}", member)
        self._archive.add_member("summary.json", self._compress_summary())
        self._archive.write_directory()

    def _add_protein(
        self, prediction: StructurePrediction, table_texts: dict[str, memoryview]
    ) -> None:
        protein = prediction.protein
        name = re.sub(r"[^\w.-]", "", protein.header.replace(" ", "_"))
        name = name.encode()[:_MAX_NAME_BYTES].decode(errors="ignore").rstrip(".")
        stem = f"{self._protein_count:04}_{name}"
        members = {"fasta": Member(Chunk.from_content(protein.fasta.encode()))}
        for suffix, text in table_texts.items():
            chunk = Chunk.from_content(text)
            members[suffix] = Member(self._headers[suffix], chunk)
            self._merged_members[suffix].add_chunks(chunk)
        entry = build_netsurfp_entry(prediction, self._metadata.program)
        chunk = Chunk.from_content(msgspec.json.encode(entry))
        members["json"] = Member(chunk, _NEWLINE)
        if self._protein_count:
            self._merged_members["json"].add_chunks(_SEPARATOR)
            self._entries_file.write(_SEPARATOR.content)
        self._merged_members["json"].add_chunks(_NEWLINE, chunk)
        for suffix, member in members.items():
            self._archive.add_member(f"{stem}/{stem}.{suffix}", member)
        self._entries_file.write(
            msgspec.json.encode(ArchiveEntry(f"{stem}/{stem}.json", name, _RUN_NAME))
        )
        self._protein_count += 1
        self._residue_count += len(protein.sequence)

    def _compress_summary(self) -> Member:
        summary = ArchiveSummary(
            preds=[],
            n_seqs=self._protein_count,
            n_residues=self._residue_count,
            method=self._metadata.program,
            time=round(time.monotonic() - self._start_time, 3),
        )
        prefix, bracket, suffix = msgspec.json.encode(summary).partition(b"]")
        spool_file = self._open_binary_spool_file()
        member = Member(Chunk.from_content(prefix), spool_file=spool_file)
        self._entries_file.seek(0)
        for block in iter(partial(self._entries_file.read, _COPY_BLOCK_SIZE), b""):
            member.add_chunks(Chunk.from_content(block))
        member.add_chunks(Chunk.from_content(bracket + suffix))
        return member

    def _open_binary_spool_file(self) -> BinaryIO:
        return self._open_spool_file().buffer
