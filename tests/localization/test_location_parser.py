"""Mapping of UniProt's location comments to classes."""

import pytest

from nsp_runtime.localization.reference.location_parser import (
    UnresolvedLocationError,
    parse_location_class,
)

EVIDENCE = "{ECO:0000269|PubMed:1}"
MULTI_PASS = "Multi-pass membrane protein {ECO:0000255}"


def parse_comment(text, domain):
    return parse_location_class([f"SUBCELLULAR LOCATION: {text}"], domain, False, True)


@pytest.mark.parametrize(
    ("text", "domain", "expected"),
    [
        (
            f"Nucleus, nucleolus {EVIDENCE}. Nucleus. Note=Not in Cytoplasm.",
            "eukaryota",
            "nucleus",
        ),
        (
            f"Mitochondrion intermembrane space {EVIDENCE}.",
            "eukaryota",
            "mitochondrion",
        ),
        (
            f"Mitochondrion outer membrane {EVIDENCE}; {MULTI_PASS}.",
            "eukaryota",
            "mitochondrion membrane",
        ),
        (f"Plastid, chloroplast stroma {EVIDENCE}.", "eukaryota", "chloroplast"),
        (f"Plastid, amyloplast {EVIDENCE}.", "eukaryota", "plastid"),
        (
            f"Apical cell membrane {EVIDENCE}. Membrane; {MULTI_PASS}.",
            "eukaryota",
            "plasma membrane",
        ),
        (f"Cell membrane {EVIDENCE}; {MULTI_PASS}.", "bacteria", "inner membrane"),
        (f"Cell outer membrane {EVIDENCE}.", "bacteria", "outer membrane"),
        ("Secreted {ECO:0000269|Ref.2}.", "bacteria", "secreted"),
        (
            f"Basolateral cell membrane {EVIDENCE}; {MULTI_PASS}.",
            "eukaryota",
            "plasma membrane",
        ),
        (
            f"Cell inner membrane {EVIDENCE}; {MULTI_PASS}.",
            "bacteria",
            "inner membrane",
        ),
    ],
)
def test_comment_maps_to_class(text, domain, expected):
    assert parse_comment(text, domain) == expected


@pytest.mark.parametrize(
    ("text", "domain", "reason"),
    [
        (
            f"Nucleus {EVIDENCE}. Cytoplasm {{ECO:0000250}}.",
            "eukaryota",
            "several compartments",
        ),
        (
            f"Nucleus {EVIDENCE}.; SUBCELLULAR LOCATION: [Isoform 2]: Secreted.",
            "eukaryota",
            "several",
        ),
        (f"[Isoform 2]: Nucleus {EVIDENCE}.", "eukaryota", "no experimental"),
        ("Nucleus.", "eukaryota", "no experimental"),
        (
            f"Cell membrane; Multi-pass membrane protein {EVIDENCE}.",
            "eukaryota",
            "no experimental",
        ),
        (
            f"Cell membrane {EVIDENCE}; Lipid-anchor, GPI-anchor.",
            "eukaryota",
            "not known to span",
        ),
        (f"Lysosome {EVIDENCE}.", "eukaryota", "no class matches lysosome"),
        (f"Cytoplasmic vesicle {EVIDENCE}.", "eukaryota", "no class matches"),
        (f"Secreted, cell wall {EVIDENCE}.", "bacteria", "no class matches"),
        (f"Periplasm {EVIDENCE}.", "eukaryota", "no class of eukaryota"),
    ],
)
def test_unresolved_comment_gives_reason(text, domain, reason):
    with pytest.raises(UnresolvedLocationError, match=reason):
        parse_comment(text, domain)


@pytest.mark.parametrize(
    "location",
    [
        "Host cell membrane",
        "Host apical cell membrane",
        "Target cell membrane",
        "Host nucleus",
        "Virion membrane",
        "Parasitophorous vacuole membrane",
        "Secreted, primary cell wall",
        "Secreted, secondary cell wall",
        "Secreted, cell wall, S-layer",
    ],
)
@pytest.mark.parametrize("domain", ["eukaryota", "bacteria"])
def test_foreign_compartment_or_cell_wall_has_no_class(location, domain):
    with pytest.raises(UnresolvedLocationError, match="no class matches"):
        parse_comment(f"{location} {EVIDENCE}; {MULTI_PASS}.", domain)
