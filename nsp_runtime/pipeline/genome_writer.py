"""`genome.gff3`: each CDS in genome coordinates, with its predictions."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from urllib.parse import quote

from nsp_runtime.errors import InputError
from nsp_runtime.io.tables import GFF3_HEADER, escape_gff3_id, format_value, write_rows
from nsp_runtime.localization.spec import LOCALIZATION_SPEC
from nsp_runtime.sequences.provenance import CdsLocation, Segment
from nsp_runtime.sequences.records import Protein
from nsp_runtime.structure.labels import STATES
from nsp_runtime.structure.spec import STRUCTURE_SPEC
from nsp_runtime.structure.writers.tsv import build_protein_row
from nsp_runtime.tasks.base import Results
from nsp_runtime.tasks.writer import Writer
from nsp_runtime.topology.spec import TOPOLOGY_SPEC

_TOPOLOGY_ATTRIBUTES = (
    "signal_peptide",
    "cleavage_site",
    "tm_helix_count",
    "tm_strand_count",
    "gpi_anchor",
)
_LOCALIZATION_ATTRIBUTES = (
    "localization",
    "reliability",
    "locations",
    "membrane_association",
    "organism",
    "flags",
)
_RESERVED_CHARACTER = re.compile(r"[;=&,%\x00-\x1f\x7f]")


def check_coordinates(proteins: Iterable[Protein]) -> None:
    contig_lengths: dict[str, int] = {}
    for protein in proteins:
        contig, location = protein.provenance.contig, _get_location(protein)
        length = contig_lengths.setdefault(contig, location.contig_length)
        if length != location.contig_length:
            raise InputError(
                f"--format genome requires unique contig names, but two contigs are "
                f"named {contig!r}; run each genome separately"
            )


def _get_location(protein: Protein) -> CdsLocation:
    if protein.provenance.location is None:
        raise InputError(
            f"--format genome requires coordinates, but {protein.id} has none; use "
            "GenBank, EMBL or GFF3 input, or choose another --format"
        )
    return protein.provenance.location


class GenomeWriter(Writer[Results]):
    def start(self) -> None:
        self._files[0].write(GFF3_HEADER)
        self._declared_contigs: set[str] = set()

    def write(self, results: Results, /) -> None:
        protein = next(iter(results.values())).protein
        location = _get_location(protein)
        contig = escape_gff3_id(protein.provenance.contig)
        rows: list[list[str]] = []
        if contig not in self._declared_contigs:
            self._declared_contigs.add(contig)
            rows += _iter_contig_rows(contig, location)
        # GFF3 orders the segments of one ID by position, which trans-splicing and
        # overlapping segments contradict. Only `Name` links those.
        values = {"ID": protein.id} if _is_colinear(location.segments) else {}
        attributes = _format_attributes(values | self._collect_values(protein, results))
        for start, end, is_reverse, phase in location.segments:
            fields = start, end, ".", "-" if is_reverse else "+", phase, attributes
            rows.append([contig, "nsp", "CDS", *map(str, fields)])
        write_rows(self._files[0], rows)

    def _collect_values(self, protein: Protein, results: Results) -> dict[str, object]:
        values: dict[str, object] = {
            "Name": protein.id,
            "protein_id": protein.provenance.protein_id,
            "product": protein.description,
        }
        if structure := results.get(STRUCTURE_SPEC.name):
            row = build_protein_row(structure)
            values |= {name: row[name] for name in (*STATES, "flags")}
        if topology := results.get(TOPOLOGY_SPEC.name):
            values |= {name: getattr(topology, name) for name in _TOPOLOGY_ATTRIBUTES}
        if prediction := results.get(LOCALIZATION_SPEC.name):
            for name in _LOCALIZATION_ATTRIBUTES:
                values[name] = getattr(prediction, name)
            if prediction.reliability >= self._metadata.min_reliability:
                values["Ontology_term"] = tuple(term.id for term in prediction.go_terms)
        return values


def _iter_contig_rows(contig: str, location: CdsLocation) -> Iterator[list[str]]:
    length = str(location.contig_length)
    yield [f"##sequence-region {contig} 1 {length}"]
    if location.is_circular:
        yield [contig, "nsp", "region", "1", length, ".", ".", ".", "Is_circular=true"]


def _is_colinear(segments: Sequence[Segment]) -> bool:
    return all(
        first.is_reverse == second.is_reverse
        and (second.end < first.start if first.is_reverse else first.end < second.start)
        for first, second in pairwise(segments)
    )


def _format_attributes(values: dict[str, object]) -> str:
    """Omit empty values. The items of a tuple are separated by commas."""
    attributes = []
    for name, value in values.items():
        items = value if isinstance(value, tuple) else (value,)
        if text := ",".join(map(_escape_value, items)):
            attributes.append(f"{name}={text}")
    return ";".join(attributes)


def _escape_value(value: object) -> str:
    text = value if isinstance(value, str) else format_value(value)
    return _RESERVED_CHARACTER.sub(lambda match: quote(match[0]), text)
