"""`--organism-table`: an organism for each protein or contig."""

import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from nsp_runtime.errors import InputError
from nsp_runtime.io.metadata import compute_sha256
from nsp_runtime.io.tables import MISSING_VALUES, read_table, split_header
from nsp_runtime.io.text import read_lines, require_file
from nsp_runtime.localization.labels import ORGANISMS, Organism
from nsp_runtime.localization.reference.labeled_proteins import parse_organism
from nsp_runtime.sequences.records import Protein

# V1 and V2 are the names that R gives to the columns of a table without a header.
_NAME_COLUMNS = ("id", "protein_id", "protein", "accession", "contig", "name", "v1")
_ORGANISM_COLUMNS = ("organism", "domain", "kingdom", "v2")
# The contig in a protein id from NCBI or Prodigal.
_CONTIG_IN_ID = re.compile(r"lcl\|(.+?)_prot_.*|(.+)_\d+")
_VERSIONED_ACCESSION = re.compile(r"^([A-Z_]+\d{5,})\.\d+$")

_logger = logging.getLogger(__name__)


class OrganismTable:
    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise InputError(f"organism_table {str(path)!r} does not exist")
        require_file(path)
        self.path, self.sha256 = path, compute_sha256(path)
        self._organisms: dict[str, Organism] = {}
        for line_number, name, text in _read_rows(path):
            if not text or text in MISSING_VALUES:
                continue
            if (organism := parse_organism(text)) is None:
                raise InputError(
                    f"{path}, line {line_number}: invalid organism {text!r}; expected "
                    f"one of: {', '.join(ORGANISMS)}"
                )
            if (earlier := self._organisms.setdefault(name, organism)) != organism:
                raise InputError(
                    f"{path}, line {line_number}: {name!r} is {organism}, but "
                    f"{earlier} on an earlier line; give each name one organism"
                )
        if not self._organisms:
            raise InputError(
                f"{path} names no organism; expected two columns: a protein id or a "
                "contig, and its organism"
            )

    @property
    def organisms(self) -> set[Organism]:
        return set(self._organisms.values())

    def find_organism(self, protein: Protein) -> Organism | None:
        """A row for the protein takes precedence over a row for its contig."""
        names = (name for name in _list_names(protein) if name in self._organisms)
        return next((self._organisms[name] for name in names), None)

    def warn_about_unmatched_names(self, proteins: Iterable[Protein]) -> None:
        unmatched = dict.fromkeys(self._organisms)
        for protein in proteins:
            for name in _list_names(protein):
                unmatched.pop(name, None)
        if unmatched:
            _logger.warning(
                "%s: %d of %d names match no protein or contig, for example %r",
                self.path,
                len(unmatched),
                len(self._organisms),
                next(iter(unmatched)),
            )


def _list_names(protein: Protein) -> list[str]:
    """Return the names by which a row can address `protein`, most specific first."""
    contig = protein.provenance.contig
    if not contig and (match := _CONTIG_IN_ID.fullmatch(protein.id)):
        contig = match[1] or match[2]
    unversioned_contig = _VERSIONED_ACCESSION.sub(r"\1", contig)
    names = protein.id, protein.accession, contig, unversioned_contig
    return [name for name in names if name]


def _read_rows(path: Path) -> Iterator[tuple[int, str, str]]:
    """Yield the line number, the name and the organism field of each row."""
    table = read_table(path, _ORGANISM_COLUMNS, allow_short_rows=True)
    columns = table.columns
    organism_column = next((n for n in _ORGANISM_COLUMNS if n in columns), None)
    other_columns = [name for name in columns if name and name != organism_column]
    if organism_column is None or not other_columns:
        yield from _read_positional_rows(path)
        return
    name_columns = [name for name in other_columns if name in _NAME_COLUMNS]
    name_index = table.get_index((name_columns or other_columns)[0])
    organism_index = table.get_index(organism_column)
    for line_number, fields in table.iter_rows():
        yield line_number, fields[name_index].strip(), fields[organism_index].strip()


def _read_positional_rows(path: Path) -> Iterator[tuple[int, str, str]]:
    """Read the first two columns. Spaces separate them if nothing else does."""
    for line_number, line in enumerate(read_lines(path), 1):
        fields = split_header(line)
        if len(fields) == 1:
            fields = line.split(maxsplit=1)
        name, text = (field.strip() for field in [*fields, "", ""][:2])
        is_header = name.lower() in _NAME_COLUMNS and not parse_organism(text)
        if not (is_header or line.startswith("#")):
            yield line_number, name, text
