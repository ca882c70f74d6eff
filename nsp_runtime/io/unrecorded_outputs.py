"""Ownership of the files in an output directory that has no ownership record.

Release 0.1.0 wrote no such record, and `cp DIR/* OTHER` omits it. The names and
signatures below describe that release's outputs, and do not grow with later formats.
"""

import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

import msgspec

from nsp_runtime.io.ownership import OwnedFile

_SIGNATURE_SIZE = 2**22
_TASK_SIGNATURES = {
    "structure": {
        "residues.tsv": rb"id\tn\taa\trsa\t",
        "proteins.tsv": rb"id\taccession\tdescription\tlength\t",
        "structure.json": rb'\[\n\{"q8":',
        "structure.netsurfp.txt": rb"\n# Predicted by nsp",
        "structure.v2.csv": rb"id,seq,n,rsa,",
        "structure.v3.csv": rb"id, seq, n, rsa,",
        "regions.gff3": rb"##gff-version 3\n(##sequence-region .*\n)+(.*\tnsp\t|\Z)",
        "structure.zip": rb"(?s)PK.{28}0000_",
    },
    "localization": {
        "localization.tsv": rb"id\taccession\tlocalization\treliability\t",
        "localization.json": rb'\[\n\{"id":.*"reliability":',
        "localization.lc3": rb"# Predicted by nsp",
        "go.tsv": rb"[^\t\n]+\tGO:\d{7}\n|\Z",
    },
}
_REPORT_SIGNATURES = {
    "report.html": rb"(?s)<!DOCTYPE html>\n<!--.{,200}Galaxy",
    "report.pdf": rb"(?s)%PDF.*/MPDFAA\+OpenSans",
}
_NOTICES_NAME, _NOTICES_SIGNATURE = "notices.tsv", rb"id\tline\taction\treason\n"


def infer_owned_files(directory: Path) -> list[OwnedFile]:
    """The entries may name files that do not exist."""
    files = [
        *_infer_model_files(directory),
        *_infer_reference_files(directory),
        *_infer_run_files(directory),
    ]
    if "trees" in _read_json_object(directory / "svms.json"):
        names = "svms.safetensors", "svms.json"
        files += [OwnedFile(name, ("profile-svms",)) for name in names]
    if _has_signature(directory / _NOTICES_NAME, _NOTICES_SIGNATURE):
        # `split` and `merge` wrote no metadata file, only the notices.
        files = files or _infer_chunk_files(directory) or _infer_merged_files(directory)
        if files:
            files.append(OwnedFile(_NOTICES_NAME, files[-1].owners))
    return files


def _infer_model_files(directory: Path) -> list[OwnedFile]:
    manifest = _read_json_object(directory / "manifest.json")
    if "format_version" not in manifest or not isinstance(manifest.get("trunk"), dict):
        return []
    names = [f"{task}.safetensors" for task in _TASK_SIGNATURES if manifest.get(task)]
    if manifest["trunk"].get("path") == "trunk":
        has_safetensors = (directory / "trunk" / "model.safetensors").is_file()
        weights_name = "model.safetensors" if has_safetensors else "pytorch_model.bin"
        names += ["trunk", "trunk/config.json", f"trunk/{weights_name}"]
    return [OwnedFile(name, ("model",)) for name in (*names, "manifest.json")]


def _infer_reference_files(directory: Path) -> list[OwnedFile]:
    index = _read_json_object(directory / "reference.json")
    if "format_version" not in index or not isinstance(index.get("tables"), dict):
        return []
    names = [f"{domain}.tsv.xz" for domain in index["tables"]]
    return [OwnedFile(name, ("reference",)) for name in (*names, "reference.json")]


def _infer_run_files(directory: Path) -> Iterator[OwnedFile]:
    record = _read_json_object(directory / "run.json")
    if not isinstance(record.get("versions"), dict) or "nsp" not in record["versions"]:
        return
    for task, signatures in _TASK_SIGNATURES.items():
        for name in _match_signatures(directory, signatures):
            yield OwnedFile(name, (task,))
    tasks = tuple(sorted(task for task in _TASK_SIGNATURES if record.get(task)))
    for name in (*_match_signatures(directory, _REPORT_SIGNATURES), "run.json"):
        yield OwnedFile(name, tasks)


def _infer_chunk_files(directory: Path) -> list[OwnedFile]:
    files = []
    for chunk_number in count(1):
        name = f"chunk_{chunk_number:04}.fasta"
        if not (directory / name).is_file():
            break
        files.append(OwnedFile(name, ("split",)))
    return files


def _infer_merged_files(directory: Path) -> list[OwnedFile]:
    return [
        OwnedFile(name, ("merge",))
        for signatures in _TASK_SIGNATURES.values()
        for name in _match_signatures(directory, signatures)
    ]


def _match_signatures(directory: Path, signatures: dict[str, bytes]) -> list[str]:
    return [
        name
        for name, signature in signatures.items()
        if _has_signature(directory / name, signature)
    ]


def _has_signature(path: Path, signature: bytes) -> bool:
    return path.is_file() and re.match(signature, _read_start(path)) is not None


def _read_json_object(path: Path) -> dict[str, Any]:
    """Empty if `path` is missing or is not a JSON object."""
    if not path.is_file():
        return {}
    try:
        return msgspec.json.decode(_read_start(path), type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeDecodeError):
        return {}


def _read_start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_SIGNATURE_SIZE)
