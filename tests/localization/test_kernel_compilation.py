"""The kernels' cache on disk, which must never make a run fail."""

import runpy

import numba
import pytest

KERNEL_SOURCE = """
from nsp_runtime.localization.search.compilation import compile_kernel

@compile_kernel
def add_one(value):
    return value + 1
"""


@pytest.fixture
def load_kernel(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "user_cache"))
    path = tmp_path / "kernel.py"
    path.write_text(KERNEL_SOURCE)
    return lambda: runpy.run_path(str(path), run_name=__name__)["add_one"]


def test_second_load_uses_cache(load_kernel):
    first_kernel, second_kernel = load_kernel(), load_kernel()
    assert first_kernel(1) == second_kernel(1) == 2
    assert (
        first_kernel.stats.cache_hits.total(),
        len(second_kernel.stats.cache_hits),
    ) == (0, 1)


def test_kernel_runs_without_writable_directory(load_kernel, tmp_path):
    (tmp_path / "__pycache__").touch()
    (tmp_path / "user_cache").touch()
    kernel = load_kernel()
    assert kernel(1) == 2
    assert kernel.stats.cache_path is None


def test_kernel_runs_if_cache_write_fails(load_kernel, tmp_path):
    kernel = load_kernel()
    (tmp_path / "__pycache__").rmdir()
    (tmp_path / "__pycache__").touch()
    assert kernel(1) == 2


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize("size", [0, 10])
def test_truncated_cache_file_is_ignored(load_kernel, tmp_path, pattern, size):
    load_kernel()(1)
    (path,) = tmp_path.rglob(pattern)
    path.write_bytes(path.read_bytes()[:size])
    assert load_kernel()(1) == 2
