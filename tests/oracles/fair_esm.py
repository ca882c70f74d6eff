"""fair-esm's implementation of ESM-1b and ESM-2, as the oracle for the encoder."""

import json
from argparse import Namespace

import esm
import torch
from safetensors.torch import load_file, save_file

ALPHABET = esm.Alphabet.from_architecture("ESM-1b")
_FAIR_ESM_TO_HUB_NAMES = [
    ("layers.", "encoder.layer."),
    ("self_attn_layer_norm", "attention.LayerNorm"),
    ("final_layer_norm", "LayerNorm"),
    ("self_attn.q_proj", "attention.self.query"),
    ("self_attn.k_proj", "attention.self.key"),
    ("self_attn.v_proj", "attention.self.value"),
    ("self_attn.rot_emb", "attention.self.rotary_embeddings"),
    ("self_attn.out_proj", "attention.output.dense"),
    ("fc1", "intermediate.dense"),
    ("fc2", "output.dense"),
    ("embed_tokens", "embeddings.word_embeddings"),
    ("embed_positions", "embeddings.position_embeddings"),
    ("emb_layer_norm_before", "embeddings.layer_norm"),
    ("emb_layer_norm_after", "encoder.emb_layer_norm_after"),
]


def _convert_to_hub_name(name):
    for fair_esm_part, hub_part in _FAIR_ESM_TO_HUB_NAMES:
        name = name.replace(fair_esm_part, hub_part)
    return f"esm.{name}"


def _get_encoder_tensors(model):
    return {
        name: tensor
        for name, tensor in model.state_dict().items()
        if "_head." not in name
    }


def load_esm2_8m(hub_directory):
    model = esm.ESM2(num_layers=6, embed_dim=320, attention_heads=20).eval()
    hub_tensors = load_file(hub_directory / "model.safetensors")
    state = {
        name: hub_tensors[_convert_to_hub_name(name)]
        for name in _get_encoder_tensors(model)
    }
    model.load_state_dict(state, strict=False)
    return model


def create_random_esm1b(
    token_dropout=True, has_input_norm=True, hidden_size=64, head_count=4
):
    torch.manual_seed(0)
    arguments = Namespace(
        arch="roberta_large",
        layers=3,
        embed_dim=hidden_size,
        ffn_embed_dim=160,
        attention_heads=head_count,
        max_positions=1024,
        token_dropout=token_dropout,
        emb_layer_norm_before=has_input_norm,
    )
    model = esm.ProteinBertModel(arguments, ALPHABET).eval()
    for parameter in model.parameters():
        # Layer norms are initialized to the identity, which would hide omitted ones.
        parameter.data += 0.1 * torch.randn_like(parameter)
    return model


def save_checkpoint(model, path):
    """Save `model` in the layout of fair-esm's published checkpoints."""
    state = {
        f"encoder.sentence_encoder.{name}": tensor
        for name, tensor in _get_encoder_tensors(model).items()
    }
    state |= {
        f"encoder.{name}": tensor
        for name, tensor in model.state_dict().items()
        if "lm_head" in name
    }
    if isinstance(model, esm.ESM2):
        arguments = Namespace(
            encoder_layers=model.num_layers,
            encoder_embed_dim=model.embed_dim,
            encoder_attention_heads=model.attention_heads,
            token_dropout=model.token_dropout,
        )
        torch.save({"cfg": {"model": arguments}, "model": state}, path)
    else:
        prefixed_names = ("layers", "embed_dim", "ffn_embed_dim", "attention_heads")
        arguments = {
            f"encoder_{name}" if name in prefixed_names else name: value
            for name, value in vars(model.args).items()
        }
        torch.save({"args": Namespace(**arguments), "model": state}, path)
    return path


def save_hub_directory(esm1b, directory, weights_name="model.safetensors"):
    config = {
        "num_hidden_layers": esm1b.args.layers,
        "hidden_size": esm1b.args.embed_dim,
        "num_attention_heads": esm1b.args.attention_heads,
        "position_embedding_type": "absolute",
        "token_dropout": esm1b.args.token_dropout,
        "layer_norm_eps": 1e-5,
    }
    directory.mkdir()
    (directory / "config.json").write_text(json.dumps(config))
    save_tensors = save_file if weights_name.endswith(".safetensors") else torch.save
    save_tensors(
        {
            _convert_to_hub_name(name): tensor
            for name, tensor in _get_encoder_tensors(esm1b).items()
        },
        directory / weights_name,
    )
    return directory


@torch.no_grad()
def compute_embedding(model, sequence, layers):
    tokens = ALPHABET.get_batch_converter()([("", sequence)])[2]
    outputs = model(tokens, repr_layers=layers)["representations"]
    return torch.cat([outputs[layer][0, 1:-1] for layer in layers], 1)
