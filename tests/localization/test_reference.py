"""`nsp reference build`, and the bundled reference."""

import gzip
import json

import pytest

from nsp_runtime.errors import ModelError
from nsp_runtime.localization.labels import CLASSES, DOMAINS
from nsp_runtime.localization.reference.database import (
    ReferenceDatabase,
    ReferenceEntry,
)
from tests.support import GB1, TEST_DATA_DIRECTORY, UBIQUITIN, read_table

EVIDENCE = "{ECO:0000269|PubMed:1}"
TABLE_DIRECTORY = TEST_DATA_DIRECTORY / "reference-tables"
R_TABLE = (TABLE_DIRECTORY / "uniprot-resaved-by-R.tsv").read_text()
FLAT_FILE = gzip.decompress(
    (TEST_DATA_DIRECTORY / "swissprot.dat.gz").read_bytes()
).decode()
LINEAGE = "cellular organisms (no rank), {} (domain), Other (phylum)"
DOWNLOAD_ROWS = [
    ("Entry", "Taxonomic lineage", "Subcellular location [CC]", "Sequence"),
    (
        "P1",
        LINEAGE.format("Bacteria"),
        f"SUBCELLULAR LOCATION: Periplasm {EVIDENCE}.",
        GB1,
    ),
    ("P2", "Viruses (no rank)", f"SUBCELLULAR LOCATION: Secreted {EVIDENCE}.", "MKV"),
    ("P3", LINEAGE.format("Eukaryota"), "", UBIQUITIN),
]


@pytest.fixture
def create_arguments(tmp_path):
    def write_source(content):
        (tmp_path / "source").write_bytes(content.encode())
        return "reference", "build", tmp_path / "source", "-o", tmp_path / "ref"

    return write_source


@pytest.fixture
def build_reference(run_cli, create_arguments, tmp_path):
    def run_build(content, *options):
        run_cli(*create_arguments(content), *options)
        return ReferenceDatabase.from_directory(tmp_path / "ref")

    return run_build


@pytest.fixture
def get_build_error(run_cli_expecting_error, create_arguments, tmp_path):
    def run_build(content, *options):
        message = run_cli_expecting_error(*create_arguments(content), *options)
        assert not (tmp_path / "ref").exists()
        return message

    return run_build


@pytest.fixture
def archaeal_reference(build_reference):
    content = f">=first secreted\n{GB1}\n>second secreted\n{UBIQUITIN}\n"
    return build_reference(content, "--organism", "archaea", "--experimental")


def get_labels(reference, organism):
    return {e.accession: e.localization for e in reference.read_entries(organism)}


@pytest.mark.parametrize("domain", DOMAINS)
def test_bundled_reference_has_every_class(domain):
    entries = ReferenceDatabase.from_directory().read_entries(domain)
    assert {entry.localization for entry in entries} == set(CLASSES[domain])
    assert {entry.evidence for entry in entries} == {"experimental", "unknown"}


def test_entries_are_filtered_by_organism():
    labels = get_labels(ReferenceDatabase.from_directory(), "gram-positive")
    assert {*labels.values()} == {"cytoplasm", "inner membrane", "fimbrium", "secreted"}


def test_flat_file_keeps_single_experimental_location(build_reference):
    (entry,) = build_reference(FLAT_FILE.replace("\n", "\r\n")).read_entries(
        "eukaryota"
    )
    assert entry[:3] == ("Q7Z739", "cytoplasm", "experimental")
    assert len(entry.sequence) == 585


def test_skipped_flat_file_entries_get_notices(build_reference):
    rows = read_table(build_reference(FLAT_FILE).directory / "notices.tsv")
    notices = {row["id"]: row for row in rows}
    assert len(notices) == 15
    assert "several compartments" in notices["P04439"]["reason"]
    line_index = int(notices["P04439"]["line"]) - 1
    assert FLAT_FILE.splitlines()[line_index].startswith("ID   HLAA")


@pytest.mark.parametrize(
    ("qualifier", "expected"), [("", "plasma membrane"), (" (Probable)", None)]
)
def test_old_statement_is_experimental_unless_qualified(
    qualifier, expected, build_reference
):
    content = FLAT_FILE.replace("Endosome. Note", "Note")
    reference = build_reference(content.replace("protein.", f"protein{qualifier}."))
    assert get_labels(reference, "eukaryota").get("Q13639") == expected


def test_truncated_flat_file_is_rejected(get_build_error):
    assert "truncated" in get_build_error(FLAT_FILE[:-200])


def test_download_takes_domain_from_lineage(build_reference):
    reference = build_reference("".join("\t".join(row) + "\n" for row in DOWNLOAD_ROWS))
    assert [*reference.checksums] == ["bacteria"]
    assert reference.read_entries("bacteria") == [
        ReferenceEntry("P1", "periplasm", "experimental", GB1)
    ]


def test_download_without_lineage_requires_organism(get_build_error):
    content = "".join("\t".join((row[0], *row[2:])) + "\n" for row in DOWNLOAD_ROWS)
    assert "pass --organism" in get_build_error(content)


@pytest.mark.parametrize("missing_value", ["NA", "nan", "#N/A", "<NA>", "-", "FALSE"])
def test_missing_value_is_not_a_transmembrane_span(missing_value, build_reference):
    content = R_TABLE.replace("\tNA\n", f"\t{missing_value}\n")
    labels = get_labels(build_reference(content, "--organism", "animal"), "animal")
    assert labels == {"P1": "nucleus", "P2": "mitochondrion", "P3": "cytoplasm"}


def test_transmembrane_span_is_read_under_r_column_names(build_reference):
    content = R_TABLE.replace("\tNA\n", "\tTRANSMEM 5..25\n", 1)
    content = content.replace("Subcellular location [CC]", "Subcellular.location..CC.")
    labels = get_labels(build_reference(content, "--organism", "animal"), "animal")
    assert labels["P1"] == "nucleus membrane"


def test_organism_synonyms_override_the_option(build_reference):
    content = (TABLE_DIRECTORY / "organism-column.tsv").read_text()
    reference = build_reference(content, "--organism", "animal")
    assert [*reference.checksums] == ["bacteria"]
    assert get_labels(reference, "bacteria").keys() == {"A", "B", "C"}


def test_domain_column_resolves_a_species_name(build_reference):
    content = f"id,label,organism,domain,sequence\nP,secreted,E. coli,Bacteria,{GB1}\n"
    assert [*build_reference(content).checksums] == ["bacteria"]


@pytest.mark.parametrize(
    "content",
    [
        f">sp|P1|X inner membrane\n{GB1}\n>P2 secreted\n{UBIQUITIN}\n",
        f"\ufeff>P1\tPlasma_Membrane\r\n{GB1.lower()}*\r\n"
        f">P2 Extracellular\n{UBIQUITIN}",
        f"id\tlabel\tsequence\nP1\tinner membrane\t{GB1}\nP2\tsecreted\t{UBIQUITIN}",
        f'\ufeffSequence;Localization;ID\r\n{GB1};"Inner Membrane";P1\r\n'
        f"{UBIQUITIN};secreted ;P2\r\n;;\r\n",
        f"sep=,\n\n#id,label,sequence\nP1,inner membrane,{GB1}\n# later\n \n"
        f"P2,secreted,{UBIQUITIN}",
        f'My sequences\n">P1 inner membrane"\n{GB1}\n>P2 secreted\n{UBIQUITIN}\n',
    ],
)
def test_label_file_variants_are_equivalent(content, build_reference):
    reference = build_reference(content, "--organism", "gram-negative")
    assert reference.read_entries("bacteria") == [
        ReferenceEntry("P1", "inner membrane", "unknown", GB1),
        ReferenceEntry("P2", "secreted", "unknown", UBIQUITIN),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f">P1 lysosome\n{GB1}\n", "line 1: invalid label 'lysosome'"),
        (f">P1 chloroplast\n{GB1}\n", "'chloroplast' for organism animal"),
        (f">P1\n{GB1}\n", "the header has no class"),
        (f">P1 nucleus\n{GB1}\n>P2 secreted\n{GB1}\n", "has another class"),
        (f"id\tsequence\nP1\t{GB1}\n", "no column 'label'"),
        (f"id,label,sequence\nP,1,nucleus,{GB1}\n", "line 2: 4 fields"),
        (f"id,label,label,sequence\nP,nucleus,secreted,{GB1}\n", "2 columns"),
        (f"Mine\n\nid,label,sequence\nP,lysosome,{GB1}\n", "line 4: invalid label"),
        ("id,label,organism,sequence\nP,secreted,E. coli,MEK\n", "organism 'E. coli'"),
        ("id,label,organism,domain,sequence\nP,,plant,archaea,MEK\n", "contradicts"),
        ("", "no protein"),
    ],
)
def test_invalid_source_is_rejected(content, cause, get_build_error):
    assert cause in get_build_error(content, "--organism", "animal")


def test_accession_is_not_a_formula(archaeal_reference):
    assert "_=first" in get_labels(archaeal_reference, "archaea")


def test_reference_can_be_extended_in_place(archaeal_reference, build_reference):
    options = "--organism", "archaea", "--extend", archaeal_reference.directory
    reference = build_reference(f">third cytoplasm\n{GB1}", *options, "--force")
    assert [entry[:3] for entry in reference.read_entries("archaea")] == [
        ("third", "cytoplasm", "unknown"),
        ("second", "secreted", "experimental"),
    ]


def test_force_does_not_replace_the_source(run_cli_expecting_error, tmp_path):
    source, content = tmp_path / "notices.tsv", f">P1 secreted\n{GB1}\n"
    source.write_text(content)
    options = "-o", tmp_path, "--organism", "archaea", "--force"
    assert "input" in run_cli_expecting_error("reference", "build", source, *options)
    assert source.read_text() == content


def test_missing_domain_is_rejected(archaeal_reference):
    with pytest.raises(ModelError, match="has no bacteria"):
        archaeal_reference.read_entries("bacteria")


def test_corrupt_table_is_rejected(archaeal_reference):
    (archaeal_reference.directory / "archaea.tsv.xz").write_bytes(b"")
    with pytest.raises(ModelError, match=r"archaea\.tsv\.xz.*corrupt"):
        archaeal_reference.read_entries("archaea")


def test_newer_format_is_rejected(tmp_path):
    (tmp_path / "reference.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(ModelError, match="newer format"):
        ReferenceDatabase.from_directory(tmp_path)
