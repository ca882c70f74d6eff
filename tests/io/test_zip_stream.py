"""`ZipStream`, with `zipfile` as the reader."""

import struct
from io import BytesIO
from zipfile import ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nsp_runtime.io import zip_stream
from nsp_runtime.io.zip_stream import Chunk, Member, ZipStream


def write_archive(chunks_by_name):
    file = BytesIO()
    archive = ZipStream(file, BytesIO())
    for name, chunks in chunks_by_name.items():
        archive.add_member(name, Member(*chunks))
    archive.write_directory()
    return file


def read_members(file):
    with ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@given(st.lists(st.binary().map(lambda content: content * 50), max_size=4))
def test_chunks_are_shared_by_members(contents):
    chunks = [Chunk.from_content(content) for content in contents]
    file = write_archive({"é/forward": chunks, "reversed": chunks[::-1]})
    assert read_members(file) == {
        "é/forward": b"".join(contents),
        "reversed": b"".join(contents[::-1]),
    }


@pytest.mark.parametrize("min_zip64_size", [0, 100, 1000])
def test_large_sizes_and_offsets_use_zip64(min_zip64_size, monkeypatch):
    monkeypatch.setattr(zip_stream, "_MIN_ZIP64_SIZE", min_zip64_size)
    expected = {f"{size}.txt": b"ab" * size for size in (1, 2000, 3, 4)}
    file = write_archive({n: [Chunk.from_content(x)] for n, x in expected.items()})
    assert read_members(file) == expected
    assert ZipFile(file).getinfo("2000.txt").extract_version == 45


def test_member_count_beyond_16_bits_uses_zip64():
    file = write_archive(dict.fromkeys(map(str, range(2**16)), ()))
    content = file.getvalue()
    counts = struct.unpack_from("<QQ", content, content.rindex(b"PK\6\6") + 24)
    assert counts == (2**16, 2**16)
    assert len(ZipFile(file).namelist()) == 2**16
