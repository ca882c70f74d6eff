"""LocTree3's classes, their GO terms, and the classes allowed per organism."""

from typing import Literal, NamedTuple, get_args

Domain = Literal["eukaryota", "bacteria", "archaea"]
Organism = Literal[
    "animal",
    "fungus",
    "plant",
    "eukaryota",
    "gram-negative",
    "gram-positive",
    "bacteria",
    "archaea",
]
Method = Literal["auto", "homology", "denovo", "loctree3", "loctree2"]

DOMAINS: tuple[Domain, ...] = get_args(Domain)
ORGANISMS: tuple[Organism, ...] = get_args(Organism)
METHODS: tuple[Method, ...] = get_args(Method)
LOCTREE_METHODS = ("loctree3", "loctree2")

UNKNOWN = "unknown"
"""The class of a protein for which the method has no evidence."""

CELL_WALL = "cell wall"
"""A prokaryotic class that LocTree3 lacks. Only the attention head predicts it."""

EXPERIMENTAL = "experimental"
"""The evidence level of an experimentally determined localization."""


class GoTerm(NamedTuple):
    id: str
    name: str


_PLASMA_MEMBRANE = GoTerm("GO:0005886", "plasma membrane")
_CHLOROPLAST = GoTerm("GO:0009507", "chloroplast")

GO_TERMS = {
    "cytoplasm": (GoTerm("GO:0005737", "cytoplasm"),),
    "secreted": (GoTerm("GO:0005576", "extracellular region"),),
    "plasma membrane": (_PLASMA_MEMBRANE,),
    "inner membrane": (_PLASMA_MEMBRANE,),
    "outer membrane": (GoTerm("GO:0009279", "cell outer membrane"),),
    "periplasm": (GoTerm("GO:0042597", "periplasmic space"),),
    "fimbrium": (GoTerm("GO:0009289", "pilus"),),
    "nucleus": (GoTerm("GO:0005634", "nucleus"),),
    "nucleus membrane": (GoTerm("GO:0031965", "nuclear membrane"),),
    "mitochondrion": (GoTerm("GO:0005739", "mitochondrion"),),
    "mitochondrion membrane": (GoTerm("GO:0031966", "mitochondrial membrane"),),
    "chloroplast": (_CHLOROPLAST,),
    # GO's "chloroplast membrane" excludes thylakoids, which this class includes.
    "chloroplast membrane": (_CHLOROPLAST, GoTerm("GO:0016020", "membrane")),
    "plastid": (GoTerm("GO:0009536", "plastid"),),
    "endoplasmic reticulum": (GoTerm("GO:0005783", "endoplasmic reticulum"),),
    "endoplasmic reticulum membrane": (
        GoTerm("GO:0005789", "endoplasmic reticulum membrane"),
    ),
    "golgi apparatus": (GoTerm("GO:0005794", "Golgi apparatus"),),
    "golgi apparatus membrane": (GoTerm("GO:0000139", "Golgi membrane"),),
    "peroxisome": (GoTerm("GO:0005777", "peroxisome"),),
    "peroxisome membrane": (GoTerm("GO:0005778", "peroxisomal membrane"),),
    "vacuole": (GoTerm("GO:0005773", "vacuole"),),
    "vacuole membrane": (GoTerm("GO:0005774", "vacuolar membrane"),),
    CELL_WALL: (GoTerm("GO:0005618", "cell wall"),),
}

_BACTERIAL_ENVELOPE_CLASSES = (
    "inner membrane",
    "periplasm",
    "outer membrane",
    "fimbrium",
)
CLASSES: dict[Domain, tuple[str, ...]] = {
    "eukaryota": tuple(
        name
        for name in GO_TERMS
        if name not in (*_BACTERIAL_ENVELOPE_CLASSES, CELL_WALL)
    ),
    "bacteria": ("cytoplasm", *_BACTERIAL_ENVELOPE_CLASSES, "secreted"),
    "archaea": ("cytoplasm", "plasma membrane", "secreted"),
}

ORGANISM_DOMAINS: dict[Organism, Domain] = {
    "animal": "eukaryota",
    "fungus": "eukaryota",
    "plant": "eukaryota",
    "gram-negative": "bacteria",
    "gram-positive": "bacteria",
    **{domain: domain for domain in DOMAINS},
}
_PLASTID_CLASSES = ("chloroplast", "chloroplast membrane", "plastid")
_EXCLUDED_CLASSES = {
    "animal": _PLASTID_CLASSES,
    "fungus": _PLASTID_CLASSES,
    "gram-positive": ("periplasm", "outer membrane"),
}


def get_allowed_classes(organism: Organism) -> tuple[str, ...]:
    """Return the classes of the domain of `organism` that occur in `organism`."""
    excluded_classes = _EXCLUDED_CLASSES.get(organism, ())
    return tuple(
        name
        for name in CLASSES[ORGANISM_DOMAINS[organism]]
        if name not in excluded_classes
    )


def get_extended_classes(organism: Organism) -> tuple[str, ...]:
    """Return the allowed classes, with `CELL_WALL` for prokaryotes."""
    is_eukaryote = ORGANISM_DOMAINS[organism] == "eukaryota"
    return get_allowed_classes(organism) + (() if is_eukaryote else (CELL_WALL,))
