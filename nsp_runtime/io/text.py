"""Line readers for plain and compressed text."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from io import StringIO
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, TextIO

from xopen import xopen

from nsp_runtime.errors import InputError

MAX_LINE = 10_000_000
# Proteins compress about 2:1, and a set of near-duplicates about 50:1.
_MAX_COMPRESSION_RATIO = 200
_BLOCK_SIZE = 2**21
_SMALL_BLOCK_SIZE = 2**18  # Fits in a core's cache.
_PREVIEW_LINE_COUNT, _PREVIEW_WIDTH = 100, 10_000
# MMseqs2 terminates each entry of its databases with a NUL.
_ENTRY_TERMINATOR = re.compile(r"(?<=\n)\0(?=[>#\n])|\0\Z")


def open_text_output(path: Path) -> TextIO:
    return path.open("w", encoding="utf-8", newline="\n")


def read_lines(path: Path) -> Iterator[str]:
    """Yield UTF-8 lines, with U+FFFD in place of invalid bytes."""
    return chain.from_iterable(map(StringIO, read_blocks(path)))


def read_blocks(path: Path) -> Iterator[str]:
    """Yield the text of `read_lines` in blocks of whole lines.

    A last line without a terminator is in one block with the preceding line.
    """
    for block in _read_large_blocks(path):
        if "\0" in block and "\0" in (
            block := _ENTRY_TERMINATOR.sub("", "\n" + block)[1:]
        ):
            raise InputError(
                f"{path} is not plain text (it may be ZIP, tar, Word, Excel or "
                "UTF-16); extract it, or save it as plain UTF-8 text"
            )
        if len(block) - block.rfind("\n", 0, -1) > MAX_LINE:
            raise InputError(
                f"{path} has a line of over {MAX_LINE:,} characters, the limit"
            )
        start, last_line_start = 0, block.rfind("\n") + 1
        while (
            0
            < (end := block.find("\n", start + _SMALL_BLOCK_SIZE) + 1)
            < last_line_start
        ):
            yield block[start:end]
            start = end
        if block:
            yield block[start:]


def read_first_lines(path: Path) -> list[str]:
    """Return a preview of a file that the caller will open again."""
    require_file(path)
    lines = islice(read_lines(path), _PREVIEW_LINE_COUNT)
    return [line[:_PREVIEW_WIDTH] for line in lines]


def require_file(path: Path) -> None:
    """Reject a pipe or device, which cannot be read twice."""
    if not path.is_file():
        raise InputError(f"{path} can be read only once; save it to a file first")


def _read_large_blocks(path: Path) -> Iterator[str]:
    """Yield blocks of whole lines, reading one block ahead of the parser.

    Parsing is about 100 times slower than decompression. A block that consumed
    suspiciously few input bytes therefore triggers a size check of the whole file,
    before the preceding block is parsed.
    """
    needs_check, offset, previous_block = path.is_file(), 0, ""
    with path.open("rb") as raw_file, _decode_stream(raw_file, path) as file:
        while block := file.read(_BLOCK_SIZE) + file.readline(MAX_LINE):
            if needs_check and len(block) >= _BLOCK_SIZE:
                previous_offset, offset = (
                    offset,
                    os.lseek(raw_file.fileno(), 0, os.SEEK_CUR),
                )
                if len(block) > _MAX_COMPRESSION_RATIO * (offset - previous_offset):
                    _check_compression_ratio(path)
                    needs_check = False
            if len(block) < _BLOCK_SIZE and "\n" not in block:
                previous_block += block
            else:
                yield previous_block
                previous_block = block
    yield previous_block


def _check_compression_ratio(path: Path) -> None:
    remaining = max(_MAX_COMPRESSION_RATIO * path.stat().st_size, 2 * MAX_LINE)
    with path.open("rb") as raw_file, _decode_stream(raw_file, path) as file:
        while block := file.buffer.read(_BLOCK_SIZE):
            if (remaining := remaining - len(block)) < 0:
                raise InputError(
                    f"{path} decompresses to over {_MAX_COMPRESSION_RATIO} times its "
                    "size; if it is valid input, decompress it first"
                )


@contextmanager
def _decode_stream(raw_file: BinaryIO, path: Path) -> Iterator[TextIO]:
    # Reopen by descriptor to hide the name: xopen trusts a suffix over the content,
    # and browsers decompress downloads without renaming them.
    with open(raw_file.fileno(), "rb", closefd=False) as unnamed_file:
        try:
            with xopen(
                unnamed_file, threads=0, encoding="utf-8-sig", errors="replace"
            ) as file:
                yield file
        except (InputError, MemoryError):
            raise
        except Exception as error:  # Each decompressor has its own exception types.
            raise InputError(
                f"{path} is a corrupt or truncated archive ({error}); download it again"
            ) from error
