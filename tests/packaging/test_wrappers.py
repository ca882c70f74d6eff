"""The Galaxy wrappers agree with the commands that they wrap."""

import re
from typing import get_args
from xml.etree import ElementTree

import pytest

from nsp_runtime.cli.main import main
from nsp_runtime.cli.predict import annotate
from nsp_runtime.localization.labels import METHODS, ORGANISMS
from nsp_runtime.postprocessing import LOCATION_NAMES, Region
from nsp_runtime.sequences.flags import MIN_UNFLAGGED_LENGTH
from nsp_runtime.task_registry import JOIN_SPECS, REPORT_SPECS, TASK_SPECS
from nsp_runtime.tasks.writer import MIN_RELIABILITY
from tests.support import TEST_DATA_DIRECTORY, read_table

TOOLS_DIRECTORY = TEST_DATA_DIRECTORY.parent / "tools"
ANNOTATE_FILES = ("macros.xml", "prediction_macros.xml", "nsp_annotate.xml")
HELP_TEXT = (TOOLS_DIRECTORY / "help_macros.xml").read_text()
MAX_TEST_FILE_BYTES = 1_000_000


@pytest.fixture(scope="module")
def output_directory(tmp_path_factory):
    """The tables of one run with the tool tests' model, on an input with a notice."""
    directory = tmp_path_factory.mktemp("tables")
    arguments = [
        "annotate",
        f"--input={TEST_DATA_DIRECTORY / 'empty-record.fasta'}",
        f"--model={TEST_DATA_DIRECTORY / 'random-model'}",
        f"--output={directory}",
        "--organism=archaea",
    ]
    assert main(arguments) == 0
    return directory


def find_elements(xpath, file_names=ANNOTATE_FILES):
    trees = (ElementTree.parse(TOOLS_DIRECTORY / name) for name in file_names)
    return [element for tree in trees for element in tree.findall(xpath)]


def find_values(xpath, file_names=ANNOTATE_FILES):
    return {element.get("value") for element in find_elements(xpath, file_names)}


def test_form_offers_every_format():
    (option,) = (option for option in annotate.params if "--format" in option.opts)
    actual = set()
    for macro in ("formats", "structure_formats", "localization_formats"):
        actual |= find_values(f"xml[@name='{macro}']//option")
    assert actual == set(option.metavar.split(","))


def test_every_output_file_has_dataset():
    formats = [
        *REPORT_SPECS.items(),
        *((name, spec.output_format) for name, spec in JOIN_SPECS.items()),
        *(item for spec in TASK_SPECS.values() for item in spec.formats.items()),
    ]
    expected = {(name, file) for name, spec in formats for file in spec.file_names}
    actual = {
        (output.get("choice"), output.get("file"))
        for output in find_elements(".//*[@macro='format_output']")
    } | {
        (table.findtext("filter").split("'")[1], f"{table.get('name')}.tsv")
        for table in find_elements(".//*[@macro='table_output'][filter]")
    }
    assert actual == expected


@pytest.mark.parametrize(
    "name", ["residues", "proteins", "localization", "summary", "notices"]
)
def test_column_names_match_table_header(output_directory, name):
    (table,) = find_elements(f".//*[@macro='table_output'][@name='{name}']")
    header = list(read_table(output_directory / f"{name}.tsv")[0])
    assert table.get("columns").split(",") == header


@pytest.mark.parametrize("name", ["residues", "proteins", "localization"])
def test_help_describes_every_column(output_directory, name):
    header = read_table(output_directory / f"{name}.tsv")[0]
    # The help abbreviates the probabilities of the secondary structure classes.
    expected = {column for column in header if not column.startswith("p_q")}
    assert expected - set(re.findall(r"\w+", HELP_TEXT)) == set()


def test_help_states_length_limit_of_flag_short():
    assert f"fewer than {MIN_UNFLAGGED_LENGTH} residues" in HELP_TEXT


def test_prediction_form_choices_match_command():
    assert find_values("xml[@name='organism_options']/option") == set(ORGANISMS)
    assert find_values(".//param[@argument='--method']/option") == set(METHODS)
    default_reliability = find_values(".//param[@argument='--min-reliability']")
    assert default_reliability == {str(MIN_RELIABILITY)}


@pytest.mark.parametrize(
    ("flag", "expected"),
    [("--location", {*LOCATION_NAMES}), ("--region", {*get_args(Region), "proteins"})],
)
def test_extract_form_choices_match_command(flag, expected):
    xpath = f".//param[@argument='{flag}']/option"
    assert find_values(xpath, ["nsp_extract.xml"]) == expected


def test_tool_names_are_unique():
    paths = list(TOOLS_DIRECTORY.rglob("nsp_*.xml"))
    names = {ElementTree.parse(path).getroot().get("name") for path in paths}
    assert len(names) == len(paths)


def test_no_test_file_exceeds_tool_shed_size_limit():
    sizes = {path: path.stat().st_size for path in TEST_DATA_DIRECTORY.rglob("*")}
    assert [path for path, size in sizes.items() if size > MAX_TEST_FILE_BYTES] == []
