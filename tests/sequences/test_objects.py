"""In-memory sources."""

import pytest
from Bio import SeqIO
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord

from nsp_runtime import InputError, Protein
from tests.sequences.support import CLEAN_PROTEINS, CLEAN_TEXT, load_source
from tests.support import GB1, TEST_DATA_DIRECTORY, UBIQUITIN

RECORDS = list(SeqIO.parse(TEST_DATA_DIRECTORY / "clean.fasta", "fasta"))
PAIRS = [(protein.header, protein.sequence) for protein in CLEAN_PROTEINS]


@pytest.mark.parametrize("source", [CLEAN_PROTEINS, RECORDS, PAIRS, dict(PAIRS)])
def test_collection_equals_clean_file(source):
    assert load_source(source) == (CLEAN_PROTEINS, [])


@pytest.mark.parametrize(
    "source",
    [
        Protein("gb1", "", GB1),
        SeqRecord(Seq(GB1), id="gb1"),
        {"gb1": Seq(GB1)},
        {"gb1": RECORDS[1]},
    ],
    ids=range(4),
)
def test_single_record_keeps_its_id(source):
    assert load_source(source) == ([Protein("gb1", "", GB1)], [])


@pytest.mark.parametrize(
    "source",
    [GB1, GB1.lower(), f"{GB1[:30]}\n{GB1[30:]}*", Seq(GB1), [GB1]],
    ids=range(5),
)
def test_sequence_without_header_gets_generated_id(source):
    assert load_source(source) == ([Protein("protein_1", "", GB1)], [])


@pytest.mark.parametrize("dtype", [object, "string"])
def test_series_skips_missing_values(dtype):
    pandas = pytest.importorskip("pandas")
    values = {"ubq": UBIQUITIN, "a": None, "b": float("nan"), 7: GB1}
    proteins, notices = load_source(pandas.Series(values, dtype=dtype))
    assert proteins == [Protein("ubq", "", UBIQUITIN), Protein("7", "", GB1)]
    assert [notice[:3] for notice in notices] == [
        ("a", 2, "skipped"),
        ("b", 3, "skipped"),
    ]


@pytest.mark.parametrize("name", ["protein.fasta", "sequences", "FASTA", "PROTEINS"])
def test_missing_file_is_not_a_sequence(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(FileNotFoundError):
        load_source(name)


def test_existing_file_takes_precedence_over_sequence(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / GB1).write_text(CLEAN_TEXT)
    assert load_source(GB1)[0] == CLEAN_PROTEINS


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (["a.fasta", "b.fasta"], "file name"),
        (CLEAN_TEXT.splitlines(), "FASTA text"),
        (("gb1", GB1), "ambiguous"),
        ([GB1, 3], "record 2 has type int"),
        (3, "source has type int"),
    ],
)
def test_invalid_source_is_rejected(source, cause):
    with pytest.raises(InputError, match=cause):
        load_source(source)
