"""Tables of proteins with multi-label localization, in cross-validation folds."""

import re
from pathlib import Path
from typing import NamedTuple

from nsp_runtime.errors import InputError
from nsp_runtime.io.tables import read_rows, read_table
from nsp_runtime.localization.compartments import COMPARTMENTS, get_location
from nsp_runtime.localization.labels import (
    ORGANISM_DOMAINS,
    ORGANISMS,
    Organism,
    get_extended_classes,
)
from nsp_runtime.training.folds import parse_fold

_COMPARTMENT_BY_NAME = {
    alias: name
    for name, compartment in COMPARTMENTS.items()
    for alias in (name, compartment.deeploc_name.lower())
}


class FoldExample(NamedTuple):
    id: str
    sequence: str
    organism: Organism
    classes: tuple[str, ...]
    """The primary classes that the annotation allows; none for a random sequence."""
    compartments: tuple[str, ...]
    """Empty for prokaryotes."""
    is_membrane_bound: bool | None
    fold: int
    source: str = ""
    is_trainable: bool = True
    """False for a protein that may be scored in its fold, but not trained on."""


def is_fold_table(path: Path) -> bool:
    return "classes" in read_table(path, ["sequence"]).columns


def read_fold_examples(path: Path, organism: Organism | None) -> list[FoldExample]:
    """`organism` applies to rows that name none."""
    examples = []
    for line_number, row in read_rows(path):
        try:
            examples.append(_parse_example(row, organism))
        except ValueError as error:
            raise InputError(f"{path}, line {line_number}: {error}") from error
    return examples


def _parse_example(row: dict[str, str], default: Organism | None) -> FoldExample:
    sequence = row.get("sequence", "").upper()
    if not re.fullmatch("[A-Z]+", sequence):
        raise ValueError(f"invalid sequence {sequence[:40]!r}; expected letters")
    organism_name = row.get("organism", "").lower() or default
    organism = next((name for name in ORGANISMS if name == organism_name), None)
    if organism is None:
        raise ValueError(
            f"invalid organism {organism_name!r}; expected one of: "
            + ", ".join(ORGANISMS)
        )
    names = _split_names(row["classes"])
    if organism == "archaea":
        names = [name.replace("inner membrane", "plasma membrane") for name in names]
    classes = tuple(name for name in names if name in get_extended_classes(organism))
    if not classes and not (names and set(names) <= set(_get_domain_classes(organism))):
        raise ValueError(f"classes {row['classes']!r} has no class of {organism}")
    if not classes:  # The annotation is more specific than the organism.
        organism, classes = ORGANISM_DOMAINS[organism], tuple(names)
    is_membrane_class = {name.endswith("membrane") for name in classes}
    membrane = row.get("membrane") or (
        str(int(*is_membrane_class)) if len(is_membrane_class) == 1 else ""
    )
    return FoldExample(
        id=row.get("id", ""),
        sequence=sequence,
        organism=organism,
        classes=classes,
        compartments=_parse_compartments(
            row.get("compartments", ""), classes, organism
        ),
        is_membrane_bound=_parse_flag("membrane", membrane),
        fold=parse_fold(row.get("fold", ""), sequence),
        source=row.get("source", ""),
        is_trainable=_parse_flag("train", row.get("train", "")) is not False,
    )


def _get_domain_classes(organism: Organism) -> tuple[str, ...]:
    return get_extended_classes(ORGANISM_DOMAINS[organism])


def _split_names(field: str) -> list[str]:
    return [name.strip().lower() for name in field.split(";") if name.strip()]


def _parse_compartments(
    field: str, classes: tuple[str, ...], organism: Organism
) -> tuple[str, ...]:
    if ORGANISM_DOMAINS[organism] != "eukaryota":
        return ()
    names = _split_names(field) or map(get_location, classes)
    try:
        return tuple(dict.fromkeys(_COMPARTMENT_BY_NAME[name] for name in names))
    except KeyError as error:
        raise ValueError(
            f"invalid compartment {error}; expected one of: {', '.join(COMPARTMENTS)}"
        ) from error


def _parse_flag(column: str, field: str) -> bool | None:
    if field.removesuffix(".0") not in ("0", "1", ""):
        raise ValueError(f"invalid {column} {field!r}; expected 0 or 1")
    return field.startswith("1") if field else None
