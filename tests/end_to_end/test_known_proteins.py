"""The bundled heads on well-studied proteins, with sequences from the reference."""

import random
import re

import pytest

from nsp_runtime import Predictor
from nsp_runtime.localization.reference.database import ReferenceDatabase

LARGE_MODEL = pytest.mark.large_model
MULTI_LABEL_MODELS = ["tiny", pytest.param("fast", marks=LARGE_MODEL)]
ALL_MODELS = [*MULTI_LABEL_MODELS, pytest.param("accurate", marks=LARGE_MODEL)]
ACCESSIONS = {
    "Lpp": "gi|66774138",
    "MalE": "gi|126695",
    "OmpA": "gi|129135",
    "Sbh1": "P52870",
    "Tom5": "P80967",
    "tropomyosin": "P04692",
    "Ubc6": "P33296",
}


@pytest.fixture(scope="module")
def sequences():
    reference = ReferenceDatabase.from_directory()
    by_accession = {
        entry.accession: entry.sequence
        for domain in ("bacteria", "eukaryota")
        for entry in reference.read_entries(domain)
    }
    return {name: by_accession[accession] for name, accession in ACCESSIONS.items()}


@pytest.fixture(scope="module")
def predictor(request):
    with Predictor(request.param) as predictor:
        yield predictor


@pytest.mark.parametrize("predictor", ALL_MODELS, indirect=True)
class TestTopology:
    @pytest.mark.parametrize("name", ["Sbh1", "Tom5", "Ubc6"])
    def test_tail_anchor_is_ordered_helix(self, predictor, sequences, name):
        (result,) = predictor.predict_structure([sequences[name]])
        segment = slice(*re.fullmatch("I+(M{15,})O{1,10}", result.topology).span(1))
        assert set(result.q3[segment]) == {"H"}
        assert result.disorder[segment].max() < 0.5

    def test_ompa_has_eight_strands_and_a_periplasmic_domain(
        self, predictor, sequences
    ):
        (result,) = predictor.predict_structure([sequences["OmpA"]])
        assert re.fullmatch("S{21}(I+B+O+B+){4}I{150,}", result.topology)

    def test_signal_peptides_have_their_type_and_site(self, predictor, sequences):
        results = predictor.predict_structure([sequences["MalE"], sequences["Lpp"]])
        actual = [(result.signal_peptide, result.cleavage_site) for result in results]
        assert actual == [("sec", 26), ("lipoprotein", 20)]


@pytest.mark.parametrize("predictor", ALL_MODELS, indirect=True)
def test_tropomyosin_is_ordered_helix(predictor, sequences):
    (result,) = predictor.predict_structure([sequences["tropomyosin"]])
    assert result.q3.count("H") > 0.9 * len(result.q3)
    assert (result.disorder >= 0.5).mean() < 0.1


@pytest.mark.parametrize("predictor", MULTI_LABEL_MODELS, indirect=True)
class TestLocalization:
    def test_lipoprotein_has_lipid_anchor(self, predictor, sequences):
        (result,) = predictor.localize([sequences["Lpp"]], organism="gram-negative")
        assert result.membrane_association == "lipid anchor"

    def test_protein_without_its_signal_is_not_exported(self, predictor, sequences):
        inputs = [sequences["MalE"], "M" + sequences["MalE"][26:]]
        results = predictor.localize(inputs, organism="gram-negative")
        assert [r.localization for r in results] == ["periplasm", "cytoplasm"]

    def test_shuffled_proteins_are_unreliable(self, predictor, sequences):
        rng = random.Random(0)
        inputs = ["".join(rng.sample(text, len(text))) for text in sequences.values()]
        results = predictor.localize(inputs, organism="fungus")
        assert max(result.reliability for result in results) < 80
