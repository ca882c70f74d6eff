"""Time the three prediction tools in a running Galaxy, from submission to completion.

Run it in Galaxy's environment, which has BioBlend, with a user's GALAXY_API_KEY set:

    .venv-galaxy/bin/python tools/dev/time_tools.py URL ORGANISM FILE.fasta...
"""

import os
import sys
import time
from pathlib import Path

from bioblend.galaxy import GalaxyInstance  # type: ignore[import-not-found]

_POLL_INTERVAL_SECONDS = 0.5


def main(url: str, organism: str, *fasta_paths: str) -> None:
    galaxy = GalaxyInstance(url, os.environ["GALAXY_API_KEY"])
    history_id = galaxy.histories.create_history("nsp timings")["id"]
    for path in map(Path, fasta_paths):
        upload = galaxy.tools.upload_file(str(path), history_id, file_type="fasta")
        galaxy.jobs.wait_for_job(upload["jobs"][0]["id"])
        dataset = {"src": "hda", "id": upload["outputs"][0]["id"]}
        inputs = {"input": dataset, "organism": organism}
        for tool_id in ("nsp_structure", "nsp_localize", "nsp_annotate"):
            start_time = time.perf_counter()
            (job,) = galaxy.tools.run_tool(history_id, tool_id, inputs)["jobs"]
            galaxy.jobs.wait_for_job(job["id"], interval=_POLL_INTERVAL_SECONDS)
            seconds = time.perf_counter() - start_time
            print(f"{path.stem}, {tool_id}: {seconds:.1f} s", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
