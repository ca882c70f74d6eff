"""Conversion of structure files to labeled chains: `nsp dataset`."""

import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec

from nsp_runtime.errors import NspError
from nsp_runtime.io.atomic import open_atomic_directory
from nsp_runtime.runtime.resources import get_allocated_cpu_count
from nsp_runtime.training.structure.coordinates import read_protein_chains
from nsp_runtime.training.structure.dssp import find_dssp, run_dssp
from nsp_runtime.training.structure.labels import Chain, Geometry

_logger = logging.getLogger(__name__)

CHAINS_FILE = "chains.jsonl"


def write_dataset(
    paths: Sequence[Path], output_directory: Path, thread_count: int | None, force: bool
) -> int:
    """Return the number of chains written."""
    program, chain_count = find_dssp(), 0
    with (
        open_atomic_directory(
            output_directory, [CHAINS_FILE], force, owner="dataset", inputs=paths
        ) as staging_directory,
        (staging_directory / CHAINS_FILE).open("wb") as file,
        ThreadPoolExecutor(thread_count or get_allocated_cpu_count()) as executor,
    ):
        for chains in executor.map(lambda path: [*label_entry(path, program)], paths):
            file.write(msgspec.json.Encoder().encode_lines(chains))
            chain_count += len(chains)
    return chain_count


def label_entry(path: Path, program: str) -> Iterator[Chain]:
    """Take ASA from isolated chains, and Q8 from the complex: sheets span chains."""
    chains = []
    for chain in read_protein_chains(path):
        if chain.residues:
            chains.append(chain)
        else:
            _logger.warning("%s: skipped chain %s: no backbone", path, chain.name)
    if not all(chain.has_deposited_sequence for chain in chains):
        _logger.warning("%s has no sequence records, so disorder is unlabeled", path)
    try:
        complex_results = isolated_results = run_dssp(program, chains)
        if len(chains) > 1:
            isolated_results = [run_dssp(program, [chain])[0] for chain in chains]
    except NspError as error:
        raise type(error)(f"{path}: {error}") from error

    for chain, in_complex, in_isolation in zip(
        chains, complex_results, isolated_results, strict=True
    ):
        positions = range(len(chain.sequence))
        is_unresolved = [p not in chain.resolved_positions for p in positions]
        # A residue with a partial backbone is not disordered, but has no Q8 class.
        is_scored = [p in in_complex or is_unresolved[p] for p in positions]
        assignments = [in_isolation.get(position) for position in positions]
        disorder = _format_flags(is_unresolved)
        yield Chain(
            id=f"{path.name.split('.')[0]}-{chain.name}",
            sequence=chain.sequence,
            q8="".join(in_complex[p].q8 if p in in_complex else "C" for p in positions),
            disorder=disorder if chain.has_deposited_sequence else None,
            mask=_format_flags(is_scored),
            asa=[assignment and assignment.asa for assignment in assignments],
            phi=[assignment and assignment.phi for assignment in assignments],
            psi=[assignment and assignment.psi for assignment in assignments],
            geometry=Geometry("isolated"),
        )


def _format_flags(values: Sequence[bool]) -> str:
    return "".join(str(int(value)) for value in values)
