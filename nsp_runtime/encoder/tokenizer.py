"""The 33-token vocabulary of ESM-1b and ESM-2."""

_TOKENS = ["<cls>", "<pad>", "<eos>", "<unk>"]
_TOKENS += [*"LAGVSERTIDPKQNFYMHWCXBUZO.-", "<null_1>", "<mask>"]
_TOKEN_INDICES = {token: index for index, token in enumerate(_TOKENS)}
VOCABULARY_SIZE = len(_TOKENS)
PADDING_INDEX = _TOKEN_INDICES["<pad>"]
FIRST_POSITION_INDEX = PADDING_INDEX + 1
"""The row of ESM-1b's learned position embeddings that belongs to position 0."""
SPECIAL_TOKEN_COUNT = 2
"""The start token and the end token of each sequence."""

# J is not in the vocabulary. It is mapped to X, the unknown residue.
_BYTE_TO_TOKEN = bytes(
    _TOKEN_INDICES.get(chr(byte), _TOKEN_INDICES["X"]) for byte in range(256)
)


def tokenize_sequence(sequence: str) -> bytes:
    """Return the start token, one token per residue, and the end token."""
    residue_tokens = sequence.encode("ascii").translate(_BYTE_TO_TOKEN)
    return bytes([_TOKEN_INDICES["<cls>"], *residue_tokens, _TOKEN_INDICES["<eos>"]])
