"""Definitions of the per-residue tracks, their legend and the residue readout.

`track_figures.py` renders them for the PDF and `page/tracks.js` for the browser.
Lengths are in CSS pixels; the PDF scales them.
"""

from collections.abc import Collection
from string import Formatter
from typing import Literal

from msgspec import Struct

from nsp_runtime.structure.labels import DISORDER_CUTOFF, EXPOSED_RSA, Q3, Q8

GLYPH_PROPORTIONS = {
    "helixPitch": 0.85,
    "arrowHead": 0.5,
    "arrowShaft": 0.5,
    "line": 0.1,
}
"""Lengths and thicknesses, as fractions of the track's height."""


class Glyph(Struct, frozen=True):
    """A shape and its legend entry. A helix also uses the color `<color>-back`."""

    name: str
    color: str
    shape: Literal["box", "line", "arrow", "helix"] = "box"
    alignment: float = 0.5
    """The vertical position of a line: 0 at the track's top, 1 at its bottom."""


class SegmentTrack(Struct, frozen=True, tag="segments", rename="camel"):
    """One glyph per run of equal values in a categorical plane."""

    title: str
    plane: str
    height: int
    glyphs: list[Glyph]
    """In the order of the plane's `labels`."""
    minimap_height: int = 0
    """The height in the page's whole-protein minimap; 0 omits the track."""


class ProfileTrack(Struct, frozen=True, tag="profile", rename="camel"):
    """The area between a plane's percentages and `baseline`."""

    title: str
    plane: str
    height: int
    glyphs: list[Glyph]
    """For the area above `baseline` and, optionally, for the area below it."""
    threshold: float
    """The percentage at which a labeled line is drawn."""
    baseline: float = 0
    minimap_height: int = 0


Track = SegmentTrack | ProfileTrack

_TRACKS: list[Track] = [
    SegmentTrack(
        title="topology",
        plane="topology",
        height=24,
        glyphs=[
            Glyph("signal peptide", "signal-peptide"),
            Glyph("membrane helix", "membrane-helix"),
            Glyph("membrane strand", "membrane-strand"),
            Glyph("inside", "inside", "line", alignment=1),
            Glyph("outside", "outside", "line", alignment=0),
        ],
        minimap_height=10,
    ),
    SegmentTrack(
        title="structure",
        plane="q3",
        height=22,
        glyphs=[
            Glyph("helix", "helix", "helix"),
            Glyph("strand", "strand", "arrow"),
            Glyph("coil", "coil", "line"),
        ],
        minimap_height=12,
    ),
    ProfileTrack(
        title="RSA",
        plane="rsa",
        height=64,
        glyphs=[
            Glyph(f"exposed (RSA ≥ {EXPOSED_RSA:.0%})", "exposed"),
            Glyph("buried", "buried"),
        ],
        threshold=100 * EXPOSED_RSA,
        baseline=100 * EXPOSED_RSA,
    ),
    ProfileTrack(
        title="disorder",
        plane="mature_disorder",
        height=42,
        glyphs=[Glyph("disorder probability", "disordered")],
        threshold=100 * DISORDER_CUTOFF,
        minimap_height=10,
    ),
]


def _build_probability_template(prefix: str, labels: str) -> str:
    return "   ".join(f"{label} {{{prefix}_{label}}}%" for label in labels)


# `{plane}` is a residue's value or label, and `{plane:name}` the name of its label.
_READOUT_ROWS = [
    ("Q3", "{q3:name}\n" + _build_probability_template("p_q3", Q3)),
    (
        "Q8",
        "{q8:name} ({q8})\n"
        + "\n".join(_build_probability_template("p_q8", x) for x in (Q8[:4], Q8[4:])),
    ),
    ("RSA", "{rsa}%, {exposed}"),
    ("ASA", "{asa} Å²"),
    ("φ, ψ", "{phi}°, {psi}°"),
    ("Disorder", "{disorder}%, {disordered}"),
    ("Topology", "{topology:name}\nsignal {p_signal}%   membrane {p_membrane}%"),
]


def select_tracks(plane_names: Collection[str]) -> list[Track]:
    return [track for track in _TRACKS if track.plane in plane_names]


def select_readout_rows(plane_names: Collection[str]) -> list[tuple[str, str]]:
    """Return the (title, template) pairs whose planes are all in `plane_names`."""
    return [
        (title, template)
        for title, template in _READOUT_ROWS
        if all(x in plane_names for _, x, _, _ in Formatter().parse(template) if x)
    ]
