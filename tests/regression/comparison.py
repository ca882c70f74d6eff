"""Comparison of output files with stored ones, within the tolerance of `exact`.

Only the stored columns and keys are compared, so that appending others is allowed.
"""

import csv
import json
import math

# 1e-4, plus the rounding of the printed values.
_DEFAULT_TOLERANCE = 2e-4
_TOLERANCES = {"asa": 0.05, "phi": 0.1, "psi": 0.1, "bits": 0.11, "reliability": 1}
_COLUMNS_OF_HEADERLESS_FILES = {
    "go.tsv": "id term",
    "localization.lc3": "id reliability localization terms",
    "regions.gff3": "id source type start end score strand phase attributes",
    "structure.netsurfp.txt": "class aa id n rsa asa z helix strand coil",
}


def read_output(path):
    """Return a JSON file's content, or a table as a list of rows by column name."""
    if path.suffix == ".json":
        return json.loads(path.read_bytes())
    lines = [line for line in path.read_text().splitlines() if line and line[0] != "#"]
    column_names = _COLUMNS_OF_HEADERLESS_FILES.get(path.name, "").split() or None
    delimiter = "," if path.suffix == ".csv" else "\t"
    rows = csv.DictReader(
        lines, column_names, delimiter=delimiter, skipinitialspace=True
    )
    return [{name: _parse_field(row[name]) for name in row} for row in rows]


def find_differences(actual, expected, path=()):
    """Yield the location and both values of each difference."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        if list(actual)[: len(expected)] != list(expected):
            yield path, list(actual), list(expected)
        else:
            for key, value in expected.items():
                yield from find_differences(actual[key], value, (*path, key))
    elif isinstance(expected, list) and isinstance(actual, list):
        if len(actual) != len(expected):
            yield (*path, "length"), len(actual), len(expected)
        else:
            for index, value in enumerate(expected):
                yield from find_differences(actual[index], value, (*path, index))
    elif not _is_close(actual, expected, path):
        yield path, actual, expected


def _is_close(actual, expected, path):
    if path[-1] == "method":  # "nsp VERSION (MODEL)"
        return actual.split()[::2] == expected.split()[::2]
    if not all(type(value) in (int, float) for value in (actual, expected)):
        return actual == expected
    name = next(key for key in reversed(path) if isinstance(key, str))
    if name == "evalue":
        return math.isclose(actual, expected, rel_tol=0.1)
    return abs(actual - expected) <= _TOLERANCES.get(name, _DEFAULT_TOLERANCE)


def _parse_field(text):
    try:
        return float(text)
    except ValueError:
        return text
