"""The config.json file of an encoder in the Hugging Face layout."""

from pathlib import Path
from typing import Annotated, Literal, Self

import msgspec

from nsp_runtime.encoder.config import EncoderConfig
from nsp_runtime.errors import ModelError

HUB_CONFIG = "config.json"
REINSTALL_ADVICE = "restore the file, or delete it and run `nsp models install`"


class _HubConfig(msgspec.Struct):
    """The keys of transformers' `EsmConfig` that affect the hidden states."""

    num_hidden_layers: Annotated[int, msgspec.Meta(ge=0)]
    hidden_size: Annotated[int, msgspec.Meta(gt=0)]
    num_attention_heads: Annotated[int, msgspec.Meta(gt=0)]
    position_embedding_type: Literal["rotary", "absolute"]
    token_dropout: bool
    layer_norm_eps: Annotated[float, msgspec.Meta(gt=0)]

    @classmethod
    def from_config(cls, config: EncoderConfig) -> Self:
        return cls(
            num_hidden_layers=config.layer_count,
            hidden_size=config.hidden_size,
            num_attention_heads=config.attention_head_count,
            position_embedding_type="rotary" if config.rotary else "absolute",
            token_dropout=config.token_dropout,
            layer_norm_eps=config.norm_epsilon,
        )


def read_config_file(path: Path) -> EncoderConfig:
    try:
        hub_config = msgspec.json.decode(path.read_bytes(), type=_HubConfig)
    except FileNotFoundError as error:
        raise ModelError(f"{path} is missing; {REINSTALL_ADVICE}") from error
    except msgspec.ValidationError as error:
        raise ModelError(
            f"{path} is not a valid ESM-1b or ESM-2 configuration: {error}"
        ) from error
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise ModelError(f"{path} is corrupt ({error}); {REINSTALL_ADVICE}") from error
    return EncoderConfig(
        layer_count=hub_config.num_hidden_layers,
        hidden_size=hub_config.hidden_size,
        attention_head_count=hub_config.num_attention_heads,
        rotary=hub_config.position_embedding_type == "rotary",
        token_dropout=hub_config.token_dropout,
        norm_epsilon=hub_config.layer_norm_eps,
    )


def write_config_file(path: Path, config: EncoderConfig) -> None:
    content = msgspec.json.encode(_HubConfig.from_config(config))
    path.write_bytes(msgspec.json.format(content) + b"\n")


def check_config_file(path: Path, expected_config: EncoderConfig, source: str) -> None:
    """Raise `ModelError` for the first key that differs from `expected_config`.

    `source` says where the expected value comes from, as in "the weights have".
    """
    actual = _HubConfig.from_config(read_config_file(path))
    expected = _HubConfig.from_config(expected_config)
    for key in _HubConfig.__struct_fields__:
        if getattr(actual, key) != getattr(expected, key):
            raise ModelError(
                f"{path} specifies {key}={getattr(actual, key)}, but {source} "
                f"{key}={getattr(expected, key)}; {REINSTALL_ADVICE}"
            )
