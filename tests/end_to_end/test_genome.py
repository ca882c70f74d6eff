"""Commands on annotated genomes, and `genome.gff3`."""

import gzip
import subprocess
from urllib.parse import unquote

import pytest
from Bio import SeqIO

from nsp_runtime.cli.main import main
from tests.sequences.support import GENOME_DIRECTORY, load_source
from tests.support import read_table, require_program

PLASMID_PATH = GENOME_DIRECTORY / "NC_005816.gb"
PRODUCT = "a;b=c,d&e%20"
OPTIONS = "--model=tiny", "--organism=archaea", "--method=homology"


def read_cds_rows(path):
    rows = (line.split("\t") for line in path.read_text().splitlines())
    return [
        (row, dict(item.split("=") for item in row[8].split(";")))
        for row in rows
        if row[2:3] == ["CDS"]
    ]


@pytest.fixture(scope="module")
def plasmid_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("plasmid")
    path = directory / "in.gb"
    path.write_text(PLASMID_PATH.read_text().replace("putative transposase", PRODUCT))
    options = "--model=tiny", "--organism=gram-negative", "--format=tsv,genome"
    assert main(["annotate", str(path), "-o", str(directory), *options]) == 0
    return directory


@pytest.fixture(scope="module", params=["NC_000932.gb.gz", "NC_001422.gbk.gz"])
def genome_paths(request, tmp_path_factory):
    """A genome with multi-segment genes, and its `genome.gff3`."""
    path, directory = GENOME_DIRECTORY / request.param, tmp_path_factory.mktemp("out")
    arguments = ["localize", str(path), "-o", str(directory), "--format=genome"]
    assert main([*arguments, *OPTIONS]) == 0
    return path, directory / "genome.gff3"


def test_predictions_equal_those_of_protein_fasta(plasmid_directory, run_cli, tmp_path):
    options = "--model=tiny", "--organism=gram-negative"
    run_cli("annotate", PLASMID_PATH.with_suffix(".faa"), "-o", tmp_path, *options)
    actual, expected = (
        [
            row | {"id": "", "description": ""}
            for row in read_table(path / "summary.tsv")
        ]
        for path in (plasmid_directory, tmp_path)
    )
    assert actual == expected


def test_attributes_equal_summary_table(plasmid_directory):
    rows = read_cds_rows(plasmid_directory / "genome.gff3")
    summary = read_table(plasmid_directory / "summary.tsv")
    for (_, attributes), expected in zip(rows, summary, strict=True):
        assert attributes["ID"] == expected["id"]
        for name in ("localization", "reliability", "helix", "signal_peptide"):
            assert attributes.get(name, "") == expected[name]
        assert attributes.get("locations", "") == expected["locations"].replace(
            ";", ","
        )
        assert ("Ontology_term" in attributes) == (int(expected["reliability"]) >= 80)


def test_attribute_values_are_escaped(plasmid_directory):
    _, attributes = read_cds_rows(plasmid_directory / "genome.gff3")[0]
    assert unquote(attributes["product"]) == PRODUCT
    assert "," not in attributes["product"]


def test_coordinates_and_phases_match_biopython(genome_paths):
    with gzip.open(genome_paths[0], "rt") as file:
        record = SeqIO.read(file, "genbank")
    positions_by_name = {}
    for row, attributes in read_cds_rows(genome_paths[1]):
        positions = positions_by_name.setdefault(attributes["Name"], [])
        assert (row[0], int(row[7])) == (record.id, -len(positions) % 3)
        segment = [n % len(record) for n in range(int(row[3]) - 1, int(row[4]))]
        positions += segment[:: -1 if row[6] == "-" else 1]
    assert list(positions_by_name.values()) == [
        list(feature.location) for feature in record.features if feature.type == "CDS"
    ]


@require_program("gt")
def test_genome_tools_accepts_output(genome_paths, plasmid_directory):
    for path in (genome_paths[1], plasmid_directory / "genome.gff3"):
        command = ["gt", "gff3validator", "-typecheck", "so", path]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        assert (result.returncode, result.stderr) == (0, "")


def test_input_without_coordinates_is_rejected(run_cli_expecting_error, tmp_path):
    arguments = PLASMID_PATH.with_suffix(".faa"), "-o", tmp_path / "out", *OPTIONS
    line = run_cli_expecting_error("localize", *arguments, "--format=tsv,genome")
    assert "requires coordinates" in line
    assert not (tmp_path / "out").exists()


def test_repeated_contig_name_is_rejected(run_cli_expecting_error, tmp_path):
    text = gzip.decompress(
        (GENOME_DIRECTORY / "NC_001422.gbk.gz").read_bytes()
    ).decode()
    path = tmp_path / "in.gb"
    path.write_text(PLASMID_PATH.read_text() + text.replace("NC_001422", "NC_005816"))
    arguments = path, "-o", tmp_path / "out", "--format=genome", *OPTIONS
    assert "'NC_005816.1'" in run_cli_expecting_error("localize", *arguments)


def test_split_keeps_contigs_and_partial_marks(run_cli, tmp_path):
    path = GENOME_DIRECTORY / "NC_005816.prodigal.gff3"
    run_cli("split", path, "-o", tmp_path, "--chunks=2")
    chunk_paths = sorted(tmp_path.glob("chunk*"))
    actual = [protein for chunk in chunk_paths for protein in load_source(chunk)[0]]
    assert [(p.header, p.provenance) for p in actual] == [
        (p.header, p.provenance._replace(location=None)) for p in load_source(path)[0]
    ]


@pytest.mark.parametrize("name", ["NC_005816.gb", "AE017046.embl.gz"])
def test_extract_selects_genes(name, run_cli, tmp_path):
    (tmp_path / "ids.txt").write_text("YP_pPCP08\n")
    output = tmp_path / "out.fasta"
    run_cli(
        "extract", GENOME_DIRECTORY / name, "--only", tmp_path / "ids.txt", "-o", output
    )
    expected = load_source(PLASMID_PATH.with_suffix(".faa"))[0][7]
    assert SeqIO.read(output, "fasta").seq == expected.sequence
