"""Throughput of nsp, the NetSurfP-3.0 baseline and other ESM implementations.

python -m benchmarks.speed.throughput PROTEOME.fasta
"""

import random
from dataclasses import replace
from pathlib import Path

import click

from benchmarks.sampling import describe_sample, sample_proteins
from benchmarks.speed.netsurfp_baseline import time_baseline
from benchmarks.speed.peers import print_peer_throughputs
from benchmarks.timing import print_throughput, time_prediction
from nsp_runtime.cli.options import EXISTING_FILE, runtime_options
from nsp_runtime.runtime.config import RuntimeConfig
from nsp_runtime.runtime.device import ExecutionContext


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("proteome", type=EXISTING_FILE)
@click.option("--proteins", "protein_count", default=20)
@click.option("--seed", type=int, show_default="random")
@runtime_options
def main(
    proteome: Path, protein_count: int, seed: int | None, settings: RuntimeConfig
) -> None:
    context = ExecutionContext.from_config(settings)
    seed = random.randrange(10_000) if seed is None else seed
    proteins = sample_proteins(proteome, protein_count, seed)
    print(f"seed {seed}: {describe_sample(proteins)}; {context}")
    for label, model, config in (
        ("accurate", "accurate", settings),
        ("fast", "fast", settings),
        ("fast, one thread", "fast", replace(settings, threads=1)),
    ):
        print_throughput(label, proteins, time_prediction(proteins, model, config))
    seconds = time_baseline(proteins, context)
    print_throughput("NetSurfP-3.0 baseline", proteins, seconds)
    print_peer_throughputs(proteins, "accurate", context)


if __name__ == "__main__":
    main()
