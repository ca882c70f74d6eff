"""Sample data and a loader for the sequence input tests."""

from nsp_runtime.sequences.loading import load_sequences
from nsp_runtime.sequences.records import Protein
from tests.support import GB1, TEST_DATA_DIRECTORY, UBIQUITIN

CLEAN_PROTEINS = [
    Protein("ubq", "ubiquitin", UBIQUITIN),
    Protein("gb1", "protein G B1 domain", GB1),
]
CLEAN_TEXT = (TEST_DATA_DIRECTORY / "clean.fasta").read_text()
GENOME_DIRECTORY = TEST_DATA_DIRECTORY / "genomes"
DNA = "".join((TEST_DATA_DIRECTORY / "refuse-dna.fasta").read_text().split()[1:])


def load_source(source, strict=False):
    with load_sequences(source, strict) as database:
        return list(database.iter_proteins()), list(database.iter_notices())
