import pytest

from tests.sequences.support import load_source


@pytest.fixture(scope="module")
def load_content(tmp_path_factory):
    """Write text or bytes to a file, and return its proteins and notices."""
    directory = tmp_path_factory.mktemp("input")

    def write_and_load(content, name="input.fasta"):
        path = directory / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_source(path)

    return write_and_load
