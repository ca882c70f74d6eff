"""The separate log odds of missing density and of curated disorder."""

import pytest
import torch

from nsp_runtime.structure.head import StructureHead
from nsp_runtime.tasks.residue_head.config import HEAD_PRESETS
from nsp_runtime.training.structure.disorder_sources import (
    CURATED_WEIGHT,
    get_curated_mask,
    merge_disorder_sources,
    select_disorder_source,
)
from nsp_runtime.training.structure.labels import Chain, Labels

CRYSTAL = Labels.from_chain(Chain("crystal", "MKVL", q8="CHHC", disorder="1000"))
CURATED = Labels.from_chain(Chain("curated", "MKVL", disorder="1100"))


def test_only_scored_disorder_without_q8_is_curated():
    masked = Labels.from_chain(Chain("masked", "MKVL", disorder="1100", mask="0111"))
    actual = get_curated_mask(Labels.from_parts([CRYSTAL, masked]))
    assert actual.tolist() == [False] * 5 + [True] * 3


@torch.no_grad()
def test_merged_log_odds_are_weighted_mean_of_sources():
    torch.manual_seed(0)
    head, embeddings = (
        StructureHead(HEAD_PRESETS["small"], 6).eval(),
        [torch.randn(4, 6)],
    )
    separate = head(embeddings)
    crystal, curated = (
        select_disorder_source(separate, labels).disorder.diff()
        for labels in (CRYSTAL, CURATED)
    )
    assert not torch.allclose(crystal, curated, atol=0.01)

    merge_disorder_sources(head)
    merged = head(embeddings)
    expected = CURATED_WEIGHT * curated + (1 - CURATED_WEIGHT) * crystal
    assert merged.disorder.diff().numpy() == pytest.approx(expected.numpy(), abs=1e-6)
    assert merged.q8.equal(separate.q8)
