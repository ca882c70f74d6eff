"""A4 pages on which text and figures flow from top to bottom."""

from io import BytesIO
from pathlib import Path

from fpdf import FPDF

from nsp_runtime.report.svg import COLORS, Figure

_FONT_DIRECTORY = Path(__file__).with_name("fonts")
_MARGIN = 42
_ANCHOR_OFFSETS = {"start": 0, "middle": 0.5, "end": 1}


class PdfDocument(FPDF):
    """Lengths are in points."""

    def __init__(self, footer_text: str) -> None:
        super().__init__(unit="pt", format="A4")
        self._footer_text = footer_text
        self.add_font("sans", "", _FONT_DIRECTORY / "OpenSans-Regular.ttf")
        self.add_font("sans", "B", _FONT_DIRECTORY / "OpenSans-Semibold.ttf")
        self.set_margins(_MARGIN, _MARGIN)
        self.set_auto_page_break(True, _MARGIN + 6)
        self.c_margin = 0
        self.add_page()

    def footer(self) -> None:
        self._set_text_style(7.5, "muted")
        y, page_number = self.h - _MARGIN + 14, str(self.page_no())
        self.text(_MARGIN, y, self._replace_missing_glyphs(self._footer_text))
        self.text(self.w - _MARGIN - self.get_string_width(page_number), y, page_number)

    def ensure_page_space(self, height: float) -> None:
        if self.will_page_break(height):
            self.add_page()

    def add_paragraph(
        self,
        text: str,
        size: float = 9,
        color: str = "text",
        is_bold: bool = False,
        url: str = "",
    ) -> None:
        """Wrap `text` between the cursor and the right margin, and move below it."""
        self._set_text_style(size, "link" if url else color, is_bold)
        text = self._replace_missing_glyphs(text)
        self.multi_cell(0, 1.5 * size, text, align="L", new_x="LEFT", link=url)

    def add_definition(
        self, title: str, text: str, title_width: float, url: str = ""
    ) -> None:
        """Write `title` at the cursor and a paragraph `title_width` to its right."""
        left = self.x
        self._set_text_style(9, "muted")
        self.cell(title_width, 13.5, title)
        self.add_paragraph(text, url=url)
        self.set_x(left)

    def draw_figure(self, figure: Figure, x: float, y: float, width: float) -> float:
        """Draw `figure` without moving the cursor, and return its scaled height."""
        scale = width / figure.width
        shapes = BytesIO(figure.to_svg(with_labels=False).encode())
        self.image(shapes, x, y, width, figure.height * scale)
        for label in figure.labels:
            self._set_text_style(label.size * scale, label.color, label.is_bold)
            offset = _ANCHOR_OFFSETS[label.anchor] * self.get_string_width(label.text)
            self.text(x + label.x * scale - offset, y + label.y * scale, label.text)
        return figure.height * scale

    def get_figure_height(self, figure: Figure) -> float:
        """Return the height of `figure` when it is scaled to the page's text width."""
        return figure.height * self.epw / figure.width

    def append_figure(self, figure: Figure) -> None:
        self.ensure_page_space(self.get_figure_height(figure))
        self.set_y(self.y + self.draw_figure(figure, _MARGIN, self.y, self.epw))

    def _set_text_style(self, size: float, color: str, is_bold: bool = False) -> None:
        self.set_font("sans", "B" if is_bold else "", size)
        self.set_text_color(COLORS[color])

    def _replace_missing_glyphs(self, text: str) -> str:
        """Substitute "?" for characters that the font lacks, which fpdf2 would drop."""
        character_map = getattr(self.current_font, "cmap", {})
        return "".join(char if ord(char) in character_map else "?" for char in text)
