"""NetSurfP-3.0's one-hot baseline, expressed as an encoder without layers."""

import torch
from Bio.Data.IUPACData import protein_letters

from nsp_runtime.encoder.config import EncoderConfig
from nsp_runtime.encoder.tokenizer import (
    FIRST_POSITION_INDEX,
    VOCABULARY_SIZE,
    tokenize_sequence,
)
from nsp_runtime.encoder.windows import MAX_TOKEN_COUNT

ONE_HOT_CONFIG = EncoderConfig(
    layer_count=0,
    hidden_size=len(protein_letters),
    attention_head_count=1,
    rotary=False,
    token_dropout=False,
)


def create_one_hot_tensors() -> dict[str, torch.Tensor]:
    """Return weights with one channel per standard residue, in alphabetical order.

    Any other residue is embedded as a zero vector.
    """
    residue_tokens = list(tokenize_sequence(protein_letters)[1:-1])
    token_embeddings = torch.eye(VOCABULARY_SIZE)[:, residue_tokens]
    return {
        "embed_tokens.weight": token_embeddings.contiguous(),
        "embed_positions.weight": torch.zeros(
            FIRST_POSITION_INDEX + MAX_TOKEN_COUNT, ONE_HOT_CONFIG.hidden_size
        ),
    }
