"""`topology.gff3`, in DeepTMHMM's dialect, which is not valid GFF3."""

from nsp_runtime.io.tables import GFF3_HEADER, format_field, write_rows
from nsp_runtime.tasks.writer import Writer
from nsp_runtime.topology.prediction import TopologyPrediction, find_segments

_REGION_NAMES = {"S": "signal", "M": "TMhelix", "I": "inside", "O": "outside"}
_BARREL_REGION_NAMES = _REGION_NAMES | {"B": "Beta sheet", "I": "periplasm"}
_EMPTY_FIELDS = ("",) * 4


class TmhmmWriter(Writer[TopologyPrediction]):
    def start(self) -> None:
        self._files[0].write(GFF3_HEADER)
        self._separator = ""

    def write(self, prediction: TopologyPrediction) -> None:
        protein_id = prediction.protein.id
        id_field = format_field(protein_id)
        segment_count = prediction.tm_helix_count + prediction.tm_strand_count
        self._files[0].write(
            f"{self._separator}# {protein_id} Length: {len(prediction.labels)}\n"
            f"# {protein_id} Number of predicted TMRs: {segment_count}\n"
        )
        names = _BARREL_REGION_NAMES if prediction.tm_strand_count else _REGION_NAMES
        write_rows(
            self._files[0],
            [
                (id_field, names[label], str(start + 1), str(end), *_EMPTY_FIELDS)
                for label, start, end in find_segments(prediction.labels)
            ],
        )
        self._separator = "//\n"
