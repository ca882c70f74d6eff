"""Records that are renamed, split or skipped."""

import pytest

from nsp_runtime import Protein
from tests.sequences.support import CLEAN_PROTEINS, CLEAN_TEXT, DNA, load_source
from tests.support import GB1, UBIQUITIN


@pytest.mark.parametrize(
    ("header", "text", "reason"),
    [
        ("bad", "", "no residues"),
        ("bad", "--*", "no residues"),
        ("bad", "MK3LV", "'3' at residue 3"),
        ("bad", "PEM[+16]K", "'[' at residue 4"),
        ("bad", "MKßL", "'ß' at residue 3"),
        ("bad", "MKEL/VE", "'/' at residue 5"),
        ("bad", "MKL" * 40_000, "100,000 residues"),
        ("bad", DNA, "nucleotides"),
        ("1ABC:B|PDBID|CHAIN|SEQUENCE", "GCATTG", "nucleotides"),
        ("chain RNA (5'-R(*GP*GP*AP*CP*U)-3')", "GGAXU", "nucleotides"),
        ("bad", "NULL", "placeholder"),
        ("bad", "N/A", "placeholder"),
        ("bad", "unknown", "placeholder"),
        ("bad", "Pending", "placeholder"),
        ("bad", "SEQUENCEUNAVAILABLE", "placeholder"),
        ("bad", "not available", "placeholder"),
        ("sa_dssp", "ABCDEABCDE", "annotation"),
        ("prediction", "CCCEEEEECCCHHHHHHHCC", "annotation"),
        ("topology", "iiiiiMMMMMMMMMMooooo", "annotation"),
    ],
    ids=lambda value: value[:12],
)
def test_invalid_record_is_skipped(header, text, reason, load_content):
    proteins, (notice,) = load_content(f">{header}\n{text}\n{CLEAN_TEXT}")
    assert proteins == CLEAN_PROTEINS
    assert notice[:3] == (header.split()[0], 1, "skipped")
    assert reason in notice.reason


@pytest.mark.parametrize(
    "sequence",
    ["G", "GATTACA", "AAAA", "GA" * 50, "ALAALAALA", "YGGFL", "H" * 30, "E" * 30],
)
def test_peptide_is_kept(sequence):
    assert load_source([("p", sequence)]) == ([Protein("p", "", sequence)], [])


def test_declared_protein_chain_with_nucleotide_alphabet_is_kept():
    assert load_source([("1abc_P mol:protein", "GAGA")])[0][0].sequence == "GAGA"


@pytest.mark.parametrize("separator", [":", ":\n", "\n:", "*:", "/", "|"])
def test_paired_chains_are_split(separator):
    proteins, (notice,) = load_source([("pair", UBIQUITIN + separator + GB1)])
    assert proteins == [Protein("pair_1", "", UBIQUITIN), Protein("pair_2", "", GB1)]
    assert "2 chains" in notice.reason


def test_only_headers_over_the_limit_are_truncated(load_content):
    ids = ["x" * 300 + suffix for suffix in "ab"]
    text = "".join(f">{header}\n{GB1}\n" for header in (*ids, "p " + "y" * 20_000))
    proteins, (notice,) = load_content(text)
    assert [protein.id for protein in proteins] == [*ids, "p"]
    assert (len(proteins[2].header), notice.id) == (10_000, "p")


@pytest.mark.parametrize(
    ("id_", "accession"),
    [
        ("sp|P69905-2|HBA_HUMAN", "P69905-2"),
        ("gi|7525080|ref|NP_051037.1|", "NP_051037.1"),
        ("gi|108861911|sp|Q8WZ42|TITIN_HUMAN", "Q8WZ42"),
        ("UniRef90_P69905", "P69905"),
        ("contig|12|orf3", "contig|12|orf3"),
    ],
)
def test_accession_is_extracted_from_id(id_, accession):
    assert Protein(id_, "", GB1).accession == accession
