"""Names and annotation lines among the residues of a record."""

from textwrap import fill, wrap

import pytest

from tests.sequences.support import CLEAN_PROTEINS, CLEAN_TEXT
from tests.support import GB1, UBIQUITIN

Q8 = "CEEEEEEECSSCEEEEEEECSSHHHHHHHHHHHHHHTTCCSEEEEETTTTEEEEEC"
ANNOTATIONS = {
    "DSSP": Q8,
    "dash as coil": Q8.replace("C", "-"),
    "DeepTMHMM": "S" * 16 + "O" * 10 + "M" * 20 + "I" * 10,
    "soluble": "I" * 56,
    "TOPCONS": "i" * 16 + "M" * 21 + "o" * 19,
    "TMbed": "." * 16 + "hhhhhhhhhhBBBBBBBBBB" + "." * 20,
    "burial": "eebbebeb" * 7,
    "disorder": "*" * 10 + "." * 40 + "*" * 6,
    "confidence": "98765432" * 7,
}


@pytest.mark.parametrize("kind", ANNOTATIONS)
@pytest.mark.parametrize("layout", ["unwrapped", "stacked", "interleaved", "mixed"])
def test_annotation_line_is_removed(kind, layout, load_content):
    labels = ANNOTATIONS[kind]
    lines = {
        "unwrapped": [GB1, labels],
        "stacked": [GB1[:30], GB1[30:], labels[:30], labels[30:]],
        "interleaved": [GB1[:30], labels[:30], GB1[30:], labels[30:]],
        "mixed": [*wrap(GB1, 18), labels],
    }[layout]
    (protein,), (notice,) = load_content("\n".join([">a", *lines]))
    assert protein.sequence == GB1
    assert "secondary structure" in notice.reason


@pytest.mark.parametrize(
    "labels", [f"{Q8}\n{ANNOTATIONS['DeepTMHMM']}", Q8.replace("C", " ")]
)
def test_multiple_tracks_and_blank_coil_are_removed(labels, load_content):
    (protein,), _ = load_content(f">a\n{GB1}\n{labels}\n")
    assert protein.sequence == GB1


@pytest.mark.parametrize(
    ("length", "tail"),
    [
        (11, "GGGGSHHHHHH"),
        (11, "CCPGCCHHHHHH"),
        (11, "LEEEEEEEEEA"),
        (50, "GGGGS" * 10),
        (50, "Q" * 40 + "P" * 10),
        (56, "E" * 20 + "D" * 10),
    ],
)
def test_low_complexity_last_line_is_kept(length, tail, load_content):
    (protein,), notices = load_content(f">a\n{GB1[:length]}\n{tail}\n")
    assert (protein.sequence, notices) == (GB1[:length] + tail, [])


@pytest.mark.parametrize("text", [f"{Q8}\n{GB1}", f"{GB1}\n{Q8[1:]}CCC"])
def test_record_with_misplaced_annotation_is_skipped(text, load_content):
    proteins, (notice,) = load_content(f">bad\n{text}\n{CLEAN_TEXT}")
    assert proteins == CLEAN_PROTEINS
    assert "annotation" in notice.reason


@pytest.mark.parametrize("name", ["#>gb1", ";>gb1", "## >gb1", "//>gb1", "MYC"])
@pytest.mark.parametrize("width", [60, 80])
def test_unmarked_header_starts_a_record(name, width, load_content):
    text = f">ubq\n{fill(UBIQUITIN, width)}\n{name}\n{GB1}\n"
    proteins, (notice,) = load_content(text)
    assert [protein.sequence for protein in proteins] == [UBIQUITIN, GB1]
    assert "as a header" in notice.reason


@pytest.mark.parametrize(
    "text",
    [
        f"{GB1}\nProtein two\n{GB1}",
        f"{GB1}\nP0CG48\n{UBIQUITIN}",
        f"{GB1}\n#ubq\n{UBIQUITIN}",
        f"{GB1}\nGAPDH\n{UBIQUITIN[1:]}",
        f"{UBIQUITIN[:60]}\nGAPDH\n{GB1}",
        f"{UBIQUITIN}\nHEAT SHOCK PROTEIN\n{GB1}",
        f"{fill(UBIQUITIN, 60)}\n{GB1}",
        f"sapiens\n{GB1}",
        f"GAPDH\n{GB1}",
        f"ACYL CARRIER\n{GB1}",
        f"{UBIQUITIN.lower()}\nGAPDH\n{GB1.lower()}",
        f"{UBIQUITIN}\n\n{GB1}",
        f"{GB1}\n\n{GB1}",
        f"{UBIQUITIN}\nThymosin\nSDKP",
        f"{UBIQUITIN}\nENKEPHALIN\nMGGF",
    ],
    ids=range(15),
)
def test_record_with_possible_name_is_skipped(text, load_content):
    proteins, notices = load_content(f">bad\n{text}\n{CLEAN_TEXT}")
    assert proteins == CLEAN_PROTEINS
    assert notices[0][:3] == ("bad", 1, "skipped")
    assert "may be a name" in notices[0].reason


def test_blank_line_inside_wrapped_sequence_is_ignored(load_content):
    (protein,), notices = load_content(f">a\n{UBIQUITIN[:60]}\n\n{GB1}\n")
    assert (protein.sequence, notices) == (UBIQUITIN[:60] + GB1, [])


def test_end_below_full_line_is_residues(load_content):
    (protein,), notices = load_content(f">a\n{UBIQUITIN[:60]}\nEND\n")
    assert (protein.sequence, notices) == (UBIQUITIN[:60] + "END", [])
