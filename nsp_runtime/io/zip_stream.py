"""A ZIP writer for content that is compressed once and stored in several members.

`zipfile` accepts no compressed data, and keeps each member's metadata in memory.
"""

import shutil
import stat
import struct
import time
from collections.abc import Buffer
from io import BytesIO
from typing import BinaryIO, NamedTuple, Self

from isal import isal_zlib

_COMPRESSION_LEVEL = 1
_RAW_DEFLATE_WINDOW_BITS = -15
_FINAL_EMPTY_BLOCK = b"\x03\x00"
_DEFLATE_METHOD, _UTF8_FLAG = 8, 0x800
_DEFLATE_VERSION, _ZIP64_VERSION, _UNIX_SYSTEM = 20, 45, 3 << 8
_FILE_ATTRIBUTES = (stat.S_IFREG | 0o644) << 16
_COUNT_MARKER, _SIZE_MARKER = 0xFFFF, 0xFFFFFFFF
"""A field with this value is stored in a ZIP64 record instead."""
_MIN_ZIP64_SIZE = 2**31  # Some readers take the 32-bit fields as signed.


class Chunk(NamedTuple):
    content: Buffer
    blocks: bytes
    """Deflate blocks that refer to no earlier data, and end at a byte boundary."""

    @classmethod
    def from_content(cls, content: Buffer) -> Self:
        compressor = isal_zlib.compressobj(
            _COMPRESSION_LEVEL, wbits=_RAW_DEFLATE_WINDOW_BITS
        )
        blocks = compressor.compress(content)
        return cls(content, blocks + compressor.flush(isal_zlib.Z_SYNC_FLUSH))


class Member:
    """The compressed content of one member, which is collected in `spool_file`."""

    def __init__(self, *chunks: Chunk, spool_file: BinaryIO | None = None) -> None:
        self.spool_file = spool_file or BytesIO()
        self.size = self.crc32 = 0
        self.add_chunks(*chunks)

    def add_chunks(self, *chunks: Chunk) -> None:
        for content, blocks in chunks:
            self.spool_file.write(blocks)
            self.size += memoryview(content).nbytes
            self.crc32 = isal_zlib.crc32(content, self.crc32)


class ZipStream:
    """Writes the records of PKWARE's APPNOTE.TXT, section 4.3, to an empty `file`."""

    def __init__(self, file: BinaryIO, directory_spool_file: BinaryIO) -> None:
        self._file, self._directory = file, directory_spool_file
        self._member_count = self._offset = 0
        year, month, day, hour, minute, second = time.localtime()[:6]
        self._dos_date = max(year - 1980, 0) << 9 | month << 5 | day
        self._dos_time = hour << 11 | minute << 5 | second // 2

    def add_member(self, name: str, member: Member) -> None:
        member.spool_file.write(_FINAL_EMPTY_BLOCK)
        encoded_name, compressed_size = name.encode(), member.spool_file.tell()
        sizes, offset = (compressed_size, member.size), self._offset
        version, local_extra, central_extra = _DEFLATE_VERSION, b"", b""
        if max(*sizes, offset) >= _MIN_ZIP64_SIZE:
            values = struct.pack("<QQ", member.size, compressed_size)
            local_extra = struct.pack("<HH16s", 1, 16, values)
            central_extra = struct.pack("<HH16sQ", 1, 24, values, offset)
            version = _ZIP64_VERSION
            sizes, offset = (_SIZE_MARKER, _SIZE_MARKER), _SIZE_MARKER
        header = struct.pack(
            "<5H3IH",
            version,
            _UTF8_FLAG,
            _DEFLATE_METHOD,
            self._dos_time,
            self._dos_date,
            member.crc32,
            *sizes,
            len(encoded_name),
        )
        self._offset += compressed_size + self._file.write(
            struct.pack("<4s24sH", b"PK\3\4", header, len(local_extra))
            + encoded_name
            + local_extra
        )
        member.spool_file.seek(0)
        shutil.copyfileobj(member.spool_file, self._file)
        self._directory.write(
            struct.pack("<4sH24s", b"PK\1\2", _UNIX_SYSTEM | version, header)
            + struct.pack("<H6xII", len(central_extra), _FILE_ATTRIBUTES, offset)
            + encoded_name
            + central_extra
        )
        self._member_count += 1

    def write_directory(self) -> None:
        """Complete the archive."""
        count, size, offset = self._member_count, self._directory.tell(), self._offset
        self._directory.seek(0)
        shutil.copyfileobj(self._directory, self._file)
        if count >= _COUNT_MARKER or offset + size >= _MIN_ZIP64_SIZE:
            version = _ZIP64_VERSION
            self._file.write(
                struct.pack("<4sQHH8x", b"PK\6\6", 44, version, version)
                + struct.pack("<4Q", count, count, size, offset)
                + struct.pack("<4s4xQI", b"PK\6\7", offset + size, 1)
            )
            count, size, offset = _COUNT_MARKER, _SIZE_MARKER, _SIZE_MARKER
        self._file.write(
            struct.pack("<4s4xHHII2x", b"PK\5\6", count, count, size, offset)
        )
