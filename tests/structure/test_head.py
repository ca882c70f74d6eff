"""The structure head against a direct implementation of NetSurfP-3.0's network."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from nsp_runtime.structure.head import StructureHead
from nsp_runtime.structure.max_asa import get_max_asa
from nsp_runtime.tasks.residue_head.config import HEAD_PRESETS, HeadConfig


def compute_expected_outputs(head, embedding):
    """One protein, through torch's own bidirectional LSTM."""
    rows = head.projection(embedding)
    local = [convolve(rows.T).relu().T for convolve in head.convolutions]
    rows = head.norm(torch.cat([rows, *local], 1))
    lstm = torch.nn.LSTM(rows.shape[1], 6, num_layers=2, bidirectional=True)
    lstm.load_state_dict(
        {
            name.replace("l0", f"l{layer}") + suffix: tensor
            for suffix, lstms in (
                ("", head.encoder.forwards),
                ("_reverse", head.encoder.backwards),
            )
            for layer, module in enumerate(lstms)
            for name, tensor in module.state_dict().items()
        }
    )
    raw = head.outputs(lstm(rows)[0])
    if raw.shape[1] == 15:
        sums = [raw[:, group].exp().sum(1) for group in ([0, 1, 2], [3, 4], [5, 6, 7])]
        raw = torch.column_stack([raw[:, :8], torch.stack(sums, 1).log(), raw[:, 8:]])
    return torch.cat([raw[:, :13], raw[:, 13:14].sigmoid(), raw[:, 14:].tanh()], 1)


LENGTHS = st.lists(st.integers(1, 40), min_size=1, max_size=5)


@given(LENGTHS, st.sampled_from([None, 8]), st.booleans())
def test_output_is_independent_of_batch_composition(lengths, projection, separate_q3):
    torch.manual_seed(0)
    config = HeadConfig(projection, (3, 21), 4, 6, 2, 0.5, separate_q3=separate_q3)
    head = StructureHead(config, 12)
    head([torch.randn(50, 12) + 3])  # Updates the batch norm statistics.
    head.eval()
    embeddings = [torch.randn(length, 12) for length in lengths]
    expected = torch.cat([compute_expected_outputs(head, rows) for rows in embeddings])
    torch.testing.assert_close(torch.cat(head(embeddings), 1), expected)


@given(LENGTHS, st.sampled_from([(), (3, 21)]))
@torch.no_grad()
def test_transformer_ignores_padding(lengths, kernels):
    torch.manual_seed(0)
    head = StructureHead(HeadConfig(8, kernels, 4, 6, 2, 0.5, "transformer"), 12).eval()
    embeddings = [torch.randn(length, 12) for length in lengths]
    expected = torch.cat([torch.cat(head([rows]), 1) for rows in embeddings])
    torch.testing.assert_close(torch.cat(head(embeddings), 1), expected)


def test_transformer_encodes_positions():
    head = StructureHead(HEAD_PRESETS["transformer"], 12).eval()
    assert len(head([torch.ones(9, 12)]).rsa.round(decimals=5).unique()) == 9


def test_paper_preset_has_published_parameter_count():
    with torch.device("meta"):
        head = StructureHead(HEAD_PRESETS["paper"], 1280)
    assert round(sum(p.numel() for p in head.parameters()) / 1e6, 1) == 60.4


def test_maximum_areas_match_tien_2013():
    assert get_max_asa("ACDEFGHIKLMNPQRSTVWY").tolist() == [
        *(129, 167, 193, 223, 240, 104, 224, 197, 236, 201),
        *(224, 195, 159, 225, 274, 155, 172, 174, 285, 263),
    ]
    assert get_max_asa("UOBZJX") == pytest.approx([167, 236, 194, 224, 199, 202])
