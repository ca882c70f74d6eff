"""Normalization of sequence text to one-letter codes."""

import re

from Bio.Data.IUPACData import protein_letters_3to1_extended as one_letter_codes

# A number that stands alone or at either end of a line is a residue position.
_NUMBERING = re.compile(r"(?<!\S)\d+(?!\S)|^\d+|(?<!\d)\d+$", re.MULTILINE)
# Includes invisible formatting characters and the DOS end-of-file marker.
_WHITESPACE = re.compile(r"[\s\x1a\xad\u200b-\u200f\u202a-\u202e\u2060]+")
_GAP = re.compile(r"[-.~\u2010-\u2015]")
_ALIGNED_TEXT = re.compile(r"[-~]|^\.|\.{3}")
_END_GROUPS = re.compile(
    r"(?:(?:Ac|H|H2N|NH2)-)?+([A-Za-z-]+)-(?:OH|NH2|COOH|CONH2)|Ac-([A-Z]+)"
)
_CODE = "|".join(one_letter_codes)
# Upper-case codes without separators are one-letter codes: ALAALAALA.
_CODES = re.compile(rf"(?:{_CODE}){{3,}}+|(?ai:(?:(?:{_CODE})(?:[\s-]++|$)){{3,}}+)")


def has_three_letter_codes(text: str) -> bool:
    return bool(_CODES.fullmatch(_NUMBERING.sub("", text).strip()))


def normalize_sequence(text: str, is_aligned: bool) -> tuple[str, list[str]]:
    """Return the residues and the repairs. Outside alignments, '.' is a stop codon."""
    if (residues := text.replace("\n", "").rstrip("*")).isalpha() and text.isupper():
        return residues, []
    repairs = []
    if match := _END_GROUPS.fullmatch(text):
        text = match[1] or match[2]
        repairs.append("removed the chemical groups at its ends")
    if has_three_letter_codes(text):
        codes = re.findall(r"[A-Za-z]{3}", text)
        text = "".join(one_letter_codes[code.title()] for code in codes)
        repairs.append("converted three-letter codes")
    text = _WHITESPACE.sub("", _NUMBERING.sub("", text))
    stops = "'*' or '?'"
    if "." in text and not is_aligned and not _ALIGNED_TEXT.search(text):
        text, stops = text.replace(".", "*"), "'.', '*' or '?'"
    text, gap_count = _GAP.subn("", text)
    if gap_count:
        repairs.append(f"removed {gap_count} gap characters")
    text, stop_count = re.subn(r"[*?]", "X", text.rstrip("*"))
    if stop_count:
        repairs.append(f"replaced {stop_count} inner {stops} with X")
    return text, repairs
