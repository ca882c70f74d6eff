"""Atomic outputs, and which existing files `force` may replace."""

import json
import shutil
from pathlib import Path

import pytest

from nsp_runtime.errors import InputError
from nsp_runtime.io.atomic import open_atomic_directory, open_atomic_file

RELEASE_DIRECTORY = Path(__file__).parents[1] / "regression" / "release-0.1.0"
MODEL_NAMES = ["structure.safetensors", "trunk", "manifest.json"]
MODEL_FILES = ["structure.safetensors", "trunk/config.json", "manifest.json"]


def stage_files(directory, names, text):
    for name in names:
        (directory / name).parent.mkdir(exist_ok=True)
        (directory / name).write_text(text)


def write_model(directory, text="new", inputs=(), files=MODEL_FILES):
    with open_atomic_directory(
        directory, MODEL_NAMES, True, owner="model", inputs=inputs, repair=True
    ) as staging_directory:
        stage_files(staging_directory, files, text)


def write_run(directory, task_files, text, reports=(), force=True):
    names = [*reports, "notices.tsv", "run.json"]
    with open_atomic_directory(
        directory, names, force, owner=task_files, inputs=[], shared_names=names
    ) as staging_directory:
        for group in (*task_files.values(), names):
            stage_files(staging_directory, group, text)


def write_file(path, text, owner="extract", inputs=()):
    with open_atomic_file(path, True, owner=owner, inputs=inputs) as file:
        file.write(text)


def read_visible_files(directory):
    return {
        path.relative_to(directory).as_posix(): path.read_text(encoding="latin-1")
        for path in directory.rglob("[!.]*")
        if path.is_file()
    }


def copy_release_directory(name, tmp_path):
    return shutil.copytree(RELEASE_DIRECTORY / name, tmp_path / name)


def test_failure_leaves_no_directory(tmp_path):
    with (
        pytest.raises(KeyError),
        open_atomic_directory(tmp_path / "out", ["a"], False, owner="split", inputs=[]),
    ):
        raise KeyError
    assert list(tmp_path.iterdir()) == []


def test_existing_outputs_require_force(tmp_path):
    write_run(tmp_path, {"structure": ["residues.tsv"]}, "old")
    with pytest.raises(InputError, match="pass --force"):
        write_run(tmp_path, {"structure": ["residues.tsv"]}, "new", force=False)
    assert set(read_visible_files(tmp_path).values()) == {"old"}


def test_force_removes_stale_files_of_same_owner(tmp_path):
    write_run(tmp_path, {"structure": ["residues.tsv"]}, "old", ["report.html"])
    write_run(tmp_path, {"structure": ["structure.json"]}, "new")
    assert read_visible_files(tmp_path) == dict.fromkeys(
        ["structure.json", "notices.tsv", "run.json"], "new"
    )


def test_force_keeps_results_and_run_record_of_another_task(tmp_path):
    write_run(tmp_path, {"structure": ["residues.tsv"]}, "old", ["report.html"])
    write_run(tmp_path, {"localization": ["go.tsv"]}, "new")
    assert read_visible_files(tmp_path) == dict.fromkeys(
        ["residues.tsv", "report.html", "run.structure.json", "notices.structure.tsv"],
        "old",
    ) | dict.fromkeys(["go.tsv", "notices.tsv", "run.json"], "new")


def test_force_renames_report_of_another_task(tmp_path):
    write_run(tmp_path, {"structure": []}, "old", ["report.html"])
    write_run(tmp_path, {"localization": []}, "new", ["report.html"])
    files = read_visible_files(tmp_path)
    assert (files["report.structure.html"], files["report.html"]) == ("old", "new")


def test_run_of_both_tasks_replaces_runs_of_either(tmp_path):
    write_run(tmp_path, {"structure": ["residues.tsv"]}, "old")
    write_run(tmp_path, {"localization": ["go.tsv"]}, "old")
    write_run(tmp_path, {"structure": [], "localization": []}, "new")
    assert read_visible_files(tmp_path) == {"notices.tsv": "new", "run.json": "new"}


def test_run_of_one_task_keeps_other_task_of_combined_run(tmp_path):
    task_files = {"structure": ["residues.tsv"], "localization": ["go.tsv"]}
    write_run(tmp_path, task_files, "old")
    write_run(tmp_path, {"structure": []}, "new")
    files = read_visible_files(tmp_path)
    assert "residues.tsv" not in files
    assert files["go.tsv"] == files["run.localization-structure.json"] == "old"


def test_output_of_another_command_is_rejected(tmp_path):
    write_run(tmp_path, {"merge": ["residues.tsv"]}, "old")
    with pytest.raises(InputError, match=r"another command \(merge\)"):
        write_run(tmp_path, {"structure": ["residues.tsv"]}, "new")


def test_modified_result_is_rejected(tmp_path):
    write_run(tmp_path, {"structure": ["residues.tsv"]}, "old")
    (tmp_path / "residues.tsv").write_text("own")
    with pytest.raises(InputError, match="unmodified"):
        write_run(tmp_path, {"structure": ["residues.tsv"]}, "new")
    assert (tmp_path / "residues.tsv").read_text() == "own"


def test_repair_replaces_corrupt_file(tmp_path):
    write_model(tmp_path, "old")
    (tmp_path / "trunk" / "config.json").write_text("corrupt")
    write_model(tmp_path)
    assert read_visible_files(tmp_path) == dict.fromkeys(MODEL_FILES, "new")


@pytest.mark.parametrize("name", ["trunk/main.c", "trunk", "manifest.json"])
def test_unrecorded_file_is_rejected_on_entry(name, tmp_path):
    stage_files(tmp_path, [name], "own")
    context = open_atomic_directory(
        tmp_path, MODEL_NAMES, True, owner="model", inputs=[]
    )
    with pytest.raises(InputError, match="not recorded"):
        context.__enter__()
    assert read_visible_files(tmp_path) == {name: "own"}


def test_file_created_during_computation_is_not_replaced(tmp_path):
    with (
        pytest.raises(InputError, match="not recorded"),
        open_atomic_file(tmp_path / "out", True, owner="extract", inputs=[]),
    ):
        (tmp_path / "out").write_text("own")
    assert read_visible_files(tmp_path) == {"out": "own"}


def test_user_file_in_own_subdirectory_is_kept(tmp_path):
    write_model(tmp_path, "old")
    (tmp_path / "trunk" / "notes.txt").write_text("own")
    write_model(tmp_path)
    expected = dict.fromkeys(MODEL_FILES, "new") | {"trunk/notes.txt": "own"}
    assert read_visible_files(tmp_path) == expected


def test_file_does_not_replace_subdirectory_with_user_file(tmp_path):
    write_model(tmp_path, "old")
    (tmp_path / "trunk" / "notes.txt").write_text("own")
    expected = read_visible_files(tmp_path)
    with pytest.raises(InputError, match="trunk"):
        write_model(tmp_path, files=MODEL_NAMES)
    assert read_visible_files(tmp_path) == expected


def test_file_replaces_own_subdirectory(tmp_path):
    write_model(tmp_path, "old")
    write_model(tmp_path, files=MODEL_NAMES)
    assert read_visible_files(tmp_path) == dict.fromkeys(MODEL_NAMES, "new")


def test_moved_directory_is_replaceable(tmp_path):
    write_model(tmp_path / "before", "old")
    directory = (tmp_path / "before").rename(tmp_path / "after")
    write_model(directory)
    assert set(read_visible_files(directory).values()) == {"new"}


@pytest.mark.parametrize("name", [".", "trunk", "trunk/config.json"])
def test_input_inside_replaced_directory_is_rejected(name, tmp_path):
    write_model(tmp_path, "old")
    with pytest.raises(InputError, match="would replace the input"):
        write_model(tmp_path, inputs=[tmp_path / name])


@pytest.mark.parametrize("create_link", [Path.symlink_to, Path.hardlink_to])
def test_link_to_input_is_rejected(create_link, tmp_path):
    write_file(tmp_path / "out", "old")
    create_link(tmp_path / "link", tmp_path / "out")
    with pytest.raises(InputError, match="would replace the input"):
        write_file(tmp_path / "out", "new", inputs=[tmp_path / "link"])


def test_single_file_of_same_command_is_replaced(tmp_path):
    write_file(tmp_path / "out", "old")
    write_file(tmp_path / "out", "new")
    assert read_visible_files(tmp_path) == {"out": "new"}


def test_single_file_of_another_command_is_rejected(tmp_path):
    write_file(tmp_path / "out", "old", owner="compare")
    with pytest.raises(InputError, match=r"another command \(compare\)"):
        write_file(tmp_path / "out", "new")


def test_empty_file_is_replaced(tmp_path):
    (tmp_path / "out").touch()
    write_file(tmp_path / "out", "new")
    assert read_visible_files(tmp_path) == {"out": "new"}


def test_directory_is_rejected_as_single_file(tmp_path):
    with pytest.raises(InputError, match="directory or a device"):
        write_file(tmp_path, "new")


def test_recorded_paths_outside_directory_are_ignored(tmp_path):
    stage_files(tmp_path, ["own.txt", "model/notes.txt"], "own")
    names = "../own.txt", str(tmp_path / "own.txt")
    record = {"files": [{"name": name, "owners": ["model"]} for name in names]}
    (tmp_path / "model" / ".nsp-outputs.json").write_text(json.dumps(record))
    write_model(tmp_path / "model")
    assert (tmp_path / "own.txt").read_text() == "own"


def test_release_results_are_replaced_except_user_files(tmp_path):
    directory = copy_release_directory("outputs", tmp_path)
    stage_files(directory, ["report.pdf"], "own")
    write_run(directory, {"structure": [], "localization": []}, "new")
    expected = {"report.pdf": "own", "notices.tsv": "new", "run.json": "new"}
    assert read_visible_files(directory) == expected


def test_release_model_is_replaced(tmp_path):
    directory = copy_release_directory("model", tmp_path)
    write_model(directory)
    assert read_visible_files(directory) == dict.fromkeys(MODEL_FILES, "new")


def test_release_model_does_not_own_unlisted_encoder_directory(tmp_path):
    directory = copy_release_directory("model", tmp_path)
    stage_files(directory, ["trunk/config.json"], "own")
    with pytest.raises(InputError, match="not recorded"):
        write_model(directory)


def test_release_reference_is_replaced(tmp_path):
    directory = copy_release_directory("reference", tmp_path)
    write_run(directory, {"reference": ["reference.json"]}, "new")
    assert set(read_visible_files(directory).values()) == {"new"}
