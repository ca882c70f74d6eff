"""GenBank, EMBL, GenPept and UniProt input."""

import gzip
import io
import re

import pytest
from Bio import SeqIO
from Bio.Seq import Seq
from Bio.SeqFeature import Location, SeqFeature
from Bio.SeqRecord import SeqRecord
from hypothesis import given
from hypothesis import strategies as st

from nsp_runtime import InputError
from tests.sequences.support import GENOME_DIRECTORY, load_source
from tests.support import TEST_DATA_DIRECTORY

PLASMID_PATH = GENOME_DIRECTORY / "NC_005816.gb"
PLASMID_TEXT = PLASMID_PATH.read_text()
BASES = "GTGAAATGAGAATTTCTGTAA"
TRANSLATION = re.compile(r' +/translation="[^"]*"\n')


def read_text(name):
    return gzip.decompress((GENOME_DIRECTORY / name).read_bytes()).decode()


def list_sequences(proteins):
    return [protein.sequence for protein in proteins]


def create_genbank(*genes, bases=BASES):
    """Each gene is a location and its qualifiers."""
    features = [
        SeqFeature(Location.fromstring(location), "CDS", qualifiers=qualifiers)
        for location, qualifiers in genes
    ]
    annotations = {"molecule_type": "DNA"}
    record = SeqRecord(Seq(bases), "c1", features=features, annotations=annotations)
    return record.format("genbank")


def test_genbank_equals_its_protein_fasta():
    proteins, notices = load_source(PLASMID_PATH)
    expected, _ = load_source(GENOME_DIRECTORY / "NC_005816.faa")
    assert not notices
    assert [(p.accession, p.sequence) for p in proteins] == [
        (p.accession, p.sequence) for p in expected
    ]


def test_header_is_locus_tag_and_product():
    assert load_source(PLASMID_PATH)[0][7].header == "YP_pPCP08 outer membrane protease"


def test_embl_equals_genbank():
    actual, _ = load_source(GENOME_DIRECTORY / "AE017046.embl.gz")
    expected, _ = load_source(PLASMID_PATH)
    assert [(p.id, p.sequence, p.provenance.location) for p in actual] == [
        (p.id, p.sequence, p.provenance.location) for p in expected
    ]


def test_seq_records_equal_their_file():
    with PLASMID_PATH.open() as file:
        assert load_source(SeqIO.parse(file, "genbank")) == load_source(PLASMID_PATH)


@pytest.mark.parametrize("name", ["NC_000932.gb.gz", "NC_001422.gbk.gz"])
def test_computed_translations_equal_those_of_the_file(name, load_content):
    text = read_text(name)
    features = SeqIO.read(io.StringIO(text), "genbank").features
    genes = [feature.qualifiers for feature in features if feature.type == "CDS"]
    proteins, _ = load_content(TRANSLATION.sub("", text))
    for protein, gene in zip(proteins, genes, strict=True):
        if gene.get("exception") != ["RNA editing"]:
            assert [protein.sequence] == gene["translation"]


@pytest.mark.parametrize(
    ("location", "qualifiers", "expected"),
    [
        ("1..21", {"transl_table": 4}, ("MKWEFL", "")),
        ("1..21", {}, ("MKXEFL", "")),
        ("<1..21", {"transl_table": 4}, ("VKWEFL", "N")),
        ("<9..>17", {"codon_start": 2}, ("EF", "NC")),
        ("join(1..5,9..21)", {}, ("MKEFL", "")),
        ("complement(<10..18)", {}, ("QKF", "C")),
        ("complement(join(1..3,10..>18))", {}, ("QKFH", "N")),
    ],
)
def test_location_and_genetic_code(location, qualifiers, expected, load_content):
    (protein,), _ = load_content(create_genbank((location, qualifiers)))
    assert (protein.sequence, protein.provenance.missing_termini) == expected


def test_isoforms_are_named_by_protein_id(load_content):
    text = create_genbank(
        ("10..21", {"locus_tag": "a", "protein_id": "XP_1.1"}),
        ("13..21", {"locus_tag": "a", "protein_id": "XP_2.1"}),
        ("10..21", {"locus_tag": "b", "protein_id": "XP_3.1"}),
        ("10..21", {}),
    )
    proteins, notices = load_content(text)
    assert ([p.id for p in proteins], notices) == (
        ["XP_1.1", "XP_2.1", "b", "c1_4"],
        [],
    )


@pytest.mark.parametrize(
    ("location", "qualifiers", "reason"),
    [
        ("1..21", {"pseudo": None}, "pseudogene"),
        ("1..21", {"pseudogene": "unitary"}, "pseudogene"),
        ("1..30", {}, "outside c1"),
        ("1..21", {"transl_table": 99}, "transl_table '99'"),
        ("1..21", {"codon_start": 4}, "codon_start"),
        ("1..21", {"translation": "MK"}, "truncated"),
        ("join(1..6,X01.1:1..9)", {}, "another record"),
    ],
)
def test_unusable_cds_is_skipped_with_its_line(
    location, qualifiers, reason, load_content
):
    text = create_genbank(("10..21", {}), (location, {"locus_tag": "=b"} | qualifiers))
    (protein,), (notice,) = load_content(text)
    assert (protein.sequence, notice.id, notice.action) == ("EFL", "_=b", "skipped")
    assert reason in notice.reason
    assert text.splitlines()[notice.line - 1].split() == ["CDS", location]


def test_prokka_locus_line_without_space_is_read(load_content):
    locus = "LOCUS       NODE_1_length_21_cov_10.521 bp   DNA linear\n"
    text = locus + "FEATURES" + create_genbank(("10..21", {})).partition("FEATURES")[2]
    (protein,), _ = load_content(text)
    assert protein.provenance.contig == "NODE_1_length_21_cov_10.5"


@pytest.mark.parametrize(
    "text",
    [
        PLASMID_TEXT.replace("\n", "\r\n"),
        "\ufeff" + PLASMID_TEXT.rstrip(),
        "Genetic Sequence Data Bank\n\n" + PLASMID_TEXT + "\n",
    ],
    ids=["CRLF", "byte-order mark", "title"],
)
def test_variant_equals_clean_file(text, load_content):
    assert load_content(text) == load_source(PLASMID_PATH)


@given(st.integers(80, len(PLASMID_TEXT.rstrip()) - 1))
def test_truncated_file_is_rejected(load_content, length):
    with pytest.raises(InputError, match="truncated"):
        load_content(PLASMID_TEXT + PLASMID_TEXT[:length])


@pytest.mark.parametrize(
    "text",
    [
        PLASMID_TEXT[:20_000] + "\n",
        PLASMID_TEXT.partition("\n")[2],
        re.sub(r"\n +61 .*", "", PLASMID_TEXT),
    ],
    ids=["no end", "no LOCUS line", "lost bases"],
)
def test_malformed_record_is_skipped_with_notice(text, load_content):
    valid_text = create_genbank(("10..21", {}))
    proteins, (notice,) = load_content(
        valid_text + text + valid_text.replace("c1", "c2")
    )
    assert list_sequences(proteins) == ["EFL", "EFL"]
    assert (notice.line, notice.action) == (valid_text.count("\n") + 1, "skipped")


@given(st.integers(0, len(PLASMID_TEXT)), st.text('(),.<>"/ \n=1x', max_size=3))
def test_corrupt_file_gives_proteins_or_input_error(load_content, index, text):
    try:
        proteins, notices = load_content(
            PLASMID_TEXT[:index] + text + PLASMID_TEXT[index + 1 :]
        )
    except InputError:
        return
    assert len(proteins) == 10 or notices


def test_genome_without_genes_is_rejected(load_content):
    with pytest.raises(InputError, match="no CDS features"):
        load_content(create_genbank())


def test_genpept_record_is_one_protein():
    expected = SeqIO.read(io.StringIO(read_text("NP_416719.gp.gz")), "genbank")
    (protein,), _ = load_source(GENOME_DIRECTORY / "NP_416719.gp.gz")
    assert (protein.id, protein.sequence) == (expected.id, expected.seq)


def test_uniprot_entries_match_biopython():
    path = TEST_DATA_DIRECTORY / "swissprot.dat.gz"
    with gzip.open(path, "rt") as file:
        expected = [(record.id, record.seq) for record in SeqIO.parse(file, "swiss")]
    assert [(p.accession, p.sequence) for p in load_source(path)[0]] == expected


def test_uniprot_entry_has_name_and_fragment_mark():
    proteins, _ = load_source(TEST_DATA_DIRECTORY / "swissprot.dat.gz")
    (fragment,) = (p for p in proteins if p.provenance.missing_termini == "NC")
    assert fragment.header == "tr|H2CNN8|H2CNN8_9ARCH Ammonia monooxygenase subunit A"
