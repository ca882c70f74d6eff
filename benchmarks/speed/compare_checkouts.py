"""Throughput of this checkout relative to another one, through the command line.

python -m benchmarks.speed.compare_checkouts OTHER_CHECKOUT PROTEOME.fasta --model fast

Both run under this interpreter on the same sample. The runs alternate, and each round
reverses the order, so that drift in the machine's speed affects both equally. Times
include startup and loading, which `--proteins 1` isolates. The exit status is 1 if the
ratio of the median wall-clock throughputs is below --min-ratio.
"""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click

from benchmarks.sampling import describe_sample, sample_proteins, write_fasta
from benchmarks.timing import (
    NSP_COMMAND,
    ProcessUsage,
    format_runtime_options,
    measure_process,
    print_throughput,
)
from nsp_runtime.cli.options import (
    EXISTING_FILE,
    POSITIVE,
    model_option,
    runtime_options,
)
from nsp_runtime.runtime.config import RuntimeConfig

THIS_CHECKOUT = Path(__file__).parents[2]


def measure_checkout(
    checkout: Path, arguments: Sequence[str], input_path: Path
) -> ProcessUsage:
    # `python -m` imports from the working directory before any installed package.
    with TemporaryDirectory() as output_directory:
        command = [*NSP_COMMAND, *arguments, str(input_path), "-o", output_directory]
        return measure_process(*command, working_directory=checkout)


def measure_alternately(
    checkouts: Mapping[str, Path],
    arguments: Sequence[str],
    input_path: Path,
    round_count: int,
) -> dict[str, list[ProcessUsage]]:
    usages: dict[str, list[ProcessUsage]] = {name: [] for name in checkouts}
    order = list(checkouts)
    for round_number in range(1, round_count + 1):
        for name in order:
            usage = measure_checkout(checkouts[name], arguments, input_path)
            usages[name].append(usage)
            print(
                f"round {round_number}, {name}: {usage.wall_seconds:.2f} s, "
                f"{usage.cpu_seconds:.2f} CPU s, {usage.peak_megabytes:.0f} MB",
                flush=True,
            )
        order.reverse()
    return usages


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("other_checkout", type=click.Path(file_okay=False, path_type=Path))
@click.argument("proteome", type=EXISTING_FILE)
@model_option
@click.option("--organism", help="Time `nsp annotate` instead of `nsp structure`.")
@click.option("--proteins", "protein_count", type=POSITIVE, default=100)
@click.option("--rounds", "round_count", type=POSITIVE, default=4)
@click.option("--min-ratio", default=0.97, help="The lowest ratio that passes.")
@click.option("--seed", default=0)
@runtime_options
def main(
    other_checkout: Path,
    proteome: Path,
    model: str,
    organism: str | None,
    protein_count: int,
    round_count: int,
    min_ratio: float,
    seed: int,
    settings: RuntimeConfig,
) -> None:
    if not (other_checkout / "nsp_runtime" / "__main__.py").is_file():
        raise click.UsageError(f"{other_checkout} has no nsp_runtime/__main__.py")
    checkouts = {"this": THIS_CHECKOUT, "other": other_checkout}
    arguments = ["annotate", f"--organism={organism}"] if organism else ["structure"]
    arguments += [f"--model={model}", *format_runtime_options(settings)]
    proteins = sample_proteins(proteome, protein_count, seed)
    print(describe_sample(proteins))
    with TemporaryDirectory() as directory:
        # An untimed run fills the bytecode cache and the page cache.
        warmup_path = write_fasta(Path(directory, "warmup.fasta"), proteins[:1])
        for checkout in checkouts.values():
            measure_checkout(checkout, arguments, warmup_path)
        input_path = write_fasta(Path(directory, "sample.fasta"), proteins)
        usages = measure_alternately(checkouts, arguments, input_path, round_count)

    medians = {
        name: ProcessUsage(*map(median, zip(*runs, strict=True)))
        for name, runs in usages.items()
    }
    for name, usage in medians.items():
        print_throughput(f"{name}, median", proteins, usage.wall_seconds)
    wall_ratio = medians["other"].wall_seconds / medians["this"].wall_seconds
    cpu_ratio = medians["other"].cpu_seconds / medians["this"].cpu_seconds
    print(
        f"throughput ratio: {wall_ratio:.3f} by wall time, {cpu_ratio:.3f} by CPU time"
    )
    sys.exit(wall_ratio < min_ratio)


if __name__ == "__main__":
    main()
