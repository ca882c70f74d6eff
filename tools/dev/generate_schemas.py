"""Write docs/schemas from the Structs of the JSON outputs.

python tools/dev/generate_schemas.py
"""

import json
from pathlib import Path
from typing import Any

import msgspec

from nsp_runtime.localization.writers import LocalizationJsonEntry
from nsp_runtime.pipeline.run_record import RunRecord
from nsp_runtime.structure.writers.archive import ArchiveSummary
from nsp_runtime.structure.writers.json import StructureJsonEntry
from nsp_runtime.task_registry import TASK_SPECS

SCHEMA_DIRECTORY = Path(__file__).parents[2] / "docs" / "schemas"
_DIALECT = "https://json-schema.org/draft/2020-12/schema"


def generate_schemas() -> dict[str, str]:
    """Return the content of each schema file, by file name."""
    schemas = {
        "structure": msgspec.json.schema(list[StructureJsonEntry]),
        "localization": msgspec.json.schema(list[LocalizationJsonEntry]),
        "summary": msgspec.json.schema(ArchiveSummary),
        "run": _generate_run_schema(),
    }
    return {
        f"{name}.schema.json": json.dumps(
            {"$schema": _DIALECT, "title": f"{name}.json", **schema}, indent=2
        )
        + "\n"
        for name, schema in schemas.items()
    }


def _generate_run_schema() -> dict[str, Any]:
    """`RunRecord.to_json` writes the items of `tasks` as top-level keys."""
    schema = msgspec.json.schema(RunRecord)
    record = schema["$defs"][RunRecord.__name__]
    section = record["properties"].pop("tasks")["additionalProperties"]
    record["required"].remove("tasks")
    for task in TASK_SPECS:
        description = f"The settings and checksums of the {task} task, if it ran."
        record["properties"][task] = {"description": description, **section}
    record["additionalProperties"] = False
    return schema


if __name__ == "__main__":
    for file_name, content in generate_schemas().items():
        (SCHEMA_DIRECTORY / file_name).write_text(content, encoding="utf-8")
