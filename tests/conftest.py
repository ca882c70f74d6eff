import os

import hypothesis
import pytest
import torch

from nsp_runtime.cli.main import main
from nsp_runtime.models.directory import ModelDirectory
from tests.support import ALL_FORMATS, DISORDERED, TEST_DATA_DIRECTORY, UBIQUITIN

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60
)
hypothesis.settings.load_profile("seeded")
# On small tensors, intra-op threads cost more in synchronization than they save.
torch.set_num_threads(1)
if not torch.cuda.is_available():
    # Triton reads this on import, and then runs kernels on the CPU with NumPy.
    os.environ["TRITON_INTERPRET"] = "1"


@pytest.fixture(scope="session")
def tiny_encoder_path():
    """The path of ESM-2 8M, downloaded from Hugging Face if it is not cached."""
    return ModelDirectory.from_name_or_path("tiny").resolve_encoder_path()


@pytest.fixture(scope="session")
def all_formats_directory(tmp_path_factory):
    """The output directory of one run in all formats, on unusual input (`in.fasta`)."""
    directory = tmp_path_factory.mktemp("all-formats")
    names = "located.fasta", "awkward-headers.fasta", "odd-letters.fasta"
    extra_records = f'>a,"b ends, 5" long\n{DISORDERED}{UBIQUITIN}\n>one =SUM(A1)\nM\n'
    content = (
        b"".join((TEST_DATA_DIRECTORY / name).read_bytes() for name in names)
        + extra_records.encode()
    )
    (directory / "in.fasta").write_bytes(content)
    options = "--model", "tiny", "--organism", "animal", "--format", ALL_FORMATS
    assert (
        main(["annotate", f"{directory}/in.fasta", "-o", str(directory), *options]) == 0
    )
    return directory


@pytest.fixture
def invoke_cli(capsys):
    """Run a command in this process and return (status, stdout, stderr)."""

    def invoke_command(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return invoke_command


@pytest.fixture
def run_cli(invoke_cli):
    """Run a command that must succeed and return (status, stdout, stderr)."""

    def run_command(*arguments):
        status, stdout, stderr = invoke_cli(*arguments)
        assert status == 0, stderr
        return status, stdout, stderr

    return run_command


@pytest.fixture
def run_cli_expecting_error(invoke_cli):
    """Run a command that must fail with a one-line error and return that line."""

    def run_command(*arguments):
        status, _, stderr = invoke_cli(*arguments)
        assert status != 0
        (line,) = stderr.splitlines()
        return line

    return run_command


@pytest.fixture
def installed_model(run_cli, tmp_path):
    """A modifiable copy of `tiny`, with its encoder."""
    run_cli("models", "install", "tiny", "-o", tmp_path / "model")
    return tmp_path / "model"
