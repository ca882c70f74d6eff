"""Rules that tell residues from other text by the line structure of a record."""

import re
from itertools import groupby

from nsp_runtime.sequences.normalization import has_three_letter_codes

# A word followed by more text. Ten letters would be a block of a numbered sequence.
_WORDS = re.compile(r"(?!\w{10}\s)(?:[A-Za-z][a-z]+|[A-Z]{2,9}(?=\s.*O)):?\s+[^\s\d]")
_NAME = re.compile(r"(?=.*[A-Za-z])(?=.*[a-z\d]).{1,39}")
_BLOCKS = re.compile(r"\d*+\s*+((?:[A-Z*-]{10}\s++)*[A-Z*-]++)\s*+\d*+", re.I)
_MIN_WRAP_WIDTH = 40
# Frequent residues that structure, topology and disorder predictors do not use as
# labels, and a glycine linker.
_NOT_LABELS = re.compile(r"[AFKQVWY]|(?:GG+S){2}G", re.I)


def is_prose(line: str, previous_line: str) -> bool:
    """Match capitalized words, and lower-case words or END below residues."""
    is_text = _WORDS.match(line) and (line[0].isupper() or previous_line.isupper())
    is_end_marker = line in ("END", "EOF") and len(previous_line) % 10 != 0
    return bool(is_text or is_end_marker) and not has_three_letter_codes(line)


def is_wrapped_sequence(lines: list[str]) -> bool:
    """Match evenly wrapped letters, as opposed to a table or a list of peptides."""
    matches = [_BLOCKS.fullmatch(line) for line in lines]
    widths = [len("".join(match[1].split())) for match in matches if match]
    is_even = set(widths[:-1]) <= {max([*widths, _MIN_WRAP_WIDTH])}
    return is_even and len(widths) == len(lines) > 0


def _is_annotation(text: str) -> bool:
    """Match per-residue labels: runs of a few letters, burial classes or symbols."""
    if _NOT_LABELS.search(text) or not re.match(r".{12}|[C-].{9}", text):
        return False
    if letters := re.sub(r"[^A-Z]", "", text.upper()):
        return "B" in letters or len([*groupby(letters)]) <= 0.7 * len(letters) - 1
    return bool(text.strip("-"))


def remove_annotation(lines: list[str]) -> list[str]:
    """Drop labels that follow or alternate with the residues and match their length."""
    if len(lines) < 2 or _NOT_LABELS.search(lines[-1]):
        return lines
    end = max((i for i, x in enumerate(lines) if _NOT_LABELS.search(x)), default=0)
    indices = range(len(lines))
    for rows in (indices[: end + 1], indices[: end + 2], indices[::2], indices[::3]):
        residue_lines = [line for index, line in enumerate(lines) if index in rows]
        labels = "".join(line for index, line in enumerate(lines) if index not in rows)
        residues = "".join(residue_lines).rstrip("*")
        has_blank_coil = " " in labels and " " not in residues and "HHH" in labels
        is_full_length = residues and len(labels) % len(residues) == 0
        if (is_full_length or has_blank_coil) and _is_annotation(labels):
            return lines if _is_annotation(residues) else residue_lines
    return lines


def ends_sequence(lines: list[str]) -> bool:
    """Match a last line whose width is neither usual nor that of the line above."""
    widths = [len(line) for line in lines[-2:]]
    return widths[-1] % 10 != 0 and widths.count(widths[-1]) == 1


def ends_with_header(lines: list[str], following: str) -> bool:
    """Match `#>name`, or a word between a sequence's last line and an N-terminus."""
    if following[0] == "M" and len(lines) > 1 and re.match("[A-Z]{2,15}$", lines[-1]):
        is_short = len(lines[-3:][0]) > len(lines[-1]) < len(following)
        return is_short and ends_sequence(lines[-3:-1])
    return bool(re.match(r"[#;/\s]+>", lines[-1]))


def find_unmarked_header(lines: list[str]) -> str | None:
    """Return a line that is no sequence, or breaks the wrapping as a name would."""
    for previous, line, following in zip(["", *lines], lines, lines[1:], strict=False):
        if line.isalpha() and len(previous) <= len(line) >= len(following):
            continue
        if not line or line.startswith(("#", ";", "//")) or is_prose(line, previous):
            return line or previous
        following = following.upper() if line.isupper() else following
        widths = [len(re.sub(r"[\d\s]", "", x)) for x in (previous, line, following)]
        if 0 < widths[1] < max(widths) and re.fullmatch(r"[A-Z*\s-]+", following):
            is_word = widths[1] < min(widths[::2]) and not re.search(r"\S{16}", line)
            if is_word or _NAME.fullmatch(line) or following[0] == "M":
                return line
    return None
