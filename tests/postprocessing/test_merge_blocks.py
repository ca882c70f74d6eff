"""The checks of `nsp merge` on rows that it copies a block at a time."""

import pytest

from nsp_runtime.errors import InputError
from nsp_runtime.postprocessing.merge.command import merge_results
from tests.writers.support import create_results, write_format

FORMATS = {"residues.tsv": "tsv", "structure.netsurfp.txt": "netsurfp"}


@pytest.fixture(autouse=True, params=[500, 2**18])
def set_block_size(request, monkeypatch):
    monkeypatch.setattr("nsp_runtime.io.text._SMALL_BLOCK_SIZE", request.param)


def write_lines(directory, name, ids=("p1", "p2", "p3")):
    write_format(directory, FORMATS[name], [create_results(id_) for id_ in ids])
    return (directory / name).read_text().splitlines(keepends=True)


def merge_lines(directory, *parts):
    paths = [directory / f"part_{index}" for index in range(len(parts))]
    for path, lines in zip(paths, parts, strict=True):
        path.write_text("".join(lines))
    merge_results(paths, directory / "merged", record_paths=[], force=False)
    return (directory / "merged").read_text().splitlines(keepends=True)


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("other_id", ["p1", "p3", "p22"])
def test_row_of_another_protein_is_rejected(name, other_id, tmp_path):
    lines = write_lines(tmp_path, name)
    lines[-130] = lines[-130].replace("p2", other_id)
    with pytest.raises(InputError, match="not consecutive"):
        merge_lines(tmp_path, lines)


@pytest.mark.parametrize("name", FORMATS)
def test_missing_field_is_reported_with_its_line_number(name, tmp_path):
    lines = write_lines(tmp_path, name)
    lines[149] = lines[149].rpartition("\t")[0] + "\n"
    with pytest.raises(InputError, match=r"line 150: \d+ fields"):
        merge_lines(tmp_path, lines)


def test_invalid_number_is_reported_with_its_line_number(tmp_path):
    lines = write_lines(tmp_path, "residues.tsv")
    lines[149] = lines[149].replace("0.00000", "0.0000O", 1)
    with pytest.raises(InputError, match="line 150: invalid"):
        merge_lines(tmp_path, lines)


@pytest.mark.parametrize("name", FORMATS)
def test_blank_lines_and_comments_between_rows_are_removed(name, tmp_path):
    expected = write_lines(tmp_path, name)
    lines = [*expected[:100], "\n", *expected[100:200], "# note\n", *expected[200:]]
    assert merge_lines(tmp_path, lines) == expected


@pytest.mark.parametrize("name", FORMATS)
def test_only_the_repeated_id_is_renamed(name, tmp_path):
    parts = [write_lines(tmp_path, name, ids) for ids in ("ab", "cbd")]
    expected = write_lines(tmp_path, name, ["a", "b", "c", "b_2", "d"])
    assert merge_lines(tmp_path, *parts) == expected
