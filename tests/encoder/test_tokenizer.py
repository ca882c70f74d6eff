from string import ascii_uppercase

from esm.data import Alphabet

from nsp_runtime.encoder.tokenizer import (
    PADDING_INDEX,
    VOCABULARY_SIZE,
    tokenize_sequence,
)


def test_tokens_match_fair_esm():
    alphabet = Alphabet.from_architecture("ESM-1b")
    residues = ascii_uppercase.replace("J", "X")
    _, _, expected = alphabet.get_batch_converter()([("id", residues)])
    assert list(tokenize_sequence(ascii_uppercase)) == expected[0].tolist()
    assert len(alphabet) == VOCABULARY_SIZE
    assert alphabet.padding_idx == PADDING_INDEX
