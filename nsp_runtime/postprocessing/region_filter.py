"""The regions of a protein that `nsp extract` writes."""

from dataclasses import dataclass

import numpy as np

from nsp_runtime.errors import InputError
from nsp_runtime.postprocessing import Region
from nsp_runtime.postprocessing.residue_reader import TOPOLOGY_COLUMN, ProteinValues
from nsp_runtime.sequences.alphabet import encode_ascii
from nsp_runtime.sequences.records import Protein
from nsp_runtime.structure.states import STATE_COLUMNS, compute_state_mask
from nsp_runtime.tasks.regions import Mask, find_intervals
from nsp_runtime.topology.labels import HELIX, INSIDE, OUTSIDE, SIGNAL, STRAND

_COMPLEMENTARY_STATES = {"ordered": "disordered", "buried": "exposed"}
_TOPOLOGY_REGIONS = {
    "mature": HELIX + STRAND + INSIDE + OUTSIDE,
    "transmembrane": HELIX + STRAND,
    "outside": OUTSIDE,
}
_DEFAULT_MIN_LENGTH = 10


@dataclass(frozen=True)
class RegionFilter:
    regions: tuple[Region, ...]
    """A residue must be in all of them."""
    cutoff: float | None
    min_length: int | None
    max_gap: int
    whole_proteins: bool

    def __post_init__(self) -> None:
        if self.cutoff is not None and {"rsa", "disorder"} <= set(self.columns):
            raise InputError(
                f"--cutoff {self.cutoff} is ambiguous with --region {self.name}, which "
                "depends on both RSA and disorder; omit it to use both defaults"
            )

    @property
    def name(self) -> str:
        return ",".join(self.regions)

    @property
    def columns(self) -> list[str]:
        """The columns of `residues.tsv` that the regions need, apart from topology."""
        return [
            STATE_COLUMNS[_COMPLEMENTARY_STATES.get(region, region)]
            for region in self.regions
            if region not in _TOPOLOGY_REGIONS
        ]

    def extract_records(self, item: ProteinValues) -> list[Protein]:
        protein, intervals = item.protein, self._find_regions(item)
        if self.whole_proteins:
            return [protein] if intervals else []
        return [
            Protein(
                f"{protein.id}:{start + 1}-{end}",
                self.name,
                protein.sequence[start:end],
            )
            for start, end in intervals
        ]

    def _find_regions(self, item: ProteinValues) -> list[tuple[int, int]]:
        masks = [self._compute_mask(region, item) for region in self.regions]
        if item.topology:
            masks.append(encode_ascii(item.topology) != ord(SIGNAL))
        joined: list[tuple[int, int]] = []
        for start, end in find_intervals(np.logical_and.reduce(masks)):
            is_adjacent = joined and start - joined[-1][1] <= self.max_gap
            joined.append((joined.pop()[0] if is_adjacent else start, end))
        min_length = self._get_min_length()
        return [(start, end) for start, end in joined if end - start >= min_length]

    def _get_min_length(self) -> int:
        """Membrane strands and mature peptides are valid below the default length."""
        is_unlimited = set(self.regions) <= {"mature", "transmembrane"}
        return self.min_length or (1 if is_unlimited else _DEFAULT_MIN_LENGTH)

    def _compute_mask(self, region: Region, item: ProteinValues) -> Mask:
        if region not in _TOPOLOGY_REGIONS:
            state = _COMPLEMENTARY_STATES.get(region, region)
            values = item.values[STATE_COLUMNS[state]]
            mask = compute_state_mask(state, values, self.cutoff)
            return mask if state == region else ~mask
        if item.topology is None:
            raise InputError(
                f"--region {region} needs the column {TOPOLOGY_COLUMN!r}, which is "
                f"missing or empty for {item.protein.id}; rerun `nsp structure` with a "
                "model that has a topology head"
            )
        labels = encode_ascii(_TOPOLOGY_REGIONS[region])
        return np.isin(encode_ascii(item.topology), labels)
