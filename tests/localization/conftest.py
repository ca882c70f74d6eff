import random

import pytest

from nsp_runtime.localization.reference.database import ReferenceDatabase
from tests.support import mutate_sequence


@pytest.fixture(scope="package")
def archaeal_entries():
    return ReferenceDatabase.from_directory().read_entries("archaea")


@pytest.fixture(scope="package")
def distant_homologs(archaeal_entries):
    """Archaeal sequences with a deletion and with half of their residues resampled."""
    sequences = [
        entry.sequence for entry in archaeal_entries if len(entry.sequence) > 150
    ]
    return [
        mutate_sequence(sequence[:70] + sequence[75:], 0.5, seed)
        for seed, sequence in enumerate(random.Random(0).sample(sequences, 12))
    ]
