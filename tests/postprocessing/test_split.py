"""`nsp split`."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nsp_runtime.postprocessing.split import split_fasta
from tests.postprocessing.support import read_records
from tests.support import TEST_DATA_DIRECTORY, read_table, write_fasta

SOURCE = TEST_DATA_DIRECTORY / "duplicate-ids.fasta"


@pytest.fixture
def chunk_directory(run_cli, tmp_path):
    assert (
        run_cli("split", SOURCE, "-o", tmp_path, "--residues", 70)[2] == "Chunks: 3.\n"
    )
    return tmp_path


@given(st.lists(st.integers(1, 300), min_size=1, max_size=30), st.integers(1, 12))
def test_chunks_are_a_balanced_partition_in_input_order(lengths, max_count):
    sequences = ["L" * length for length in lengths]
    with TemporaryDirectory() as name:
        directory = Path(name)
        fasta = write_fasta(directory / "in", [("p", text) for text in sequences])
        options = {"residues_per_chunk": 1, "strict": False, "force": False}
        count = split_fasta(fasta, directory, chunk_count=max_count, **options)
        chunks = [read_records(path) for path in sorted(directory.glob("chunk*"))]
    assert len(chunks) == count <= max_count
    assert [sequence for chunk in chunks for _, sequence in chunk] == sequences
    for chunk in chunks:
        size = sum(len(sequence) for _, sequence in chunk)
        assert 0 < size <= sum(lengths) / max_count + max(lengths)


def test_ids_are_unique_across_chunks(chunk_directory):
    ((header, _),) = read_records(chunk_directory / "chunk_0002.fasta")
    (notice,) = read_table(chunk_directory / "notices.tsv")
    assert header.split()[0] == notice["id"] == "p_2"


@pytest.mark.parametrize("has_record", [True, False], ids=["recorded", "unrecorded"])
def test_force_removes_stale_chunks_only(has_record, chunk_directory, run_cli):
    if not has_record:
        (chunk_directory / ".nsp-outputs.json").unlink()
    user_names = ["chunk_0001_curated.fasta", "chunk_0009.fasta"]
    for name in user_names:
        (chunk_directory / name).write_text(">own\nMK\n")
    run_cli("split", SOURCE, "-o", chunk_directory, "--force")
    names = sorted(path.name for path in chunk_directory.glob("*.fasta"))
    assert names == ["chunk_0001.fasta", *user_names]


def test_chunk_is_not_split_into_its_own_directory(
    chunk_directory, run_cli_expecting_error
):
    chunk = chunk_directory / "chunk_0003.fasta"
    error = run_cli_expecting_error("split", chunk, "-o", chunk_directory, "--force")
    assert "would replace the input" in error
    assert chunk.exists()
