"""Reference database: proteins of known localization, in one table per domain."""

import lzma
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from msgspec import Struct

from nsp_runtime.errors import ModelError
from nsp_runtime.io.metadata import (
    compute_sha256,
    read_directory_metadata,
    verify_file,
    write_metadata,
)
from nsp_runtime.localization.labels import (
    DOMAINS,
    ORGANISM_DOMAINS,
    Domain,
    Organism,
    get_allowed_classes,
)

FORMAT_VERSION = 1
BUNDLED_REFERENCE_DIRECTORY = Path(__file__).parents[2] / "models" / "reference"
_METADATA_FILE = "reference.json"
REFERENCE_FILES = (*(f"{domain}.tsv.xz" for domain in DOMAINS), _METADATA_FILE)


class ReferenceEntry(NamedTuple):
    accession: str
    localization: str
    evidence: str
    """`EXPERIMENTAL` or "unknown"."""
    sequence: str


class _Metadata(Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    name: str
    tables: dict[Domain, str]
    """The SHA-256 checksum of each domain's table."""


@dataclass(frozen=True)
class ReferenceDatabase:
    directory: Path
    name: str
    checksums: Mapping[Domain, str]

    @classmethod
    def from_directory(
        cls, directory: str | Path | None = None, option: str = "--reference"
    ) -> Self:
        """Open `directory`, by default the bundled reference. Errors name `option`."""
        path = Path(directory or BUNDLED_REFERENCE_DIRECTORY)
        metadata = read_directory_metadata(
            path,
            _METADATA_FILE,
            _Metadata,
            FORMAT_VERSION,
            option=option,
            expected="a directory from `nsp reference build`",
        )
        return cls(path, metadata.name, metadata.tables)

    def get_checksum(self, domain: Domain) -> str:
        if domain not in self.checksums:
            raise ModelError(
                f"reference {self.name} has no {domain} entries; choose another "
                "--reference or --organism"
            )
        return self.checksums[domain]

    def read_entries(self, organism: Organism) -> list[ReferenceEntry]:
        """Return the entries of `organism`'s domain in the classes that it allows."""
        domain, classes = ORGANISM_DOMAINS[organism], get_allowed_classes(organism)
        path = self.directory / f"{domain}.tsv.xz"
        verify_file(path, self.get_checksum(domain))
        _, *lines = lzma.decompress(path.read_bytes()).decode().splitlines()
        entries = (ReferenceEntry(*line.split("\t")) for line in lines)
        return [entry for entry in entries if entry.localization in classes]


def write_reference(
    directory: Path, name: str, tables: Mapping[Domain, Iterable[ReferenceEntry]]
) -> None:
    checksums = {}
    for domain, entries in tables.items():
        path = directory / f"{domain}.tsv.xz"
        rows: list[Sequence[str]] = [
            ReferenceEntry._fields,
            *sorted(entries, key=_get_sort_key),
        ]
        text = "".join("\t".join(row) + "\n" for row in rows)
        path.write_bytes(lzma.compress(text.encode()))
        checksums[domain] = compute_sha256(path)
    write_metadata(directory / _METADATA_FILE, _Metadata(name=name, tables=checksums))


def _get_sort_key(entry: ReferenceEntry) -> tuple[str, int, str]:
    """Sort homologs close together, which improves compression."""
    return entry.localization, len(entry.sequence), entry.accession
