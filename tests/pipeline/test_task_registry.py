"""A task that is added to the registry, with its own encoder layers and dependents."""

import json
from operator import itemgetter

import numpy as np
import pytest
import torch

from nsp_runtime import InputError, Predictor
from nsp_runtime.pipeline.output import write_results
from nsp_runtime.sequences.loading import load_sequences
from nsp_runtime.structure.task import StructureTask
from nsp_runtime.task_registry import TASK_SPECS
from nsp_runtime.tasks.residue_task import ResidueTask
from nsp_runtime.tasks.spec import FormatSpec, TaskSpec
from nsp_runtime.tasks.writer import Writer
from tests.support import GB1, CountingSource, edit_json

PROBE_LAYERS = (2, 1)


class ProbeTask(ResidueTask):
    """Its result is its input."""

    name = "probe"

    def get_fingerprint(self):
        return {"head_sha256": self._resources.model.manifest.heads["probe"]["sha256"]}

    def load_head(self):
        return None

    def submit_batch(self, batch):
        return self.submit_forward_passes(batch)

    def run_head(self, head, hidden_states):
        return torch.cat(hidden_states).float()

    def serialize(self, protein, output, upstream):
        return output.tobytes()

    def deserialize(self, protein, entry, upstream):
        return np.frombuffer(entry, np.float32).reshape(len(protein.sequence), -1)


class DependentTask(StructureTask):
    upstream_task_names = ("probe",)

    def deserialize(self, protein, entry, upstream):
        return super().deserialize(protein, entry, upstream), upstream


class ShapeWriter(Writer):
    def write(self, prediction):
        print(*prediction.shape, file=self._files[0])


@pytest.fixture(autouse=True)
def register_tasks(monkeypatch):
    formats = {"shape": FormatSpec(("shapes.txt",), f"{__name__}:ShapeWriter")}
    for spec in (
        TaskSpec("probe", f"{__name__}:ProbeTask", formats),
        TaskSpec("dependent", f"{__name__}:DependentTask", {}),
    ):
        monkeypatch.setitem(TASK_SPECS, spec.name, spec)


@pytest.fixture
def probe_model(installed_model):
    probe_entry = {"sha256": "0", "layers": PROBE_LAYERS}
    edit_json(installed_model / "manifest.json", probe=probe_entry)
    return installed_model


def predict_dependent(model, **options):
    with Predictor(model, precision="exact", **options) as predictor:
        tasks = {"dependent": {}}
        return list(predictor.run_tasks([GB1, GB1], tasks, itemgetter("structure")))


def test_upstream_task_receives_only_its_layers(probe_model):
    results = predict_dependent(probe_model)
    manifest_path = probe_model / "manifest.json"
    encoder_entry = json.loads(manifest_path.read_bytes())["trunk"]
    expected = []
    for layer in PROBE_LAYERS:
        edit_json(manifest_path, trunk=encoder_entry | {"layers": [layer]}, probe=None)
        with Predictor(probe_model, precision="exact") as predictor:
            expected.append(next(predictor.compute_embeddings(GB1)).values)
    for _, upstream in results:
        np.testing.assert_allclose(upstream["probe"], np.hstack(expected), atol=1e-5)


def test_other_layers_do_not_change_structure(probe_model):
    (actual, _), _ = predict_dependent(probe_model)
    (expected, _), _ = predict_dependent("tiny")
    assert actual.rsa == pytest.approx(expected.rsa, abs=1e-4)


def test_encoder_runs_once_for_all_layers(probe_model):
    source = CountingSource()
    predict_dependent(probe_model, embedding_source=source)
    assert source.sequences == [GB1]
    (layers,) = source.requested_layers
    assert set(PROBE_LAYERS) < set(layers)


def test_upstream_task_is_skipped_without_its_head():
    assert [upstream for _, upstream in predict_dependent("tiny")] == [{}, {}]


def test_cached_upstream_result_reaches_dependent(probe_model, tmp_path):
    (_, expected), _ = predict_dependent(probe_model, cache=tmp_path)
    source = CountingSource()
    (_, actual), _ = predict_dependent(
        probe_model, cache=tmp_path, embedding_source=source
    )
    assert source.sequences == []
    np.testing.assert_array_equal(actual["probe"], expected["probe"])


def write_shapes(model, task_name, directory):
    with Predictor(model) as predictor, load_sequences(GB1) as database:
        run = predictor.create_run(predictor.create_tasks({task_name: {}}), database)
        write_results(run, directory, ["shape"])


def test_registered_format_is_written(probe_model, tmp_path):
    write_shapes(probe_model, "probe", tmp_path)
    assert (tmp_path / "shapes.txt").read_text() == "56 640\n"
    assert json.loads((tmp_path / "run.json").read_bytes())["probe"] == {
        "head_sha256": "0"
    }


def test_format_of_skipped_task_is_rejected(tmp_path):
    with pytest.raises(InputError, match="format 'shape'"):
        write_shapes("tiny", "dependent", tmp_path)
