"""Interface to the DSSP program."""

import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from string import ascii_letters
from tempfile import TemporaryDirectory
from typing import NamedTuple

import gemmi
from Bio.Data.PDBData import protein_letters_1to3
from Bio.PDB.DSSP import make_dssp_dict

from nsp_runtime.errors import ProgramError
from nsp_runtime.runtime.batching import batch_by_total_size
from nsp_runtime.structure.labels import Q8
from nsp_runtime.training.structure.coordinates import ProteinChain

_MAX_PDB_CHAIN_LENGTH = 9999
_UNDEFINED_ANGLE = 360

type _ResidueMap = dict[tuple[str, int], tuple[int, int]]
"""From a PDB chain id and residue number to a chain index and sequence position."""


class Assignment(NamedTuple):
    q8: str
    asa: float
    phi: float | None
    psi: float | None


def find_dssp() -> str:
    if program := shutil.which("mkdssp"):
        return program
    raise ProgramError(
        "mkdssp is not on the PATH; install DSSP 4, for example with `apt install dssp`"
    )


def run_dssp(
    program: str, chains: Sequence[ProteinChain]
) -> list[dict[int, Assignment]]:
    """Run DSSP on `chains` together; return each chain's assignments by position."""
    pdb_text, residue_map = _format_pdb(chains)
    with TemporaryDirectory() as directory:
        input_path, output_path = Path(directory, "in.pdb"), Path(directory, "out.dssp")
        input_path.write_text(pdb_text)
        command = [program, "--output-format=dssp", str(input_path), str(output_path)]
        process = subprocess.run(command, capture_output=True, text=True)
        if process.returncode:
            raise ProgramError(f"mkdssp failed: {process.stderr.strip()[-300:]}")
        rows, _ = make_dssp_dict(str(output_path))

    assignments: list[dict[int, Assignment]] = [{} for _ in chains]
    for (chain_id, (_, residue_number, _)), (_, state, asa, *angles) in rows.items():
        index, position = residue_map[chain_id, residue_number]
        phi, psi = (None if a == _UNDEFINED_ANGLE else a for a in angles[:2])
        # A blank state and DSSP 4's polyproline helix are coil.
        q8 = state if state in Q8 else "C"
        assignments[index][position] = Assignment(q8, asa, phi, psi)
    return assignments


def _format_pdb(chains: Sequence[ProteinChain]) -> tuple[str, _ResidueMap]:
    """Write a minimal, renumbered PDB file, because DSSP rejects many real ones."""
    model = gemmi.Model(1)
    residue_map: _ResidueMap = {}
    batches = batch_by_total_size(
        enumerate(chains), lambda item: len(item[1].residues), _MAX_PDB_CHAIN_LENGTH
    )
    for chain_id, batch in zip(ascii_letters, batches, strict=False):
        pdb_chain = model.add_chain(chain_id)
        for index, chain in batch:
            for position, residue in chain.residues.items():
                copy = pdb_chain.add_residue(residue)
                copy.seqid = gemmi.SeqId(len(pdb_chain), " ")
                copy.name = protein_letters_1to3.get(chain.sequence[position], "UNK")
                copy.het_flag = "A"
                residue_map[chain_id, len(pdb_chain)] = index, position
    structure = gemmi.Structure()
    structure.add_model(model)
    return f"{'HEADER':80}\n{structure.make_pdb_string()}", residue_map
