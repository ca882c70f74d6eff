"""Which files the commands write, with a random topology head and without one."""

import msgspec
import pytest
import torch

from nsp_runtime import Predictor
from nsp_runtime.models.directory import ModelDirectory
from nsp_runtime.models.weights import write_head_weights
from nsp_runtime.tasks.residue_head.config import HeadConfig
from nsp_runtime.topology.head import TopologyEntry, TopologyHead, TopologyNetwork
from tests.support import GB1, UBIQUITIN, edit_json, read_table, write_fasta

COMMANDS = ["structure", "localize --organism=animal", "annotate --organism=animal"]


@pytest.fixture
def topology_model(installed_model):
    edit_json(installed_model / "manifest.json", topology={"sha256": ""})
    model = ModelDirectory.from_name_or_path(installed_model)
    config = HeadConfig(8, (3,), 4, 4, 0, dropout=0)
    torch.manual_seed(0)
    network = TopologyNetwork(config, model.get_head_input_size("topology"))
    sha256 = write_head_weights(installed_model, "topology", TopologyHead([network]))
    entry = TopologyEntry(sha256=sha256, head=config, member_count=1, training={})
    edit_json(installed_model / "manifest.json", topology=msgspec.to_builtins(entry))
    return installed_model


@pytest.fixture
def create_arguments(topology_model, tmp_path):
    def create_list(command, output_name="out", sequence=GB1):
        fasta = write_fasta(tmp_path / "in.fasta", [("p", sequence)])
        output = tmp_path / output_name
        return [*command.split(), fasta, "--model", topology_model, "-o", output]

    return create_list


def list_results(directory):
    names = {path.name for path in directory.glob("[!.]*")}
    return names - {"run.json", "notices.tsv"}


@pytest.mark.parametrize("command", COMMANDS)
def test_tmhmm_alone_writes_no_table(command, create_arguments, run_cli, tmp_path):
    run_cli(*create_arguments(f"{command} --format tmhmm"))
    assert list_results(tmp_path / "out") == {"topology.gff3"}


@pytest.mark.parametrize("method", ["homology", "loctree2", "loctree3"])
def test_tmhmm_without_encoder_is_rejected(
    method, create_arguments, run_cli_expecting_error, tmp_path
):
    command = f"localize --organism animal --method {method} --format tmhmm"
    assert "format 'tmhmm'" in run_cli_expecting_error(*create_arguments(command))
    assert not (tmp_path / "out").exists()


def test_tmhmm_without_head_is_rejected(
    topology_model, create_arguments, run_cli_expecting_error
):
    edit_json(topology_model / "manifest.json", topology=None)
    arguments = create_arguments("structure --format tmhmm")
    assert "format 'tmhmm'" in run_cli_expecting_error(*arguments)


def test_deeploc_for_bacteria_leaves_no_output(
    create_arguments, run_cli_expecting_error, tmp_path
):
    arguments = create_arguments("localize --organism bacteria --format deeploc")
    assert "only eukaryotic compartments" in run_cli_expecting_error(*arguments)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("command", COMMANDS)
def test_only_annotate_writes_summary(command, create_arguments, run_cli, tmp_path):
    run_cli(*create_arguments(command))
    assert ("summary.tsv" in list_results(tmp_path / "out")) == ("annotate" in command)


def test_force_removes_summary_and_topology(create_arguments, run_cli, tmp_path):
    run_cli(*create_arguments("annotate --organism animal --format tsv,tmhmm"))
    run_cli(*create_arguments("annotate --organism animal --format json --force"))
    assert list_results(tmp_path / "out") == {"structure.json", "localization.json"}


def test_force_of_one_task_keeps_summary(create_arguments, run_cli, tmp_path):
    run_cli(*create_arguments("annotate --organism animal"))
    run_cli(*create_arguments("structure --force", sequence=UBIQUITIN))
    (row,) = read_table(tmp_path / "out" / "summary.tsv")
    assert int(row["length"]) == len(GB1)


def test_merged_directories_have_topology(create_arguments, run_cli, tmp_path):
    for name, sequence in (("1", GB1), ("2", UBIQUITIN)):
        run_cli(*create_arguments("structure --format tmhmm", name, sequence))
    run_cli("merge", tmp_path / "1", tmp_path / "2", "-o", tmp_path / "out")
    lines = (tmp_path / "out" / "topology.gff3").read_text().splitlines()
    assert [line for line in lines if "Length" in line] == [
        "# p Length: 56",
        "# p_2 Length: 76",
    ]


def test_dataframes_equal_topology_prediction(topology_model):
    with Predictor(topology_model) as predictor:
        (expected,) = predictor.predict_structure(GB1)
        residues = predictor.predict_structure(GB1).to_dataframe("residues")
        proteins = predictor.annotate(GB1, organism="animal").to_dataframe()
    assert "".join(residues["topology"]) == expected.topology
    assert proteins["signal_peptide"].tolist() == [expected.signal_peptide]
    assert proteins["tm_helix_count"].tolist() == [expected.tm_helix_count]
