"""Fuzzing of every reader: corrupt input gives usable output or a one-line error."""

import gzip
import lzma
from pathlib import Path
from tempfile import mkdtemp

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support import GB1, TEST_DATA_DIRECTORY, UBIQUITIN

FLAT_FILE = gzip.decompress((TEST_DATA_DIRECTORY / "swissprot.dat.gz").read_bytes())
FLAT_FILE_ENTRY = next(e for e in FLAT_FILE.split(b"\n//\n") if b"AC   Q7Z739" in e)
PREDICTIONS = (TEST_DATA_DIRECTORY / "calls-1.tsv").read_bytes()
BUILD_COMMAND = "reference", "build", "--organism=animal"
# The command, its valid input, and text that the output for that input contains.
SAMPLES = {
    "FASTA": (("split",), f">a b\n{GB1}\n>c\n{UBIQUITIN}\n".encode(), UBIQUITIN),
    "PIR": (("split",), f">P1;a\ntitle\n{GB1}*\n".encode(), f">a title\n{GB1}"),
    "labeled FASTA": (
        BUILD_COMMAND,
        f">a secreted\n{GB1}\n>b nucleus\nMEK\n".encode(),
        "b\tnucleus",
    ),
    "labeled table": (
        BUILD_COMMAND,
        f"id,label,domain,sequence\na,secreted,archaea,{GB1}\n".encode(),
        "a\tsecreted",
    ),
    "UniProt TSV": (
        BUILD_COMMAND,
        "Entry\tSubcellular location [CC]\tSequence\n"
        f"P1\tSUBCELLULAR LOCATION: Secreted {{ECO:0000269}}.\t{GB1}\n".encode(),
        "P1\tsecreted",
    ),
    "flat file": (BUILD_COMMAND, FLAT_FILE_ENTRY + b"\n//\n", "Q7Z739\tcytoplasm"),
    "residue table": (
        ("extract", "--region=exposed", "--min-length=1"),
        (TEST_DATA_DIRECTORY / "residues.tsv").read_bytes(),
        ">ubq",
    ),
    "compared table": (("compare",), PREDICTIONS, "secreted"),
    "merged table": (("merge",), PREDICTIONS, PREDICTIONS.decode()),
}
MUTATION = st.tuples(
    st.floats(0, 1),
    st.integers(0, 30),
    st.binary(max_size=3) | st.text('\n\t ",;>#-.1é²', max_size=3).map(str.encode),
)


@pytest.fixture
def run_reader(invoke_cli, tmp_path):
    """Return the exit status, stderr and the text of all outputs, if any."""

    def run_command(command, content):
        directory = Path(mkdtemp(dir=tmp_path))
        input_path, output_path = directory / "input", directory / "output"
        input_path.write_bytes(content)
        status, _, stderr = invoke_cli(*command, input_path, "-o", output_path)
        if not output_path.exists():
            return status, stderr, None
        paths = output_path.iterdir() if output_path.is_dir() else [output_path]
        return status, stderr, "".join(map(read_output, paths))

    return run_command


def read_output(path):
    content = path.read_bytes()
    return (lzma.decompress(content) if path.suffix == ".xz" else content).decode()


@pytest.mark.parametrize("kind", SAMPLES)
def test_valid_sample_is_read(kind, run_reader):
    command, content, expected = SAMPLES[kind]
    status, stderr, output = run_reader(command, content)
    assert status == 0, stderr
    assert expected in output


@pytest.mark.parametrize("kind", SAMPLES)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=30)
@given(mutations=st.lists(MUTATION, min_size=1, max_size=4))
def test_corrupt_sample_gives_output_or_error_with_path(kind, mutations, run_reader):
    command, content, _ = SAMPLES[kind]
    for fraction, removed_count, inserted in mutations:
        index = int(fraction * len(content))
        content = content[:index] + inserted + content[index + removed_count :]
    status, stderr, output = run_reader(command, content)
    if status == 0:
        assert output is not None
        assert "\0" not in output
    else:
        assert (status, output, stderr.count("\n")) == (1, None, 1)
        assert "/input" in stderr
