"""Commands that need no model: split, merge, extract and compare."""

from typing import Literal

from nsp_runtime.localization.compartments import COMPARTMENTS
from nsp_runtime.localization.labels import GO_TERMS, UNKNOWN

Region = Literal[
    "disordered",
    "ordered",
    "exposed",
    "buried",
    "helix",
    "strand",
    "coil",
    "mature",
    "transmembrane",
    "outside",
]

CLASS_NAMES = (*GO_TERMS, UNKNOWN)
LOCATION_NAMES = tuple(dict.fromkeys([*GO_TERMS, *COMPARTMENTS, UNKNOWN]))
"""The values of the columns `localization` and `locations`."""
