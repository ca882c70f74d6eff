"""Protein chains of an mmCIF or PDB file, mapped to their deposited sequences."""

import re
from pathlib import Path
from typing import NamedTuple

import gemmi
from Bio.Data.PDBData import protein_letters_3to1_extended

from nsp_runtime.errors import InputError
from nsp_runtime.io.text import read_lines

_BACKBONE_ATOMS = ("N", "CA", "C", "O")
_ONE_LETTER_CODES = protein_letters_3to1_extended | {"SEC": "U", "PYL": "O"}
_PDB_TERMINATOR = re.compile(r"^(?:END|MASTER|CONECT)", re.MULTILINE)
_MMCIF_LOOP_TERMINATOR = re.compile(r"\n(?:#|_|loop_)")


class ProteinChain(NamedTuple):
    name: str
    sequence: str
    """A modified residue has its parent's letter."""
    has_deposited_sequence: bool
    """If false, `sequence` has only the residues with coordinates."""
    resolved_positions: set[int]
    """Zero-based positions that have at least one atom."""
    residues: dict[int, gemmi.Residue]
    """Residues with a complete backbone, which DSSP requires, by position."""


def read_protein_chains(path: Path) -> list[ProteinChain]:
    """Read the first model, with the first of any alternative conformations."""
    text = "".join(read_lines(path))
    try:
        structure = gemmi.read_structure_string(text)
    except (RuntimeError, ValueError) as error:
        raise InputError(
            f"{path} is not a valid mmCIF or PDB file, or is truncated: {error}"
        ) from error
    structure.setup_entities()
    structure.remove_alternative_conformations()
    structure.remove_hydrogens()
    structure.assign_label_seq_id()
    chains = [
        _map_chain(path, chain.name, polymer, structure.get_entity_of(polymer))
        for chain in (structure[0] if len(structure) else [])
        if (polymer := chain.get_polymer()).check_polymer_type()
        == gemmi.PolymerType.PeptideL
    ]
    if not any(chain.residues for chain in chains):
        raise InputError(
            f"{path} has no protein chain with a complete backbone; expected an "
            "all-atom mmCIF or PDB file"
        )
    if any(chain.has_deposited_sequence for chain in chains):
        _check_not_truncated(path, text, structure)
    return chains


def _check_not_truncated(path: Path, text: str, structure: gemmi.Structure) -> None:
    """Reject a file whose missing residues may be lost rather than disordered."""
    if structure.input_format == gemmi.CoorFormat.Pdb:
        if _PDB_TERMINATOR.search(text):
            return
        terminator = "END"
    else:
        # mmCIF has no end marker, but most writers follow the atoms with something.
        atom_rows = text.rpartition("\n_atom_site.")[2]
        if _MMCIF_LOOP_TERMINATOR.search(atom_rows) or _has_all_polymers(structure):
            return
        terminator = "#"
    raise InputError(
        f"{path} ends within its coordinates and appears to be truncated; download it "
        f"again or, if it is complete, append the line {terminator!r}"
    )


def _has_all_polymers(structure: gemmi.Structure) -> bool:
    """Return whether every polymer has atoms, and the last reaches its C-terminus."""
    if len(structure) > 1:
        return True
    subchains = structure[0].subchains()
    declared_ids = {
        subchain_id
        for entity in structure.entities
        if entity.full_sequence
        for subchain_id in entity.subchains
    }
    last_residue = max(
        (subchain[len(subchain) - 1] for subchain in subchains),
        key=lambda residue: residue[0].serial,
    )
    return declared_ids <= {subchain.subchain_id() for subchain in subchains} and all(
        last_residue.label_seq == len(entity.full_sequence)
        for entity in structure.entities
        if entity.full_sequence and last_residue.subchain in entity.subchains
    )


def _map_chain(
    path: Path, name: str, polymer: gemmi.ResidueSpan, entity: gemmi.Entity | None
) -> ProteinChain:
    deposited_sequence = entity.full_sequence if entity else []
    residue_names = [gemmi.Entity.first_mon(names) for names in deposited_sequence]
    residues = {}
    for index, residue in enumerate(polymer):
        if not deposited_sequence:
            residue_names.append(residue.name)
            residues[index] = residue.clone()
        elif residue.label_seq and residue.label_seq <= len(residue_names):
            residue_names[residue.label_seq - 1] = residue.name
            residues[residue.label_seq - 1] = residue.clone()
        else:
            raise InputError(
                f"{path}: residue {residue.seqid} of chain {name} is not in the "
                "deposited sequence; correct or remove the sequence records"
            )
    return ProteinChain(
        name=name,
        sequence="".join(_ONE_LETTER_CODES.get(code, "X") for code in residue_names),
        has_deposited_sequence=bool(deposited_sequence),
        resolved_positions=set(residues),
        residues={
            position: residue
            for position, residue in residues.items()
            if all(residue.find_atom(atom, "*") for atom in _BACKBONE_ATOMS)
        },
    )
