"""Synthetic examples: proteins with a removed or added signal; random sequences."""

import random
from collections.abc import Sequence

import numpy as np
from Bio.SeqUtils.ProtParamData import kd

from nsp_runtime.localization.features import SORTING_MOTIFS
from nsp_runtime.structure.max_asa import STANDARD_RESIDUES
from nsp_runtime.training.localization.fold_table import FoldExample

SYNTHETIC_SOURCES = TRUNCATED, EXTENDED, RANDOM = "truncated", "extended", "random"
"""The values of `source` of synthetic examples."""

_TRUNCATED_FRACTION, _EXTENDED_FRACTION, _RANDOM_FRACTION = 0.4, 0.03, 0.07
_CANONICAL_PTS1 = "SKL"
"""It suffices to send a cytoplasmic protein to the peroxisome."""
_MIN_TRUNCATED_LENGTH = 80
_MAX_RANDOM_LENGTH = 700
_H_REGION_LENGTH, _MAX_H_REGION_END, _MIN_H_REGION_HYDROPATHY = 9, 40, 1.8
_EXPORTED_CLASSES = {
    "cell wall",
    "endoplasmic reticulum",
    "fimbrium",
    "outer membrane",
    "periplasm",
    "secreted",
    "vacuole",
}


def create_synthetic_examples(
    examples: Sequence[FoldExample], seed: int
) -> list[FoldExample]:
    """Each synthetic example is in the fold of the protein that it derives from."""
    rng, synthetic = random.Random(seed), []
    for example in examples:
        length = _estimate_targeting_peptide_length(example, rng)
        remainder = example.sequence[length:]
        if (
            length
            and len(remainder) >= _MIN_TRUNCATED_LENGTH
            and rng.random() < _TRUNCATED_FRACTION
        ):
            synthetic.append(
                _create_variant(example, "M" + remainder, "cytoplasm", TRUNCATED)
            )
        if example.compartments:
            body, pts1_count = SORTING_MOTIFS["PTS1"].subn("", example.sequence)
            if example.classes == ("peroxisome",) and pts1_count and body:
                synthetic.append(_create_variant(example, body, "cytoplasm", TRUNCATED))
            if example.classes == ("cytoplasm",) and rng.random() < _EXTENDED_FRACTION:
                sequence = example.sequence + _CANONICAL_PTS1
                synthetic.append(
                    _create_variant(example, sequence, "peroxisome", EXTENDED)
                )
        if rng.random() < _RANDOM_FRACTION:
            synthetic.append(
                example._replace(
                    sequence=_randomize_sequence(example.sequence, rng),
                    classes=(),
                    compartments=(),
                    is_membrane_bound=None,
                    source=RANDOM,
                )
            )
    return synthetic


def _create_variant(
    example: FoldExample, sequence: str, class_name: str, source: str
) -> FoldExample:
    return example._replace(
        sequence=sequence,
        classes=(class_name,),
        compartments=(class_name,) if example.compartments else (),
        is_membrane_bound=False,
        source=source,
    )


def _estimate_targeting_peptide_length(example: FoldExample, rng: random.Random) -> int:
    """Return a random plausible length, or 0 if there is no evident peptide."""
    sequence, classes = example.sequence, set(example.classes)
    if not sequence.startswith("M") or len(sequence) < _MIN_TRUNCATED_LENGTH:
        return 0
    if classes <= _EXPORTED_CLASSES:
        hydropathy = [kd.get(residue, 0) for residue in sequence[:_MAX_H_REGION_END]]
        means = np.convolve(hydropathy, np.ones(_H_REGION_LENGTH), "valid")
        if means.max() >= _MIN_H_REGION_HYDROPATHY * _H_REGION_LENGTH:
            return int(means.argmax()) + _H_REGION_LENGTH + rng.randint(4, 12)
    n_terminus = sequence[:20]
    is_basic = n_terminus.count("R") >= 2 and not {"D", "E"} & set(n_terminus)
    return rng.randint(25, 50) if classes == {"mitochondrion"} and is_basic else 0


def _randomize_sequence(sequence: str, rng: random.Random) -> str:
    """Shuffle `sequence` or, less often, draw residues with equal probabilities."""
    residues = rng.sample(sequence, min(len(sequence), _MAX_RANDOM_LENGTH))
    if rng.random() < 0.15:
        residues = rng.choices(STANDARD_RESIDUES, k=len(residues))
    if rng.random() < 0.6:  # The first methionine must not identify real proteins.
        residues[0] = "M"
    return "".join(residues)
