"""A protein's topology as text, for the panel, the list, its filter and the summary."""

from collections.abc import Iterator

from nsp_runtime.report import ProteinResults
from nsp_runtime.report.evidence import Fact
from nsp_runtime.report.text import format_range
from nsp_runtime.topology.labels import HELIX, STRAND
from nsp_runtime.topology.prediction import TopologyPrediction, find_segments

FEATURE_COLORS = {
    "signal peptide": "signal-peptide",
    "lipoprotein signal": "signal-peptide",
    "Tat signal": "signal-peptide",
    "membrane helices": "membrane-helix",
    "membrane strands": "membrane-strand",
    "GPI anchor": "outside",
    "no signal or TM": "coil",
}
"""The values of `list_features`, in display order."""

_SIGNAL_NAMES = {"sec": "Sec", "lipoprotein": "lipoprotein", "tat": "Tat"}
_MAX_LISTED_SEGMENTS = 24


def get_topology(results: ProteinResults) -> TopologyPrediction | None:
    return results.structure.topology_prediction if results.structure else None


def list_features(topology: TopologyPrediction) -> list[str]:
    """Return keys of `FEATURE_COLORS`. "signal peptide" includes every type."""
    conditions = {
        "signal peptide": topology.cleavage_site,
        "lipoprotein signal": topology.signal_peptide == "lipoprotein",
        "Tat signal": topology.signal_peptide == "tat",
        "membrane helices": topology.tm_helix_count,
        "membrane strands": topology.tm_strand_count,
        "GPI anchor": topology.gpi_anchor,
    }
    return [name for name, value in conditions.items() if value] or ["no signal or TM"]


def summarize_topology(topology: TopologyPrediction) -> str:
    """The segment count is first, so that the list's column sorts by it."""
    parts = []
    if count := topology.tm_helix_count:
        parts.append(f"{count} TM {'helix' if count == 1 else 'helices'}")
    if count := topology.tm_strand_count:
        parts.append(f"{count} TM strands")
    if topology.cleavage_site:
        parts.append(f"{_SIGNAL_NAMES[topology.signal_peptide]} signal")
    if topology.gpi_anchor:
        parts.append("GPI")
    return ", ".join(parts)


def describe_topology(results: ProteinResults) -> list[Fact]:
    topology = get_topology(results)
    return [*_iter_facts(topology)] if topology else []


def _iter_facts(topology: TopologyPrediction) -> Iterator[Fact]:
    yield Fact("Signal peptide", _describe_signal_peptide(topology))
    if count := topology.tm_helix_count:
        yield Fact("Membrane helices", f"{count} ({_format_segments(topology, HELIX)})")
    elif count := topology.tm_strand_count:
        segments = _format_segments(topology, STRAND)
        sides = "inside is the periplasm or the intermembrane space"
        yield Fact("Membrane strands", f"{count} ({segments}); {sides}")
    else:
        yield Fact("Membrane segments", "none")
    if topology.gpi_anchor:
        yield Fact("GPI anchor", "yes, at the C-terminus")


def _describe_signal_peptide(topology: TopologyPrediction) -> str:
    site, sequence = topology.cleavage_site, topology.protein.sequence
    if site is None:
        return "none"
    motif = f"{sequence[:site][-3:]}|{sequence[site : site + 2]}"
    return (
        f"{_SIGNAL_NAMES[topology.signal_peptide]} type, cleaved between residues "
        f"{site:,} and {site + 1:,} ({motif})"
    )


def _format_segments(topology: TopologyPrediction, label: str) -> str:
    ranges = [
        format_range(segment.start + 1, segment.end)
        for segment in find_segments(topology.labels)
        if segment.label == label
    ]
    if len(ranges) > _MAX_LISTED_SEGMENTS:
        ranges[_MAX_LISTED_SEGMENTS:] = ["…"]
    return ", ".join(ranges)
