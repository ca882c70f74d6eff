"""The values of `locations`: DeepLoc's ten eukaryotic compartments, and the classes."""

from typing import NamedTuple

from nsp_runtime.localization.labels import GO_TERMS, GoTerm


class Compartment(NamedTuple):
    deeploc_name: str
    classes: tuple[str, ...]
    """The first class has the compartment's GO terms."""


def _with_membrane(name: str) -> tuple[str, str]:
    return name, f"{name} membrane"


COMPARTMENTS = {
    "cytoplasm": Compartment("Cytoplasm", ("cytoplasm",)),
    "nucleus": Compartment("Nucleus", _with_membrane("nucleus")),
    "secreted": Compartment("Extracellular", ("secreted",)),
    "plasma membrane": Compartment("Cell membrane", ("plasma membrane",)),
    "mitochondrion": Compartment("Mitochondrion", _with_membrane("mitochondrion")),
    "plastid": Compartment("Plastid", ("plastid", *_with_membrane("chloroplast"))),
    "endoplasmic reticulum": Compartment(
        "Endoplasmic reticulum", _with_membrane("endoplasmic reticulum")
    ),
    "lysosome/vacuole": Compartment("Lysosome/Vacuole", _with_membrane("vacuole")),
    "golgi apparatus": Compartment(
        "Golgi apparatus", _with_membrane("golgi apparatus")
    ),
    "peroxisome": Compartment("Peroxisome", _with_membrane("peroxisome")),
}
"""In DeepLoc's column order."""

_LOCATION_BY_CLASS = {
    class_name: name
    for name, compartment in COMPARTMENTS.items()
    for class_name in compartment.classes
}


def get_location(class_name: str) -> str:
    """Return the compartment of a class. A prokaryotic class is its own location."""
    return _LOCATION_BY_CLASS.get(class_name, class_name)


def get_location_go_terms(location: str) -> tuple[GoTerm, ...]:
    compartment = COMPARTMENTS.get(location)
    return GO_TERMS[compartment.classes[0] if compartment else location]
