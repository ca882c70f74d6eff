"""The content of `run.json`."""

import platform
from typing import Any, Self

import msgspec
import torch
from msgspec import Struct, field

from nsp_runtime import __version__
from nsp_runtime.pipeline.run import Run

_SECONDS_DECIMALS = 3


class Versions(Struct, frozen=True):
    nsp: str
    python: str
    torch: str


class ModelRecord(Struct, frozen=True):
    name: str
    encoder_name: str = field(name="trunk")
    encoder_sha256: str = field(name="trunk_sha256")
    layers: tuple[int, ...]


class Counts(Struct, frozen=True):
    proteins: int
    residues: int
    distinct_sequences: int
    distinct_residues: int
    cached_sequences: int
    cached_residues: int
    notices: int


class StageSeconds(Struct, frozen=True):
    reading: float = 0
    loading: float = 0
    predicting: float = 0
    writing: float = 0


class RunRecord(Struct, frozen=True, kw_only=True):
    versions: Versions
    model: ModelRecord | None
    """None if the encoder was not needed."""
    tasks: dict[str, dict[str, Any]]
    """Each task's fingerprint. In JSON, these are top-level keys."""
    device: str
    precision: str
    compute_mode: str = field(name="arithmetic")
    thread_count: int = field(name="threads")
    counts: Counts
    seconds: StageSeconds

    @classmethod
    def from_run(cls, run: Run) -> Self:
        model = None
        if run.model:
            name, encoder = run.model.manifest.name, run.model.manifest.encoder
            model = ModelRecord(name, encoder.name, encoder.sha256, run.layers)
        counts = run.database.get_counts() | {
            "cached_sequences": run.cached_sequence_count,
            "cached_residues": run.cached_residue_count,
        }
        stages = {"reading": run.database.seconds} | run.timer.seconds
        seconds = {stage: round(stages[stage], _SECONDS_DECIMALS) for stage in stages}
        return cls(
            versions=Versions(
                __version__, platform.python_version(), str(torch.__version__)
            ),
            model=model,
            tasks=run.fingerprints,
            device=run.context.device.type,
            precision=run.context.precision,
            compute_mode=run.context.compute_mode,
            thread_count=run.context.thread_count,
            counts=Counts(**counts),
            seconds=StageSeconds(**seconds),
        )

    def to_json(self) -> bytes:
        content: dict[str, Any] = {}
        for key, value in msgspec.to_builtins(self).items():
            content.update(value if key == "tasks" else {key: value})
        return msgspec.json.format(msgspec.json.encode(content)) + b"\n"
