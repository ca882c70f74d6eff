"""The PSI-BLAST search, compared with direct BLAST+ runs."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

from nsp_runtime import localize
from nsp_runtime.errors import ProgramError
from nsp_runtime.localization.reference.database import ReferenceEntry
from nsp_runtime.localization.search.psiblast import describe_blast, start_psiblast
from nsp_runtime.localization.search.scoring import (
    RESIDUES,
    SUBSTITUTION_SCORES,
    encode_residues,
)
from tests.localization.support import assert_alignment_matches_sequences
from tests.support import (
    generate_random_protein,
    mutate_sequence,
    requires_blast,
    write_fasta,
)

QUERY = generate_random_protein(200)
TRYPTOPHAN_INDEX = 99
ENTRIES = [ReferenceEntry("P1", "secreted", "", mutate_sequence(QUERY, 0.4))]


def run_blast(directory, command, *arguments):
    return subprocess.run(
        [*command.split(), *arguments],
        cwd=directory,
        env=os.environ | {"BLAST_USAGE_REPORT": "false"},
        check=True,
        capture_output=True,
        text=True,
    ).stdout


@pytest.fixture(scope="module")
def family_database(tmp_path_factory):
    """30 homologs of `QUERY` that, unlike it, have W at `TRYPTOPHAN_INDEX`."""
    directory = tmp_path_factory.mktemp("blast") / "my $(databases)"
    directory.mkdir()
    consensus = f"{QUERY[:TRYPTOPHAN_INDEX]}W{QUERY[TRYPTOPHAN_INDEX + 1 :]}"
    records = [(seed, mutate_sequence(consensus, 0.15, seed)) for seed in range(30)]
    write_fasta(directory / "family", records)
    run_blast(directory, "makeblastdb -in family -dbtype prot")
    (directory / "alias.pal").write_text("TITLE alias\nDBLIST family\n")
    return directory / "family"


def assert_search_uses_family_database(database):
    assert "30 sequences" in describe_blast(database)["database"]
    with start_psiblast(ENTRIES, database) as psiblast:
        hits, profile = psiblast.search(QUERY)
    assert [hit.accession for hit in hits] == ["P1"]
    assert RESIDUES[profile[TRYPTOPHAN_INDEX].argmax()] == "W"


@requires_blast
def test_hits_match_direct_psiblast_run(archaeal_entries, distant_homologs, tmp_path):
    records = [
        (f"x{index}", entry.sequence) for index, entry in enumerate(archaeal_entries)
    ]
    write_fasta(tmp_path / "db", records)
    run_blast(tmp_path, "makeblastdb -in db -dbtype prot")
    with start_psiblast(archaeal_entries, None) as psiblast:
        for query in distant_homologs[:4]:
            write_fasta(tmp_path / "query", [("query", query)])
            table = run_blast(
                tmp_path,
                "psiblast -query query -db db -num_iterations 2 -evalue 1e-3 "
                "-inclusion_ethresh 1e-3 -max_hsps 1 -outfmt",
                "6 sseqid nident length gaps",
            )
            # Rows of the second iteration overwrite those of the first.
            expected_identities = {}
            for line in table.splitlines():
                if line.startswith("x"):
                    index, matches, length, gaps = map(int, line[1:].split())
                    accession = archaeal_entries[index].accession
                    expected_identities[accession] = 100 * (matches / (length - gaps))
            hits, profile = psiblast.search(query)
            assert hits
            for hit in hits:
                assert hit.identity == round(expected_identities[hit.accession], 1)
                assert_alignment_matches_sequences(hit, query, archaeal_entries)
            blosum_profile = SUBSTITUTION_SCORES[encode_residues(query)]
            assert profile.shape == blosum_profile.shape
            assert not np.array_equal(profile, blosum_profile)


@requires_blast
def test_profile_database_is_found_by_absolute_path(family_database):
    assert_search_uses_family_database(family_database)


@requires_blast
def test_profile_database_is_found_in_working_directory(family_database, monkeypatch):
    monkeypatch.chdir(family_database.parent)
    assert_search_uses_family_database(Path("family"))


@requires_blast
@pytest.mark.parametrize("name", ["family", "alias"])
def test_profile_database_is_found_through_blastdb_variable(
    name, family_database, monkeypatch, tmp_path
):
    monkeypatch.setenv("BLASTDB", f"{tmp_path}{os.pathsep}{family_database.parent}")
    assert_search_uses_family_database(Path(name))


@requires_blast
def test_localize_accepts_database_name_from_blastdb(family_database, monkeypatch):
    monkeypatch.setenv("BLASTDB", str(family_database.parent))
    options = {"organism": "archaea", "method": "loctree2"}
    records = [("query", QUERY)]
    actual = list(localize(records, profile_database="family", **options))
    assert actual == list(
        localize(records, profile_database=family_database, **options)
    )


@requires_blast
def test_missing_profile_database_is_rejected(tmp_path):
    with pytest.raises(ProgramError, match=r"profile_database '.*absent' is not"):
        describe_blast(tmp_path / "absent")


@requires_blast
@pytest.mark.parametrize(
    "query",
    [generate_random_protein(90, 5), "M", "X" * 8, "X" * 99 + "M", "U", "MKJUOBZX" * 5],
    ids=lambda query: query[-8:],
)
def test_query_without_hits_gets_blosum62_profile(family_database, query):
    with start_psiblast(ENTRIES, family_database) as psiblast:
        hits, profile = psiblast.search(query)
    assert hits == []
    np.testing.assert_equal(profile, SUBSTITUTION_SCORES[encode_residues(query)])


def test_missing_blast_error_gives_installation_command(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ProgramError, match=r"apt install ncbi-blast\+"):
        describe_blast(None)
