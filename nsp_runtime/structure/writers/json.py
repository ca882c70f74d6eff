"""`structure.json`: one object per line, with NetSurfP's keys and the topology."""

from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import asdict

from nsp_runtime.structure.labels import Q3, Q8
from nsp_runtime.structure.prediction import StructurePrediction
from nsp_runtime.structure.writers.json_numbers import (
    encode_fractions,
    encode_measurements,
)
from nsp_runtime.tasks.writer import Fraction, JsonArrayWriter
from nsp_runtime.topology.labels import TOPOLOGY_LABELS, SignalPeptide

_Degrees = Annotated[float, Meta(ge=-180, le=180)]
_Count = Annotated[int, Meta(ge=0)]
_Q8Probabilities = Annotated[
    list[Fraction],
    Meta(min_length=len(Q8), max_length=len(Q8), description=f"In the order {Q8}"),
]
_Q3Probabilities = Annotated[
    list[Fraction],
    Meta(min_length=len(Q3), max_length=len(Q3), description=f"In the order {Q3}"),
]


class NetsurfpJsonEntry(Struct, frozen=True, forbid_unknown_fields=True):
    """One protein. The arrays, q8, q3 and seq have one item per residue."""

    q8: Annotated[str, Meta(pattern=f"^[{Q8}]+$")]
    q8_prob: list[_Q8Probabilities]
    q3: Annotated[str, Meta(pattern=f"^[{Q3}]+$")]
    q3_prob: list[_Q3Probabilities]
    phi: list[_Degrees]
    psi: list[_Degrees]
    rsa: list[Fraction]
    asa: list[Annotated[float, Meta(ge=0)]]
    disorder: list[Fraction]
    interface: list[Literal[0]]
    """NetSurfP-3.0 does not predict it either, but its parsers require the key."""
    id: str
    seq: Annotated[str, Meta(pattern="^[A-Z]+$")]
    desc: str
    method: str


class StructureJsonEntry(NetsurfpJsonEntry, frozen=True):
    """One protein. The arrays of numbers, q8, q3, seq and topology are per residue.

    The keys from topology to gpi_anchor are null if the model has no topology head.
    The JSON files in structure.zip end with the key method.
    """

    topology: Annotated[str, Meta(pattern=f"^[{TOPOLOGY_LABELS}]+$")] | None = None
    p_signal: list[Fraction] | None = None
    p_membrane: list[Fraction] | None = None
    signal_peptide: SignalPeptide | None = None
    cleavage_site: Annotated[int, Meta(ge=1)] | None = None
    tm_helix_count: _Count | None = None
    tm_strand_count: _Count | None = None
    gpi_anchor: bool | None = None
    flags: tuple[str, ...] = ()


def build_netsurfp_entry(
    prediction: StructurePrediction, program: str
) -> NetsurfpJsonEntry:
    """The arrays of numbers are already encoded."""
    protein = prediction.protein
    return NetsurfpJsonEntry(
        q8=prediction.q8,
        q8_prob=encode_fractions(prediction.q8_prob),
        q3=prediction.q3,
        q3_prob=encode_fractions(prediction.q3_prob),
        phi=encode_measurements(prediction.phi),
        psi=encode_measurements(prediction.psi),
        rsa=encode_fractions(prediction.rsa),
        asa=encode_measurements(prediction.asa),
        disorder=encode_fractions(prediction.disorder),
        interface=[0] * len(protein.sequence),
        id=protein.id,
        seq=protein.sequence,
        desc=protein.header,
        method=program,
    )


class StructureJsonWriter(JsonArrayWriter[StructurePrediction]):
    def build_entry(self, prediction: StructurePrediction) -> StructureJsonEntry:
        topology = prediction.topology_prediction
        return StructureJsonEntry(
            **asdict(build_netsurfp_entry(prediction, self._metadata.program)),
            topology=prediction.topology,
            p_signal=encode_fractions(topology.p_signal) if topology else None,
            p_membrane=encode_fractions(topology.p_membrane) if topology else None,
            signal_peptide=prediction.signal_peptide,
            cleavage_site=prediction.cleavage_site,
            tm_helix_count=prediction.tm_helix_count,
            tm_strand_count=prediction.tm_strand_count,
            gpi_anchor=prediction.gpi_anchor,
            flags=prediction.flags,
        )
