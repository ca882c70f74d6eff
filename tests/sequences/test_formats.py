"""Format detection, and sample files whose text is not one protein's residues."""

import pytest

from nsp_runtime import InputError, Protein
from tests.sequences.support import load_source
from tests.support import GB1, TEST_DATA_DIRECTORY, UBIQUITIN

SAMPLE_DIRECTORY = TEST_DATA_DIRECTORY / "ambiguous"
# The protein lengths and the notice count.
EXPECTED = {
    "biomart_rewritten_by_biopython.fasta": ([109, 78], 1),
    "colabfold_multimer_colon_mixed.fasta": ([109, 78, 70], 1),
    "colabfold_paired.a3m": ([70, 78, 70, 78], 1),
    "commented-header.fasta": ([76, 56], 1),
    "deeptmhmm-3line.fasta": ([76], 1),
    "gffread_dot_stop.faa": ([109, 78, 109], 2),
    "hhsuite_ss_records.a3m": ([70], 2),
    "mmseqs_trailing_nul.a3m": ([70, 59], 1),
    "name-in-capitals.fasta": ([76, 56], 1),
    "pdb_seqres_mixed_na.txt": ([70], 3),
    "pir_modeller.ali": ([109], 0),
    "pir_text_title.pir": ([109, 78, 70], 0),
    "placeholders.fasta": ([76], 4),
    "states-start-with-E.fasta": ([56], 1),
    "uniprot_stream_error.fasta": ([109, 78], 1),
}


@pytest.mark.parametrize("name", EXPECTED)
def test_sample_gives_expected_proteins(name):
    proteins, notices = load_source(SAMPLE_DIRECTORY / name)
    assert ([len(p.sequence) for p in proteins], len(notices)) == EXPECTED[name]


@pytest.mark.parametrize("name", [name for name in EXPECTED if EXPECTED[name][1]])
def test_strict_rejects_sample(name):
    with pytest.raises(InputError, match="--strict"):
        load_source(SAMPLE_DIRECTORY / name, strict=True)


def test_notice_quotes_download_error():
    _, (notice,) = load_source(SAMPLE_DIRECTORY / "uniprot_stream_error.fasta")
    assert "Error encountered when streaming data" in notice.reason


@pytest.mark.parametrize("title", ["", "UBIQUITIN", "POLYUBIQUITIN C - HUMAN"])
@pytest.mark.parametrize("preamble", ["", "C; alignment\n\n"])
def test_pir_title_is_the_description(title, preamble, load_content):
    proteins, _ = load_content(f"{preamble}>P1;ubq\n{title}\n{UBIQUITIN}*\nC;note")
    assert proteins == [Protein("ubq", title, UBIQUITIN)]


def test_unterminated_pir_record_is_skipped(load_content):
    text = f">P1;ubq\ntitle\n{UBIQUITIN}*\n>P1;gb1\ntitle\n{GB1[:20]}"
    (protein,), (notice,) = load_content(text)
    assert (protein.id, notice.line, notice.action) == ("ubq", 4, "skipped")


@pytest.mark.parametrize("id_", ["P1;size=3", "P1;isoform"])
def test_fasta_with_pir_like_id_is_fasta(id_, load_content):
    proteins, _ = load_content(f">{id_}\n{UBIQUITIN[:60]}\n{UBIQUITIN[60:]}*\n")
    assert proteins == [Protein(id_, "", UBIQUITIN)]


def test_paired_a3m_is_split_by_match_columns(load_content):
    text = f"#56,76\t1,1\n>hit\n-{GB1[1:]}pp{UBIQUITIN[:-2]}--\n"
    sequences = [protein.sequence for protein in load_content(text)[0]]
    assert sequences == [GB1[1:] + "PP", UBIQUITIN[:-2]]
