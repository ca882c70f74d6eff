"""Write the model, reference and BLAST database that test-data/*.loc name.

The model's weights are random, so that it is small enough for a Tool Shed repository.
Run this script again after a change to the architecture of a head.
"""

import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from galaxy_server import ROOT
from staging import NSP
from torch import nn

from nsp_runtime.encoder.loading import write_one_hot_encoder
from nsp_runtime.encoder.one_hot import ONE_HOT_CONFIG
from nsp_runtime.localization.attention_head import AttentionEntry
from nsp_runtime.localization.attention_network import AttentionConfig, AttentionNetwork
from nsp_runtime.localization.compartments import COMPARTMENTS
from nsp_runtime.localization.head import LocalizationHeadEntry
from nsp_runtime.models.directory import ModelDirectory
from nsp_runtime.models.manifest import HeadEntry, Manifest, write_manifest
from nsp_runtime.models.weights import write_head_weights
from nsp_runtime.structure.head import StructureHead
from nsp_runtime.structure.weights import StructureEntry
from nsp_runtime.tasks.residue_head.config import HeadConfig
from nsp_runtime.topology.head import TopologyEntry, TopologyHead, TopologyNetwork
from nsp_runtime.topology.labels import CLEAVAGE, OUTSIDE, RESIDUE_CLASSES, SIGNAL

_TEST_DATA = ROOT / "test-data"
_PROTEINS = _TEST_DATA / "located.fasta"
_RESIDUE_CONFIG = HeadConfig(None, (3,), 4, 4, 1, dropout=0.0)
_ATTENTION_CONFIG = AttentionConfig(hidden_size=4)
# Every protein gets a signal peptide, and the rest of it is outside.
_TOPOLOGY_BIASES = {SIGNAL: 11, CLEAVAGE: 11, OUTSIDE: 10}
_TRAINING_RECORD = {"note": "A test fixture with random weights."}


def write_random_model(directory: Path) -> None:
    torch.manual_seed(0)
    input_size = ONE_HOT_CONFIG.hidden_size
    topology_network = TopologyNetwork(_RESIDUE_CONFIG, input_size)
    for label, bias in _TOPOLOGY_BIASES.items():
        topology_network.outputs.bias.data[RESIDUE_CLASSES.index(label)] = bias
    heads = {
        "structure": StructureHead(_RESIDUE_CONFIG, input_size),
        "topology": TopologyHead([topology_network]),
        "localization": nn.ModuleList(
            [AttentionNetwork(_ATTENTION_CONFIG, input_size)]
        ),
    }
    checksums = {
        name: write_head_weights(directory, name, head) for name, head in heads.items()
    }
    # With real fusion weights, a close homolog determines the localization.
    fusion = ModelDirectory.from_name_or_path("tiny").get_head_entry(
        "localization", LocalizationHeadEntry
    )
    entries: dict[str, HeadEntry] = {
        "structure": StructureEntry(
            sha256=checksums["structure"],
            head=_RESIDUE_CONFIG,
            training=_TRAINING_RECORD,
        ),
        "topology": TopologyEntry(
            sha256=checksums["topology"],
            head=_RESIDUE_CONFIG,
            member_count=1,
            training=_TRAINING_RECORD,
        ),
        "localization": AttentionEntry(
            sha256=checksums["localization"],
            kind="attention",
            head=_ATTENTION_CONFIG,
            member_count=1,
            thresholds=dict.fromkeys(COMPARTMENTS, 0.9),
            auto_rule=fusion.auto_rule,
            homology_rule=fusion.homology_rule,
            training=_TRAINING_RECORD,
        ),
    }
    manifest = Manifest(name=directory.name, encoder=write_one_hot_encoder(directory))
    for name, entry in entries.items():
        manifest = manifest.replace_head(name, entry)
    write_manifest(directory, manifest)


def write_reference(directory: Path) -> None:
    with TemporaryDirectory() as temporary_directory:
        # A reference is named after its directory.
        output_directory = Path(temporary_directory, directory.name)
        command = [str(NSP), "reference", "build", "--organism=animal"]
        subprocess.run([*command, _PROTEINS, "-o", output_directory], check=True)
        for name in ("reference.json", "eukaryota.tsv.xz"):
            shutil.copyfile(output_directory / name, directory / name)


def write_blast_database(directory: Path) -> None:
    command = ["makeblastdb", "-dbtype=prot", "-blastdb_version=4", "-title=located"]
    subprocess.run(
        [*command, f"-in={_PROTEINS}", "-out=located"], cwd=directory, check=True
    )


def main() -> None:
    for name, write_directory in {
        "random-model": write_random_model,
        "located": write_reference,
        "blastdb": write_blast_database,
    }.items():
        shutil.rmtree(_TEST_DATA / name, ignore_errors=True)
        (_TEST_DATA / name).mkdir()
        write_directory(_TEST_DATA / name)


if __name__ == "__main__":
    main()
