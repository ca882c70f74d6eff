"""LocTree3's homology search and sequence profiles, computed with NCBI BLAST+."""

import os
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nsp_runtime.errors import ProgramError
from nsp_runtime.localization.hits import MAX_EVALUE, Alignment, Hit
from nsp_runtime.localization.reference.database import ReferenceEntry
from nsp_runtime.localization.search.scoring import (
    RESIDUES,
    SUBSTITUTION_SCORES,
    encode_residues,
)

_REQUIRED_PROGRAMS = ("psiblast", "makeblastdb", "blastdbcmd")
_OUTPUT_FORMAT = "7 sseqid qstart qend sstart send qseq sseq evalue bitscore"
_PROFILE_OPTIONS = {
    "query": "query",
    "num_iterations": "2",
    "inclusion_ethresh": str(MAX_EVALUE),
    "save_pssm_after_last_round": None,
    "out_ascii_pssm": "profile",
    "out_pssm": "checkpoint",
}
# BLAST+ splits a database path at spaces, so searches use these relative names.
_REFERENCE_NAME = "reference"
_DATABASE_LINK_NAME = "profiles"
# psiblast's error for a query that cannot have hits, such as one that is all X.
_NO_STATISTICS_ERROR = "Could not calculate ungapped Karlin-Altschul"

Profile = NDArray[np.float64]
"""Scores in half bits: one row per residue, one column per entry of `RESIDUES`."""


class PsiBlastResult(NamedTuple):
    hits: list[Hit]
    profile: Profile


@dataclass(frozen=True)
class PsiBlast:
    """A thread-safe search against `entries`; created by `start_psiblast`."""

    entries: Sequence[ReferenceEntry]
    temporary_directory: Path
    profile_database_name: str | None
    """The database from which profiles are built, or None for the reference."""

    def search(self, sequence: str) -> PsiBlastResult:
        """Return the reference hits and the profile of `sequence`."""
        with TemporaryDirectory(dir=self.temporary_directory) as directory_name:
            directory = Path(directory_name)
            (directory / "query").write_text(f">query\n{sequence}\n")
            table = _run_psiblast(
                directory,
                self.profile_database_name or _REFERENCE_NAME,
                _PROFILE_OPTIONS,
            )
            has_profile = (directory / "profile").exists()
            if self.profile_database_name:
                query = {"in_pssm": "checkpoint"} if has_profile else {"query": "query"}
                table = _run_psiblast(directory, _REFERENCE_NAME, query)
            profile = (
                _read_profile(directory / "profile", len(sequence))
                if has_profile
                else SUBSTITUTION_SCORES[encode_residues(sequence)]
            )
        return PsiBlastResult(self._parse_hits(sequence, table), profile)

    def _parse_hits(self, sequence: str, table: str) -> list[Hit]:
        """Return the first alignment of each subject in the last iteration."""
        hits: dict[str, Hit] = {}
        for line in table.rpartition("# Iteration:")[2].splitlines():
            if line.startswith("#") or "\t" not in line:
                continue
            subject_id, *positions, query, subject, evalue, bits = line.split("\t")
            if subject_id not in hits:
                query_start, query_end, hit_start, hit_end = map(int, positions)
                alignment = Alignment(
                    query_start, query_end, hit_start, hit_end, query, subject
                )
                entry = self.entries[int(subject_id.removeprefix("entry"))]
                hits[subject_id] = Hit.from_alignment(
                    sequence, entry, alignment, float(evalue), float(bits)
                )
        return list(hits.values())


@contextmanager
def start_psiblast(
    entries: Sequence[ReferenceEntry], profile_database: Path | None
) -> Iterator[PsiBlast]:
    """Build a temporary BLAST+ database of `entries` and yield a search against it."""
    with TemporaryDirectory(prefix="nsp-blast-") as directory_name:
        directory = Path(directory_name)
        fasta = "".join(
            f">entry{index}\n{entry.sequence}\n" for index, entry in enumerate(entries)
        )
        options = {"dbtype": "prot", "title": _REFERENCE_NAME, "out": _REFERENCE_NAME}
        _run_program("makeblastdb", options, directory, fasta)
        database_name = None
        if profile_database:
            database_path = _resolve_database_path(profile_database)
            (directory / _DATABASE_LINK_NAME).symlink_to(database_path.parent)
            database_name = f"{_DATABASE_LINK_NAME}/{database_path.name}"
        yield PsiBlast(entries, directory, database_name)


def describe_blast(profile_database: Path | None) -> dict[str, str]:
    """Return the BLAST+ version and the title, size and date of `profile_database`."""
    for program in _REQUIRED_PROGRAMS:
        if not shutil.which(program):
            raise ProgramError(
                f"methods loctree3 and loctree2 require NCBI BLAST+, but {program} is "
                "not on PATH; install it with `apt install ncbi-blast+` or "
                "`conda install -c bioconda blast`"
            )
    version_output = _run_program("psiblast", {"version": None}, Path())
    description = {"blast": version_output.split()[1]}
    if profile_database:
        database_path = _resolve_database_path(profile_database)
        options = {"info": None, "dbtype": "prot", "db": f"./{database_path.name}"}
        summary = _run_program("blastdbcmd", options, database_path.parent)
        description["database"] = " ".join(summary.partition("Volumes:")[0].split())
    return description


def _resolve_database_path(profile_database: Path) -> Path:
    """Find `profile_database` on BLAST+'s search path and return an absolute path.

    The search path has the working directory, BLASTDB and the entries of `.ncbirc`.
    """
    search_path = _run_program(
        "blastdbcmd", {"show_blastdb_search_path": None}, Path()
    ).strip()
    for directory in (os.curdir, *search_path.split(os.pathsep)):
        path = Path(directory, profile_database).absolute()
        # A protein database has an alias file or an index file.
        if any(Path(f"{path}{suffix}").is_file() for suffix in (".pal", ".pin")):
            return path
    raise ProgramError(
        f"profile_database {str(profile_database)!r} is not a BLAST+ protein database "
        f"(search path: {search_path}); pass its path without an extension, or add "
        "its directory to BLASTDB"
    )


def _run_psiblast(
    directory: Path, database_name: str, options: Mapping[str, str | None]
) -> str:
    common_options = {
        "db": f"../{database_name}",
        "evalue": str(MAX_EVALUE),
        "outfmt": _OUTPUT_FORMAT,
    }
    return _run_program("psiblast", {**common_options, **options}, directory)


def _read_profile(path: Path, residue_count: int) -> Profile:
    lines = path.read_text().splitlines()[3 : 3 + residue_count]
    # No space precedes a score of -10 or less, which fills its fixed-width column.
    scores = [line.replace("-", " -").split()[2 : 2 + len(RESIDUES)] for line in lines]
    return np.array(scores, np.float64)


def _run_program(
    program: str,
    options: Mapping[str, str | None],
    working_directory: Path,
    input_text: str = "",
) -> str:
    """Return the standard output of `program`. An option with value None is a flag."""
    command = [program]
    for name, value in options.items():
        command += [f"-{name}"] if value is None else [f"-{name}", value]
    process = subprocess.run(
        command,
        input=input_text,
        capture_output=True,
        text=True,
        cwd=working_directory,
        # By default, BLAST+ reports each run to NCBI.
        env=os.environ | {"BLAST_USAGE_REPORT": "false"},
        check=False,
    )
    if process.returncode and _NO_STATISTICS_ERROR not in process.stderr:
        raise ProgramError(
            f"{program} failed with exit status {process.returncode} "
            f"({' '.join(process.stderr.split())}); check the BLAST+ installation "
            "and the database"
        )
    return process.stdout
