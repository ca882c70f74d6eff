"""`tools/dev/fine_tune_disorder.py`."""

import pytest
import torch

from nsp_runtime.structure.head import StructureHead, StructureOutputs
from nsp_runtime.structure.labels import Q8
from nsp_runtime.tasks.residue_head.config import HEAD_PRESETS
from nsp_runtime.training.structure.disorder_sources import merge_disorder_sources
from nsp_runtime.training.structure.labels import Chain, Labels
from tools.dev.fine_tune_disorder import create_student, create_targets


def create_teacher_outputs():
    """Two residues that are 30% helix and 70% coil, and 60% missing."""
    q8 = torch.zeros(2, len(Q8))
    q8[:, Q8.index("H")], q8[:, Q8.index("C")] = 0.3, 0.7
    disorder, angles = torch.tensor([[0.4, 0.6]] * 2), torch.zeros(2, 2)
    return StructureOutputs(
        q8.log(), None, disorder.log(), torch.zeros(2, 1), angles, angles
    )


def test_curated_label_leaves_distilled_targets_unchanged():
    chain = Chain("curated", "MK", disorder="11", mask="10")
    targets = create_targets(create_teacher_outputs(), Labels.from_chain(chain))
    assert targets.curated[0] == 1
    assert targets.curated_weight.tolist() == [1, 0]
    assert targets.missing.tolist() == pytest.approx([0.6, 0.6])
    assert targets.q8[:, Q8.index("H")].tolist() == pytest.approx([0.3 / 0.44] * 2)


def test_segment_label_overrides_teacher():
    chain = Chain("segment", "MK", q8="HC", disorder="00", mask="10")
    targets = create_targets(create_teacher_outputs(), Labels.from_chain(chain))
    assert targets.q8[0, Q8.index("H")] == 1
    assert targets.missing.tolist() == pytest.approx([0.2, 0.6])
    assert targets.curated[0] == pytest.approx(0.2)


@torch.no_grad()
def test_untrained_student_has_disorder_of_teacher():
    torch.manual_seed(0)
    teacher = StructureHead(HEAD_PRESETS["small"], 6).eval()
    student, embeddings = create_student(teacher), [torch.randn(4, 6)]
    merge_disorder_sources(student)
    torch.testing.assert_close(
        student(embeddings).disorder.softmax(1), teacher(embeddings).disorder.softmax(1)
    )
