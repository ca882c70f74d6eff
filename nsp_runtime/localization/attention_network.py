"""The multi-label localization network: attention pooling over hidden states."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import torch
from msgspec import Struct
from torch import Tensor, nn
from torch.nn import functional

from nsp_runtime.localization.compartments import COMPARTMENTS
from nsp_runtime.localization.features import SORTING_MOTIFS, match_sorting_motifs
from nsp_runtime.localization.labels import (
    GO_TERMS,
    ORGANISM_DOMAINS,
    ORGANISMS,
    Organism,
    get_extended_classes,
)
from nsp_runtime.tasks.standardized_linear import apply_standardized_linear

N_TERMINAL_ROW_COUNT, SEGMENT_COUNT, C_TERMINAL_ROW_COUNT = 80, 56, 24
OUTPUT_CLASSES = tuple(sorted(GO_TERMS))
_OUTPUT_SIZES = [len(OUTPUT_CLASSES), len(COMPARTMENTS), 1, 1]
_CONTEXT_SIZE = len(ORGANISMS) + len(SORTING_MOTIFS) + 2
_EXCLUDED_LOGIT = -1e4


class AttentionConfig(Struct, frozen=True, forbid_unknown_fields=True):
    hidden_size: int = 128
    kernel_size: int = 3
    dropout: float = 0.3


class LocalizationLogits(NamedTuple):
    """One row per protein."""

    classes: Tensor
    """`OUTPUT_CLASSES`. Those that the organism lacks are very negative."""
    compartments: Tensor
    is_membrane_bound: Tensor
    is_random: Tensor


def summarize_hidden_states(hidden_states: Tensor) -> Tensor:
    """Reduce a protein of any length to a constant number of rows.

    Sorting signals are at the termini, whose residues are kept. Between them are the
    means of equal segments of the whole protein. A short protein repeats its end rows.
    """
    length, device = len(hidden_states), hidden_states.device
    first = torch.arange(N_TERMINAL_ROW_COUNT, device=device).clamp_(max=length - 1)
    last = torch.arange(length - C_TERMINAL_ROW_COUNT, length, device=device)
    segments = functional.adaptive_avg_pool1d(hidden_states.T, SEGMENT_COUNT).T
    return torch.cat(
        [hidden_states[first], segments, hidden_states[last.clamp_(min=0)]]
    )


def encode_context(sequence: str, organism: Organism) -> list[float]:
    """Return the organism and sequence features, followed by the class mask."""
    domain = ORGANISM_DOMAINS[organism]
    return [
        *(name in (organism, domain) for name in ORGANISMS),
        *match_sorting_motifs(sequence[-4:], domain, SORTING_MOTIFS),
        math.log(min(len(sequence), 3000) / 300),
        sequence.startswith("M"),
        *_get_class_mask(organism),
    ]


@cache
def _get_class_mask(organism: Organism) -> list[bool]:
    return [name in get_extended_classes(organism) for name in OUTPUT_CLASSES]


class AttentionNetwork(nn.Module):
    """Light attention (Stärk et al. 2021): each channel has its own weights."""

    def __init__(self, config: AttentionConfig, input_size: int) -> None:
        super().__init__()
        size = config.hidden_size
        row_count = N_TERMINAL_ROW_COUNT + SEGMENT_COUNT + C_TERMINAL_ROW_COUNT
        self.norm = nn.BatchNorm1d(input_size, affine=False)
        self.dropout = nn.Dropout(config.dropout)
        self.projection = nn.Linear(input_size, size)
        # A row's index gives its distance from the nearer terminus.
        self.positions = nn.Parameter(torch.zeros(row_count, size))
        self.convolution = nn.Conv1d(size, 2 * size, config.kernel_size, padding="same")
        self.pooled_norm = nn.BatchNorm1d(3 * size)
        self.hidden = nn.Linear(3 * size, size)
        self.context = nn.Linear(_CONTEXT_SIZE, size, bias=False)
        self.outputs = nn.Linear(size, sum(_OUTPUT_SIZES))

    def forward(self, summaries: Tensor, contexts: Tensor) -> LocalizationLogits:
        """The rows of `summaries` and `contexts` are from the two functions above."""
        if self.training:
            inputs = self.norm(summaries.flatten(0, 1).float()).view_as(summaries)
            projected = self.projection(self.dropout(inputs))
        else:
            projected = apply_standardized_linear(summaries, self.norm, self.projection)
        activations = functional.gelu(projected + self.positions)
        values, scores = self.convolution(activations.mT).chunk(2, 1)
        pools = [(values * scores.softmax(2)).sum(2), values.amax(2), projected.mean(1)]
        pooled = self.dropout(self.pooled_norm(torch.cat(pools, 1)))
        features, is_allowed = contexts.split([_CONTEXT_SIZE, len(OUTPUT_CLASSES)], 1)
        hidden = functional.gelu(self.hidden(pooled) + self.context(features))
        logits = LocalizationLogits(*self.outputs(hidden).split(_OUTPUT_SIZES, 1))
        return logits._replace(
            classes=logits.classes.masked_fill(is_allowed == 0, _EXCLUDED_LOGIT)
        )

    @torch.no_grad()
    def apply_temperatures(self, temperatures: Sequence[float]) -> None:
        """Divide each field of `LocalizationLogits` by its temperature."""
        for tensor in (self.outputs.weight, self.outputs.bias):
            for part, value in zip(
                tensor.split(_OUTPUT_SIZES), temperatures, strict=True
            ):
                part /= value


class LocalizationScores(NamedTuple):
    """The probabilities of one protein."""

    classes: dict[str, float]
    compartments: dict[str, float]
    membrane_bound: float
    random: float


def compute_mean_scores(
    member_logits: Sequence[LocalizationLogits],
) -> list[LocalizationScores]:
    """Average the probabilities of the members of an ensemble."""
    probabilities = [
        torch.cat([logits.classes.softmax(1), *map(torch.sigmoid, logits[1:])], 1)
        for logits in member_logits
    ]
    parts = torch.stack(probabilities).mean(0).cpu().split(_OUTPUT_SIZES, 1)
    return [
        LocalizationScores(
            dict(zip(OUTPUT_CLASSES, classes, strict=True)),
            dict(zip(COMPARTMENTS, compartments, strict=True)),
            membrane_bound,
            random,
        )
        for classes, compartments, (membrane_bound,), (random,) in zip(
            *(part.tolist() for part in parts), strict=True
        )
    ]
