"""`nsp dataset`, with Biopython's geometry as the oracle."""

import gzip
import json
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from Bio.PDB import PDBParser, PPBuilder, ShrakeRupley

from tests.support import TEST_DATA_DIRECTORY

STRUCTURE_DIRECTORY = Path(__file__).parents[1] / "structures"
CAPSID_PDB = STRUCTURE_DIRECTORY / "1A8O.pdb.gz"
CAPSID_MMCIF = STRUCTURE_DIRECTORY / "1A8O.cif.gz"
FIBRIL_PDB = STRUCTURE_DIRECTORY / "2BEG.pdb.gz"
ATOM_RECORDS = ("ATOM", "HETATM")

requires_gemmi = pytest.mark.skipif(not find_spec("gemmi"), reason="requires gemmi")
requires_dssp = pytest.mark.skipif(
    not (find_spec("gemmi") and shutil.which("mkdssp")),
    reason="requires gemmi and DSSP 4",
)


@pytest.fixture
def label_files(run_cli, tmp_path):
    def run_dataset(*paths):
        run_cli("dataset", *paths, "-o", tmp_path / "set")
        with (tmp_path / "set" / "chains.jsonl").open() as file:
            return [json.loads(line) for line in file]

    return run_dataset


@pytest.fixture
def get_dataset_error(run_cli_expecting_error, tmp_path):
    def run_dataset(*paths):
        message = run_cli_expecting_error("dataset", *paths, "-o", tmp_path / "set")
        assert not (tmp_path / "set").exists()
        return message

    return run_dataset


def read_lines(path):
    return gzip.decompress(path.read_bytes()).decode().splitlines(keepends=True)


def write_lines(path, lines):
    path.write_text("".join(lines))
    return path


def find_atom_lines(lines):
    return [index for index, line in enumerate(lines) if line.startswith(ATOM_RECORDS)]


def run_without_module(module_name, *arguments):
    program = (
        f"import sys; sys.modules[{module_name!r}] = None; "
        "from nsp_runtime.cli.main import run; run()"
    )
    command = [sys.executable, "-c", program, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


@requires_dssp
def test_q8_includes_sheets_between_chains(label_files):
    chains = label_files(FIBRIL_PDB)
    assert [chain["id"] for chain in chains] == [f"2BEG-{name}" for name in "ABCDE"]
    assert chains[2]["sequence"] == "DAEFRHDSGYEVHHQKLVFFAEDVGSNKGAIIGLMVGGVVIA"
    assert chains[2]["disorder"] == "1" * 16 + "0" * 26
    assert chains[2]["q8"] == "C" * 16 + "CEEEEEEEEESCCSEEEEEEEEEEEC"


@requires_dssp
def test_geometry_matches_biopython_on_isolated_chain(label_files):
    chain = label_files(FIBRIL_PDB)[2]
    assert chain["asa"][:16] == chain["phi"][:16] == [None] * 16

    with gzip.open(FIBRIL_PDB, "rt") as file:
        residues = PDBParser(QUIET=True).get_structure("", file)[0]["C"]
    for atom in [atom for atom in residues.get_atoms() if atom.element == "H"]:
        atom.get_parent().detach_child(atom.id)
    ShrakeRupley().compute(residues, level="R")
    assert chain["asa"][16:] == pytest.approx([r.sasa for r in residues], abs=15)
    (peptide,) = PPBuilder().build_peptides(residues)
    expected = np.degrees(np.array(peptide.get_phi_psi_list(), float))
    actual = np.array([chain["phi"][16:], chain["psi"][16:]], float).T
    np.testing.assert_allclose(actual, expected, atol=0.1)


@requires_dssp
def test_pdb_and_mmcif_give_equal_labels(label_files):
    pdb_chain, mmcif_chain = label_files(CAPSID_PDB, CAPSID_MMCIF)
    assert pdb_chain == mmcif_chain
    assert pdb_chain["sequence"].startswith("MDIRQG")  # M is selenomethionine.


@requires_dssp
def test_output_can_be_evaluated(label_files, run_cli, tmp_path):
    label_files(CAPSID_PDB)
    path = tmp_path / "set" / "chains.jsonl"
    scores = json.loads(run_cli("evaluate", "structure", path, "--model", "tiny")[1])
    assert scores["q3"] > 70
    assert scores["by_asa_context"]["isolated"]["residues"] == 70


@requires_dssp
def test_missing_residues_are_disordered(label_files, tmp_path):
    lines = [
        line
        for line in read_lines(CAPSID_PDB)
        if not (line.startswith("ATOM") and line[22:26] in (" 175", " 176"))
    ]
    (chain,) = label_files(write_lines(tmp_path / "gap.pdb", lines))
    assert chain["disorder"] == "0" * 24 + "11" + "0" * 44
    assert chain["psi"][23] is chain["phi"][26] is None


@requires_dssp
def test_partial_backbone_is_masked(label_files, tmp_path):
    lines = [line for line in read_lines(CAPSID_PDB) if line[12:26] != " O   ALA A 194"]
    (chain,) = label_files(write_lines(tmp_path / "partial.pdb", lines))
    assert chain["mask"] == "1" * 43 + "0" + "1" * 26
    assert chain["disorder"] == "0" * 70


@requires_dssp
def test_file_without_sequence_has_no_disorder_labels(label_files, tmp_path, caplog):
    lines = [line for line in read_lines(CAPSID_PDB) if line.startswith(ATOM_RECORDS)]
    path = write_lines(tmp_path / "1A8O.txt", lines)
    actual, expected = label_files(path, CAPSID_PDB)
    del expected["disorder"]
    assert actual == expected
    assert "disorder is unlabeled" in caplog.text


@requires_dssp
@pytest.mark.parametrize("source", [CAPSID_PDB, CAPSID_MMCIF], ids=["PDB", "mmCIF"])
@pytest.mark.parametrize("atom_count", [100, 300, 540])
@pytest.mark.parametrize("partial_line_length", [0, 30, 70])
def test_truncated_file_is_rejected(
    source, atom_count, partial_line_length, get_dataset_error, tmp_path
):
    lines = read_lines(source)
    end = find_atom_lines(lines)[atom_count]
    lines[end:] = [lines[end][:partial_line_length]]
    assert "truncated" in get_dataset_error(write_lines(tmp_path / "cut", lines))


@requires_dssp
def test_complete_mmcif_may_end_with_an_atom(label_files, tmp_path):
    lines = read_lines(CAPSID_MMCIF)
    path = write_lines(tmp_path / "1A8O.cif", lines[: find_atom_lines(lines)[-1] + 1])
    actual, expected = label_files(path, CAPSID_MMCIF)
    assert actual == expected


@requires_dssp
@pytest.mark.parametrize("name", ["clean.fasta", "refuse-empty.fasta"])
def test_file_without_structure_is_rejected(name, get_dataset_error):
    assert name in get_dataset_error(CAPSID_PDB, TEST_DATA_DIRECTORY / name)


@requires_dssp
def test_torch_is_not_imported(tmp_path):
    process = run_without_module("torch", "dataset", CAPSID_PDB, "-o", tmp_path)
    assert (process.returncode, process.stderr) == (0, "Chains: 1.\n")


@requires_gemmi
def test_missing_dssp_error_has_install_command(get_dataset_error, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "apt install dssp" in get_dataset_error(CAPSID_PDB)


def test_missing_gemmi_error_has_install_command(tmp_path):
    process = run_without_module("gemmi", "dataset", CAPSID_PDB, "-o", tmp_path)
    (line,) = process.stderr.splitlines()
    assert process.returncode == 1
    assert "pip install 'nsp-runtime[dataset]'" in line
