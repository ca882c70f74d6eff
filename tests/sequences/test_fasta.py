"""FASTA parsing and normalization."""

import gzip
import io
import lzma
import textwrap

import pytest
from Bio import SeqIO
from Bio.SeqUtils import seq3
from hypothesis import given
from hypothesis import strategies as st

from nsp_runtime import InputError, Protein
from tests.sequences.support import CLEAN_PROTEINS, CLEAN_TEXT, load_source
from tests.support import AMINO_ACIDS, GB1, TEST_DATA_DIRECTORY, UBIQUITIN

VARIANTS = {
    "CR line endings": CLEAN_TEXT.replace("\n", "\r"),
    "no final newline": CLEAN_TEXT.rstrip(),
    "indented": textwrap.indent(CLEAN_TEXT, "  "),
    "concatenated without a newline": CLEAN_TEXT.replace("\n>", ">"),
    "byte-order marks": CLEAN_TEXT.replace(">", "\ufeff>"),
    "quoted lines": "".join(f'"{line}"\n' for line in CLEAN_TEXT.splitlines()),
    "quoted records": "".join(f'"{p.fasta[:-1]}"\n' for p in CLEAN_PROTEINS),
    "empty fields": CLEAN_TEXT.replace("RLRGG", "RLRGG;;"),
    "comments": "; from May\n" + CLEAN_TEXT.replace("\n>", "\n# next\n>") + "//\n",
    "inner comment": CLEAN_TEXT.replace(GB1, f"{GB1[:33]}\n; A->G\n{GB1[33:]}"),
    "commented-out record": CLEAN_TEXT.replace("\n>", f"\n#>old\n#{GB1}\n>"),
    "commented-out old header": CLEAN_TEXT.replace("domain\n", "domain\n#>old\n"),
    "no-break spaces": CLEAN_TEXT.replace("KTL", "K\u00a0TL"),
    "trailing numbers": CLEAN_TEXT.replace("RLRGG", "RLRGG 76"),
    "footer": CLEAN_TEXT + "\nExported from the archive\n",
    "upper-case footer": CLEAN_TEXT + "INTERNAL SERVER ERROR\n",
    "lower-case footer": CLEAN_TEXT + "end of file\n",
    "end marker": CLEAN_TEXT + "END\n",
    "Markdown fence": f"```fasta\n{CLEAN_TEXT}```\n",
    "HTML": f"<!DOCTYPE html>\n<html><pre>\n{CLEAN_TEXT}</pre></html>",
    "invisible characters": CLEAN_TEXT.replace("KTL", "K\xadT\u200eL") + "\x1a",
    "NUL terminators": CLEAN_TEXT.replace("\n>", "\n\0>") + "\0",
    "soft masking": CLEAN_TEXT.replace("TGKTITLEVE", "tgktitleve"),
    "uneven lines": CLEAN_TEXT.replace("MQIFV", "MQI\nFV"),
    "three-letter codes": CLEAN_TEXT.replace(GB1, seq3(GB1)),
    "spaced codes": CLEAN_TEXT.replace(GB1, " ".join(map(seq3, GB1))),
    "upper-case codes": CLEAN_TEXT.replace(GB1, "-".join(map(seq3, GB1)).upper()),
    "end groups": CLEAN_TEXT.replace(GB1, f"H-{GB1}-NH2"),
    "xz": lzma.compress(CLEAN_TEXT.encode()),
    "two gzip members": b"".join(
        gzip.compress(part.encode()) for part in (CLEAN_TEXT[:50], CLEAN_TEXT[50:])
    ),
}


@pytest.mark.parametrize(
    "path", sorted(TEST_DATA_DIRECTORY.glob("same-*")), ids=lambda path: path.name
)
def test_sample_file_equals_clean_file(path):
    proteins, notices = load_source(path)
    assert proteins == CLEAN_PROTEINS
    assert [(notice.id, notice.action) for notice in notices] == {
        "same-aligned.fasta": [("ubq", "repaired"), ("gb1", "repaired")],
        "same-title.fasta": [("", "skipped")],
    }.get(path.name, [])


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("name", ["input.fasta", "input.fasta.gz"])
def test_variant_equals_clean_file(variant, name, load_content):
    assert VARIANTS[variant] != CLEAN_TEXT
    assert load_content(VARIANTS[variant], name)[0] == CLEAN_PROTEINS


def test_file_without_header_gets_generated_id():
    proteins, (notice,) = load_source(TEST_DATA_DIRECTORY / "bare-sequence.txt")
    assert proteins == [Protein("protein_1", "", UBIQUITIN)]
    assert notice[:3] == ("protein_1", 1, "renamed")


def test_nonstandard_letters_are_kept_and_inner_stop_becomes_x():
    proteins, (notice,) = load_source(TEST_DATA_DIRECTORY / "odd-letters.fasta")
    assert proteins[0].sequence == UBIQUITIN[:20] + "JUOBZX" + UBIQUITIN[20:]
    assert proteins[1].sequence == GB1[:25] + "X" + GB1[25:]
    assert notice[:3] == ("inner_stop", 3, "repaired")


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["MKE.LV."], "MKEXLV"),
        (["MKE..LV", "MKE"], "MKEXXLV"),
        (["MKE.LV", "MKEELV"], "MKELV"),
        (["MKE.L-V"], "MKELV"),
        (["MKE....LV"], "MKELV"),
    ],
)
def test_dot_is_a_gap_only_in_an_alignment(texts, expected):
    assert load_source(texts)[0][0].sequence == expected


@given(
    st.lists(st.text(AMINO_ACIDS, min_size=1, max_size=200), min_size=1, max_size=6),
    st.integers(1, 80),
)
def test_valid_fasta_matches_biopython(load_content, sequences, width):
    text = "".join(
        f">p{index} number {index}\n{textwrap.fill('KELF' + sequence, width)}\n"
        for index, sequence in enumerate(sequences)
    )
    expected = [(r.description, r.seq) for r in SeqIO.parse(io.StringIO(text), "fasta")]
    assert [(p.header, p.sequence) for p in load_content(text)[0]] == expected


@given(st.binary() | st.text('>\n\r\t "*-=1pMK:;#.é\x85\u2028').map(str.encode))
def test_arbitrary_bytes_give_valid_proteins_or_input_error(load_content, content):
    try:
        proteins, _ = load_content(content)
    except InputError:
        return
    assert len({protein.id for protein in proteins}) == len(proteins) > 0
    for protein in proteins:
        assert protein.sequence.isalpha()
        assert protein.id.split() == [protein.id]
        assert len(protein.description.splitlines()) <= 1
