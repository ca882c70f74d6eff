"""Conversion of a raw record to proteins, with a notice for each change."""

import re

from nsp_runtime.io.tables import escape_formula_prefix
from nsp_runtime.sequences import layout
from nsp_runtime.sequences.alphabet import is_nucleotide_like
from nsp_runtime.sequences.normalization import normalize_sequence
from nsp_runtime.sequences.provenance import parse_description
from nsp_runtime.sequences.records import Action, Notice, Protein, RawRecord

_MAX_RESIDUES = 100_000
_MAX_HEADER = 10_000  # Some output formats repeat the header for every residue.
NUCLEOTIDE_REASON = "it is nucleotides, not protein"
_MAX_PEPTIDE_LENGTH = 50
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_CHAIN_BREAK = re.compile(r"(?<=[A-Za-z*-]{10})\s*[:/|]\s*(?=[A-Za-z-]{5})")
# Annotation records of HH-suite and the PDB's ss.txt, and a line of state labels.
_ANNOTATION_ID = re.compile(r"(?:ss|sa|aa)_(?:pred|conf|dssp)|.*:(?:secstr|disorder)")
_STATE_LINE = re.compile(
    r"(?im)^(?=[^AFKQVWY\n]{12,}$)"
    r"(?:.*OOO|(?=(?:[^C\n]*+C){3}|[-HE]+$).*(?:HHH|EEE)[CST-])"
)
# A PDB chain or a nucleic acid, for which a nucleotide alphabet is no coincidence.
_NUCLEOTIDE_HEADER = re.compile(
    r"(?!.*mol:protein)(?:(?:pdb\|)?\d\w{3}[_:|]|.*(?:(?<!m)[DR]NA\b|5'-|(?i:primer)))"
)
_BASES = re.compile(r"[IX]*+[ACGTUN][ACGTUNIX]*+", re.I)
_PLACEHOLDER = re.compile(
    r"[A-Z][a-z]{3,24}|(?i:n/?a|nan|none|null|nil|tbd|true|false|unknown|undefined"
    r"|missing|empty|error|nodata|nosequence\w*|\w{0,12}(?:available|notfound))"
)


def validate_record(
    record: RawRecord, number: int, is_aligned: bool = False
) -> tuple[list[Protein], list[Notice]]:
    """Return one protein per chain, or none if skipped. `number` counts from 1."""
    changes: list[tuple[Action, str]] = []
    header = _CONTROL_CHARACTER.sub(" ", record.header[:_MAX_HEADER])
    first_word, description = [*header.strip().split(maxsplit=1), "", ""][:2]
    id_ = escape_formula_prefix(first_word) or f"protein_{number}"
    if not first_word:
        changes.append(("renamed", "it has no id"))
    elif id_ != first_word:
        changes.append(("renamed", "its id would read as a formula or a comment"))
    if len(record.header) > _MAX_HEADER:
        changes.append(("repaired", f"cut its header to {_MAX_HEADER:,} characters"))
    if "\ufffd" in header:
        changes.append(("repaired", "replaced header bytes that are not UTF-8"))

    lines = layout.remove_annotation(record.text.split("\n"))
    if (text := "\n".join(lines)) != record.text:
        changes.append(("repaired", "removed secondary structure or topology labels"))
    chains = [text] if text.replace("\n", "").isalpha() else _CHAIN_BREAK.split(text)
    if len(chains) > 1:
        changes.append(("renamed", f"split into {len(chains)} chains, {id_}_1 onward"))
    proteins = []
    for index, chain in enumerate(chains, 1):
        sequence, repairs = normalize_sequence(chain, is_aligned)
        if reason := _find_skip_reason(header, chain, sequence):
            return [], [Notice(id_, record.line, "skipped", reason)]
        changes += [("repaired", repair) for repair in repairs]
        chain_id = f"{id_}_{index}" if len(chains) > 1 else id_
        sequence = sequence.upper()
        title, provenance = parse_description(description, sequence)
        proteins.append(
            Protein(chain_id, title, sequence, record.provenance or provenance)
        )
    return proteins, [Notice(id_, record.line, *change) for change in changes]


def _find_skip_reason(header: str, text: str, sequence: str) -> str | None:
    if (
        "mol:na" in header
        or (
            len(sequence) > _MAX_PEPTIDE_LENGTH and is_nucleotide_like(sequence.upper())
        )
        or (_BASES.fullmatch(sequence) and _NUCLEOTIDE_HEADER.match(header))
    ):
        return NUCLEOTIDE_REASON
    if _ANNOTATION_ID.fullmatch(header.partition(" ")[0]) or _STATE_LINE.search(text):
        return "it has per-residue annotation in place of residues"
    if not sequence:
        if re.search(r"[A-Z]{20}", header):
            return "its residues are on the header line; move them to the next line"
        return "it has no residues"
    if _PLACEHOLDER.fullmatch(sequence):
        return f"{sequence!r} is a placeholder, not a sequence"
    if line := layout.find_unmarked_header(text.split("\n")):
        return (
            f"the line {line[:40]!r} may be a name or the end of another sequence; "
            "add a '>' header, or write the residues in upper case on one line"
        )
    if invalid := re.search(r"[^A-Za-z]", sequence):
        return f"{invalid[0]!r} at residue {invalid.start() + 1} is not an amino acid"
    if len(sequence) > _MAX_RESIDUES:
        return f"it is longer than the limit of {_MAX_RESIDUES:,} residues"
    return None
