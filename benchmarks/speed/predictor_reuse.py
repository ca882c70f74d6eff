"""Latency of the first and the second call of one `Predictor` on a short protein.

python -m benchmarks.speed.predictor_reuse --model accurate

The first call includes construction and loading, but not imports. Each call gets a
different sequence of the same length, so no result can be reused. The exit status is 1
unless the second call takes less than a third of the first, as without loading.
"""

import sys
from time import perf_counter
from typing import NamedTuple

import click

from nsp_runtime import Predictor
from nsp_runtime.cli.options import model_option, runtime_options
from nsp_runtime.localization.labels import ORGANISMS, Organism
from nsp_runtime.runtime.config import RuntimeConfig

MAX_LATENCY_RATIO = 1 / 3
# The B1 domain of streptococcal protein G, and its T2Q variant.
_SEQUENCES = (
    "MTYKLILNGKTLKGETTTEAVDAATAEKVFKQYANDNGVDGEWTYDDATKTFTVTE",
    "MQYKLILNGKTLKGETTTEAVDAATAEKVFKQYANDNGVDGEWTYDDATKTFTVTE",
)


class CallSeconds(NamedTuple):
    first: float
    second: float


def time_calls(
    model: str, config: RuntimeConfig, organism: Organism | None
) -> CallSeconds:
    """Time `annotate` if `organism` is given, and `predict_structure` otherwise."""
    timestamps = [perf_counter()]
    with Predictor(
        model, device=config.device, precision=config.precision, threads=config.threads
    ) as predictor:
        for sequence in _SEQUENCES:
            if organism:
                list(predictor.annotate([sequence], organism=organism))
            else:
                list(predictor.predict_structure([sequence]))
            timestamps.append(perf_counter())
    start, first_end, second_end = timestamps
    return CallSeconds(first_end - start, second_end - first_end)


@click.command(help=__doc__)
@model_option
@click.option(
    "--organism",
    type=click.Choice(ORGANISMS),
    help="Time `annotate` for this organism instead of `predict_structure`.",
)
@runtime_options
def main(model: str, organism: Organism | None, settings: RuntimeConfig) -> None:
    seconds = time_calls(model, settings, organism)
    ratio = seconds.second / seconds.first
    print(f"first call: {seconds.first:.3f} s")
    print(f"second call: {seconds.second:.3f} s")
    print(f"ratio: {ratio:.3f}")
    sys.exit(ratio >= MAX_LATENCY_RATIO)


if __name__ == "__main__":
    main()
