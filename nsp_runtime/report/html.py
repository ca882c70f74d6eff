"""`report.html`: one self-contained file. Its markup and scripts are in `page/`.

The payload is an index with one row per protein, which the page decodes on load, and
blocks of details and planes, which it decodes on demand.
"""

from collections.abc import Collection, Iterator
from pathlib import Path

from nsp_runtime.localization.prediction import LocalizationPrediction
from nsp_runtime.localization.writers import build_json_entry
from nsp_runtime.report import ProteinResults
from nsp_runtime.report.cell_diagram import draw_cell
from nsp_runtime.report.columns import COLUMNS, extract_fields, format_tsv_fields
from nsp_runtime.report.evidence import (
    describe_evidence,
    explain_flags,
    get_location_classes,
    get_organism,
)
from nsp_runtime.report.html_encoding import encode_json, encode_planes
from nsp_runtime.report.notices import read_notices
from nsp_runtime.report.planes import PLANES, compute_plane_values
from nsp_runtime.report.summary import Summary
from nsp_runtime.report.svg import COLORS
from nsp_runtime.report.topology import (
    FEATURE_COLORS,
    describe_topology,
    get_topology,
    list_features,
)
from nsp_runtime.report.tracks import (
    GLYPH_PROPORTIONS,
    select_readout_rows,
    select_tracks,
)
from nsp_runtime.structure.columns import RESIDUE_TABLE
from nsp_runtime.tasks.writer import Writer

MAX_PROTEINS = 25_000
MAX_RESIDUES = 4_000_000
"""Applies only to reports with per-residue predictions."""
MAX_NOTICES = 100

_BLOCK_RESIDUE_COUNT = 50_000
_PAGE_DIRECTORY = Path(__file__).with_name("page")
# Concatenated in this order into one module.
_SCRIPT_NAMES = (
    "dom",
    "data",
    "tracks",
    "readout",
    "viewer",
    "localization",
    "figure",
    "exports",
    "list",
    "address",
    "main",
)


class HtmlWriter(Writer[ProteinResults]):
    def start(self) -> None:
        self._summary = Summary(self._metadata)
        self._rows: list[dict[str, object]] = []
        self._column_keys: list[str] = []
        self._plane_names: list[str] = []
        self._locations: set[str] = set()
        self._features: set[str] = set()
        self._cell_diagrams: dict[str, str] = {}
        self._block: list[ProteinResults] = []
        self._block_index = self._encoded_residue_count = 0
        variables = "".join(f"--{name}:{color};" for name, color in COLORS.items())
        style = f":root{{{variables}}}\n{_read_asset('style.css')}"
        self._files[0].write(_read_asset("page.html").replace("/* style */", style))

    def write(self, prediction: ProteinResults) -> None:
        summary = self._summary
        summary.add_protein(prediction)
        if summary.protein_count > MAX_PROTEINS or (
            prediction.structure and summary.residue_count > MAX_RESIDUES
        ):
            return
        self._block.append(prediction)
        if summary.residue_count - self._encoded_residue_count >= _BLOCK_RESIDUE_COUNT:
            self._write_block()

    def finish(self) -> None:
        if self._block:
            self._write_block()
        self._write_data_element("index", encode_json(self._build_index()))
        script = "\n".join(_read_asset(f"{name}.js") for name in _SCRIPT_NAMES)
        self._files[0].write(
            f'<script type="module">\n{script}</script>\n</body></html>\n'
        )

    def _build_index(self) -> dict[str, object]:
        summary, plane_names = self._summary, self._plane_names
        directory = Path(self._files[0].name).parent
        notices = read_notices(directory, self._metadata.notices, MAX_NOTICES)
        return {
            "title": summary.title,
            "subtitle": summary.subtitle,
            "charts": [
                (chart.title, chart.to_svg()) for chart in summary.draw_charts()
            ],
            "notices": notices._asdict(),
            "colors": COLORS,
            "planes": {name: PLANES[name] for name in plane_names},
            "tracks": select_tracks(plane_names),
            "glyphProportions": GLYPH_PROPORTIONS,
            "readoutRows": select_readout_rows(plane_names),
            "residueColumns": [
                column.name
                for column in RESIDUE_TABLE.columns
                if column.name in plane_names
            ],
            "columns": {key: COLUMNS[key] for key in self._column_keys},
            "locationFilters": dict(_iter_location_filters(self._locations)),
            "topologyFeatures": [x for x in FEATURE_COLORS if x in self._features],
            "cellDiagrams": self._cell_diagrams,
            "totalCount": summary.protein_count,
            "proteins": self._rows,
        }

    def _write_block(self) -> None:
        details = [self._add_protein(*item) for item in enumerate(self._block)]
        self._write_data_element(f"details-{self._block_index}", encode_json(details))
        planes = [
            compute_plane_values(results.structure)
            for results in self._block
            if results.structure
        ]
        if planes:
            self._plane_names = [name for name in PLANES if name in planes[0]]
            sequence = "".join(results.protein.sequence for results in self._block)
            text = encode_planes(planes, sequence)
            self._write_data_element(f"planes-{self._block_index}", text)
        self._block = []
        self._block_index += 1
        self._encoded_residue_count = self._summary.residue_count

    def _add_protein(self, offset: int, results: ProteinResults) -> dict[str, object]:
        """Append a row to the index, and return the details for the current block."""
        fields = extract_fields(results)
        self._column_keys = [*fields]
        prediction = results.localization
        locations = get_location_classes(prediction) if prediction else ()
        self._locations.update(locations)
        topology = get_topology(results)
        features = list_features(topology) if topology else []
        self._features.update(features)
        block = self._block_index, offset
        self._rows.append(
            {**fields, "classes": locations, "features": features, "block": block}
        )
        return {
            "header": results.protein.header,
            "sequence": results.protein.sequence,
            "tsvFields": format_tsv_fields(fields),
            "topology": describe_topology(results),
            "flags": explain_flags(results),
            "localization": prediction and self._describe_localization(prediction),
        }

    def _describe_localization(
        self, prediction: LocalizationPrediction
    ) -> dict[str, object]:
        organism = get_organism(prediction, self._metadata)
        locations = get_location_classes(prediction)
        diagram_key = ";".join([organism, *locations])
        if diagram_key not in self._cell_diagrams:
            self._cell_diagrams[diagram_key] = draw_cell(organism, locations).to_svg()
        return {
            "prediction": build_json_entry(prediction),
            "evidence": describe_evidence(prediction),
            "diagramKey": diagram_key,
        }

    def _write_data_element(self, element_id: str, text: str) -> None:
        element = f'<script type="text/plain" id="{element_id}">{text}</script>\n'
        self._files[0].write(element)


def _iter_location_filters(classes: Collection[str]) -> Iterator[tuple[str, list[str]]]:
    """Yield each option of the location filter with the classes that it matches."""
    for name in sorted(classes):
        membrane = f"{name} membrane"
        if membrane in classes:
            yield f"{name} or its membrane", [name, membrane]
        yield name, [name]


def _read_asset(file_name: str) -> str:
    return (_PAGE_DIRECTORY / file_name).read_text(encoding="utf-8")
