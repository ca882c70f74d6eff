"""The manual's examples run, its links resolve, and it covers the interfaces."""

import re

import click
import pytest

import nsp_runtime
from nsp_runtime.cli.commands import nsp
from nsp_runtime.localization.spec import DEEPLOC_TABLE, LOCALIZATION_TABLE
from nsp_runtime.localization.writers import LocalizationJsonEntry
from nsp_runtime.sequences.flags import FLAGS
from nsp_runtime.structure.columns import PROTEIN_TABLE, RESIDUE_TABLE
from nsp_runtime.structure.writers.json import StructureJsonEntry
from nsp_runtime.task_registry import (
    JOIN_SPECS,
    REPORT_SPECS,
    SUMMARY_TABLE,
    TASK_SPECS,
)
from tests.support import TEST_DATA_DIRECTORY

ROOT = TEST_DATA_DIRECTORY.parent
DOCS_DIRECTORY = ROOT / "docs"
MANUAL_PAGES = sorted(DOCS_DIRECTORY.glob("*.md"))
ALL_PAGES = [
    *(ROOT / name for name in ("README.md", "CHANGELOG.md", "CONTRIBUTING.md")),
    *MANUAL_PAGES,
]
CODE_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
PAGES_BY_COMMAND = {
    "dataset": "training.md",
    "evaluate": "training.md",
    "models": "models.md",
    "reference": "models.md",
    "train": "training.md",
}


def read_page(name):
    return (DOCS_DIRECTORY / name).read_text()


def read_prose(path):
    return CODE_BLOCK.sub("", path.read_text())


def read_format_section(heading):
    return read_page("formats.md").split(f"\n### {heading}\n")[1].split("\n##")[0]


def list_anchors(path):
    """Return the anchors that GitHub derives from the headings."""
    headings = re.findall(r"^#+ (.*)", read_prose(path), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]


def list_undocumented(names, text):
    return [name for name in names if not re.search(f"`{re.escape(name)}[`(]", text)]


def iter_commands(group, prefix="nsp"):
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from iter_commands(command, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}", command


def list_flags(command):
    return [
        flag
        for parameter in command.params
        for flag in parameter.opts
        if flag.startswith("--")
    ]


COMMANDS = dict(iter_commands(nsp))


def test_python_examples_print_documented_output(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    blocks = CODE_BLOCK.findall(read_page("python-api.md"))
    assert {language for language, _ in blocks} == {"python", "text"}
    namespace = {}
    for (_, code), (_, expected) in zip(blocks[::2], blocks[1::2], strict=True):
        exec(code, namespace)
        assert capsys.readouterr().out == expected


def test_public_python_names_are_documented():
    assert list_undocumented(nsp_runtime.__all__, read_page("python-api.md")) == []


@pytest.mark.parametrize("page", ALL_PAGES, ids=lambda path: path.name)
def test_relative_links_resolve(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", read_prose(page)):
        relative_path, _, anchor = link.partition("#")
        target = page.parent / relative_path if relative_path else page
        assert target.exists(), link
        assert not anchor or anchor in list_anchors(target), link


def test_readme_links_to_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [p.name for p in MANUAL_PAGES if f"(docs/{p.name})" not in readme] == []


@pytest.mark.parametrize(
    ("headings", "table"),
    [
        (["residues.tsv"], RESIDUE_TABLE),
        (["proteins.tsv"], PROTEIN_TABLE),
        (["localization.tsv"], LOCALIZATION_TABLE),
        (["localization.deeploc.csv"], DEEPLOC_TABLE),
        (["summary.tsv", "proteins.tsv"], SUMMARY_TABLE),
    ],
)
def test_table_columns_are_documented(headings, table):
    text = "".join(map(read_format_section, headings))
    assert list_undocumented([column.name for column in table.columns], text) == []


@pytest.mark.parametrize(
    ("headings", "entry_type"),
    [
        (["structure.json"], StructureJsonEntry),
        (["localization.json", "localization.tsv"], LocalizationJsonEntry),
    ],
)
def test_json_keys_are_documented(headings, entry_type):
    text = "".join(map(read_format_section, headings))
    assert list_undocumented(entry_type.__struct_encode_fields__, text) == []


def test_formats_and_file_names_are_documented():
    formats = [
        *(item for spec in TASK_SPECS.values() for item in spec.formats.items()),
        *((name, join.output_format) for name, join in JOIN_SPECS.items()),
        *REPORT_SPECS.items(),
    ]
    names = [text for name, spec in formats for text in (name, *spec.file_names)]
    overview = read_page("formats.md").split("\n## ")[0]
    assert list_undocumented(names, overview) == []


def test_sequence_flags_are_documented():
    assert list_undocumented(FLAGS, read_page("methods.md")) == []


@pytest.mark.parametrize("name", COMMANDS)
def test_command_and_its_options_are_documented(name):
    page = read_page(PAGES_BY_COMMAND.get(name.split()[1], "usage.md"))
    assert name in page
    documented_flags = set(re.findall(r"--[a-z-]+", page + read_page("usage.md")))
    assert set(list_flags(COMMANDS[name])) - documented_flags == set()


@pytest.mark.parametrize("page", ALL_PAGES, ids=lambda path: path.name)
def test_shell_examples_use_existing_options(page):
    code = "".join(code for _, code in CODE_BLOCK.findall(page.read_text()))
    for name, command in COMMANDS.items():
        for arguments in re.findall(rf"\b{name} (.*)", code.replace("\\\n", "")):
            flags = set(re.findall(r"--[a-z-]+", arguments))
            assert flags <= set(list_flags(command)), f"{name} {arguments}"
