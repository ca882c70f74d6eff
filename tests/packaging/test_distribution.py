"""The image, the Conda recipe and the BioLib app agree with the package."""

import re
import shlex
import shutil
import tomllib

import pytest
import yaml
from packaging.requirements import Requirement

from nsp_runtime import __version__
from nsp_runtime.localization.labels import ORGANISMS
from tests.support import TEST_DATA_DIRECTORY, read_table

ROOT = TEST_DATA_DIRECTORY.parent
CONTAINERS_DIRECTORY = ROOT / "containers"
BIOLIB_CONFIG_PATH = CONTAINERS_DIRECTORY / "biolib" / ".biolib" / "config.yml"
CONDA_RECIPE_PATH = CONTAINERS_DIRECTORY / "bioconda" / "meta.yaml"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
REQUIREMENTS = [Requirement(line) for line in PROJECT["dependencies"]]
BIOLIB_APP = yaml.safe_load(BIOLIB_CONFIG_PATH.read_text())


@pytest.mark.parametrize(
    "path",
    [
        ROOT / "CITATION.cff",
        ROOT / "tools" / "macros.xml",
        *sorted(ROOT.glob("tools/workflows/*.gxwf.yml")),
        BIOLIB_CONFIG_PATH,
        CONDA_RECIPE_PATH,
    ],
    ids=lambda path: path.name,
)
def test_file_states_package_version(path):
    prefix = r'TOOL_VERSION@">|nsp:|version = "|\nversion: |nsp_\w+\n +tool_version: '
    versions = re.findall(rf"(?:{prefix})(\d+\.\d+\.\d+)", path.read_text())
    assert set(versions) == {__version__}


def test_image_pins_every_dependency():
    text = "".join(
        (CONTAINERS_DIRECTORY / name).read_text()
        for name in ("requirements.txt", "Containerfile")
    )
    pins = dict(re.findall(r"([\w-]+)==([\d.]+)", text))
    for requirement in REQUIREMENTS:
        assert pins[requirement.name] in requirement.specifier


def test_conda_recipe_requires_same_versions_as_package():
    recipe = CONDA_RECIPE_PATH.read_text()
    recipe = recipe.replace("pytorch", "torch").replace("_hub", "-hub")
    recipe = recipe.replace("python-isal", "isal")
    run_section = recipe.partition("  run:\n")[2].partition("\n\n")[0]
    expected = {f"{item.name} {item.specifier}" for item in REQUIREMENTS}
    expected |= {f"python {PROJECT['requires-python']}", "blast >=2.12"}
    assert set(yaml.safe_load(run_section)) == expected


def test_biolib_app_offers_every_organism():
    _, organism = BIOLIB_APP["arguments"]
    assert set(organism["options"].values()) == set(ORGANISMS)


def test_biolib_command_writes_main_output(run_cli, tmp_path, monkeypatch):
    module = BIOLIB_APP["modules"]["main"]
    sequences, organism = BIOLIB_APP["arguments"]

    def get_container_path(mapping_key, word_index):
        """A mapping has the form `COPY SOURCE DESTINATION`."""
        (mapping,) = module[mapping_key]
        return tmp_path / mapping.split()[word_index].lstrip("/")

    run_cli("models", "install", "tiny", "-o", get_container_path("source_files", 2))
    input_path = get_container_path("input_files", 2) / "my proteins.fasta"
    shutil.copy(TEST_DATA_DIRECTORY / "located.fasta", input_path)
    monkeypatch.chdir(tmp_path / module["working_directory"].lstrip("/"))
    program, *arguments = shlex.split(module["command"])
    assert program == "nsp"
    run_cli(*arguments, sequences["key"], input_path.name, organism["key"], "animal")

    output_directory = get_container_path("output_files", 1)
    assert (output_directory / BIOLIB_APP["main_output_file"].lstrip("/")).is_file()
    rows = read_table(output_directory / "localization.tsv")
    assert rows[0]["localization"] == "secreted"
