"""A protein's tracks as rows of static figures, for the PDF."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from nsp_runtime.report.planes import PlaneValues, compute_plane_values
from nsp_runtime.report.svg import Figure, Label, trace_box
from nsp_runtime.report.tracks import (
    GLYPH_PROPORTIONS,
    Glyph,
    ProfileTrack,
    SegmentTrack,
    Track,
    select_tracks,
)
from nsp_runtime.structure.prediction import StructurePrediction
from nsp_runtime.tasks.regions import find_intervals

_WIDTH = 720
_LEFT_MARGIN = 72
_RULER_HEIGHT = 28
_TRACK_GAP = 4
_HEIGHT_SCALE = 0.55
_LETTERED_ROW_LENGTH = 80
_MAX_ROW_COUNT = 14
"""A protein that needs more rows is drawn with longer rows and without letters."""
_LEGEND_LINE_HEIGHT = 18
_LEGEND_CHARACTER_WIDTH = 5.8


def draw_track_figures(prediction: StructurePrediction) -> Iterator[Figure]:
    """Yield the legend, then one figure per row of residues."""
    sequence, values = prediction.protein.sequence, compute_plane_values(prediction)
    yield _draw_legend(select_tracks(values))
    row_length = _LETTERED_ROW_LENGTH
    if len(sequence) > _MAX_ROW_COUNT * row_length:
        row_length = 100 * math.ceil(len(sequence) / _MAX_ROW_COUNT / 100)
    for start in range(0, len(sequence), row_length):
        yield _TrackRow(sequence, values, start, row_length).figure


def _draw_legend(tracks: Iterable[Track]) -> Figure:
    legend = Figure("Legend", _WIDTH, _LEGEND_LINE_HEIGHT)
    left: float = _LEFT_MARGIN
    for glyph in (glyph for track in tracks for glyph in track.glyphs):
        glyph_width = 12 if glyph.shape == "box" else 26
        entry_width = glyph_width + 5 + _LEGEND_CHARACTER_WIDTH * len(glyph.name)
        if left + entry_width > _WIDTH:
            left = _LEFT_MARGIN
            legend.height += _LEGEND_LINE_HEIGHT
        top = legend.height - 15
        _draw_glyph(legend, glyph, left, left + glyph_width, top, 12)
        legend.labels.append(
            Label(left + glyph_width + 5, top + 10, glyph.name, size=11)
        )
        left += entry_width + 16
    return legend


class _TrackRow:
    def __init__(
        self, sequence: str, values: PlaneValues, start: int, row_length: int
    ) -> None:
        self._values = values
        self._start, self._end = start, min(start + row_length, len(sequence))
        self._scale = (_WIDTH - _LEFT_MARGIN) / row_length
        self.figure = Figure("Structure", _WIDTH, _RULER_HEIGHT)
        self._draw_ruler(sequence, row_length)
        for track in select_tracks(values):
            top, height = self.figure.height, round(_HEIGHT_SCALE * track.height)
            if isinstance(track, SegmentTrack):
                self._draw_segments(track, top, height)
            else:
                self._draw_profile(track, top, height)
            self.figure.height += height + _TRACK_GAP
        self.figure.height += 2 * _TRACK_GAP

    def _get_x(self, offset: float) -> float:
        return _LEFT_MARGIN + offset * self._scale

    def _add_title(self, title: str, y: float) -> None:
        self.figure.labels.append(Label(_LEFT_MARGIN - 8, y + 3, title, "end", 9))

    def _draw_ruler(self, sequence: str, row_length: int) -> None:
        labels, start = self.figure.labels, self._start
        has_letters = row_length == _LETTERED_ROW_LENGTH
        step = 10 if has_letters else row_length // 5
        labels.append(Label(_LEFT_MARGIN - 8, 23, f"{start + 1:,}", "end", 10, "text"))
        for offset in range(step, self._end - start + 1, step):
            labels.append(
                Label(self._get_x(offset), 9, f"{start + offset:,}", "end", 8)
            )
            tick = f"M{self._get_x(offset - 0.5):.1f} 11v2"
            self.figure.draw_path(tick, "muted", 0.6)
        if has_letters:
            labels += [
                Label(self._get_x(offset + 0.5), 23, letter, "middle", 9, "text")
                for offset, letter in enumerate(sequence[start : self._end])
            ]

    def _draw_segments(self, track: SegmentTrack, top: float, height: float) -> None:
        self._add_title(track.title, top + height / 2)
        row_length = self._end - self._start
        # One more residue shows whether the last segment continues in the next row.
        values = self._values[track.plane][self._start : self._end + 1]
        for value, glyph in enumerate(track.glyphs):
            for start, end in find_intervals(values == value):
                if start < row_length:
                    left, right = self._get_x(start), self._get_x(min(end, row_length))
                    is_continued = end > row_length
                    _draw_glyph(
                        self.figure, glyph, left, right, top, height, is_continued
                    )

    def _draw_profile(self, track: ProfileTrack, top: float, height: float) -> None:
        figure, bottom, unit = self.figure, top + height, height / 100
        width = (self._end - self._start) * self._scale
        figure.fill_path(trace_box(_LEFT_MARGIN, top, width, height), "background")
        ys = bottom - unit * self._values[track.plane][self._start : self._end]
        baseline = bottom - unit * track.baseline
        for glyph, clip in zip(track.glyphs, (np.minimum, np.maximum), strict=False):
            steps = "".join(
                f"V{y:.1f}H{self._get_x(offset):.2f}"
                for offset, y in enumerate(clip(ys, baseline).tolist(), 1)
            )
            outline = f"M{_LEFT_MARGIN} {baseline:.1f}{steps}V{baseline:.1f}Z"
            figure.fill_path(outline, glyph.color)
        threshold = bottom - unit * track.threshold
        figure.draw_path(f"M{_LEFT_MARGIN} {threshold:.1f}h{width:.1f}", "muted", 0.4)
        self._add_title(f"{track.title} {track.threshold:g}%", threshold)


def _draw_glyph(
    figure: Figure,
    glyph: Glyph,
    left: float,
    right: float,
    top: float,
    height: float,
    is_continued: bool = False,
) -> None:
    """Draw one segment. An arrow that `is_continued` in the next row has no head."""
    width, center = right - left, top + height / 2
    turn_count = round(width / (GLYPH_PROPORTIONS["helixPitch"] * height))
    if glyph.shape == "helix" and turn_count:
        step = width / (2 * turn_count)
        # Odd bands descend behind the even bands, which ascend.
        sides = (1, top, height, f"{glyph.color}-back"), (0, top + height, -height, "")
        for first_band, y, rise, back_color in sides:
            band = f"h{step:.2f}l{step:.2f} {rise}h{-step:.2f}Z"
            indices = range(first_band, 2 * turn_count - 1, 2)
            path = "".join(f"M{left + i * step:.2f} {y}{band}" for i in indices)
            figure.fill_path(path, back_color or glyph.color)
    elif glyph.shape == "arrow":
        half_shaft = GLYPH_PROPORTIONS["arrowShaft"] * height / 2
        head_length = min(GLYPH_PROPORTIONS["arrowHead"] * height, width / 2)
        neck = right - head_length
        head = f"H{neck:.2f}V{top}L{right:.2f} {center}L{neck:.2f} {top + height}"
        end = f"H{right:.2f}" if is_continued else head
        figure.fill_path(
            f"M{left:.2f} {center - half_shaft}{end}V{center + half_shaft}H{left:.2f}Z",
            glyph.color,
        )
    else:
        thickness = height * (GLYPH_PROPORTIONS["line"] if glyph.shape == "line" else 1)
        y = top + glyph.alignment * (height - thickness)
        figure.fill_path(trace_box(left, y, width, thickness), glyph.color)
