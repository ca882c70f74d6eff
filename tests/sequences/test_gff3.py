"""GFF3 input with sequences."""

from itertools import pairwise

import pytest
from Bio.Seq import Seq
from hypothesis import given
from hypothesis import strategies as st

from nsp_runtime import InputError
from tests.sequences.support import GENOME_DIRECTORY, load_source

PRODIGAL_PATH = GENOME_DIRECTORY / "NC_005816.prodigal.gff3"
BASES = "GTGAAATGAGAATTTCTGTAA"


def create_gff3(*rows, bases=BASES):
    """Each row has the type, start, end, strand, phase and attributes."""
    lines = ["##gff-version 3"]
    for row in rows:
        type_, start, end, *fields = row.split(" ")
        lines.append("\t".join(["c1", "test", type_, start, end, ".", *fields]))
    return "\n".join([*lines, "##FASTA", ">c1 contig", bases, ""])


def summarize_proteins(proteins):
    return [(p.id, p.sequence, p.provenance.missing_termini) for p in proteins]


def test_prodigal_gff3_equals_its_protein_fasta():
    actual, notices = load_source(PRODIGAL_PATH)
    expected, _ = load_source(PRODIGAL_PATH.with_suffix(".faa"))
    assert (summarize_proteins(actual), notices) == (summarize_proteins(expected), [])


def test_prodigal_comment_sets_genetic_code(load_content):
    comment = "\n# Model Data: version=Prodigal.v2.6.3;transl_table=4;uses_sd=1\n"
    text = create_gff3("CDS 1 21 + 0 ID=a").replace("\n", comment, 1)
    assert load_content(text)[0][0].sequence == "MKWEFL"


GENES = {
    "Prokka": (["CDS 10 21 + 0 ID=x;locus_tag=a"], [("a", "EFL", "")]),
    "genetic code": (["CDS 1 21 + 0 ID=a;transl_table=4"], [("a", "MKWEFL", "")]),
    "phase": (["CDS 9 21 + 1 ID=a"], [("a", "EFL", "N")]),
    "no ids": (
        ["CDS 1 6 + 0", "CDS 10 21 + 0"],
        [("c1_1", "MK", ""), ("c1_2", "EFL", "")],
    ),
    "NCBI range on the reverse strand": (
        ["CDS 10 18 - 0 ID=a;partial=true;end_range=18,."],
        [("a", "QKF", "N")],
    ),
    "funannotate": (
        [
            "gene 1 21 + . ID=g",
            "mRNA 1 21 + . ID=g-T1;Parent=g",
            "CDS 9 21 + 1 ID=g-T1.cds;Parent=g-T1",
            "CDS 1 5 + 0 ID=g-T1.cds;Parent=g-T1",
        ],
        [("g-T1", "MKEFL", "")],
    ),
    "one id per segment, and a shared segment": (
        ["CDS 1 6 + 0 ID=s1;Parent=t1", "CDS 10 21 + 0 ID=s2;Parent=t1,t2"],
        [("t1", "MKEFL", ""), ("t2", "EFL", "")],
    ),
    "two products of one gene": (
        [
            "gene 1 21 + . ID=g;locus_tag=a",
            "CDS 1 6 + 0 ID=cds-1;Parent=g;protein_id=P1",
            "CDS 10 21 + 0 ID=cds-2;Parent=g;protein_id=P2",
        ],
        [("P1", "MK", ""), ("P2", "EFL", "")],
    ),
    "end beyond the origin": (
        ["region 1 21 + . Is_circular=true", "CDS 10 27 + 0 ID=a"],
        [("a", "EFLXVK", "")],
    ),
    "segments around the origin": (
        ["region 1 21 + . Is_circular=true", "CDS 1 3 + 0 ID=a", "CDS 16 18 + 0 ID=a"],
        [("a", "MV", "")],
    ),
}


@pytest.mark.parametrize("dialect", GENES)
def test_features_give_expected_proteins(dialect, load_content):
    rows, expected = GENES[dialect]
    assert summarize_proteins(load_content(create_gff3(*rows))[0]) == expected


@given(
    st.lists(st.sampled_from(["GAA", "TTT", "CAG", "CCT"]), min_size=5, max_size=30),
    st.sets(st.integers(1, 14)),
    st.booleans(),
)
def test_spliced_cds_matches_biopython(load_content, codons, cuts, is_reverse):
    cds = "".join(["ATG", *codons, "TAA"])
    bounds = [0, *sorted(cuts), len(cds)]
    bases, extents = "", []
    for start, end in pairwise(bounds):
        extents.append((len(bases) + 1, len(bases) + end - start, -start % 3))
        bases += cds[start:end] + "GTAG"
    if is_reverse:
        size, bases = len(bases) + 1, str(Seq(bases).reverse_complement())
        extents = [(size - end, size - start, phase) for start, end, phase in extents]
    strand = "-" if is_reverse else "+"
    rows = [f"CDS {a} {b} {strand} {phase} ID=a" for a, b, phase in sorted(extents)]
    (protein,), _ = load_content(create_gff3(*rows, bases=bases))
    assert protein.sequence == Seq(cds).translate(cds=True)


def test_product_is_inherited_and_unescaped(load_content):
    rows = "mRNA 1 21 + . ID=t;product=2%2C3-x%20y", "CDS 10 21 + 0 Parent=t"
    assert load_content(create_gff3(*rows))[0][0].header == "t 2,3-x y"


@pytest.mark.parametrize(
    "rows",
    [
        ["CDS 1 21 + 0 ID=b;pseudo=True"],
        ["CDS 1 21 + 0 ID=b;Parent=g", "pseudogene 1 21 + . ID=g"],
    ],
)
def test_pseudogene_is_skipped(rows, load_content):
    (protein,), (notice,) = load_content(create_gff3("CDS 10 21 + 0 ID=a", *rows))
    assert (protein.id, *notice) == ("a", "b", 3, "skipped", "it is a pseudogene")


def test_concatenated_files_use_their_own_sequences(load_content):
    text = create_gff3("CDS 10 21 + 0 ID=a")
    text += create_gff3("CDS 1 6 + 0 ID=b", bases="atgttt")
    assert [protein.sequence for protein in load_content(text)[0]] == ["EFL", "MF"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (f"##FASTA\n>c1 contig\n{BASES}\n", "", "no sequence for 'c1'"),
        ("\t10\t", "\tten\t", "line 2"),
        ("##FASTA", "##sequence-region c1 1 50", "21 of 50 bases"),
        ("##FASTA", "c1\t.\tregion\t1\t50\t.\t+\t.\tIs_circular=true", "21 of 50"),
        ("CDS", "gene", "no CDS features"),
    ],
)
def test_malformed_file_is_rejected(old, new, message, load_content):
    with pytest.raises(InputError, match=message):
        load_content(create_gff3("CDS 10 21 + 0 ID=a").replace(old, new))


@given(st.integers(1, len(PRODIGAL_PATH.read_text()) - 1))
def test_truncated_file_is_not_silently_shorter(load_content, length):
    try:
        proteins, notices = load_content(PRODIGAL_PATH.read_text()[:length])
    except InputError:
        return
    expected, _ = load_source(PRODIGAL_PATH)
    assert notices or summarize_proteins(proteins) == summarize_proteins(expected)
