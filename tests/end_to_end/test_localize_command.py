"""`nsp localize` and `nsp annotate`, with the model `tiny`."""

import json
import math

import pytest
import torch

from nsp_runtime import Predictor, annotate, localize, predict_structure
from nsp_runtime.cli.main import main
from nsp_runtime.localization.flags import MAX_FLAGGED_RELIABILITY
from nsp_runtime.localization.labels import CLASSES, GO_TERMS
from nsp_runtime.localization.reference.database import ReferenceDatabase
from tests.support import (
    GB1,
    TEST_DATA_DIRECTORY,
    CountingSource,
    generate_random_protein,
    mutate_sequence,
    read_table,
    requires_blast,
    write_fasta,
)

LABELED_PATH = TEST_DATA_DIRECTORY / "located.fasta"
ECOLI_OPTIONS = "--model=tiny", "--organism=Gram-Negative"
# The Gene Ontology's primary names of cellular component terms.
GO_NAMES = {
    "GO:0000139": "Golgi membrane",
    "GO:0005576": "extracellular region",
    "GO:0005618": "cell wall",
    "GO:0005634": "nucleus",
    "GO:0005737": "cytoplasm",
    "GO:0005739": "mitochondrion",
    "GO:0005773": "vacuole",
    "GO:0005774": "vacuolar membrane",
    "GO:0005777": "peroxisome",
    "GO:0005778": "peroxisomal membrane",
    "GO:0005783": "endoplasmic reticulum",
    "GO:0005789": "endoplasmic reticulum membrane",
    "GO:0005794": "Golgi apparatus",
    "GO:0005886": "plasma membrane",
    "GO:0009279": "cell outer membrane",
    "GO:0009289": "pilus",
    "GO:0009507": "chloroplast",
    "GO:0009536": "plastid",
    "GO:0016020": "membrane",
    "GO:0031965": "nuclear membrane",
    "GO:0031966": "mitochondrial membrane",
    "GO:0042597": "periplasmic space",
}
GFP = (
    "MSKGEELFTGVVPILVELDGDVNGHKFSVSGEGEGDATYGKLTLKFICTTGKLPVPWPTLVTTFSYGVQCFSRYPDHMKQ"
    "HDFFKSAMPEGYVQERTIFFKDDGNYKTRAEVKFEGDTLVNRIELKGIDFKEDGNILGHKLEYNYNSHNVYIMADKQKNG"
    "IKVNFKIRHNIEDGSVQLADHYQQNTPIGDGPVLLPDNHYLSTQSALSKDPNEKRDHMVLLEFVTAAGITHGMDELYK"
)


@pytest.fixture(scope="module")
def predictor():
    with Predictor("tiny") as tiny_predictor:
        yield tiny_predictor


@pytest.fixture(scope="module")
def entries_by_class():
    """One experimental reference entry of medium length per bacterial class."""
    return {
        entry.localization: entry
        for entry in ReferenceDatabase.from_directory().read_entries("bacteria")
        if entry.evidence == "experimental" and 150 < len(entry.sequence) < 330
    }


@pytest.fixture(scope="module")
def fasta_path(entries_by_class, tmp_path_factory):
    records = [
        ("sp|P1|SAME a protein", entries_by_class["periplasm"].sequence),
        ("=homolog", mutate_sequence(entries_by_class["inner membrane"].sequence, 0.2)),
        ("unrelated", generate_random_protein(90)),
        ("peptide", "MK"),
    ]
    return write_fasta(tmp_path_factory.mktemp("input") / "in.fasta", records)


@pytest.fixture(scope="module")
def localize_directory(fasta_path, tmp_path_factory):
    directory = tmp_path_factory.mktemp("localize")
    arguments = str(fasta_path), "-o", str(directory), "--format=tsv,json"
    assert main(["localize", *arguments, *ECOLI_OPTIONS]) == 0
    return directory


@pytest.fixture(scope="module")
def rows(localize_directory):
    return read_table(localize_directory / "localization.tsv")


@pytest.fixture(scope="module")
def json_objects(localize_directory):
    return json.loads((localize_directory / "localization.json").read_bytes())


def test_table_and_json_match_python_results(predictor, fasta_path, rows, json_objects):
    results = predictor.localize(fasta_path, organism="gram-negative")
    for result, row, content in zip(results, rows, json_objects, strict=True):
        assert row["id"] == content["id"] == result.protein.id
        assert row["localization"] == content["localization"] == result.localization
        assert int(row["reliability"]) == content["reliability"] == result.reliability
        assert row["go_ids"].split(";") == content["go_ids"]


def test_class_and_runner_up_are_most_probable(rows, json_objects):
    for row, content in zip(rows, json_objects, strict=True):
        probabilities = content["probabilities"]
        assert list(probabilities) == [*CLASSES["bacteria"], "cell wall"]
        assert sum(probabilities.values()) == pytest.approx(1, abs=1e-3)
        first, second, *_ = sorted(probabilities.values(), reverse=True)
        assert probabilities[row["localization"]] == first
        assert probabilities[row["runner_up"]] == second
        assert float(row["runner_up_probability"]) == second


def test_reliability_of_unflagged_protein_is_class_probability(json_objects):
    for content in json_objects[:3]:
        probability = content["probabilities"][content["localization"]]
        expected = min(100 * probability, 99)
        assert content["reliability"] == pytest.approx(expected, abs=0.51)


def test_reference_protein_is_exact_match(rows, entries_by_class):
    row = rows[0]
    assert (row["accession"], row["hit"]) == (
        "P1",
        entries_by_class["periplasm"].accession,
    )
    assert (row["localization"], row["go_ids"]) == ("periplasm", "GO:0042597")
    assert (row["exact_match"], row["identity"]) == ("yes", "100.0")


def test_mutated_protein_is_predicted_by_homology(rows):
    row = rows[1]
    assert (row["id"], row["localization"]) == ("_=homolog", "inner membrane")
    assert (row["source"], row["exact_match"]) == ("homology", "no")
    assert 75 < float(row["identity"]) < 90


def test_unrelated_protein_is_predicted_along_its_path(rows, json_objects):
    row, path = rows[2], json_objects[2]["path"]
    assert (row["source"], row["hit"], row["sources_agree"]) == ("denovo", "", "")
    assert path[-1]["branch"] == row["denovo_localization"]
    path_probability = math.prod(step["probability"] for step in path)
    assert int(row["reliability"]) == pytest.approx(100 * path_probability, abs=0.6)


@pytest.mark.parametrize(
    "method",
    ["auto", "homology", "denovo", pytest.param("loctree3", marks=requires_blast)],
)
def test_every_method_flags_short_sequence(method, predictor):
    (result,) = predictor.localize(["MKKLLIAAGLAL"], organism="archaea", method=method)
    assert "short" in result.flags
    assert result.reliability <= MAX_FLAGGED_RELIABILITY


def test_denovo_method_predicts_well_known_proteins(predictor):
    for result in predictor.localize(LABELED_PATH, organism="animal", method="denovo"):
        assert (result.localization, result.hit) == (result.protein.description, None)


def test_homology_method_does_not_run_encoder():
    source = CountingSource()
    with Predictor("tiny", embedding_source=source) as predictor:
        assert list(predictor.localize(GB1, organism="archaea", method="homology"))
    assert source.requested_layers == []


def test_homology_method_returns_unknown_without_hits(predictor, fasta_path):
    results = list(
        predictor.localize(fasta_path, organism="gram-negative", method="homology")
    )
    expected = ["periplasm", "inner membrane", "unknown", "unknown"]
    assert [result.localization for result in results] == expected
    assert (results[2].reliability, results[2].go_terms) == (0, ())


@pytest.mark.parametrize("method", ["auto", "homology", "denovo"])
def test_organism_excludes_absent_compartments(method, predictor, entries_by_class):
    absent_classes = {"periplasm", "outer membrane"}
    source = {name: entries_by_class[name].sequence for name in absent_classes}
    for result in predictor.localize(source, organism="gram-positive", method=method):
        classes = {result.localization, result.hit and result.hit.localization}
        classes.update(result.probabilities, (step.branch for step in result.path))
        assert classes.isdisjoint(absent_classes)


def test_annotate_command_equals_separate_commands(
    run_cli, fasta_path, localize_directory, tmp_path
):
    run_cli("structure", fasta_path, "-o", tmp_path / "structure", "--model=tiny")
    run_cli("annotate", fasta_path, "-o", tmp_path, *ECOLI_OPTIONS)
    for expected_path in (
        tmp_path / "structure" / "residues.tsv",
        tmp_path / "structure" / "proteins.tsv",
        localize_directory / "localization.tsv",
        localize_directory / "notices.tsv",
    ):
        assert (tmp_path / expected_path.name).read_text() == expected_path.read_text()


def test_annotate_function_equals_separate_functions():
    options = {"model": "tiny", "organism": "archaea"}
    (annotation,) = annotate({"gb1": GB1}, **options)
    structure, localization = annotation
    assert annotation.protein.id == "gb1"
    assert structure.q3 == next(predict_structure(GB1, model="tiny")).q3
    assert localization == next(localize({"gb1": GB1}, **options))


def test_task_without_requested_format_writes_tsv(run_cli, fasta_path, tmp_path):
    options = "--model=tiny", "--organism=archaea", "--format=netsurfp"
    run_cli("annotate", fasta_path, "-o", tmp_path, *options)
    assert [path.name for path in sorted(tmp_path.glob("*.tsv"))] == [
        "localization.tsv",
        "notices.tsv",
    ]


def test_forced_localize_keeps_structure_results_and_record(
    run_cli, fasta_path, tmp_path
):
    options = fasta_path, "-o", tmp_path, "--model=tiny", "--format=tsv,html"
    run_cli("structure", *options)
    earlier_content = {path.name: path.read_bytes() for path in tmp_path.glob("[!.]*")}
    for _ in range(2):
        run_cli("localize", *options, "--organism=archaea", "--force")
    new_names = {
        "run.json": "run.structure.json",
        "report.html": "report.structure.html",
        "notices.tsv": "notices.structure.tsv",
    }
    for name, content in earlier_content.items():
        assert (tmp_path / new_names.get(name, name)).read_bytes() == content
    record = json.loads((tmp_path / "run.json").read_bytes())
    assert ("localization" in record, "structure" in record) == (True, False)


def test_both_termini_of_long_protein_affect_prediction(predictor):
    body = mutate_sequence("MSEEKKDEAKKLDEKQGDRK" * 150, 0.3)
    signal_peptide = "MKWVTFISLLLLFSSAYSRG"
    sequences = [body, signal_peptide + body, signal_peptide + body + "EEKDEL"]
    untagged, secreted, retained = (
        result.probabilities
        for result in predictor.localize(sequences, organism="animal", method="denovo")
    )
    assert secreted["secreted"] > 5 * untagged["secreted"]
    assert retained["endoplasmic reticulum"] > 1.5 * secreted["endoplasmic reticulum"]


@pytest.mark.large_model
@pytest.mark.parametrize("model", ["fast", "accurate"])
def test_peroxisomal_signal_is_detected_at_any_length(model):
    entries = ReferenceDatabase.from_directory().read_entries("eukaryota")
    (lon_protease,) = (
        entry.sequence for entry in entries if entry.accession == "Q86WA8"
    )
    sequences = [
        body + terminus
        for body in (GFP, GFP + lon_protease.removesuffix("SKL"))
        for terminus in ("", "SKL")
    ]
    results = list(localize(sequences, organism="animal", method="denovo", model=model))
    for untagged, tagged in (results[:2], results[2:]):
        assert untagged.localization != "peroxisome"
        probabilities = (r.probabilities["peroxisome"] for r in (untagged, tagged))
        without_signal, with_signal = probabilities
        assert with_signal > max(4 * without_signal, 0.1)
        if model == "accurate":
            assert tagged.localization == "peroxisome"


def test_result_is_independent_of_batch_and_thread_count(fasta_path):
    options = {"organism": "archaea", "model": "tiny"}
    batched = list(localize(fasta_path, threads=3, **options))[2]
    (single,) = localize([batched.protein], threads=1, **options)
    assert single.probabilities == pytest.approx(batched.probabilities, abs=0.02)


def test_go_ids_match_gene_ontology_names():
    actual = {(term.id, term.name) for terms in GO_TERMS.values() for term in terms}
    assert actual == set(GO_NAMES.items())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ((), "--organism"),
        (
            ("--organism=plant", "--reference", TEST_DATA_DIRECTORY),
            "nsp reference build",
        ),
        (("--organism=plant", "--profile-database=uniref"), "requires method"),
    ],
)
def test_invalid_option_is_rejected(
    options, message, run_cli_expecting_error, fasta_path, tmp_path
):
    arguments = fasta_path, "-o", tmp_path / "out", "--model=tiny"
    assert message in run_cli_expecting_error("localize", *arguments, *options)
    assert not (tmp_path / "out").exists()


@requires_blast
@pytest.mark.parametrize("method", ["loctree2", "loctree3"])
def test_loctree_methods_need_neither_model_nor_gpu(
    method, run_cli, tmp_path, monkeypatch
):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: pytest.fail("CUDA probed"))
    input_path = write_fasta(tmp_path / "in.fasta", [("gb1", GB1)])
    options = "--organism=archaea", "--model=absent", "--method", method
    run_cli("localize", input_path, "-o", tmp_path, *options)
    record = json.loads((tmp_path / "run.json").read_bytes())
    assert (record["model"], record["device"]) == (None, "cpu")


@requires_blast
def test_bundled_profile_svms_predict_receptor_and_histone():
    _, receptor, histone, _ = localize(
        LABELED_PATH, organism="animal", method="loctree2"
    )
    assert (histone.localization, histone.source) == ("nucleus", "denovo")
    assert receptor.path[0].branch == "membrane-spanning"
