"""Splitting and sampling of a table of labeled proteins."""

import hashlib
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

from nsp_runtime.errors import InputError
from nsp_runtime.localization.hits import Hit
from nsp_runtime.localization.labels import DOMAINS, Domain, Organism
from nsp_runtime.localization.reference.labeled_proteins import (
    LabeledProtein,
    read_labeled_table,
)
from nsp_runtime.sequences.records import Notice
from nsp_runtime.training.model_output import describe_file

# Without a split column, one protein in _SPLIT_MODULUS is used for calibration.
_SPLIT_MODULUS = 10
_CLASS_PSEUDOCOUNT = 20


def read_labeled_proteins(
    path: Path, organism: Organism | None
) -> list[LabeledProtein]:
    """Read the table at `path`, and reject it if any row would be skipped."""
    proteins = []
    for item in read_labeled_table(path, organism):
        if not isinstance(item, Notice):
            proteins.append(item)
        elif item.action == "skipped":
            raise InputError(f"{path}, {item}")
    if not proteins:
        raise InputError(f"table {path} contains no proteins")
    return proteins


class Splits(NamedTuple):
    train: list[LabeledProtein]
    class_weights: dict[tuple[Domain, str], float]
    """Per class, the size of the full training split divided by that of `train`."""
    calibration: list[LabeledProtein]
    path: Path

    @classmethod
    def from_table(
        cls, path: Path, organism: Organism | None, sample_size: int | None
    ) -> Self:
        """Read the table at `path` and sample up to `sample_size` training proteins.

        The sample follows the class frequencies of the calibration split.
        """
        proteins = [
            protein
            for protein in read_labeled_proteins(path, organism)
            if protein.entry.localization
        ]
        if not any(protein.split for protein in proteins):
            proteins = [
                protein._replace(split=_assign_split(protein)) for protein in proteins
            ]
        train, calibration = (
            _select_split(proteins, split, path) for split in ("train", "calibration")
        )
        _check_no_leakage(proteins, path)
        train_counts = Counter(map(_get_class_key, train))
        calibration_counts = Counter(map(_get_class_key, calibration))
        sampling_rates = {
            key: (calibration_counts[key] + _CLASS_PSEUDOCOUNT) / count
            for key, count in train_counts.items()
        }
        train.sort(
            key=lambda protein: (
                _compute_sampling_key(protein) / sampling_rates[_get_class_key(protein)]
            )
        )
        sample = train[:sample_size]
        class_weights = {
            key: train_counts[key] / count
            for key, count in Counter(map(_get_class_key, sample)).items()
        }
        return cls(sample, class_weights, calibration, path)

    def create_training_record(self) -> dict[str, Any]:
        """Describe the data for the metadata of a trained model."""
        return {
            "data": describe_file(self.path),
            "train": len(self.train),
            "calibration": len(self.calibration),
        }


def group_by_domain(
    proteins: Sequence[LabeledProtein],
) -> dict[Domain, list[LabeledProtein]]:
    """Group `proteins` in the order of `DOMAINS`, omitting empty groups."""
    groups = {
        domain: [protein for protein in proteins if protein.domain == domain]
        for domain in DOMAINS
    }
    return {domain: group for domain, group in groups.items() if group}


def exclude_self_hits(hits: Iterable[Hit], protein: LabeledProtein) -> list[Hit]:
    """Remove the hits that have the sequence or the accession of `protein`."""
    accession = protein.entry.accession
    return [hit for hit in hits if not hit.identical and hit.accession != accession]


def _select_split(
    proteins: Sequence[LabeledProtein], split: str, path: Path
) -> list[LabeledProtein]:
    if selected_proteins := [protein for protein in proteins if protein.split == split]:
        return selected_proteins
    raise InputError(
        f"table {path} has no labeled proteins in split {split!r}; training requires "
        "the splits 'train' and 'calibration'"
    )


def _check_no_leakage(proteins: Sequence[LabeledProtein], path: Path) -> None:
    train_sequences: set[str] = set()
    held_out_sequences: set[str] = set()
    for protein in proteins:
        sequences = train_sequences if protein.split == "train" else held_out_sequences
        sequences.add(protein.entry.sequence)
    if leaked_sequences := train_sequences & held_out_sequences:
        raise InputError(
            f"table {path} has sequences in both split 'train' and another split "
            f"(count: {len(leaked_sequences)}); remove them from one of the splits"
        )


def _get_class_key(protein: LabeledProtein) -> tuple[Domain, str]:
    return protein.domain, protein.entry.localization


def _hash_sequence(protein: LabeledProtein) -> bytes:
    return hashlib.sha256(protein.entry.sequence.encode()).digest()


def _compute_sampling_key(protein: LabeledProtein) -> float:
    """Return a deterministic key, so that a larger sample contains a smaller one.

    The key favors short proteins, which are cheaper to embed.
    """
    length_factor = math.sqrt(len(protein.entry.sequence))
    return int.from_bytes(_hash_sequence(protein)) * length_factor


def _assign_split(protein: LabeledProtein) -> str:
    return "train" if _hash_sequence(protein)[-1] % _SPLIT_MODULUS else "calibration"
