"""Correctness checks and timings on a GPU machine without network access.

Run `prepare` on a machine with network access, copy its directory (17 MB) to the GPU
machine, and use `run` there. Peers that are not installed are skipped. With
NSP_FUSED_KERNELS=1, the fused backend is checked and timed.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import esm
import numpy as np
import torch
from msgspec.structs import replace
from safetensors.torch import load_file, save_file
from torch.nn.attention import SDPBackend, sdpa_kernel

from benchmarks.accuracy.localization_tolerance import MIN_CLASS_AGREEMENT
from benchmarks.accuracy.structure_tolerance import is_within_tolerance
from benchmarks.sampling import describe_sample, sample_proteins, write_fasta
from benchmarks.speed.netsurfp_baseline import time_baseline
from benchmarks.speed.peers import print_peer_throughputs
from benchmarks.timing import (
    NSP_COMMAND,
    format_runtime_options,
    measure_process,
    print_throughput,
    time_prediction,
)
from nsp_runtime import Protein, localize, predict_structure
from nsp_runtime.cli.options import DIRECTORY_PATH, EXISTING_FILE
from nsp_runtime.encoder.checkpoint import find_weights_file
from nsp_runtime.encoder.config import PUBLISHED_CONFIGS
from nsp_runtime.encoder.loading import write_encoder
from nsp_runtime.io.metadata import compute_sha256
from nsp_runtime.models.directory import ModelDirectory
from nsp_runtime.models.manifest import write_manifest
from nsp_runtime.runtime.config import Device, Precision, RuntimeConfig
from nsp_runtime.runtime.device import ExecutionContext

# The encoders of these models are too large to copy, and get random weights.
_TIMED_MODELS = ("fast", "accurate")
_TITIN_LENGTH = 34_350
_SUBSET_SIZE = 300
_COMPARED_PROTEIN_COUNT = 5
_PEER_PROTEIN_COUNT = 1500
_GPU_CONFIG = RuntimeConfig(device="cuda", threads=8)


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command("prepare")
@click.argument("model_directory", type=DIRECTORY_PATH)
def prepare_model(model_directory: Path) -> None:
    """Install `tiny` in MODEL_DIRECTORY, with its encoder in float16."""
    model_directory.mkdir()
    tiny = ModelDirectory.from_name_or_path("tiny")
    manifest = tiny.copy_to(model_directory, include_encoder=True)
    encoder_path = ModelDirectory(model_directory, manifest).resolve_encoder_path()
    weights_path = find_weights_file(encoder_path)
    tensors = {name: tensor.half() for name, tensor in load_file(weights_path).items()}
    save_file(tensors, weights_path)
    entry = replace(manifest.encoder, sha256=compute_sha256(weights_path))
    write_manifest(model_directory, replace(manifest, encoder=entry))


@main.command("run")
@click.argument("model_directory", type=DIRECTORY_PATH)
@click.argument("validation_path", type=EXISTING_FILE)
@click.argument("proteome", type=EXISTING_FILE)
@click.option("--proteins", "protein_count", default=6000, show_default=True)
def run_checks(
    model_directory: Path, validation_path: Path, proteome: Path, protein_count: int
) -> None:
    """Check results with real weights, then time the large encoders."""
    proteins = sample_proteins(proteome, protein_count, seed=0)
    subset = proteins[:_SUBSET_SIZE]
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}")
    if not is_within_tolerance(validation_path, str(model_directory), _GPU_CONFIG):
        raise click.ClickException("the structure tolerance check failed on this GPU")
    check_invariance(model_directory, subset)
    check_localization(model_directory, subset)

    print(f"random encoder weights; {describe_sample(proteins)}")
    for name in _TIMED_MODELS:
        with TemporaryDirectory() as directory:
            write_random_model(Path(directory), name)
            time_model(name, Path(directory), proteins)
    seconds = time_baseline(subset, ExecutionContext.from_config(_GPU_CONFIG))
    print_throughput("NetSurfP-3.0 baseline", subset, seconds)


@main.command("time")
@click.argument("model")
@click.argument("proteome", type=EXISTING_FILE)
def time_installed_model(model: str, proteome: Path) -> None:
    """Time MODEL, whose encoder is installed, on a eukaryotic PROTEOME."""
    proteins = sample_proteins(proteome, None, seed=0)
    print(f"{torch.cuda.get_device_name()}; {describe_sample(proteins)}")
    time_model(Path(model).name, model, proteins)


def time_model(name: str, model: str | Path, proteins: Sequence[Protein]) -> None:
    time_prediction(proteins[:_SUBSET_SIZE], model, _GPU_CONFIG)  # Warmup.
    for command, organism in (("structure", None), ("annotate", "eukaryota")):
        with report_gpu_memory(f"{name}, {command}"):
            seconds = time_prediction(proteins, model, _GPU_CONFIG, organism)
        print_throughput(f"{name}, {command}", proteins, seconds)
    with TemporaryDirectory() as directory:
        input_path = write_fasta(Path(directory, "input.fasta"), proteins)
        options = [f"--model={model}", *format_runtime_options(_GPU_CONFIG)]
        usage = measure_process(
            *NSP_COMMAND, "structure", input_path, "-o", directory, *options
        )
    print(f"{name}, structure in a new process: {usage.wall_seconds:.1f} s")
    sequence = "".join(protein.sequence for protein in proteins)[:_TITIN_LENGTH]
    with report_gpu_memory(f"{name}, {len(sequence):,} residues", limit_bytes=10e9):
        time_prediction([Protein("long", "", sequence)], model, _GPU_CONFIG)
    context = ExecutionContext.from_config(_GPU_CONFIG)
    print_peer_throughputs(proteins[:_PEER_PROTEIN_COUNT], model, context)


@contextmanager
def report_gpu_memory(label: str, limit_bytes: float | None = None) -> Iterator[None]:
    """Print the block's peak allocation and its number of out-of-memory errors."""
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    torch.cuda.reset_accumulated_memory_stats()
    if limit_bytes:
        _, total_bytes = torch.cuda.mem_get_info()
        torch.cuda.set_per_process_memory_fraction(limit_bytes / total_bytes)
    yield
    torch.cuda.set_per_process_memory_fraction(1.0)
    peak_gigabytes = torch.cuda.max_memory_allocated() / 1e9
    print(f"{label}: {peak_gigabytes:.2f} GB, {_get_oom_count()} out-of-memory errors")


def _get_oom_count() -> int:
    return int(torch.cuda.memory_stats()["num_ooms"])


def check_invariance(model: Path, proteins: Sequence[Protein]) -> None:
    """Check that results are independent of the batch, the device and the kernels."""
    compared = proteins[:_COMPARED_PROTEIN_COUNT]

    def predict_q8(
        inputs: Sequence[Protein], device: Device, precision: Precision
    ) -> np.ndarray:
        results = predict_structure(
            inputs, model=model, device=device, precision=precision
        )
        return np.concatenate([result.q8_prob for result in results][: len(compared)])

    auto = predict_q8(proteins, "cuda", "auto")
    exact = predict_q8(proteins, "cuda", "exact")
    with report_gpu_memory("tiny, limited to 0.5 GB", limit_bytes=0.5e9):
        bisected = predict_q8(proteins, "cuda", "auto")
    if not _get_oom_count():
        raise click.ClickException("the 0.5 GB limit caused no out-of-memory error")
    with sdpa_kernel(SDPBackend.EFFICIENT_ATTENTION):
        without_flash = predict_q8(proteins, "cuda", "auto")
    for label, difference, tolerance in (
        ("smaller batch, auto", auto - predict_q8(compared, "cuda", "auto"), 0.02),
        ("smaller batch, exact", exact - predict_q8(compared, "cuda", "exact"), 1e-4),
        ("CPU, exact", exact - predict_q8(compared, "cpu", "exact"), 1e-4),
        ("bisected batches", auto - bisected, 0.02),
        ("without FlashAttention", auto - without_flash, 0.02),
    ):
        max_difference = abs(difference).max()
        print(f"{label}: probabilities differ by up to {max_difference:.5f}")
        if max_difference > tolerance:
            raise click.ClickException(
                f"{label}: the tolerance {tolerance} is exceeded"
            )


def check_localization(model: Path, proteins: Sequence[Protein]) -> None:
    """Compare the precision `auto` on the GPU with `exact` on the CPU."""

    def predict_classes(device: Device, precision: Precision) -> np.ndarray:
        results = localize(
            proteins,
            organism="eukaryota",
            method="denovo",
            model=model,
            device=device,
            precision=precision,
        )
        return np.array([result.localization for result in results])

    is_equal = predict_classes("cuda", "auto") == predict_classes("cpu", "exact")
    print(f"localization: {is_equal.mean():.1%} of {len(proteins)} classes are equal")
    if is_equal.mean() < MIN_CLASS_AGREEMENT:
        raise click.ClickException(
            "the localization tolerance check failed on this GPU"
        )


def write_random_model(directory: Path, name: str, device: str = "cuda") -> None:
    """Write the bundled model `name` with its real heads and a random encoder."""
    bundled_model = ModelDirectory.from_name_or_path(name)
    manifest = bundled_model.copy_to(directory, include_encoder=False)
    config = PUBLISHED_CONFIGS[manifest.encoder.sha256]
    with torch.device(device):
        encoder = esm.ESM2(
            config.layer_count, config.hidden_size, config.attention_head_count
        )
    tensors = {key: value.half().cpu() for key, value in encoder.state_dict().items()}
    entry = write_encoder(directory, name, config, tensors)
    entry = replace(entry, layers=manifest.encoder.layers)
    write_manifest(directory, replace(manifest, encoder=entry))


if __name__ == "__main__":
    main()
