"""Vector figures that both reports can embed."""

from dataclasses import dataclass, field
from html import escape
from typing import Literal, NamedTuple

# The hues are from the Okabe-Ito and Tol palettes, which suit color-blind readers.
COLORS = {
    "helix": "#D55E00",
    "helix-back": "#F0B384",
    "strand": "#0072B2",
    "coil": "#8793A0",
    "exposed": "#E69F00",
    "buried": "#56B4E9",
    "disordered": "#CC79A7",
    "signal-peptide": "#009E73",
    "membrane-helix": "#332288",
    "membrane-strand": "#882255",
    "inside": "#999933",
    "outside": "#000000",
    "reliable": "#00795A",
    "unreliable": "#A6DDCD",
    "link": "#0072B2",
    "warning": "#9A4A00",
    "text": "#1C2733",
    "muted": "#5B6876",
    "border": "#D5DBE1",
    "background": "#F1F4F7",
}

Anchor = Literal["start", "middle", "end"]


class Label(NamedTuple):
    x: float
    y: float
    text: str
    anchor: Anchor = "start"
    size: float = 12
    color: str = "muted"
    is_bold: bool = False


@dataclass
class Figure:
    """Shapes and labels, stored separately so that the PDF can use its embedded font.

    A shape's color is a key of `COLORS` or an SVG color.
    """

    title: str
    width: float
    height: float
    shapes: list[str] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)

    def fill_path(self, path: str, color: str) -> None:
        self.draw_path(path, "none", fill=color)

    def draw_path(
        self, path: str, color: str, width: float = 1, fill: str = "none"
    ) -> None:
        if path:
            self.shapes.append(
                f'<path d="{path}" fill="{COLORS.get(fill, fill)}" '
                f'stroke="{COLORS.get(color, color)}" stroke-width="{width}" '
                'stroke-linecap="round" stroke-linejoin="round"/>'
            )

    def to_svg(self, with_labels: bool = True) -> str:
        text_elements = (
            f'<text x="{label.x:g}" y="{label.y:g}" text-anchor="{label.anchor}" '
            f'font-size="{label.size}" font-weight="{600 if label.is_bold else 400}" '
            f'fill="{COLORS[label.color]}">{escape(label.text)}</text>'
            for label in (self.labels if with_labels else [])
        )
        return (
            '<svg xmlns="http://www.w3.org/2000/svg" role="img" '
            f'aria-label="{escape(self.title)}" font-family="sans-serif" '
            f'viewBox="0 0 {self.width} {self.height}">'
            f"{''.join([*self.shapes, *text_elements])}</svg>"
        )


def trace_box(
    x: float, y: float, width: float, height: float, radius: float = 0
) -> str:
    """Return the SVG path of a rectangle whose corners have the given `radius`."""
    if not width or not height:
        # PDF viewers draw a rectangle without area as a hairline.
        return ""
    if not radius:
        return f"M{x:.2f} {y:.2f}h{width:.2f}v{height:.2f}h{-width:.2f}Z"
    inner_width, inner_height, r = width - 2 * radius, height - 2 * radius, radius
    arc = f"a{r} {r} 0 0 1"
    return (
        f"M{x + r} {y}h{inner_width}{arc} {r} {r}v{inner_height}{arc} {-r} {r}"
        f"h{-inner_width}{arc} {-r} {-r}v{-inner_height}{arc} {r} {-r}Z"
    )


def trace_ellipse(x: float, y: float, x_radius: float, y_radius: float = 0) -> str:
    """Return the SVG path of an ellipse, or of a circle if `y_radius` is omitted."""
    arc = f"a{x_radius} {y_radius or x_radius} 0 1 0"
    return f"M{x - x_radius} {y}{arc} {2 * x_radius} 0{arc} {-2 * x_radius} 0Z"
