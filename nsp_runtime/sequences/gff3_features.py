"""GFF3 feature lines, and their grouping into coding sequences."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple
from urllib.parse import unquote

from nsp_runtime.sequences.genes import Cds, Contig, assign_phases, join_across_origin
from nsp_runtime.sequences.provenance import Segment, Termini, join_termini

_FEATURE_LINE = re.compile(
    r"([^\t]+)\t[^\t]*\t([^\t]+)\t(\d{1,18})\t(\d{1,18})\t[^\t]*\t([-+.?])\t([012.])"
    r"(?:\t([^\t]*))?"
)
_PRODIGAL_ID = re.compile(r"\d+_(\d+)")
_INHERITED_ATTRIBUTES = ("locus_tag", "product", "gene", "transl_table")
_MAX_ANCESTOR_COUNT = 3


class Feature(NamedTuple):
    line: int
    contig: str
    type: str
    segment: Segment
    attributes: dict[str, str]
    parents: list[str]

    @property
    def id(self) -> str:
        return self.attributes.get("ID", "")

    def has_flag(self, name: str) -> bool:
        return self.attributes.get(name, "false").lower() != "false"

    @property
    def is_pseudogene(self) -> bool:
        has_attribute = self.has_flag("pseudo") or self.has_flag("pseudogene")
        return has_attribute or self.type.startswith("pseudogen")


def parse_feature(
    line_number: int, line: str, default_attributes: Mapping[str, str]
) -> Feature | None:
    if not (match := _FEATURE_LINE.fullmatch(line)):
        return None
    contig, type_, start, end, strand, phase, text = match.groups("")
    pairs = (item.strip().partition("=") for item in text.split(";"))
    escaped = {name: value for name, _, value in pairs if name}
    return Feature(
        line_number,
        unquote(contig),
        type_,
        Segment(int(start), int(end), strand == "-", int(phase.replace(".", "0"))),
        {**default_attributes, **{name: unquote(escaped[name]) for name in escaped}},
        [unquote(name) for name in escaped.get("Parent", "").split(",") if name],
    )


def collect_genes(features: Sequence[Feature], contig: Contig) -> list[Cds]:
    """Group the CDS lines by ID, or by transcript if each line has its own ID."""
    containers = {
        feature.id: feature
        for feature in features
        if feature.type != "CDS" and feature.id
    }
    rows = [
        (parent, feature)
        for feature in features
        if feature.type == "CDS"
        for parent in feature.parents or [""]
    ]
    line_counts = Counter((parent, row.id) for parent, row in rows)
    groups: dict[tuple[str, str | int], list[Feature]] = {}
    for parent, row in rows:
        key: str | int = row.id or parent or row.line
        if _is_transcript(parent, containers) and line_counts[parent, row.id] == 1:
            key = parent
        groups.setdefault((parent, key), []).append(row)
    return [
        _create_cds(group, parent, containers, contig)
        for (parent, _), group in groups.items()
    ]


def _is_transcript(name: str, containers: Mapping[str, Feature]) -> bool:
    is_gene = name in containers and containers[name].type.endswith("gene")
    return bool(name) and not is_gene


def _iter_ancestors(name: str, containers: Mapping[str, Feature]) -> Iterator[Feature]:
    for _ in range(_MAX_ANCESTOR_COUNT):  # A malformed file may have a cycle.
        if name not in containers:
            return
        yield containers[name]
        name = next(iter(containers[name].parents), "")


def _create_cds(
    rows: list[Feature], parent: str, containers: Mapping[str, Feature], contig: Contig
) -> Cds:
    ancestors = list(_iter_ancestors(parent, containers))
    name = rows[0].id or parent
    qualifiers = {
        key: ancestor.attributes[key]
        for ancestor in reversed(ancestors)
        for key in _INHERITED_ATTRIBUTES
        if key in ancestor.attributes
    } | {
        key: value
        for key, value in rows[0].attributes.items()
        if not key.startswith("pseudo")
    }
    if any(feature.is_pseudogene for feature in (*rows, *ancestors)):
        qualifiers["pseudo"] = "true"
    if "start_type" in qualifiers and (match := _PRODIGAL_ID.fullmatch(name)):
        name = f"{contig.name}_{match[1]}"  # As in Prodigal's protein FASTA.
    names = (parent, name) if _is_transcript(parent, containers) else (name,)
    line, rows = rows[0].line, _sort_rows(rows, contig)
    segments = tuple(
        assign_phases([row.segment for row in rows], rows[0].segment.phase)
    )
    if contig.is_circular:
        segments = join_across_origin(segments, contig.length)
    return Cds(line, qualifiers, segments, _find_missing_termini(rows), names)


def _sort_rows(rows: list[Feature], contig: Contig) -> list[Feature]:
    """Return the order of translation. Only the file's order shows trans-splicing."""
    strands = {row.segment.is_reverse for row in rows}
    if len(strands) > 1 or "trans-splicing" in rows[0].attributes.get("exception", ""):
        return rows
    rows = sorted(rows, key=attrgetter("segment"))
    if contig.is_circular:
        for index, (left, right) in enumerate(pairwise(rows), 1):
            if right.segment.start - left.segment.end > contig.length // 2:
                rows = rows[index:] + rows[:index]  # The CDS spans the origin.
                break
    return rows[::-1] if strands == {True} else rows


def _find_missing_termini(rows: Sequence[Feature]) -> Termini:
    first, last = rows[0], rows[-1]
    is_n_missing = _has_open_end(first, is_right=first.segment.is_reverse)
    is_c_missing = _has_open_end(last, is_right=not last.segment.is_reverse)
    if first.attributes.get("partial", "").lower() == "true" and not any(
        key.endswith("_range") for row in rows for key in row.attributes
    ):
        return "NC"
    return join_termini(is_n_missing or first.segment.phase > 0, is_c_missing)


def _has_open_end(row: Feature, is_right: bool) -> bool:
    """Read NCBI's `start_range` and `end_range`, and Prodigal's `partial=10`."""
    if ("end_range" if is_right else "start_range") in row.attributes:
        return True
    return row.attributes.get("partial") in ("11", "01" if is_right else "10")
