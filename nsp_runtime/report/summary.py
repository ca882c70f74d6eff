"""Statistics of the whole input, as text and charts."""

from bisect import bisect
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

from nsp_runtime.report import ProteinResults
from nsp_runtime.report.evidence import get_organism
from nsp_runtime.report.svg import Figure, Label, trace_box
from nsp_runtime.report.text import SEPARATOR, format_count
from nsp_runtime.report.topology import FEATURE_COLORS, get_topology, list_features
from nsp_runtime.tasks.writer import RunMetadata

_LENGTH_BIN_EDGES = (100, 200, 400, 800, 1600)
_DISORDER_PERCENT_BIN_EDGES = (5, 10, 20, 40, 70)
_RELIABILITY_BIN_EDGES = (50, 60, 70, 80, 90)
_CHART_WIDTH, _CHART_HEIGHT = 340, 150
_CLASS_ROW_HEIGHT = 22
_CHARACTER_WIDTH = 6
_COUNT_LABEL_WIDTH = 48


class Summary:
    def __init__(self, metadata: RunMetadata) -> None:
        self._metadata = metadata
        self.protein_count = self.residue_count = 0
        self._state_counts: Counter[str] = Counter()
        self._class_counts: Counter[str] = Counter()
        self._reliable_counts: Counter[str] = Counter()
        self._organism_counts: Counter[str] = Counter()
        self._feature_counts: Counter[str] = Counter()
        self._lengths = _Histogram(_LENGTH_BIN_EDGES)
        self._disorder_percents = _Histogram(_DISORDER_PERCENT_BIN_EDGES)
        self._reliabilities = _Histogram(_RELIABILITY_BIN_EDGES)

    def add_protein(self, results: ProteinResults) -> None:
        length = len(results.protein.sequence)
        self.protein_count += 1
        self.residue_count += length
        self._lengths.add_value(length)
        if results.structure:
            counts = results.structure.count_states()
            self._state_counts.update(counts)
            self._disorder_percents.add_value(100 * counts["disordered"] / length)
        if topology := get_topology(results):
            self._feature_counts.update(list_features(topology))
        if prediction := results.localization:
            is_reliable = prediction.reliability >= self._metadata.min_reliability
            self._organism_counts[get_organism(prediction, self._metadata)] += 1
            self._class_counts[prediction.localization] += 1
            self._reliable_counts[prediction.localization] += is_reliable
            self._reliabilities.add_value(prediction.reliability)

    @property
    def title(self) -> str:
        if not self._state_counts:
            return "Subcellular localization"
        if not self._class_counts:
            return "Protein structure"
        return "Protein structure and localization"

    @property
    def subtitle(self) -> str:
        metadata = self._metadata
        parts = [
            format_count(self.protein_count, "protein"),
            format_count(self.residue_count, "residue"),
        ]
        if self._organism_counts:
            organisms = ", ".join(
                name for name, _ in self._organism_counts.most_common()
            )
            parts += [f"organism: {organisms}", f"method: {metadata.method}"]
        return SEPARATOR.join([*parts, metadata.program])

    def draw_charts(self) -> list[Figure]:
        bar_charts, histograms = [], []
        if self._class_counts:
            bar_charts.append(self._draw_class_chart())
            title = "Proteins by reliability"
            histograms.append(self._reliabilities.draw_chart(title, "reliable"))
        if self._feature_counts and self.protein_count > 1:
            bar_charts.append(_draw_feature_chart(self._feature_counts))
        if self._state_counts:
            bar_charts.append(_draw_state_chart(self._state_counts, self.residue_count))
            title = "Proteins by percentage of disordered residues"
            histograms.append(self._disorder_percents.draw_chart(title, "disordered"))
        histograms.append(self._lengths.draw_chart("Proteins by length", "coil"))
        return bar_charts + histograms if self.protein_count > 1 else bar_charts

    def _draw_class_chart(self) -> Figure:
        ranked = self._class_counts.most_common()
        height = max(_CLASS_ROW_HEIGHT * len(ranked) + 30, _CHART_HEIGHT)
        chart = Figure("Proteins by primary localization", _CHART_WIDTH, height)
        left = 20 + _CHARACTER_WIDTH * max(map(len, self._class_counts))
        scale = (_CHART_WIDTH - left - _COUNT_LABEL_WIDTH) / ranked[0][1]
        for row_index, (name, count) in enumerate(ranked):
            top = _CLASS_ROW_HEIGHT * row_index + 4
            reliable_width = self._reliable_counts[name] * scale
            chart.fill_path(trace_box(left, top, count * scale, 15), "unreliable")
            chart.fill_path(trace_box(left, top, reliable_width, 15), "reliable")
            chart.labels += [
                Label(left - 6, top + 12, name, "end", 11, "text"),
                Label(left + count * scale + 5, top + 12, f"{count:,}", size=11),
            ]
        threshold = self._metadata.min_reliability
        legend_entries = (
            (120, "reliable", f"reliability ≥ {threshold}"),
            (250, "unreliable", f"< {threshold}"),
        )
        for x, color, text in legend_entries:
            chart.fill_path(trace_box(x, height - 15, 10, 10), color)
            chart.labels.append(Label(x + 15, height - 6, text, size=11))
        return chart


def _draw_feature_chart(counts: Mapping[str, int]) -> Figure:
    chart = Figure("Proteins by topology feature", _CHART_WIDTH, _CHART_HEIGHT)
    left = 120
    scale = (_CHART_WIDTH - left - _COUNT_LABEL_WIDTH) / max(counts.values())
    for row_index, name in enumerate(x for x in FEATURE_COLORS if x in counts):
        top, width = 21 * row_index + 4, counts[name] * scale
        chart.fill_path(trace_box(left, top, width, 15), FEATURE_COLORS[name])
        chart.labels += [
            Label(left - 6, top + 12, name, "end", 11, "text"),
            Label(left + width + 5, top + 12, f"{counts[name]:,}", size=11),
        ]
    return chart


def _draw_state_chart(state_counts: Mapping[str, int], residue_count: int) -> Figure:
    chart = Figure("Residues by state", _CHART_WIDTH, _CHART_HEIGHT)
    left, width = 76, 210
    for row_index, (state, count) in enumerate(state_counts.items()):
        top, fraction = 28 * row_index + 8, count / residue_count
        chart.fill_path(trace_box(left, top, width, 17), "background")
        chart.fill_path(trace_box(left, top, width * fraction, 17), state)
        chart.labels += [
            Label(left - 8, top + 13, state, "end", color="text"),
            Label(_CHART_WIDTH - 8, top + 13, f"{fraction:.1%}", "end"),
        ]
    return chart


class _Histogram:
    def __init__(self, bin_edges: Sequence[int]) -> None:
        self._bin_edges = bin_edges
        self._counts = [0] * (len(bin_edges) + 1)

    def add_value(self, value: float) -> None:
        self._counts[bisect(self._bin_edges, value)] += 1

    def draw_chart(self, title: str, color: str) -> Figure:
        chart = Figure(title, _CHART_WIDTH, _CHART_HEIGHT)
        edges, baseline = self._bin_edges, _CHART_HEIGHT - 22
        ranges = (f"{low}\N{EN DASH}{high}" for low, high in pairwise(edges))
        names = f"<{edges[0]}", *ranges, f"≥{edges[-1]}"
        step, scale = _CHART_WIDTH / len(names), (baseline - 18) / max(self._counts)
        for index, (name, count) in enumerate(zip(names, self._counts, strict=True)):
            left, top = index * step, baseline - count * scale
            chart.fill_path(trace_box(left + 6, top, step - 12, baseline - top), color)
            chart.labels += [
                Label(left + step / 2, top - 5, f"{count:,}", "middle", 11, "text"),
                Label(left + step / 2, baseline + 15, name, "middle", 10),
            ]
        chart.draw_path(f"M0 {baseline}H{_CHART_WIDTH}", "border")
        return chart
