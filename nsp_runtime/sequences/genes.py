"""Conversion of one contig's CDS features to raw records, for every genome format."""

import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from Bio import BiopythonWarning
from Bio.Data.CodonTable import TranslationError, ambiguous_dna_by_id
from Bio.Seq import reverse_complement, translate

from nsp_runtime.io.tables import escape_formula_prefix
from nsp_runtime.sequences.provenance import CdsLocation, Provenance, Segment, Termini
from nsp_runtime.sequences.records import Notice, RawRecord

# It has the standard code's amino acids, and all usual alternative start codons.
_DEFAULT_GENETIC_CODE = "11"
_NAME_QUALIFIERS = ("locus_tag", "protein_id", "gene")


class Contig(NamedTuple):
    name: str
    length: int
    is_circular: bool
    bases: str
    """Empty if the file has only the annotation."""


class Cds(NamedTuple):
    line: int
    qualifiers: Mapping[str, str]
    """With GenBank's names."""
    segments: tuple[Segment, ...] = ()
    """Those on this contig, in the order of translation."""
    missing_termini: Termini = ""
    extra_names: tuple[str, ...] = ()
    """Ids that apply if neither the locus tag nor the protein id is unique."""
    skip_reason: str = ""

    @property
    def is_pseudogene(self) -> bool:
        return "pseudo" in self.qualifiers or "pseudogene" in self.qualifiers

    def list_names(self) -> list[str]:
        locus_tag, protein_id, gene = map(self.qualifiers.get, _NAME_QUALIFIERS)
        names = locus_tag, protein_id, *self.extra_names, gene
        return list(dict.fromkeys("_".join(name.split()) for name in names if name))


def convert_genes(contig: Contig, genes: Sequence[Cds]) -> Iterator[RawRecord | Notice]:
    """Name each CDS by the first of its names that no other CDS of `contig` has."""
    name_counts = Counter(name for cds in genes for name in cds.list_names())
    for number, cds in enumerate(genes, 1):
        names = cds.list_names() or [f"{contig.name}_{number}"]
        name = next((name for name in names if name_counts[name] == 1), names[0])
        try:
            sequence = _get_translation(contig, cds)
        except (ValueError, TranslationError) as error:
            yield Notice(escape_formula_prefix(name), cds.line, "skipped", str(error))
            continue
        provenance = Provenance(
            cds.missing_termini,
            contig.name,
            cds.qualifiers.get("protein_id", ""),
            CdsLocation(cds.segments, contig.length, contig.is_circular),
        )
        header = f"{name} {cds.qualifiers.get('product', '')}".rstrip()
        yield RawRecord(cds.line, header, sequence, provenance)


def join_across_origin(segments: Sequence[Segment], length: int) -> tuple[Segment, ...]:
    """Continue the coordinates beyond the end of a circular contig, as GFF3 does."""
    is_reverse = segments[0].is_reverse
    step = -1 if is_reverse else 1
    joined: list[Segment] = []
    offset = 0
    for segment in segments[::step]:
        if segment.is_reverse != is_reverse:
            return tuple(segments)
        previous = joined[-1] if joined else None
        if previous and previous.end == length and segment.start == 1:
            offset = length
            phase = segment.phase if is_reverse else previous.phase
            joined[-1] = previous._replace(end=length + segment.end, phase=phase)
            continue
        # An intron spans the origin if that is the shorter path to the next segment.
        if previous and previous.start - segment.end - offset > length // 2:
            offset = length
        joined.append(
            segment._replace(start=segment.start + offset, end=segment.end + offset)
        )
    return tuple(joined[::step])


def assign_phases(segments: Sequence[Segment], phase: int) -> list[Segment]:
    """Derive the phase of each segment from `phase`, that of the first."""
    phased_segments = []
    for segment in segments:
        phased_segments.append(segment._replace(phase=phase))
        phase = (phase - (segment.end - segment.start + 1)) % 3
    return phased_segments


def _get_translation(contig: Contig, cds: Cds) -> str:
    """Raise `ValueError` with the reason to skip `cds`."""
    if cds.is_pseudogene:
        raise ValueError("it is a pseudogene")
    if cds.skip_reason:
        raise ValueError(cds.skip_reason)
    max_end = contig.length * (2 if contig.is_circular else 1)
    for start, end, *_ in cds.segments:
        if not 1 <= start <= end <= max_end:
            raise ValueError(
                f"its location {start}..{end} is outside {contig.name}, which has "
                f"{contig.length:,} bases"
            )
    if translation := cds.qualifiers.get("translation"):
        codon_count = sum(end - start + 1 for start, end, *_ in cds.segments) // 3
        # The stop codon and a partial first codon have no residue.
        if len(translation) < codon_count - 2 and "exception" not in cds.qualifiers:
            raise ValueError(
                f"its translation is truncated: {len(translation)} residues for "
                f"{codon_count} codons"
            )
        return translation
    if not contig.bases:
        raise ValueError(f"it has no translation, and {contig.name} has no sequence")
    return _translate_cds(contig, cds)


def _translate_cds(contig: Contig, cds: Cds) -> str:
    code = cds.qualifiers.get("transl_table", _DEFAULT_GENETIC_CODE)
    if not (code.isdecimal() and int(code) in ambiguous_dna_by_id):
        raise ValueError(f"transl_table {code!r} is not an NCBI genetic code")
    bases = "".join(_extract_bases(contig, segment) for segment in cds.segments)
    bases = bases[cds.segments[0].phase :].upper().replace("U", "T")
    codons = bases[: len(bases) // 3 * 3]
    table = ambiguous_dna_by_id[int(code)]
    with warnings.catch_warnings(action="ignore", category=BiopythonWarning):
        residues = str(translate(codons, table))
    if "N" not in cds.missing_termini and bases[:3] in table.start_codons:
        residues = "M" + residues[1:]
    # In some genetic codes, a stop codon has an amino acid unless it is the last.
    return residues[:-1] if codons[-3:] in table.stop_codons else residues


def _extract_bases(contig: Contig, segment: Segment) -> str:
    start = (segment.start - 1) % contig.length
    end = start + segment.end - segment.start + 1
    bases = contig.bases[start:end] + contig.bases[: max(end - contig.length, 0)]
    return str(reverse_complement(bases)) if segment.is_reverse else bases
