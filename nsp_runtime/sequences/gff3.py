"""GFF3 that includes its sequences, as annotation pipelines write it."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO
from urllib.parse import unquote

import msgspec

from nsp_runtime.errors import InputError
from nsp_runtime.sequences.genes import Contig, convert_genes
from nsp_runtime.sequences.gff3_features import Feature, collect_genes, parse_feature
from nsp_runtime.sequences.records import Notice, RawRecord

_PRODIGAL_GENETIC_CODE = re.compile(r"# Model Data:.*transl_table=(\d+)")
_SEQUENCE_REGION = re.compile(r"##sequence-region\s+(\S+)\s+\d+\s+(\d{1,18})$")
_FEATURE_DECODER = msgspec.json.Decoder(Feature)


class _Annotation:
    """The features by contig, kept on disk until the contig's sequence is read."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._size = file, 0
        self._extents: dict[str, list[tuple[int, int]]] = {}
        self.declared_lengths: dict[str, int] = {}
        self.first_cds_lines: dict[str, int] = {}

    def add_feature(self, feature: Feature) -> None:
        start = self._size
        self._size += self._file.write(msgspec.json.encode(feature) + b"\n")
        extents = self._extents.setdefault(feature.contig, [])
        if extents and extents[-1][1] == start:
            start = extents.pop()[0]
        extents.append((start, self._size))
        if feature.type == "CDS":
            self.first_cds_lines.setdefault(feature.contig, feature.line)
        elif feature.has_flag("Is_circular"):
            self.declared_lengths.setdefault(feature.contig, feature.segment.end)

    def pop_features(self, contig: str) -> list[Feature]:
        self.first_cds_lines.pop(contig, None)
        features = []
        for start, end in self._extents.pop(contig, ()):
            self._file.seek(start)
            features += _FEATURE_DECODER.decode_lines(self._file.read(end - start))
        self._file.seek(0, os.SEEK_END)
        return features


def parse_gff3(lines: Iterable[str], path: Path) -> Iterator[RawRecord | Notice]:
    """Sequences follow their features. Several such files may be concatenated."""
    with TemporaryFile() as file:
        annotation = _Annotation(file)
        for name, bases in _read_sequences(lines, annotation, path):
            if len(bases) < (length := annotation.declared_lengths.pop(name, 0)):
                raise InputError(
                    f"{path} is truncated: {name!r} has {len(bases):,} of {length:,} "
                    "bases; download it again"
                )
            features = annotation.pop_features(name)
            is_circular = any(feature.has_flag("Is_circular") for feature in features)
            contig = Contig(name, len(bases), is_circular, bases)
            yield from convert_genes(contig, collect_genes(features, contig))
    for name, line in annotation.first_cds_lines.items():
        raise InputError(
            f"{path} has no sequence for {name!r}, which has a CDS on line {line}; "
            "append a '##FASTA' line and the whole genome, or use protein FASTA"
        )


def _read_sequences(
    lines: Iterable[str], annotation: _Annotation, path: Path
) -> Iterator[tuple[str, str]]:
    """Yield each sequence after its name, and add the features to `annotation`."""
    name: str | None = None
    default_attributes: dict[str, str] = {}
    sequence_lines: list[str] = []
    for number, raw_line in enumerate(lines, 1):
        line = raw_line.strip().lstrip("\ufeff")
        if line.startswith((">", "##gff-version")):
            if name is not None:
                yield name, "".join(sequence_lines)
            name = [*line[1:].split(), ""][0] if line[0] == ">" else None
            sequence_lines, default_attributes = [], {}
        elif line.startswith("#"):
            if match := _PRODIGAL_GENETIC_CODE.match(line):
                default_attributes = {"transl_table": match[1]}
            elif match := _SEQUENCE_REGION.match(line):
                annotation.declared_lengths[unquote(match[1])] = int(match[2])
        elif name is not None and "\t" not in line:
            sequence_lines.append(line.replace(" ", ""))
        elif line:
            # Not a notice: without this line, its gene might silently lack an exon.
            if not (feature := parse_feature(number, line, default_attributes)):
                raise InputError(
                    f"{path}, line {number}: {line[:40]!r} is not a GFF3 feature; "
                    "expected 9 tab-separated fields, with positions in fields 4 and 5"
                )
            annotation.add_feature(feature)
    if name is not None:
        yield name, "".join(sequence_lines)
