"""Regenerate the expected results of the bundled model `tiny` in `golden/`.

    python -m tests.regression.update_golden

Results that changed are accepted only if ALGORITHM_VERSION or the model changed too,
because existing caches would otherwise serve the earlier results.
"""

import json
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from nsp_runtime.cli.main import main
from nsp_runtime.io.metadata import compute_sha256
from nsp_runtime.models import BUNDLED_MODELS_DIRECTORY
from nsp_runtime.pipeline.cache import ALGORITHM_VERSION
from tests.regression.comparison import find_differences, read_output

GOLDEN_DIRECTORY = Path(__file__).parent / "golden"
VERSIONS_PATH = GOLDEN_DIRECTORY / "versions.json"
_FILE_NAMES = ("residues.tsv", "proteins.tsv", "localization.json")
_REFERENCE_DIRECTORY = Path(__file__).parent / "release-0.1.0" / "reference"


def get_versions():
    manifest_path = BUNDLED_MODELS_DIRECTORY / "tiny" / "manifest.json"
    return {
        "algorithm_version": ALGORITHM_VERSION,
        "manifest_sha256": compute_sha256(manifest_path),
    }


def write_results(directory):
    options = "--organism animal --model tiny --precision exact --format tsv,json"
    paths = [GOLDEN_DIRECTORY / "input.fasta", "-o", directory]
    paths += ["--reference", _REFERENCE_DIRECTORY]
    assert main(["annotate", *map(str, paths), *options.split()]) == 0


def list_differences(directory):
    return [
        difference
        for name in _FILE_NAMES
        for difference in find_differences(
            read_output(directory / name), read_output(GOLDEN_DIRECTORY / name), (name,)
        )
    ]


def update_golden(directory):
    write_results(directory)
    if read_output(VERSIONS_PATH) == get_versions() and list_differences(directory):
        sys.exit("results changed; increment ALGORITHM_VERSION in pipeline/cache.py")
    for name in _FILE_NAMES:
        shutil.copyfile(directory / name, GOLDEN_DIRECTORY / name)
    VERSIONS_PATH.write_text(json.dumps(get_versions(), indent=2) + "\n")


if __name__ == "__main__":
    with TemporaryDirectory() as temporary_directory:
        update_golden(Path(temporary_directory))
