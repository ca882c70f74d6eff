"""Readers for labeled chains in JSON Lines and in NetSurfP's `.npz` layout."""

import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from nsp_runtime.errors import InputError
from nsp_runtime.io.text import read_lines
from nsp_runtime.structure.labels import Q8
from nsp_runtime.training.structure.labels import Chain, Example, Geometry

# The columns of NetSurfP's array.
_COLUMN_COUNT = 68
_RESIDUE, _RESIDUE_ALPHABET = slice(0, 20), "ACDEFGHIKLMNPQRSTVWY"
_PRESENT, _ORDERED, _EVALUATED, _ISOLATED_ASA = 50, 51, 52, 53
_Q8 = slice(57, 65)
_PHI, _PSI = 65, 66
UNDEFINED_ANGLE = 360
"""The placeholder of DSSP, which NetSurfP's arrays retain."""


def read_examples(path: Path) -> list[Example]:
    iter_chains = _iter_npz_chains if zipfile.is_zipfile(path) else _iter_json_chains
    examples = [Example.from_chain(chain) for chain in iter_chains(path)]
    if not examples:
        raise InputError(f"{path} contains no chains")
    return examples


def _iter_json_chains(path: Path) -> Iterator[Chain]:
    for line_number, line in enumerate(read_lines(path), 1):
        if line.strip():
            try:
                yield msgspec.json.decode(line, type=Chain)
            except msgspec.DecodeError as error:
                raise InputError(
                    f"{path}, line {line_number}: invalid labeled chain: {error}"
                ) from error


def _iter_npz_chains(path: Path) -> Iterator[Chain]:
    # One protein at a time: NetSurfP's padded training array takes 10 GB of memory.
    try:
        with zipfile.ZipFile(path) as archive, archive.open("data.npy") as file:
            np.lib.format.read_magic(file)
            shape, is_fortran_order, dtype = np.lib.format.read_array_header_1_0(file)
            if shape[2:] != (_COLUMN_COUNT,) or is_fortran_order or dtype.kind != "f":
                raise ValueError(f"`data` has dtype {dtype} and shape {shape}")
            for index in range(shape[0]):
                content = file.read(shape[1] * _COLUMN_COUNT * dtype.itemsize)
                rows = np.frombuffer(content, dtype).reshape(shape[1:])
                if (is_present := rows[:, _PRESENT] == 1).any():
                    yield _convert_rows(str(index), rows[is_present])
    except (KeyError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{path} does not have NetSurfP's layout, a C-order array `data` of shape "
            f"(proteins, positions, {_COLUMN_COUNT}): {error}"
        ) from error


def _convert_rows(chain_id: str, rows: NDArray[np.floating]) -> Chain:
    def decode_one_hot(columns: slice, alphabet: str, default: str) -> str:
        indices = np.where(rows[:, columns].any(1), rows[:, columns].argmax(1), -1)
        return "".join(np.array([*alphabet, default])[indices])

    def format_flags(is_set: NDArray[np.bool]) -> str:
        return "".join(np.where(is_set, "1", "0"))

    def read_angles(column: int) -> list[float | None]:
        angles = rows[:, column].tolist()
        return [None if angle == UNDEFINED_ANGLE else angle for angle in angles]

    return Chain(
        id=chain_id,
        sequence=decode_one_hot(_RESIDUE, _RESIDUE_ALPHABET, "X"),
        q8=decode_one_hot(_Q8, Q8, "C"),
        disorder=format_flags(rows[:, _ORDERED] == 0),
        mask=format_flags(rows[:, _EVALUATED] == 1),
        asa=rows[:, _ISOLATED_ASA].tolist(),
        phi=read_angles(_PHI),
        psi=read_angles(_PSI),
        geometry=Geometry("isolated"),
    )
