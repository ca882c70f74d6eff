"""The localization result type."""

import subprocess
import sys

import msgspec

from nsp_runtime.localization.prediction import LocalizationPrediction


def test_placeholder_protein_is_not_serialized():
    prediction = LocalizationPrediction(
        localization="nucleus", reliability=0, source="denovo"
    )
    expected = b'{"localization":"nucleus","reliability":0,"source":"denovo"}'
    assert msgspec.json.encode(prediction) == expected


def test_import_does_not_load_model_or_reference_readers():
    script = "import sys, nsp_runtime.localization.prediction; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "nsp_runtime.localization.prediction" in modules
    assert not {"torch", "safetensors", "nsp_runtime.localization.reference"} & {
        *modules
    }
