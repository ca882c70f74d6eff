"""The thread count under scheduler variables and cgroup limits."""

import pytest

from nsp_runtime.runtime.config import RuntimeConfig
from nsp_runtime.runtime.device import ExecutionContext
from nsp_runtime.runtime.resources import get_default_thread_count

# 1,500 MB for the model and 250 MB for each of 10 threads.
TEN_THREAD_BYTES = 4000 * 2**20
CGROUP_V1_UNLIMITED = 9223372036854771712


@pytest.fixture(autouse=True)
def allocate_32_cpus(monkeypatch):
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "32")
    for name in (
        "GALAXY_SLOTS",
        "GALAXY_MEMORY_MB",
        "SLURM_CPUS_ON_NODE",
        "SLURM_MEM_PER_NODE",
        "SLURM_MEM_PER_CPU",
    ):
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({}, 32),
        ({"GALAXY_SLOTS": "7"}, 7),
        ({"GALAXY_SLOTS": ""}, 32),
        ({"GALAXY_MEMORY_MB": "4000"}, 10),
        ({"GALAXY_MEMORY_MB": "500"}, 1),
        ({"SLURM_MEM_PER_NODE": "4000"}, 10),
        ({"SLURM_MEM_PER_NODE": "0"}, 32),
        ({"SLURM_MEM_PER_CPU": "125"}, 10),
        ({"SLURM_MEM_PER_CPU": "100", "SLURM_CPUS_ON_NODE": "40"}, 10),
        ({"GALAXY_MEMORY_MB": "8000", "SLURM_MEM_PER_NODE": "4000"}, 10),
    ],
)
def test_scheduler_variables_limit_threads(variables, expected, monkeypatch, tmp_path):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert get_default_thread_count(tmp_path) == expected


@pytest.mark.parametrize(
    ("membership", "limit_files", "expected"),
    [
        ("0::/", {"memory.max": TEN_THREAD_BYTES}, 10),
        ("0::/", {"memory.max": "max"}, 32),
        (
            "0::/job/step",
            {"job/step/memory.max": "max", "job/memory.max": TEN_THREAD_BYTES},
            10,
        ),
        ("0::/job", {"other/memory.max": TEN_THREAD_BYTES}, 32),
        (
            "5:cpu,cpuacct:/\n4:memory:/job",
            {"memory/job/memory.limit_in_bytes": TEN_THREAD_BYTES},
            10,
        ),
        ("4:memory:/docker/id", {"memory/memory.limit_in_bytes": TEN_THREAD_BYTES}, 10),
        ("4:memory:/", {"memory/memory.limit_in_bytes": CGROUP_V1_UNLIMITED}, 32),
    ],
)
def test_cgroup_memory_limits_threads(membership, limit_files, expected, tmp_path):
    files = {f"sys/fs/cgroup/{name}": limit for name, limit in limit_files.items()}
    for name, content in (files | {"proc/self/cgroup": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    assert get_default_thread_count(tmp_path) == expected


@pytest.mark.parametrize(("threads", "expected"), [(None, 1), (64, 64)])
def test_memory_limits_only_default_thread_count(threads, expected, monkeypatch):
    monkeypatch.setenv("GALAXY_MEMORY_MB", "1000")
    context = ExecutionContext.from_config(RuntimeConfig("cpu", threads=threads))
    assert context.thread_count == expected
