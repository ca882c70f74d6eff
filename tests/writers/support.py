"""Predictions that are constructed without a model, and files written from them."""

from pkgutil import resolve_name

import numpy as np

from nsp_runtime.localization.prediction import LocalizationPrediction
from nsp_runtime.sequences.records import Protein
from nsp_runtime.structure.prediction import StructurePrediction
from nsp_runtime.task_registry import JOIN_SPECS, TASK_SPECS
from nsp_runtime.tasks.writer import RunMetadata, open_writer
from nsp_runtime.topology.prediction import TopologyPrediction
from tests.support import generate_random_protein

RECEPTOR_LABELS = "S" * 20 + "O" * 30 + "M" * 21 + "I" * 15
BARREL_LABELS = "S" * 20 + "I" * 5 + "B" * 8 + "O" * 12 + "B" * 9 + "I" * 6


def create_results(
    protein_id="p",
    labels=RECEPTOR_LABELS,
    *,
    has_topology=True,
    signal_peptide="sec",
    gpi_anchor=False,
    **localization_fields,
):
    """Every residue is a disordered helix. Residues 11-20, 31-40, ... are buried."""
    length = len(labels)
    protein = Protein(protein_id, "=note", generate_random_protein(length))
    topology = TopologyPrediction.from_values(
        protein,
        labels,
        np.array([0.9 if label == "S" else 0.01 for label in labels]),
        np.array([0.8 if label in "MB" else 0.02 for label in labels]),
        signal_peptide if "S" in labels else "none",
        gpi_anchor,
    )
    values = np.zeros((length, 15), np.float32)
    values[:, [1, 8]], values[:, 11] = 1, 0.75
    values[:, 12] = np.where(np.arange(length) // 10 % 2, 0.1, 0.6)
    defaults = {"localization": "nucleus", "reliability": 90, "source": "denovo"}
    return {
        "structure": StructurePrediction.from_values(
            protein, values, topology if has_topology else None
        ),
        "localization": LocalizationPrediction(
            protein=protein, **defaults | localization_fields
        ),
        **({"topology": topology} if has_topology else {}),
    }


def write_format(directory, format_name, all_results, organism="animal"):
    """Write every file of `format_name`, and return `directory`."""
    specs = {
        task.name: task.formats[format_name]
        for task in TASK_SPECS.values()
        if format_name in task.formats
    }
    if format_name in JOIN_SPECS:
        specs["join"] = JOIN_SPECS[format_name].output_format
    directory.mkdir(exist_ok=True)
    for task_name, spec in specs.items():
        paths = [directory / name for name in spec.file_names]
        metadata = RunMetadata("nsp", organism, "auto")
        with open_writer(resolve_name(spec.writer_path), paths, metadata) as writer:
            for results in all_results:
                writer.write(results if spec.takes_all_results else results[task_name])
    return directory
