"""Reads the predictions of a `localization.tsv` or `summary.tsv`."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from nsp_runtime.errors import InputError
from nsp_runtime.io.tables import (
    MISSING_VALUES,
    create_range_error,
    parse_number,
    read_columns,
)
from nsp_runtime.localization.compartments import get_location
from nsp_runtime.postprocessing import CLASS_NAMES, LOCATION_NAMES


class LocalizationRow(NamedTuple):
    class_name: str
    reliability: float
    other_locations: frozenset[str]
    """The `locations` other than the compartment of `class_name`."""

    def has_any_location(self, names: Collection[str]) -> bool:
        """`names` may be classes or compartments."""
        own_names = {self.class_name, get_location(self.class_name)}
        return not (own_names | self.other_locations).isdisjoint(names)


def read_localization_table(path: Path) -> Iterator[tuple[int, LocalizationRow]]:
    """Yield the line number and the prediction. The column `locations` is optional."""
    rows = read_columns(
        path,
        ("localization", "reliability"),
        "localization.tsv or summary.tsv",
        optional_columns=["locations"],
    )
    for line_number, (class_field, reliability_field, locations_field) in rows:
        if (class_name := class_field.strip().lower()) not in CLASS_NAMES:
            raise InputError(
                f"{path}, line {line_number}: invalid localization {class_field!r}; "
                "expected a class that `nsp localize` writes"
            )
        if not 0 <= (reliability := parse_number(reliability_field)) <= 100:
            raise create_range_error(
                path, line_number, "reliability", reliability_field, maximum=100
            )
        locations = _parse_locations(path, line_number, locations_field)
        other_locations = locations - {get_location(class_name)}
        yield line_number, LocalizationRow(class_name, reliability, other_locations)


def _parse_locations(path: Path, line_number: int, field: str) -> frozenset[str]:
    if not field.strip() or field in MISSING_VALUES:
        return frozenset()
    locations = frozenset(name.strip().lower() for name in field.split(";"))
    if not locations.issubset(LOCATION_NAMES):
        raise InputError(
            f"{path}, line {line_number}: invalid locations {field!r}; expected "
            "compartments that `nsp localize` writes, separated by ';'"
        )
    return locations
