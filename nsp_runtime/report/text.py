"""Text formatting shared by both reports."""

SEPARATOR = " \N{MIDDLE DOT} "
_MAX_TEXT_LENGTH = 400


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_range(first: int, last: int) -> str:
    return f"{first:,}\N{EN DASH}{last:,}"


def truncate_text(text: str, max_length: int = _MAX_TEXT_LENGTH) -> str:
    return text if len(text) <= max_length else f"{text[:max_length]}…"
