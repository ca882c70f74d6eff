"""The default search, compared with Biopython's exhaustive Smith-Waterman aligner."""

import math
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from Bio import Align
from hypothesis import given, settings
from hypothesis import strategies as st

from nsp_runtime.localization.hits import MAX_EVALUE, select_highest_identity_hit
from nsp_runtime.localization.reference.database import ReferenceEntry
from nsp_runtime.localization.search.gapped_alignment import align_candidates
from nsp_runtime.localization.search.homology_search import HomologySearch
from nsp_runtime.localization.search.query_profile import (
    COLUMN_LETTERS,
    SCORE_SCALE,
    build_query_profile,
    encode_letters,
)
from nsp_runtime.localization.search.scoring import BACKGROUND_FREQUENCIES, RESIDUES
from nsp_runtime.localization.search.seed_index import SeedIndex
from tests.localization.support import assert_alignment_matches_sequences
from tests.support import generate_random_protein, mutate_sequence

BLOSUM62 = Align.substitution_matrices.load("BLOSUM62")
ALIGNER = Align.PairwiseAligner("blastp", mode="local")


@pytest.fixture(scope="module")
def archaeal_search(archaeal_entries):
    return HomologySearch(archaeal_entries)


def create_entries(*sequences):
    return [
        ReferenceEntry(f"A{index}", "cytoplasm", "", sequence)
        for index, sequence in enumerate(sequences)
    ]


def generate_indels(sequence, rng):
    for _ in range(rng.randrange(4)):
        index = rng.randrange(len(sequence))
        insertion = "".join(rng.choices(RESIDUES, k=rng.randrange(5)))
        sequence = sequence[:index] + insertion + sequence[index + rng.randrange(5) :]
    return sequence


def generate_coiled_coil(seed):
    rng = random.Random(seed)
    return "".join(
        rng.choice("LLLIVAMNK" if index % 7 in (0, 3) else "EEEKKQQRADSNL")
        for index in range(200)
    )


def test_best_hit_matches_exhaustive_search(
    archaeal_entries, archaeal_search, distant_homologs
):
    for query in distant_homologs[:3]:
        best_score = max(ALIGNER.score(query, e.sequence) for e in archaeal_entries)
        hit = max(archaeal_search.search(query), key=lambda hit: hit.bits)
        hit_score = ALIGNER.score(query, archaeal_search.get_hit_sequence(hit))
        assert hit_score >= 0.97 * best_score
        blast_bits = (0.267 * best_score - math.log(0.041)) / math.log(2)
        assert hit.bits == pytest.approx(blast_bits, rel=0.15)


def test_alignments_match_sequences(
    archaeal_entries, archaeal_search, distant_homologs
):
    for query in distant_homologs:
        hits = archaeal_search.search(query)
        assert hits
        for hit in hits:
            assert hit.evalue <= MAX_EVALUE
            assert_alignment_matches_sequences(hit, query, archaeal_entries)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 10**6))
def test_gapped_extension_is_optimal(seed):
    rng = random.Random(seed)
    left, core, right = ("".join(rng.choices(RESIDUES, k=k)) for k in (60, 30, 60))
    target = left + core + right
    query_left, query_right = (
        generate_indels(mutate_sequence(part, 0.3, seed), rng) for part in (left, right)
    )
    query = query_left + core + query_right
    profile = np.array(
        [[BLOSUM62[a].get(b, -1) for b in COLUMN_LETTERS] for a in query], np.int8
    )
    index = SeedIndex([target])
    candidates = np.array([[1, 0, len(query_left) + 15, index.starts[0] + 75]])
    (actual,) = align_candidates(
        encode_letters(query), SCORE_SCALE * profile, index, candidates, np.zeros(1), 1
    )
    expected_score = ALIGNER.score(query, target)
    assert actual.score == SCORE_SCALE * expected_score
    rows = [actual.alignment.query.encode(), actual.alignment.hit.encode()]
    sequences, coordinates = Align.Alignment.parse_printed_alignment(rows)
    alignment = Align.Alignment([row.decode() for row in sequences], coordinates)
    assert alignment.counts(ALIGNER).score == expected_score


def test_profile_subtracts_window_bias():
    query = generate_random_protein(60) + "Q" * 30
    profile = build_query_profile(encode_letters(query))
    for letter in RESIDUES:
        scores = np.array([BLOSUM62[residue][letter] for residue in query])
        background_scores = np.array([BLOSUM62[other][letter] for other in RESIDUES])
        odds = np.exp(0.3176 * scores)
        odds /= BACKGROUND_FREQUENCIES @ np.exp(0.3176 * background_scores)
        window = (np.arange(-20, 21) != 0) / 40
        biases = np.log1p(np.convolve(odds - 1, window, "same")) / 0.3176
        biases *= np.where(biases > 0, 1.15, 0.8)
        actual = profile[:, COLUMN_LETTERS.index(letter)]
        assert actual == pytest.approx(SCORE_SCALE * (scores - biases), abs=0.501)


def test_candidates_are_highest_scoring_distinct_sequences():
    sequence = generate_random_protein(300)
    lengths = random.Random(0).sample(range(40, 300, 10), 26)
    index = SeedIndex([sequence[:length] * 2 for length in lengths])
    query = encode_letters(sequence)
    candidates = index.find_candidates(query, build_query_profile(query), 5)
    assert [lengths[row] for row in candidates[:, 1]] == [290, 280, 270, 260, 250]


def test_fragments_are_found_throughout_large_reference():
    sequences = [generate_random_protein(1000, seed) for seed in range(300)]
    search = HomologySearch(create_entries(*sequences))
    for index, sequence in enumerate(sequences):
        for fragment in (sequence[:40], sequence[-40:]):
            assert search.search(fragment)[0].accession == f"A{index}"


def test_alignment_stops_at_sequence_boundary():
    query = generate_random_protein(200)
    hits = HomologySearch(create_entries(query[:100], query[101:])).search(query)
    assert sorted(hit.alignment.hit for hit in hits) == sorted(
        [query[:100], query[101:]]
    )


def test_alignment_keeps_nonstandard_residues():
    sequence = "XUOBZJ".join(generate_random_protein(50, seed) for seed in range(2))
    (hit,) = HomologySearch(create_entries(sequence)).search("M" + sequence)
    assert hit.alignment.query == hit.alignment.hit == sequence


@pytest.mark.parametrize(
    "query",
    ["M", "MKV", "X" * 80, "Q" * 300, "MKJUOBZX" * 9, generate_random_protein(400)],
    ids=lambda query: query[:8],
)
def test_unrelated_sequence_has_no_hits(archaeal_search, query):
    assert archaeal_search.search(query) == []


def test_shuffled_proteins_have_no_hits(archaeal_entries, archaeal_search):
    rng = random.Random(0)
    for entry in rng.sample(archaeal_entries, 100):
        query = "".join(rng.sample(entry.sequence, len(entry.sequence)))
        assert archaeal_search.search(query) == []


@pytest.mark.parametrize("letters", ["QN", "DE", "STP", "GPA", "LIVFA"])
def test_shared_composition_gives_no_hits(letters):
    rng = random.Random(0)
    query, *targets = ("".join(rng.choices(letters, k=300)) for _ in range(50))
    assert ALIGNER.score(query, targets[0]) > 100
    assert HomologySearch(create_entries(*targets)).search(query) == []


def test_unrelated_coiled_coils_have_no_hits():
    search = HomologySearch(create_entries(*map(generate_coiled_coil, range(200))))
    for seed in range(200, 210):
        assert search.search(generate_coiled_coil(seed)) == []


def test_homologous_coiled_coil_is_found():
    search = HomologySearch(create_entries(*map(generate_coiled_coil, range(200))))
    hits = search.search(mutate_sequence(generate_coiled_coil(7), 0.3))
    assert [hit.accession for hit in hits] == ["A7"]


def test_empty_reference_has_no_hits():
    assert HomologySearch([]).search(generate_random_protein(50)) == []


@pytest.mark.parametrize("sequence", ["MKVLA", "Q" * 300])
def test_identical_entry_is_found_without_significant_score(sequence):
    (hit,) = HomologySearch(create_entries("MKV", sequence)).search(sequence)
    assert (hit.accession, hit.identical, hit.identity) == ("A1", True, 100)
    assert hit.bits > 0


def test_identical_entry_is_found_among_near_duplicates():
    sequence = generate_random_protein(9000)
    entries = create_entries(*(sequence + "A" * count for count in range(8, -1, -1)))
    hit = select_highest_identity_hit(HomologySearch(entries).search(sequence))
    assert (hit.accession, hit.identical, hit.coverage) == ("A8", True, 100)


def test_hits_are_independent_of_order_and_threads(archaeal_search, distant_homologs):
    expected = [archaeal_search.search(query) for query in distant_homologs]
    with ThreadPoolExecutor(4) as executor:
        actual = list(executor.map(archaeal_search.search, distant_homologs[::-1] * 5))
    assert actual == expected[::-1] * 5
