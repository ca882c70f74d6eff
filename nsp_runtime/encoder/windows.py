"""Overlapping windows for sequences that exceed the encoder's context length."""

from collections.abc import Sequence

import torch

from nsp_runtime.encoder.tokenizer import SPECIAL_TOKEN_COUNT

WINDOW_LENGTH = 1022
MAX_TOKEN_COUNT = WINDOW_LENGTH + SPECIAL_TOKEN_COUNT
_OVERLAP_LENGTH = 200
_TRIM_LENGTH = 50
_STRIDE = WINDOW_LENGTH - _OVERLAP_LENGTH


def split_into_windows(sequence: str) -> list[str]:
    starts = range(0, max(len(sequence) - _OVERLAP_LENGTH, 1), _STRIDE)
    return [sequence[start : start + WINDOW_LENGTH] for start in starts]


def join_windows(windows: Sequence[torch.Tensor]) -> torch.Tensor:
    """Merge the embeddings of a sequence's windows into one row per residue.

    The _TRIM_LENGTH residues at each inner window boundary lack context and are
    discarded. The remaining overlap is interpolated linearly, so that the embedding
    has no discontinuity.
    """
    first, *remaining = windows
    if not remaining:
        return first
    length = len(remaining) * _STRIDE + len(remaining[-1])
    joined = first.new_empty(length, first.shape[1])
    joined[:WINDOW_LENGTH] = first
    blend = slice(_TRIM_LENGTH, _OVERLAP_LENGTH - _TRIM_LENGTH)
    blend_length = blend.stop - blend.start
    steps = torch.arange(1, blend_length + 1, device=first.device)
    weights = (steps / (blend_length + 1)).to(first.dtype)
    for index, window in enumerate(remaining, 1):
        target = joined[index * _STRIDE :][: len(window)]
        target[blend].lerp_(window[blend], weights[:, None])
        target[blend.stop :] = window[blend.stop :]
    return joined
