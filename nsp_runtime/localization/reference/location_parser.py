"""Mapping of UniProt's "Subcellular location" comments to a localization class."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from nsp_runtime.localization.labels import CLASSES, Domain

_COMMENT_PREFIX = "SUBCELLULAR LOCATION:"
_EXPERIMENTAL_EVIDENCE_CODE = "ECO:0000269"
_EVIDENCE_TAG = re.compile(r"\{[^}]*\}")
_QUALIFIER = re.compile(r"\((?:By\s+similarity|Probable|Potential)\)")
# The name of an isoform or a chain. Releases before 2019 have no brackets around it.
_MOLECULE = re.compile(r"\s*(?:\[.*?\]|[^{.;:]*):\s")
_STATEMENT = re.compile(r"(?:\{[^}]*\}|[^.{])+")
_SPANNING_TOPOLOGY = re.compile(r"(?:single|multi)-pass")

# Prefixes of terms in UniProt's location vocabulary. The first match applies, and an
# empty compartment has no class.
_COMPARTMENTS = {
    # Compartments of another organism, and locations between two classes.
    r".*\b(?:host|target|virion|symbiont)\b": "",
    r".*\bcell wall|nucleus envelope|nucleus, nuclear pore": "",
    r"cytoplasm\b": "cytoplasm",
    r"secreted": "secreted",
    r"(?:apical |basal |\w*lateral )?cell (?:inner )?membrane": "plasma membrane",
    r"cell outer membrane": "outer membrane",
    r"periplasm\b": "periplasm",
    r"fimbrium": "fimbrium",
    r"nucleus": "nucleus",
    r"mitochondrion": "mitochondrion",
    r"plastid, chloroplast": "chloroplast",
    r"plastid": "plastid",
    r"(?:rough |smooth )?endoplasmic reticulum(?!-)": "endoplasmic reticulum",
    r"golgi apparatus": "golgi apparatus",
    r"peroxisome|glyoxysome|glycosome": "peroxisome",
    r"(?:protein storage )?vacuole": "vacuole",
    r"membrane$": "membrane",
}


class UnresolvedLocationError(Exception):
    """The entry has no single class with experimental evidence."""


class _Statement(NamedTuple):
    location: str
    compartment: str
    topology: str
    is_experimental: bool

    @property
    def is_membrane(self) -> bool:
        return bool(re.search(r"(?<!inter)membrane", self.location))


def parse_location_class(
    comments: Sequence[str],
    domain: Domain,
    is_transmembrane: bool,
    has_evidence_tags: bool,
) -> str:
    """Return the entry's class, or raise `UnresolvedLocationError` with the reason.

    `has_evidence_tags` is true for entries with ECO codes, in use since October 2014.
    """
    statements = [
        statement
        for comment in comments
        for text in comment.split(_COMMENT_PREFIX)[1:]
        for statement in _parse_statements(text, has_evidence_tags)
    ]
    name = _select_compartment(statements)
    topology = " ".join(statement.topology for statement in statements)
    # Outer membrane beta barrels often have no topology statement.
    is_barrel = name == "outer membrane" and not topology.strip()
    if is_transmembrane or _SPANNING_TOPOLOGY.search(topology) or is_barrel:
        name = name if name.endswith("membrane") else f"{name} membrane"
    elif any(statement.is_membrane for statement in statements):
        raise UnresolvedLocationError(
            "it is at a membrane, but is not known to span it"
        )
    if (name, domain) == ("plasma membrane", "bacteria"):
        return "inner membrane"
    if name not in CLASSES[domain]:
        raise UnresolvedLocationError(f"no class of {domain} matches {name}")
    return name


def _select_compartment(statements: Sequence[_Statement]) -> str:
    specific_statements = [s for s in statements if s.compartment != "membrane"]
    if not specific_statements:
        raise UnresolvedLocationError("it names no compartment")
    for statement in specific_statements:
        if not statement.compartment:
            raise UnresolvedLocationError(f"no class matches {statement.location}")
    if len({statement.compartment for statement in specific_statements}) > 1:
        raise UnresolvedLocationError("it is in several compartments")
    if not any(statement.is_experimental for statement in specific_statements):
        raise UnresolvedLocationError("its location has no experimental evidence")
    return specific_statements[0].compartment


def _parse_statements(comment: str, has_evidence_tags: bool) -> list[_Statement]:
    text = " ".join(comment.partition("Note=")[0].split())
    molecule = _MOLECULE.match(text)
    statements = []
    for sentence in _STATEMENT.findall(text[molecule.end() if molecule else 0 :]):
        terms = _QUALIFIER.sub("", _EVIDENCE_TAG.sub("", sentence)).lower()
        location, _, topology = (part.strip() for part in terms.partition(";"))
        # Evidence for one isoform or chain does not apply to the whole sequence.
        is_experimental = not molecule and (
            _EXPERIMENTAL_EVIDENCE_CODE in sentence.partition(";")[0]
            if has_evidence_tags
            else not _QUALIFIER.search(sentence)
        )
        if location:
            compartment = _match_compartment(location)
            statements.append(
                _Statement(location, compartment, topology, is_experimental)
            )
    return statements


def _match_compartment(location: str) -> str:
    for prefix, compartment in _COMPARTMENTS.items():
        if re.match(prefix, location):
            return compartment
    return ""
