"""The input notices that the reports list."""

import csv
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from nsp_runtime.report.text import format_count, truncate_text
from nsp_runtime.sequences.notices import NOTICES_FILE


class NoticeList(NamedTuple):
    title: str
    lines: list[str]


def read_notices(directory: Path, total_count: int, max_count: int) -> NoticeList:
    """Describe the first `max_count` rows of `notices.tsv` in `directory`."""
    title = f"{format_count(total_count, 'notice')} about the input"
    if total_count > max_count:
        title += f" (the first {max_count} are listed; {NOTICES_FILE} has all)"
    if not total_count:
        return NoticeList(title, [])
    with (directory / NOTICES_FILE).open(encoding="utf-8", newline="") as file:
        rows = islice(csv.DictReader(file, delimiter="\t"), max_count)
        return NoticeList(title, [_describe_notice(row) for row in rows])


def _describe_notice(row: dict[str, str]) -> str:
    record = truncate_text(row["id"], max_length=100) or "Record"
    reason = truncate_text(row["reason"])
    return f"{record} (line {row['line']}), {row['action']}: {reason}"
