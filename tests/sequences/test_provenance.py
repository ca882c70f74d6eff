"""Partial marks and accessions in FASTA headers."""

import pytest

from nsp_runtime import Protein
from nsp_runtime.sequences.loading import load_sequences
from tests.sequences.support import GENOME_DIRECTORY, load_source
from tests.support import GB1


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        ("# 2 # 709 # 1 # ID=1_1;partial=10;start_type=Edge", "N"),
        ("# 2 # 709 # -1 # ID=1_1;partial=10;start_type=ATG", "C"),
        ("# 2 # 709 # -1 # ID=1_1;partial=11;start_type=Edge", "NC"),
        ("# 2 # 709 # 1 # ID=1_1;partial=00;start_type=ATG", ""),
        ("GENE.1 ORF type:5prime_partial len:56 (-)", "N"),
        ("GENE.1 ORF type:3prime_partial (+),score=1", "C"),
        ("GENE.1 ORF type:internal len:56", "NC"),
        ("GENE.1 ORF type:complete len:56", ""),
        ("[protein=G] [partial=5'] [gbkey=CDS]", "N"),
        ("[protein=G] [partial=5',3']", "NC"),
        ("protein G, partial [Streptococcus sp.]", "C"),
        ("Protein G (Fragment) OS=Streptococcus", "C"),
        ("partial agonist receptor, partially purified", ""),
    ],
)
def test_header_marks_missing_termini(description, expected):
    (protein,), _ = load_source([(f"p {description}", GB1)])
    assert protein.provenance.missing_termini == expected


def test_fragment_without_methionine_lacks_both_termini():
    (protein,), _ = load_source([("p protein G, partial", GB1[1:])])
    assert protein.provenance.missing_termini == "NC"


def test_equal_sequences_with_different_marks_are_distinct():
    records = [("a", GB1), ("b type:internal", GB1), ("c type:internal", GB1)]
    with load_sequences(records) as database:
        assert database.get_counts()["distinct_sequences"] == 2


@pytest.mark.parametrize("name", ["NC_005816.gb", "NC_005816.prodigal.gff3"])
def test_fasta_preserves_everything_but_coordinates(name, load_content):
    expected, _ = load_source(GENOME_DIRECTORY / name)
    actual, _ = load_content("".join(protein.fasta for protein in expected))
    assert [(p.header, p.provenance) for p in actual] == [
        (p.header, p.provenance._replace(location=None)) for p in expected
    ]


def test_fasta_of_marked_header_is_unchanged(load_content):
    text = f">p type:internal\n{GB1}\n"
    assert load_content(text)[0][0].fasta == text


def test_protein_objects_keep_their_provenance():
    proteins, _ = load_source(GENOME_DIRECTORY / "NC_005816.prodigal.gff3")
    assert load_source(proteins)[0] == proteins


@pytest.mark.parametrize(
    ("id_", "expected"),
    [
        ("lcl|NC_000913.3_prot_NP_414542.1_1", "NP_414542.1"),
        ("lcl|U00096.3_prot_AAC73112.1_12", "AAC73112.1"),
        ("lcl|NC_000913.3_prot_245", "lcl|NC_000913.3_prot_245"),
        ("gnl|Bakta|ABCDEF_00005", "ABCDEF_00005"),
    ],
)
def test_accession_of_local_and_general_ids(id_, expected):
    assert Protein(id_, "", GB1).accession == expected
