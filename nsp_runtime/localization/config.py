"""The options of the localization task."""

from dataclasses import dataclass
from pathlib import Path

from nsp_runtime.errors import InputError
from nsp_runtime.localization.labels import (
    LOCTREE_METHODS,
    METHODS,
    ORGANISMS,
    Method,
    Organism,
)


@dataclass(frozen=True)
class LocalizationConfig:
    organism: Organism
    method: Method = "auto"
    reference: str | Path | None = None
    profile_database: str | Path | None = None
    profile_svms: str | Path | None = None
    organism_table: str | Path | None = None

    def __post_init__(self) -> None:
        for parameter_name, choices in (("organism", ORGANISMS), ("method", METHODS)):
            if (value := getattr(self, parameter_name)) not in choices:
                raise InputError(
                    f"invalid {parameter_name} {value!r}; expected one of: "
                    f"{', '.join(choices)}"
                )
        for parameter_name in ("profile_database", "profile_svms"):
            path = getattr(self, parameter_name)
            if path and self.method not in LOCTREE_METHODS:
                raise InputError(
                    f"{parameter_name} {str(path)!r} requires method "
                    f"{' or '.join(LOCTREE_METHODS)}, but method is {self.method!r}"
                )
