"""Wall time and peak memory of each prediction command and its Python function.

python -m benchmarks.speed.commands PROTEOME.fasta --organism fungus

The inputs are sampled from the proteome. `--keep` saves them in a directory, for
tools/dev/time_tools.py.
"""

import sys
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.sampling import describe_sample, sample_proteins, write_fasta
from benchmarks.timing import NSP_COMMAND, ProcessUsage, measure_process
from nsp_runtime import Protein
from nsp_runtime.cli.options import DIRECTORY_PATH, EXISTING_FILE
from nsp_runtime.task_registry import TASK_SPECS

_FUNCTION_NAMES = {"structure": "predict_structure"}
_COMMAND_TASKS = {
    "structure": ["structure"],
    "localize": ["localization"],
    "annotate": ["structure", "localization"],
}
# The archive holds the other formats again, deeploc needs a eukaryote, and genome needs
# genome input.
_EXCLUDED_FORMATS = {"archive", "deeploc", "genome"}
_PEPTIDE_COUNT = 10_000
_PEPTIDE_LENGTH = 12
_LONG_PROTEIN_COUNT = 5


def create_inputs(
    proteome: Path, protein_count: int, seed: int
) -> dict[str, list[Protein]]:
    proteins = sample_proteins(proteome, None, seed)
    residues = "".join(protein.sequence for protein in proteins)
    peptide_starts = range(0, len(residues), _PEPTIDE_LENGTH)[:_PEPTIDE_COUNT]
    by_length = sorted(proteins, key=lambda protein: len(protein.sequence))
    return {
        "one": proteins[:1],
        "peptides": [
            Protein(f"p{index}", "", residues[start : start + _PEPTIDE_LENGTH])
            for index, start in enumerate(peptide_starts)
        ],
        "long": by_length[-_LONG_PROTEIN_COUNT:],
        "tenth": proteins[: protein_count // 10],
        "many": proteins[:protein_count],
    }


def measure_command(
    command: str, input_path: Path, options: dict[str, str]
) -> ProcessUsage:
    formats = {
        name for task in _COMMAND_TASKS[command] for name in TASK_SPECS[task].formats
    }
    options = options | {"format": ",".join(formats - _EXCLUDED_FORMATS)}
    flags = [f"--{name}={value}" for name, value in options.items()]
    with TemporaryDirectory() as directory:
        return measure_process(
            *NSP_COMMAND, command, input_path, "-o", directory, *flags
        )


def measure_function(
    command: str, input_path: Path, options: dict[str, str]
) -> ProcessUsage:
    function_name = _FUNCTION_NAMES.get(command, command)
    script = (
        f"from nsp_runtime import {function_name}\n"
        f"for _ in {function_name}({str(input_path)!r}, **{options}): pass"
    )
    return measure_process(sys.executable, "-c", script)


def filter_names(names: Collection[str], requested: Collection[str]) -> list[str]:
    """Return the `names` that are requested, or all of them if none is."""
    return [name for name in names if name in requested] or list(names)


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("proteome", type=EXISTING_FILE)
@click.option("--organism", required=True)
@click.option("--model", default="tiny")
@click.option(
    "--proteins", "protein_count", default=1000, help="The size of the input `many`."
)
@click.option(
    "--only",
    "requested_names",
    multiple=True,
    help="A command, an input name, or an interface (command or python).",
)
@click.option("--seed", default=0)
@click.option("--keep", "input_directory", type=DIRECTORY_PATH)
def main(
    proteome: Path,
    organism: str,
    model: str,
    protein_count: int,
    requested_names: tuple[str, ...],
    seed: int,
    input_directory: Path | None,
) -> None:
    inputs = create_inputs(proteome, protein_count, seed)
    interfaces = {"command": measure_command, "python": measure_function}
    with TemporaryDirectory() as temporary_directory:
        directory = input_directory or Path(temporary_directory)
        directory.mkdir(exist_ok=True)
        for name in filter_names(inputs, requested_names):
            input_path = write_fasta(directory / f"{name}.fasta", inputs[name])
            print(f"{name}: {describe_sample(inputs[name])}")
            for command in filter_names(_COMMAND_TASKS, requested_names):
                options = {"model": model}
                if command != "structure":
                    options["organism"] = organism
                for interface in filter_names(interfaces, requested_names):
                    usage = interfaces[interface](command, input_path, options)
                    print(
                        f"  {command}, {interface}: {usage.wall_seconds:.1f} s, "
                        f"{usage.peak_megabytes:.0f} MB",
                        flush=True,
                    )


if __name__ == "__main__":
    main()
