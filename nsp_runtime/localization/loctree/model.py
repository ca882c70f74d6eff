"""A directory of profile kernel SVMs, which are independent of any encoder."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from msgspec import Struct

from nsp_runtime.io.metadata import read_directory_metadata, write_metadata
from nsp_runtime.localization.labels import Domain
from nsp_runtime.localization.svm import HierarchicalSvm, write_svms

FORMAT_VERSION = 1
BUNDLED_SVMS_DIRECTORY = Path(__file__).parents[2] / "models" / "profile-svms"
_METADATA_FILE = "svms.json"
_WEIGHTS_FILE = "svms.safetensors"
SVM_FILES = (_WEIGHTS_FILE, _METADATA_FILE)


class SvmMetadata(Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    sha256: str
    trees: dict[Domain, dict[str, tuple[str, str]]]
    training: dict[str, Any]


@dataclass(frozen=True)
class ProfileSvms:
    weights: Path
    index: SvmMetadata

    @classmethod
    def from_directory(cls, directory: str | Path | None) -> Self:
        """Open `directory`, or the bundled SVMs if it is None."""
        path = Path(directory or BUNDLED_SVMS_DIRECTORY)
        metadata = read_directory_metadata(
            path,
            _METADATA_FILE,
            SvmMetadata,
            FORMAT_VERSION,
            option="--profile-svms",
            expected="a directory from `nsp train profile-svms`",
        )
        return cls(path / _WEIGHTS_FILE, metadata)


def write_profile_svms(
    directory: Path,
    svms: Mapping[Domain, HierarchicalSvm],
    training_record: dict[str, Any],
) -> None:
    metadata = SvmMetadata(
        sha256=write_svms(directory / _WEIGHTS_FILE, svms),
        trees={domain: dict(svm.tree) for domain, svm in svms.items()},
        training=training_record,
    )
    write_metadata(directory / _METADATA_FILE, metadata)
