import pytest

from tests.oracles import fair_esm


@pytest.fixture
def esm1b_file(tmp_path):
    """A random three-layer ESM-1b in the fair-esm layout."""
    return fair_esm.save_checkpoint(
        fair_esm.create_random_esm1b(), tmp_path / "esm1b.pt"
    )


@pytest.fixture
def esm1b_directory(tmp_path):
    """The same model in the Hugging Face layout."""
    return fair_esm.save_hub_directory(
        fair_esm.create_random_esm1b(), tmp_path / "esm1b"
    )
