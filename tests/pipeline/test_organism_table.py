"""An organism for each protein or contig."""

import hashlib
import json

import pytest
from msgspec.structs import replace

from nsp_runtime import InputError, Predictor, Protein, localize
from nsp_runtime.localization.organism_table import OrganismTable
from nsp_runtime.localization.reference.database import ReferenceDatabase
from nsp_runtime.sequences.provenance import Provenance
from tests.support import GB1, UBIQUITIN, read_table, requires_blast, write_fasta

RECORDS = [("a", GB1), ("b", GB1), ("c", UBIQUITIN), ("d", GB1)]
TABLES = {
    "no header": "a\tarchaea\nB\tgram-negative\n",
    "header": "contig\torganism\na\tarchaea\nB\tgram-negative\n",
    "other header": "Contig\tType\na\tarchaea\nB\tgram-negative",
    "comment": "# bins\n\na\tarchaea\nB\tgram-negative\n",
    "spaces": "a archaea\nB  Gram negative\n",
    "spreadsheet": "\ufeffOrganism;X;ID\r\nArchaea;;a\r\ngram-negative;x;B\r\n;;\r\n",
    "pandas": ",id,organism\n0,a,archaea\n1,B,gram-negative\n2,c,\n",
    "R": '"V1"\t"V2"\n"1"\t"a"\t"archaea"\n"2"\t"B"\t"gram-negative"\n"3"\t"c"\tNA\n',
    "quoted": '"a","archaea"\n"B","gram-negative"\n',
}


@pytest.fixture
def write_table(tmp_path):
    def write_text(text):
        (tmp_path / "organisms.tsv").write_text(text)
        return tmp_path / "organisms.tsv"

    return write_text


@pytest.mark.parametrize("variant", TABLES)
def test_variant_equals_clean_table(variant, write_table):
    table = OrganismTable(write_table(TABLES[variant]))
    organisms = [table.find_organism(Protein(name, "", GB1)) for name in "aBc"]
    assert organisms == ["archaea", "gram-negative", None]


@pytest.mark.parametrize(
    ("id_", "provenance", "expected"),
    [
        ("k141_7_1", Provenance(), "archaea"),
        ("k141_7_2", Provenance(), "plant"),
        ("k141_70_1", Provenance(), None),
        ("k141_7_1", Provenance(contig="other"), None),
        ("tag", Provenance(contig="NC_005816.1"), "bacteria"),
        ("tag", Provenance(contig="NC_005816.1", protein_id="P1"), "fungus"),
        ("lcl|NC_005816.1_prot_NP_995567.1_1", Provenance(), "bacteria"),
        ("sp|P1|NAME", Provenance(), "fungus"),
    ],
)
def test_most_specific_name_applies(id_, provenance, expected, write_table):
    text = "k141_7,archaea\nk141_7_2,plant\nNC_005816,bacteria\nP1,fungus\n"
    protein = Protein(id_, "", GB1, provenance)
    assert OrganismTable(write_table(text)).find_organism(protein) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\tvirus\n", "line 1: invalid organism 'virus'"),
        ("id\torganism\na\tplant\nb\tE. coli\n", "line 3: invalid organism 'E. coli'"),
        ("a\tplant\na\tanimal\n", "line 2: 'a' is animal, but plant"),
        ("a\nb\n", "names no organism"),
    ],
)
def test_invalid_table_is_rejected(text, message, write_table):
    with pytest.raises(InputError, match=message):
        localize(RECORDS, organism="animal", organism_table=write_table(text))


def test_unmatched_name_gets_warning(write_table, caplog):
    path = write_table("a\tplant\ntypo\tplant\n")
    localize(RECORDS, model="tiny", organism="animal", organism_table=path).close()
    assert "1 of 2 names match no protein or contig, for example 'typo'" in caplog.text


@pytest.mark.parametrize(
    "method",
    ["auto", "denovo", "homology", pytest.param("loctree3", marks=requires_blast)],
)
def test_results_equal_those_of_separate_runs(method, write_table):
    path = write_table("b\tgram-positive\nc\tarchaea\n")
    organisms = ["archaea", "gram-positive", "archaea", "archaea"]
    with Predictor("tiny", precision="exact") as predictor:
        actual = predictor.localize(
            RECORDS, organism="archaea", organism_table=path, method=method
        )
        for prediction, record, organism in zip(
            actual, RECORDS, organisms, strict=True
        ):
            (expected,) = predictor.localize([record], organism=organism, method=method)
            assert prediction.localization == expected.localization
            assert prediction.hit == expected.hit
            assert prediction.probabilities == pytest.approx(
                expected.probabilities, abs=1e-3
            )


def test_cache_distinguishes_organisms(write_table, tmp_path):
    options = {"model": "tiny", "organism": "animal", "method": "denovo"}
    options |= {"cache": tmp_path / "cache"}
    uncached = list(localize(RECORDS, **options))
    path = write_table("b\tbacteria\nc\tanimal\n")
    a, b, c, _ = localize(RECORDS, organism_table=path, **options)
    assert (a, c) == (uncached[0], replace(uncached[2], organism="animal"))
    assert b.organism == "bacteria"
    assert "periplasm" in b.probabilities


def test_only_needed_indexes_are_loaded_once(write_table, monkeypatch):
    organisms, read_entries = [], ReferenceDatabase.read_entries

    def record_organism(reference, organism):
        organisms.append(organism)
        return read_entries(reference, organism)

    monkeypatch.setattr(ReferenceDatabase, "read_entries", record_organism)
    path = write_table("a\tarchaea\nb\tarchaea\nz\tplant\n")
    options = {"model": "tiny", "organism": "animal", "method": "homology"}
    list(localize(RECORDS[:2], organism_table=path, **options))
    assert organisms == ["archaea"]


@pytest.fixture
def part_directories(run_cli, write_table, tmp_path):
    """The outputs for two parts. The table names only the second part's protein."""
    options = "--model=tiny", "--organism=archaea", "--format=tsv,loctree"
    options += ("--organism-table", write_table("b\tgram-positive\n"))
    for name in "ab":
        path = write_fasta(tmp_path / f"{name}.fasta", [(name, GB1)])
        run_cli("localize", path, "-o", tmp_path / name, *options)
    return tmp_path / "a", tmp_path / "b"


def test_run_record_has_table_checksum(part_directories, tmp_path):
    record = json.loads((part_directories[0] / "run.json").read_text())
    expected = hashlib.sha256((tmp_path / "organisms.tsv").read_bytes()).hexdigest()
    assert record["localization"]["organism_table_sha256"] == expected


def test_parts_with_different_organisms_are_merged(part_directories, run_cli, tmp_path):
    run_cli("merge", *part_directories, "-o", tmp_path / "merged")
    rows = read_table(tmp_path / "merged" / "localization.tsv")
    assert [row["id"] for row in rows] == ["a", "b"]


def test_loctree_preamble_names_the_table(part_directories):
    text = (part_directories[1] / "localization.lc3").read_text()
    assert "Organism: as in the organism table, otherwise archaea." in text
