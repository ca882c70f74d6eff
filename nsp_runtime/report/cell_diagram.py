"""A schematic cell for each domain, with the predicted classes highlighted."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from nsp_runtime.localization.labels import (
    CELL_WALL,
    ORGANISM_DOMAINS,
    Organism,
    get_allowed_classes,
)
from nsp_runtime.report.svg import Anchor, Figure, Label, trace_box, trace_ellipse

_WIDTH, _HEIGHT = 480, 320
_LEGEND_HEIGHT = 24
_MEMBRANE_COLOR, _DETAIL_COLOR = "#8D9BAA", "#C2CCD6"
_EXTRACELLULAR_COLOR, _CYTOPLASM_COLOR, _LUMEN_COLOR = "#FFFFFF", "#F1F4F7", "#DDE4EB"


class _Highlight(NamedTuple):
    name: str
    fill: str
    stroke: str


_PRIMARY = _Highlight("primary location", "#FFC857", "#C24E00")
_SECONDARY = _Highlight("other location", "#B5DDF5", "#0072B2")


def draw_cell(organism: Organism, highlighted_classes: Sequence[str]) -> Figure:
    """The first of `highlighted_classes` is the primary class."""
    cell = _CellDiagram(highlighted_classes)
    _draw_extracellular_space(cell)
    if ORGANISM_DOMAINS[organism] == "eukaryota":
        _draw_eukaryote(cell, has_plastids="plastid" in get_allowed_classes(organism))
    else:
        _draw_prokaryote(cell, organism)
    if len(highlighted_classes) > 1:
        _append_legend(cell.figure)
    return cell.figure


class _CellDiagram:
    """Draws parts of a cell. `name` is always the class that highlights the part."""

    def __init__(self, highlighted_classes: Sequence[str]) -> None:
        title = f"A cell, with {' and '.join(highlighted_classes)} highlighted"
        self.figure = Figure(title, _WIDTH, _HEIGHT)
        self._highlights = {
            name: _SECONDARY if index else _PRIMARY
            for index, name in enumerate(highlighted_classes)
        }

    def get_fill(self, name: str, default: str = _LUMEN_COLOR) -> str:
        return self._highlights[name].fill if name in self._highlights else default

    def draw_outline(
        self, name: str, path: str, width: float = 2, fill: str = "none"
    ) -> None:
        if highlight := self._highlights.get(name):
            self.figure.draw_path(path, highlight.stroke, width + 2, fill)
        else:
            # The outline separates a highlighted lumen from a highlighted cytoplasm.
            lumen = self._highlights.get(name.removesuffix(" membrane"))
            color = lumen.stroke if lumen else _MEMBRANE_COLOR
            self.figure.draw_path(path, color, width, fill)

    def draw_organelle(
        self, name: str, outline: str, inner_membranes: str = ""
    ) -> None:
        self.draw_outline(f"{name} membrane", outline, fill=self.get_fill(name))
        self.draw_outline(f"{name} membrane", inner_membranes, 1.5)

    def draw_cisternae(self, name: str, path: str, width: float) -> None:
        self.draw_outline(f"{name} membrane", path, width + 4)
        self.figure.draw_path(path, self.get_fill(name), width)

    def add_label(
        self, name: str, x: float, y: float, text: str = "", anchor: Anchor = "middle"
    ) -> None:
        is_highlighted = bool(self._highlights.keys() & {name, f"{name} membrane"})
        color = "text" if is_highlighted else "muted"
        label = Label(x, y, text or name, anchor, 12, color, is_highlighted)
        self.figure.labels.append(label)

    def add_callout(
        self, name: str, x: float, y: float, label_y: float, text: str = ""
    ) -> None:
        """Label the point (`x`, `y`) with a vertical leader line to `label_y`."""
        self.figure.draw_path(f"M{x} {y}V{label_y}", "muted", 0.8)
        self.figure.fill_path(trace_ellipse(x, y, 2), "muted")
        self.add_label(name, x, label_y + (13 if label_y > y else -5), text)


def _append_legend(figure: Figure) -> None:
    top = figure.height + 8
    figure.height += _LEGEND_HEIGHT
    for x, highlight in ((110, _PRIMARY), (270, _SECONDARY)):
        figure.draw_path(trace_box(x, top, 12, 12), highlight.stroke, 2, highlight.fill)
        figure.labels.append(Label(x + 19, top + 10, highlight.name))


def _draw_extracellular_space(cell: _CellDiagram) -> None:
    background = trace_box(0, 0, _WIDTH, _HEIGHT, 10)
    cell.figure.fill_path(background, cell.get_fill("secreted", _EXTRACELLULAR_COLOR))
    centers = (458, 38), (440, 30), (467, 57), (449, 50), (466, 76)
    particles = "".join(trace_ellipse(x, y, 2) for x, y in centers)
    cell.draw_outline("secreted", particles, fill=_MEMBRANE_COLOR)
    cell.add_label("secreted", 472, 18, anchor="end")


def _draw_eukaryote(cell: _CellDiagram, has_plastids: bool) -> None:
    outline = (
        "M130 26C210 16 330 18 385 38C440 58 456 120 454 175C452 245 430 292 350 302"
        "C270 312 150 312 90 296C34 280 16 225 18 165C20 85 45 36 130 26Z"
    )
    cell.draw_outline(
        "plasma membrane", outline, 3, cell.get_fill("cytoplasm", _CYTOPLASM_COLOR)
    )
    cell.add_label("plasma membrane", 8, 16, anchor="start")
    cell.add_label("cytoplasm", 112, 66)

    cell.draw_organelle("nucleus", trace_ellipse(105, 155, 54, 50))
    cell.figure.fill_path(trace_ellipse(116, 172, 13, 11), _DETAIL_COLOR)
    cell.add_label("nucleus", 103, 148)
    cell.draw_cisternae(
        "endoplasmic reticulum",
        "M150 102C184 126 184 184 150 208M176 98C208 128 208 182 178 210"
        "M207 112C228 138 228 172 210 196M176 150H199M200 166H222",
        7,
    )
    cell.add_label("endoplasmic reticulum", 178, 232)
    cell.draw_cisternae(
        "golgi apparatus",
        "M276 122Q300 158 276 194M296 126Q318 158 296 190M316 134Q333 158 316 182",
        8,
    )
    cell.draw_organelle(
        "golgi apparatus", trace_ellipse(345, 142, 5) + trace_ellipse(352, 164, 6)
    )
    cell.add_label("golgi apparatus", 298, 218, "Golgi")

    cristae = "v15m11 19v-18m11 -16v18m11 16v-18m11 -16v15"
    cell.draw_organelle(
        "mitochondrion", trace_box(96, 243, 82, 34, 17), f"M115 243{cristae}"
    )
    cell.add_label("mitochondrion", 142, 293)
    cell.draw_organelle("peroxisome", trace_ellipse(252, 263, 15))
    cell.figure.fill_path("M252 256l7 7l-7 7l-7 -7Z", _DETAIL_COLOR)
    cell.add_label("peroxisome", 252, 294)
    vacuole = "M372 188C408 178 434 198 428 228C422 264 392 282 358 276"
    cell.draw_organelle("vacuole", f"{vacuole}C320 268 326 202 372 188Z")
    cell.add_label("vacuole", 379, 237)

    if has_plastids:
        grana = "".join(
            f"M{x} {y}h14" for x in (322, 346, 370) for y in (65, 72, 79, 86)
        )
        cell.draw_organelle("chloroplast", trace_ellipse(353, 75, 46, 24), grana)
        cell.add_label("chloroplast", 372, 115)
        cell.draw_organelle("plastid", trace_ellipse(246, 54, 25, 17))
        cell.figure.fill_path(
            trace_ellipse(238, 52, 6, 5) + trace_ellipse(254, 57, 7, 5), _DETAIL_COLOR
        )
        cell.add_label("plastid", 246, 86)
    else:
        cell.draw_organelle(
            "mitochondrion", trace_box(270, 52, 82, 34, 17), f"M289 52{cristae}"
        )


def _draw_prokaryote(cell: _CellDiagram, organism: Organism) -> None:
    def trace_layer(inset: int) -> str:
        return trace_box(
            60 + inset, 80 + inset, 360 - 2 * inset, 160 - 2 * inset, 80 - inset
        )

    membrane = "plasma membrane" if organism == "archaea" else "inner membrane"
    if organism != "archaea":
        cell.draw_outline("fimbrium", _trace_fimbriae())
        cell.add_callout("fimbrium", 160, 58, 38)
    if "periplasm" in get_allowed_classes(organism):
        cell.draw_outline(
            "outer membrane", trace_layer(0), 4, cell.get_fill("periplasm")
        )
        cell.add_callout("outer membrane", 120, 237, 284)
        cell.add_callout("periplasm", 240, 226, 284)
        cell.draw_outline(CELL_WALL, trace_layer(8), 2)
        cell.add_callout(CELL_WALL, 300, 88, 38)
    else:
        cell.figure.draw_path(
            trace_layer(9), cell.get_fill(CELL_WALL, _DETAIL_COLOR), 18
        )
        wall_name = "cell wall (S-layer)" if organism == "archaea" else CELL_WALL
        cell.add_callout(CELL_WALL, 150, 231, 284, wall_name)
    cell.draw_outline(
        membrane, trace_layer(20), 4, cell.get_fill("cytoplasm", _CYTOPLASM_COLOR)
    )
    cell.add_callout(membrane, 352, 218, 284)

    nucleoid = (
        "M180 170c-20 -30 30 -36 34 -12s-20 40 6 36s10 -46 36 -44s-4 42 20 42"
        "s40 -26 18 -36s-34 26 -62 24s-40 8 -52 -10Z"
    )
    cell.figure.draw_path(nucleoid, _DETAIL_COLOR, 2.5)
    ribosomes = (118, 150), (136, 184), (150, 132), (335, 136), (356, 168), (326, 192)
    cell.figure.fill_path(
        "".join(trace_ellipse(x, y, 3.5) for x, y in ribosomes), _DETAIL_COLOR
    )
    cell.add_label("cytoplasm", 240, 128)


def _trace_fimbriae() -> str:
    paths = [f"M{x} 80v-28M{x + 20} 240v28" for x in range(160, 321, 40)]
    for angle in map(math.radians, range(-66, 67, 22)):
        cosine, dy = math.cos(angle), math.sin(angle)
        for center_x, dx in ((340, cosine), (140, -cosine)):
            root = f"{center_x + 80 * dx:.1f} {160 + 80 * dy:.1f}"
            paths.append(f"M{root}l{28 * dx:.1f} {28 * dy:.1f}")
    return "".join(paths)
