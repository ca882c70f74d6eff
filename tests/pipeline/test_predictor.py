"""`Predictor` and the functions that wrap it."""

import gc
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import islice, product

import pandas as pd
import pytest
import torch
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from hypothesis import given, settings
from hypothesis import strategies as st

from nsp_runtime import (
    InputError,
    ModelError,
    Predictor,
    Protein,
    annotate,
    localize,
    predict_structure,
)
from nsp_runtime.localization.reference.database import BUNDLED_REFERENCE_DIRECTORY
from tests.support import (
    AMINO_ACIDS,
    GB1,
    TEST_DATA_DIRECTORY,
    UBIQUITIN,
    CountingSource,
    generate_random_protein,
)


@pytest.fixture(scope="module")
def predictor():
    with Predictor("tiny", precision="exact") as tiny_predictor:
        yield tiny_predictor


def test_later_calls_read_no_weights_and_no_reference(installed_model, tmp_path):
    reference = shutil.copytree(BUNDLED_REFERENCE_DIRECTORY, tmp_path / "reference")
    options = {"organism": "archaea", "reference": reference}
    with Predictor(installed_model) as predictor:
        (first,) = predictor.annotate(GB1, **options)
        for path in [*installed_model.rglob("*.safetensors"), *reference.glob("*.xz")]:
            path.unlink()
        (structure,) = predictor.predict_structure(GB1)
        (localization,) = predictor.localize(GB1, **options)
    assert (structure.q3, localization) == (first.structure.q3, first.localization)


def test_organism_can_change_between_calls(predictor):
    for organism in ("gram-negative", "archaea", "gram-negative"):
        (result,) = predictor.localize(GB1, organism=organism, method="denovo")
        assert ("periplasm" in result.probabilities) == (organism == "gram-negative")


@pytest.mark.parametrize(
    "source",
    [
        GB1,
        [GB1],
        [("gb1", GB1)],
        {"gb1": GB1},
        pd.Series({"gb1": GB1}),
        Protein("gb1", "", GB1),
        SeqRecord(Seq(GB1), "gb1"),
    ],
    ids=lambda source: type(source).__name__,
)
def test_source_types_give_one_prediction(source, predictor):
    assert [
        result.protein.sequence for result in predictor.predict_structure(source)
    ] == [GB1]


@pytest.mark.parametrize("path", ["protiens.fasta", "proteins", "data/MYSEQS", "SEQS"])
def test_missing_path_is_not_predicted_as_sequence(path, predictor):
    with pytest.raises(FileNotFoundError, match=path):
        predictor.predict_structure(path)


@pytest.mark.parametrize(
    ("options", "error_type", "message"),
    [
        ({"precision": "int8"}, InputError, "precision 'int8'"),
        ({"threads": 0}, InputError, "threads 0"),
        ({"cache_size": 0}, InputError, "cache_size 0"),
        ({"organism": "human"}, InputError, "organism 'human'"),
        ({"method": "blast"}, InputError, "method 'blast'"),
        ({"model": "huge"}, ModelError, "model 'huge'"),
        ({"reference": "absent"}, ModelError, "absent"),
        ({"organsim": "animal"}, TypeError, "organsim"),
    ],
)
def test_invalid_argument_raises_before_iteration(options, error_type, message):
    with pytest.raises(error_type, match=message):
        annotate(GB1, **{"model": "tiny", "organism": "archaea"} | options)


def test_missing_organism_raises_before_iteration():
    with pytest.raises(TypeError, match="organism"):
        localize(GB1, model="tiny")


def test_predict_structure_rejects_localization_arguments():
    with pytest.raises(TypeError, match="organism"):
        predict_structure(GB1, organism="animal")


def test_closed_predictor_raises_input_error():
    with Predictor("tiny") as predictor:
        predictions = predictor.predict_structure(GB1)
    with pytest.raises(InputError, match="closed"):
        next(predictions)
    with pytest.raises(InputError, match="closed"):
        predictor.predict_structure(GB1)


@pytest.mark.parametrize("consumed_count", [1, 3], ids=["discarded", "exhausted"])
def test_function_stops_its_threads(consumed_count):
    def list_workers():
        return {thread for thread in threading.enumerate() if not thread.daemon}

    earlier_workers = list_workers()
    predictions = predict_structure([GB1, UBIQUITIN], model="tiny")
    assert list(islice(predictions, consumed_count))
    if consumed_count == 1:
        del predictions
        gc.collect()
    assert list_workers() <= earlier_workers


def test_interleaved_calls_keep_their_own_results(predictor):
    sequences = [GB1, UBIQUITIN]
    forward = predictor.predict_structure(sequences)
    backward = predictor.predict_structure(sequences[::-1])
    lengths = [(len(a.q3), len(b.q3)) for a, b in zip(forward, backward, strict=True)]
    assert lengths == [(56, 76), (76, 56)]


def test_predictor_is_usable_after_abandoned_call(predictor):
    sequences = [generate_random_protein(90, seed) for seed in range(200)]
    predictions = predictor.predict_structure(sequences)
    next(predictions)
    predictions.close()
    assert list(predictions) == []
    assert len(next(predictor.predict_structure(GB1)).q3) == len(GB1)


@settings(max_examples=15)
@given(st.lists(st.sampled_from([GB1, UBIQUITIN, GB1[:20], "MEK"]), min_size=1))
def test_repeated_sequences_get_their_own_results(predictor, sequences):
    expected = {
        sequence: next(predictor.predict_structure([sequence])).rsa
        for sequence in set(sequences)
    }
    results = predictor.predict_structure(dict(enumerate(sequences)))
    for index, (sequence, result) in enumerate(zip(sequences, results, strict=True)):
        assert result.protein.id == str(index)
        assert result.rsa == pytest.approx(expected[sequence], abs=1e-4)


def test_annotate_encodes_each_distinct_sequence_once():
    source = CountingSource()
    with Predictor("tiny", embedding_source=source) as predictor:
        assert (
            len(list(predictor.annotate([GB1, UBIQUITIN, GB1], organism="archaea")))
            == 3
        )
    assert source.sequences == [GB1, UBIQUITIN]


def test_read_ahead_is_independent_of_input_size():
    source = CountingSource()
    sequences = [generate_random_protein(400, seed) for seed in range(1000)]
    with Predictor(
        "tiny", device="cpu", threads=1, embedding_source=source
    ) as predictor:
        next(predictor.predict_structure(sequences))
    assert len(source.sequences) < 100


def test_protein_count_is_not_limited():
    trimers = product(AMINO_ACIDS, repeat=3)
    sequences = ["E" + "".join(residues) for residues in trimers]
    sequences += ["F" + sequence[1:] for sequence in sequences[:2001]]
    source = CountingSource()
    with Predictor("tiny", embedding_source=source) as predictor:
        results = predictor.predict_structure(sequences)
        assert [result.protein.sequence for result in results] == sequences
    assert len(set(source.sequences)) == 10_001


def test_protein_dataframe_has_both_tasks(predictor):
    source = {"001": GB1, "NA": UBIQUITIN}
    frame = predictor.annotate(source, organism="archaea").to_dataframe()
    results = list(predictor.localize(source, organism="archaea"))
    assert frame.columns.is_unique
    assert frame["id"].tolist() == ["001", "NA"]
    assert frame["length"].tolist() == [56, 76]
    assert frame["localization"].tolist() == [result.localization for result in results]
    assert frame["reliability"].tolist() == [result.reliability for result in results]


def test_residue_dataframe_equals_arrays(predictor):
    frame = predictor.predict_structure(GB1).to_dataframe("residues")
    (result,) = predictor.predict_structure(GB1)
    assert "".join(frame["q3"]) == result.q3
    assert frame["rsa"].to_numpy() == pytest.approx(result.rsa, abs=1e-12)


def test_residue_dataframe_requires_structure(predictor):
    with pytest.raises(InputError, match="rows 'residues'"):
        predictor.localize(GB1, organism="archaea").to_dataframe("residues")


def test_consumed_predictions_have_no_dataframe(predictor):
    predictions = predictor.predict_structure(GB1)
    list(predictions)
    with pytest.raises(InputError, match="already consumed"):
        predictions.to_dataframe()


def test_notices_are_delivered_before_iteration():
    notices = []
    path = TEST_DATA_DIRECTORY / "empty-record.fasta"
    results = predict_structure(path, model="tiny", on_notice=notices.append)
    assert [notice[:3] for notice in notices] == [("nothing", 3, "skipped")]
    assert [result.protein.id for result in results] == ["ubq", "gb1"]


def test_notices_are_logged_by_default(predictor, caplog):
    predictor.predict_structure(TEST_DATA_DIRECTORY / "empty-record.fasta")
    assert "skipped line 3 (nothing)" in caplog.text


def test_torch_global_state_is_preserved():
    thread_count, random_state = torch.get_num_threads(), torch.get_rng_state()
    list(predict_structure(GB1, model="tiny", threads=thread_count + 1))
    assert torch.get_num_threads() == thread_count
    with ThreadPoolExecutor(1) as executor:
        assert executor.submit(torch.get_num_threads).result() == thread_count
    assert torch.equal(torch.get_rng_state(), random_state)
