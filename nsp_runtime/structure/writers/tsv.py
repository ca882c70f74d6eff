"""`residues.tsv` and `proteins.tsv`."""

from itertools import groupby

from nsp_runtime.io.tables import escape_formula_prefix, format_field
from nsp_runtime.structure.columns import PROTEIN_TABLE, RESIDUE_TABLE
from nsp_runtime.structure.prediction import StructurePrediction
from nsp_runtime.structure.writers.batches import Predictions, ResidueTableWriter
from nsp_runtime.tasks.residue_table import ResidueRows, format_fraction


class StructureTsvWriter(ResidueTableWriter):
    def start(self) -> None:
        super().start()
        self._files[1].write(PROTEIN_TABLE.format_header())

    def write_batch(self, predictions: Predictions) -> None:
        super().write_batch(predictions)
        rows = map(build_protein_row, predictions)
        self._files[1].writelines(map(PROTEIN_TABLE.format_row, rows))

    def format_header(self) -> str:
        return RESIDUE_TABLE.format_header()

    def format_proteins(self, predictions: Predictions) -> list[memoryview]:
        groups = groupby(predictions, lambda prediction: prediction.topology is None)
        return [text for _, group in groups for text in _format_residues(list(group))]


def build_protein_row(prediction: StructurePrediction) -> dict[str, object]:
    """The values of `proteins.tsv`, by column name."""
    protein, state_counts = prediction.protein, prediction.count_states()
    length = len(protein.sequence)
    return {
        "id": protein.id,
        "accession": protein.accession,
        "description": escape_formula_prefix(protein.description),
        "length": length,
        **{state: format_fraction(n / length) for state, n in state_counts.items()},
        "signal_peptide": prediction.signal_peptide,
        "cleavage_site": prediction.cleavage_site,
        "tm_helix_count": prediction.tm_helix_count,
        "tm_strand_count": prediction.tm_strand_count,
        "gpi_anchor": prediction.gpi_anchor,
        "flags": prediction.flags,
    }


def add_predicted_columns(rows: ResidueRows, predictions: Predictions) -> None:
    """The columns from `rsa` to `disorder`."""
    rows.add_fractions([prediction.rsa for prediction in predictions])
    rows.add_measurements([prediction.asa for prediction in predictions])
    rows.add_characters([prediction.q3 for prediction in predictions])
    rows.add_fractions([prediction.q3_prob for prediction in predictions])
    rows.add_characters([prediction.q8 for prediction in predictions])
    rows.add_fractions([prediction.q8_prob for prediction in predictions])
    rows.add_measurements([prediction.phi for prediction in predictions])
    rows.add_measurements([prediction.psi for prediction in predictions])
    rows.add_fractions([prediction.disorder for prediction in predictions])


def _format_residues(predictions: Predictions) -> list[memoryview]:
    """Either all `predictions` have a topology, or none."""
    proteins = [prediction.protein for prediction in predictions]
    rows = ResidueRows([len(protein.sequence) for protein in proteins])
    rows.add_ids(format_field(protein.id) for protein in proteins)
    rows.add_positions()
    rows.add_characters(protein.sequence for protein in proteins)
    add_predicted_columns(rows, predictions)
    _add_topology_columns(rows, predictions)
    return rows.join_columns()


def _add_topology_columns(rows: ResidueRows, predictions: Predictions) -> None:
    results = [prediction.topology_prediction for prediction in predictions]
    if topologies := list(filter(None, results)):
        rows.add_characters(topology.labels for topology in topologies)
        rows.add_fractions([topology.p_signal for topology in topologies])
        rows.add_fractions([topology.p_membrane for topology in topologies])
    else:
        for _ in range(RESIDUE_TABLE.optional_column_count):
            rows.add_constant("")
