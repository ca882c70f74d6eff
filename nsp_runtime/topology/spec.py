"""The declaration of the topology task."""

from nsp_runtime.tasks.layouts import TmhmmLayout
from nsp_runtime.tasks.spec import FormatSpec, TaskSpec

TOPOLOGY_SPEC = TaskSpec(
    name="topology",
    factory_path="nsp_runtime.topology.task:TopologyTask",
    formats={
        "tmhmm": FormatSpec(
            ("topology.gff3",),
            "nsp_runtime.topology.writers:TmhmmWriter",
            (TmhmmLayout(signature=r"##gff-version 3.*\n# \S+ Length: "),),
        )
    },
)
