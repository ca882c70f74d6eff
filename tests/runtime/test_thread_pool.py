"""The worker pool, and the process state that it restores."""

import os
import threading
from itertools import count

import pytest
import torch

from nsp_runtime.runtime.thread_pool import (
    WorkerPool,
    iterate_single_threaded,
    use_idle_cores,
)


@pytest.fixture
def three_intraop_threads():
    previous_thread_count = torch.get_num_threads()
    torch.set_num_threads(3)
    yield
    torch.set_num_threads(previous_thread_count)


def test_map_preserves_order():
    with WorkerPool(3) as workers:
        assert list(workers.map(str, range(100))) == list(map(str, range(100)))


def test_map_consumes_bounded_prefix_of_input():
    items = count()
    with WorkerPool(2) as workers:
        next(workers.map(str, items))
    assert next(items) <= 9


def test_failed_map_cancels_pending_tasks():
    can_run, processed = threading.Event(), []

    def fail_after_two_items():
        yield from (1, 2)
        raise KeyError

    with WorkerPool(1) as workers:
        workers.submit(can_run.wait)
        with pytest.raises(KeyError):
            list(workers.map(processed.append, fail_after_two_items()))
        can_run.set()
        workers.submit(lambda: processed.append(3)).result()
    assert processed == [3]


def test_map_propagates_exceptions():
    with WorkerPool(2) as workers, pytest.raises(ValueError, match="'x'"):
        list(workers.map(int, ["1", "x"]))


@pytest.mark.usefixtures("three_intraop_threads")
def test_workers_use_one_intraop_thread():
    with WorkerPool(1) as workers:
        assert workers.submit(torch.get_num_threads).result() == 1


def test_environment_is_restored_on_exit(monkeypatch):
    monkeypatch.delenv("LRU_CACHE_CAPACITY", raising=False)
    monkeypatch.setenv("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "7")
    expected = dict(os.environ)
    with WorkerPool(2):
        assert dict(os.environ) == expected | {"LRU_CACHE_CAPACITY": "48"}
    assert dict(os.environ) == expected


@pytest.mark.usefixtures("three_intraop_threads")
def test_caller_thread_count_is_restored_between_items():
    producer_counts = iterate_single_threaded(torch.get_num_threads() for _ in range(2))
    observed = [(inside, torch.get_num_threads()) for inside in producer_counts]
    assert observed == [(1, 3), (1, 3)]


def test_none_does_not_end_iteration():
    assert list(iterate_single_threaded(iter([1, None, 2]))) == [1, None, 2]


def get_intraop_thread_counts():
    """Return torch's thread count inside `use_idle_cores`, and after it."""
    with use_idle_cores():
        inner_count = torch.get_num_threads()
    return inner_count, torch.get_num_threads()


@pytest.mark.parametrize(
    ("worker_count", "other_task_count", "expected"),
    [(1, 0, 1), (4, 0, 4), (4, 1, 2), (4, 2, 1), (32, 0, 8)],
)
def test_task_uses_its_share_of_idle_cores(worker_count, other_task_count, expected):
    can_finish = threading.Event()
    with WorkerPool(worker_count) as workers:
        for _ in range(other_task_count):
            workers.submit(can_finish.wait)
        thread_counts = workers.submit(get_intraop_thread_counts).result()
        can_finish.set()
    assert thread_counts == (expected, 1)


def test_idle_cores_are_not_used_outside_a_task(three_intraop_threads):
    assert get_intraop_thread_counts() == (3, 3)


@pytest.mark.parametrize("worker_count", [1, 3])
def test_map_from_task_preserves_order(worker_count):
    with WorkerPool(worker_count) as workers:
        future = workers.submit(lambda: workers.map_from_task(str, range(50)))
        assert future.result(timeout=60) == list(map(str, range(50)))


def test_map_from_task_runs_items_concurrently():
    barrier = threading.Barrier(3, timeout=60)
    with WorkerPool(3) as workers:
        future = workers.submit(
            lambda: workers.map_from_task(lambda _: barrier.wait(), range(3))
        )
        assert sorted(future.result()) == [0, 1, 2]


def test_map_from_task_propagates_exceptions():
    with WorkerPool(2) as workers, pytest.raises(ValueError, match="'x'"):
        workers.submit(lambda: workers.map_from_task(int, "1x3")).result()
