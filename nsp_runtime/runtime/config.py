"""The runtime options that all commands and Python functions accept."""

from dataclasses import dataclass
from numbers import Integral
from typing import Literal, get_args

from nsp_runtime.errors import InputError

Device = Literal["auto", "cpu", "cuda"]
Precision = Literal["auto", "exact"]

DEFAULT_CACHE_GIGABYTES = 10.0


@dataclass(frozen=True)
class RuntimeConfig:
    device: Device = "auto"
    precision: Precision = "auto"
    threads: int | None = None
    """If None, the count is derived from the CPU and memory allocation."""

    def __post_init__(self) -> None:
        _check_choice("device", self.device, get_args(Device))
        _check_choice("precision", self.precision, get_args(Precision))
        if self.threads is not None and not _is_positive_integer(self.threads):
            raise InputError(
                f"invalid threads {self.threads!r}; expected an integer of at least 1"
            )


def _check_choice(parameter_name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(
            f"invalid {parameter_name} {value!r}; expected one of: {', '.join(choices)}"
        )


def _is_positive_integer(value: object) -> bool:
    return isinstance(value, Integral) and int(value) >= 1
