"""The CPUs and the memory that Galaxy, Slurm or a cgroup allocates to this process."""

import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

# The resident memory of the default model, and the increase per worker thread.
_MODEL_MEGABYTES = 1500
_THREAD_MEGABYTES = 250


def get_default_thread_count(filesystem_root: Path = Path("/")) -> int:
    """Return one thread per allocated CPU, or as many as the memory limit allows."""
    thread_count = get_allocated_cpu_count()
    megabytes = _get_memory_limit_megabytes(filesystem_root)
    if megabytes is None:
        return thread_count
    memory_thread_limit = (megabytes - _MODEL_MEGABYTES) // _THREAD_MEGABYTES
    return max(min(thread_count, memory_thread_limit), 1)


def get_allocated_cpu_count() -> int:
    return (
        _read_integer_variable("GALAXY_SLOTS")
        or _read_integer_variable("SLURM_CPUS_PER_TASK")
        or _count_usable_cpus()
    )


def _count_usable_cpus() -> int:
    """Return the CPU count within the CPU affinity and the cgroup's quota."""
    from joblib import cpu_count  # Slow to import, and not needed under a scheduler.

    return int(cpu_count())


def _get_memory_limit_megabytes(filesystem_root: Path) -> int | None:
    """Return the lowest memory limit, or None if there is none."""
    slurm_cpu_count = (
        _read_integer_variable("SLURM_CPUS_ON_NODE") or get_allocated_cpu_count()
    )
    limits = [
        _read_integer_variable("GALAXY_MEMORY_MB"),
        _read_integer_variable("SLURM_MEM_PER_NODE"),
        _read_integer_variable("SLURM_MEM_PER_CPU") * slurm_cpu_count,
    ]
    for path in _iter_cgroup_limit_files(filesystem_root):
        limits.append(_read_integer_file(path) // 2**20)
    return min(filter(None, limits), default=None)


def _iter_cgroup_limit_files(filesystem_root: Path) -> Iterator[Path]:
    """Yield the memory limit files of this process's cgroup and its ancestors.

    Slurm sets the limit on an ancestor, and a container mounts its cgroup as the root.
    """
    mount_point = filesystem_root / "sys/fs/cgroup"
    for line in _read_optional_file(filesystem_root / "proc/self/cgroup").splitlines():
        _, controllers, cgroup_name = line.split(":", 2)
        if not controllers:  # cgroup v2
            hierarchy, file_name = mount_point, "memory.max"
        elif "memory" in controllers.split(","):  # cgroup v1
            hierarchy, file_name = mount_point / "memory", "memory.limit_in_bytes"
        else:
            continue
        cgroup = PurePosixPath(cgroup_name.lstrip("/"))
        for directory in (cgroup, *cgroup.parents):
            yield hierarchy / directory / file_name


def _read_integer_variable(name: str) -> int:
    return _parse_integer(os.environ.get(name, ""))


def _read_integer_file(path: Path) -> int:
    return _parse_integer(_read_optional_file(path).strip())


def _parse_integer(text: str) -> int:
    """Return 0, which means no limit, for other text, such as cgroup v2's "max"."""
    return int(text) if text.isdecimal() else 0


def _read_optional_file(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes())
    except OSError:
        return ""
