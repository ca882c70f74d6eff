"""Inputs that are rejected as a whole."""

import gzip
import itertools
import lzma

import pytest

from nsp_runtime import InputError
from nsp_runtime.io import text
from tests.sequences.support import CLEAN_TEXT, DNA, load_source
from tests.support import GB1, UBIQUITIN, generate_random_protein

INVALID_FILES = {
    "primers": (f">a\n{DNA[:20]}\n>b\n{DNA[20:40]}\n>c\nNNNN\n", "holds nucleotides"),
    "RNA": (f">rna\n{DNA.replace('T', 'u')}\n", "holds nucleotides"),
    "genome": (">genome\n" + f"{DNA}\n" * 20_000, "holds nucleotides"),
    "large genome": (">genome\n" + f"{DNA}\n" * 60_000, "holds nucleotides"),
    "FASTQ": ("@read\nACGT\n+\n>III\n", "nucleotides in FASTQ"),
    "headers only": (">a\n>b\n", "no sequences.*no residues"),
    "one-line record": (f">a\t{GB1}\n", "on the header line"),
    "peptide list": ("SIINFEKL\nGILGFVFT\nNLVPMVAT\n", "is not FASTA"),
    "protein list": (f"{GB1}\n{UBIQUITIN}\n", "is not FASTA"),
    "prose": ("these are my proteins\n", "is not FASTA"),
    "RTF": ("{\\rtf1\n" + CLEAN_TEXT.replace("\n", "\\par\n"), "rich text"),
    "UTF-16": (CLEAN_TEXT.encode("utf-16"), "UTF-16"),
    "zero-filled end": (CLEAN_TEXT + "\0" * 512, "not plain text"),
    "long line": (gzip.compress(b">a\n" + b"M" * 11_000_000), "a line of over"),
    "many lines": (">a\nMEK" + "\n" * 1_100_000, "no '>' header in the megabytes"),
    "truncated xz": (lzma.compress(CLEAN_TEXT.encode())[:-30], "truncated archive"),
}


@pytest.mark.parametrize("kind", INVALID_FILES)
def test_error_names_the_cause(kind, load_content):
    content, cause = INVALID_FILES[kind]
    with pytest.raises(InputError, match=cause):
        load_content(content)


def test_nucleotide_input_is_rejected_before_its_end():
    infinite_records = ((f"gene{index}", DNA) for index in itertools.count())
    with pytest.raises(InputError, match="nucleotides"):
        load_source(infinite_records)


@pytest.mark.parametrize("compress", [gzip.compress, lzma.compress])
def test_decompression_bomb_is_rejected_before_its_first_line(compress, tmp_path):
    (tmp_path / "bomb").write_bytes(compress(b">a\nM\n" * 200_000) * 2000)
    with pytest.raises(InputError, match="decompresses to over 200 times"):
        next(text.read_lines(tmp_path / "bomb"))


def test_ordinary_archive_is_decompressed_once(tmp_path, monkeypatch):
    content = f"{generate_random_protein(100_000)}\n" * 70
    (tmp_path / "in.gz").write_bytes(gzip.compress(content.encode(), 1))
    open_counter, xopen = itertools.count(), text.xopen

    def count_and_open(*args, **kwargs):
        next(open_counter)
        return xopen(*args, **kwargs)

    monkeypatch.setattr(text, "xopen", count_and_open)
    assert "".join(text.read_lines(tmp_path / "in.gz")) == content
    assert next(open_counter) == 1
