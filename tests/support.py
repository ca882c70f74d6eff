"""Sequences and helpers for several test files."""

import csv
import json
import os
import random
import shutil
import sys
from pathlib import Path

import pytest
import torch

from nsp_runtime.pipeline.embedding_source import EncoderSource
from nsp_runtime.task_registry import REPORT_SPECS, TASK_SPECS

TEST_DATA_DIRECTORY = Path(__file__).parent.parent / "test-data"
NSP_COMMAND = [sys.executable, "-m", "nsp_runtime"]
ALL_FORMATS = ",".join(
    [
        *{name: None for spec in TASK_SPECS.values() for name in spec.formats},
        *REPORT_SPECS,
    ]
)
# Removes root's capability to ignore file permissions.
UNPRIVILEGED_PREFIX = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)
CPU = torch.device("cpu")
AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
UBIQUITIN = (
    "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"
)
# The acidic tail of alpha-synuclein.
DISORDERED = "KKDQLGKNEEGAPQEGILEDMPVDPDNEAYEMPSEEGYQDYEPEA"
GB1 = "MTYKLILNGKTLKGETTTEAVDAATAEKVFKQYANDNGVDGEWTYDDATKTFTVTE"


def generate_random_protein(length, seed=0):
    return "".join(random.Random(seed).choices(AMINO_ACIDS, k=length))


def read_table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def compute_relative_error(actual, expected):
    return ((actual - expected).abs().max() / expected.abs().max()).item()


def mutate_sequence(sequence, fraction, seed=0):
    """Replace about `fraction` of the residues with random ones."""
    rng = random.Random(seed)
    return "".join(
        rng.choice(AMINO_ACIDS) if rng.random() < fraction else letter
        for letter in sequence
    )


def write_fasta(path, records):
    path.write_text("".join(f">{header}\n{sequence}\n" for header, sequence in records))
    return path


def require_program(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"requires {program}")


requires_blast = require_program("psiblast")


class CountingSource(EncoderSource):
    """An embedding source that records what reaches the real encoder."""

    def __init__(self):
        self.sequences, self.requested_layers = [], []

    def embed_sequences(self, sequences, layers, resources):
        self.requested_layers.append(layers)
        return super().embed_sequences(
            self._record_sequences(sequences), layers, resources
        )

    def _record_sequences(self, sequences):
        for sequence in sequences:
            self.sequences.append(sequence)
            yield sequence


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes))
