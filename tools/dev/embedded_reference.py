"""Rebuild the bundled reference from the merged table that its README describes.

python tools/dev/embedded_reference.py reference.tsv.gz
"""

import sys
from collections import defaultdict
from pathlib import Path

from nsp_runtime.io.tables import read_rows
from nsp_runtime.localization.labels import EXPERIMENTAL, Domain
from nsp_runtime.localization.reference.database import (
    BUNDLED_REFERENCE_DIRECTORY,
    ReferenceEntry,
    write_reference,
)
from nsp_runtime.localization.reference.labeled_proteins import (
    LabeledProtein,
    read_labeled_table,
)


def main(table_path: Path) -> None:
    evidence = {line: row["evidence"] for line, row in read_rows(table_path)}
    entries: dict[Domain, list[ReferenceEntry]] = defaultdict(list)
    for item in read_labeled_table(table_path, None):
        if not isinstance(item, LabeledProtein):
            print(item, file=sys.stderr)
        elif "unspecified" in evidence[item.line]:
            entries[item.domain].append(item.entry)
        else:
            entries[item.domain].append(item.entry._replace(evidence=EXPERIMENTAL))
    write_reference(BUNDLED_REFERENCE_DIRECTORY, "embedded", entries)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
