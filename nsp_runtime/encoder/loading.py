"""Creating, resolving and loading the encoder of a model."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch

from nsp_runtime.encoder.checkpoint import (
    find_weights_file,
    open_checkpoint,
    write_checkpoint,
)
from nsp_runtime.encoder.config import (
    PUBLISHED_CONFIGS,
    EncoderConfig,
    EncoderEntry,
    get_expected_config,
)
from nsp_runtime.encoder.config_file import HUB_CONFIG, read_config_file
from nsp_runtime.encoder.esm import EsmEncoder
from nsp_runtime.encoder.one_hot import ONE_HOT_CONFIG, create_one_hot_tensors
from nsp_runtime.encoder.verification import compute_encoder_crc32, verify_encoder
from nsp_runtime.io.metadata import compute_sha256
from nsp_runtime.runtime.device import ExecutionContext
from nsp_runtime.runtime.thread_pool import WorkerPool

ENCODER_SUBDIRECTORY = "trunk"
ONE_HOT = "one-hot"
_MAX_GPU_LOADER_COUNT = 8


def load_encoder(
    entry: EncoderEntry,
    model_directory: Path,
    context: ExecutionContext,
    workers: WorkerPool,
) -> EsmEncoder:
    """Load the encoder onto `context.device` and verify it, on all allocated cores."""
    path = resolve_encoder_path(entry, model_directory)
    # The pool of a GPU has only one worker.
    loader_pool = (
        nullcontext(workers)
        if context.device.type == "cpu"
        else WorkerPool(min(context.thread_count, _MAX_GPU_LOADER_COUNT))
    )
    with loader_pool as loaders:
        verification = loaders.submit(lambda: verify_encoder(entry, path))
        encoder = workers.submit(
            lambda: EsmEncoder(
                open_checkpoint(path),
                entry.layers,
                context.compute_mode,
                context.device,
                loaders.map_from_task,
            )
        )
        verification.result()
        return encoder.result()


def resolve_encoder_path(entry: EncoderEntry, model_directory: Path) -> Path:
    """Return the encoder's file or directory, downloading it if necessary."""
    if entry.path is not None:
        return model_directory / entry.path
    # The Hub's client is slow to import, and installed models do not need it.
    from nsp_runtime.encoder import hub

    return hub.resolve_snapshot(entry.name, entry.revision, entry.sha256)


def get_encoder_fingerprint(
    entry: EncoderEntry, model_directory: Path
) -> dict[str, Any]:
    """Return the JSON-serializable identity of the embeddings, for a cache key.

    The weights are not read, and config.json is read only if `get_expected_config`
    does not know the configuration. The key `config` is omitted where the checksum
    implies it, so that the cache keys of the bundled encoders are stable.
    """
    fingerprint: dict[str, Any] = {
        "trunk": entry.name,
        "trunk_sha256": entry.sha256,
        "layers": entry.layers,
    }
    config = get_expected_config(entry) or _read_actual_config(entry, model_directory)
    if config and config != PUBLISHED_CONFIGS.get(entry.sha256):
        fingerprint["config"] = asdict(config)
    return fingerprint


def create_encoder_entry(
    source: str, layers: Sequence[int], revision: str = "main"
) -> EncoderEntry:
    """Pin the encoder at a local path, or in a Hugging Face repository at `revision`.

    If `layers` is empty, the last layer is selected.
    """
    from nsp_runtime.encoder import hub

    is_local = Path(source).exists()
    path = (
        Path(source).absolute() if is_local else hub.download_snapshot(source, revision)
    )
    config = open_checkpoint(path).config
    sha256 = compute_sha256(find_weights_file(path))
    return EncoderEntry(
        name=path.name if is_local else source,
        sha256=sha256,
        layers=tuple(layers) or (config.layer_count,),
        # The Hub's cache names a snapshot directory after its commit.
        revision=None if is_local else path.name,
        path=str(path) if is_local else None,
        config=config,
        crc32=compute_encoder_crc32(path, sha256),
    )


def write_encoder(
    model_directory: Path,
    name: str,
    config: EncoderConfig,
    tensors: dict[str, torch.Tensor],
) -> EncoderEntry:
    """Store an encoder in `model_directory`. The entry selects its last layer."""
    directory = model_directory / ENCODER_SUBDIRECTORY
    write_checkpoint(directory, config, tensors)
    sha256 = compute_sha256(find_weights_file(directory))
    return EncoderEntry(
        name=name,
        sha256=sha256,
        layers=(config.layer_count,),
        path=ENCODER_SUBDIRECTORY,
        config=config,
        crc32=compute_encoder_crc32(directory, sha256),
    )


def write_one_hot_encoder(model_directory: Path) -> EncoderEntry:
    tensors = create_one_hot_tensors()
    return write_encoder(model_directory, ONE_HOT, ONE_HOT_CONFIG, tensors)


def _read_actual_config(
    entry: EncoderEntry, model_directory: Path
) -> EncoderConfig | None:
    """Read config.json. Return None for a fair-esm checkpoint, which has none."""
    if entry.path is None:
        from nsp_runtime.encoder import hub

        return read_config_file(hub.resolve_config_file(entry.name, entry.revision))
    path = model_directory / entry.path
    return read_config_file(path / HUB_CONFIG) if path.is_dir() else None
