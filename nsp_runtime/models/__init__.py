"""Model directories and the bundled models."""

from pathlib import Path

BUNDLED_MODELS_DIRECTORY = Path(__file__).parent / "shipped"
DEFAULT_MODEL = "accurate"


def list_bundled_models() -> list[str]:
    return sorted(
        path.parent.name for path in BUNDLED_MODELS_DIRECTORY.glob("*/manifest.json")
    )
