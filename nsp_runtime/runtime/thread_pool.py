"""Worker threads that each run torch kernels with one intra-op thread.

This scales better than parallelizing each kernel, and makes results bitwise
independent of the thread count. The exception is `use_idle_cores`, for kernels whose
arithmetic is exact.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from typing import Self

import torch

_CACHED_KERNELS_PER_WORKER = 48
_PENDING_TASKS_PER_WORKER = 4
# OpenMP keeps the threads of each worker's team until the worker exits.
_MAX_INTRAOP_THREAD_COUNT = 8


class _ThreadState(threading.local):
    pool: "WorkerPool | None" = None
    """The pool whose task this thread is running."""


_thread_state = _ThreadState()


class WorkerPool:
    def __init__(
        self,
        worker_count: int,
        task_context: Callable[[], AbstractContextManager[object]] = nullcontext,
    ) -> None:
        """Each task runs inside the context manager that `task_context` returns."""
        self._added_variables = _limit_kernel_caches(worker_count)
        self._max_pending_count = _PENDING_TASKS_PER_WORKER * worker_count
        self._task_context = task_context
        self._worker_count = worker_count
        self._unfinished_task_ids: set[object] = set()
        self._executor = ThreadPoolExecutor(
            worker_count, initializer=_disable_intraop_threads
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Cancel pending tasks, wait for running ones and restore the environment."""
        self._executor.shutdown(cancel_futures=True)
        while self._added_variables:
            os.environ.pop(self._added_variables.pop(), None)

    def submit[Result](self, function: Callable[[], Result]) -> Future[Result]:
        task_id = object()
        self._unfinished_task_ids.add(task_id)
        future = self._executor.submit(self._run_task, function)
        future.add_done_callback(lambda _: self._unfinished_task_ids.remove(task_id))
        return future

    def get_cores_per_task(self) -> int:
        """Return the number of workers per running or queued task, at least 1."""
        return max(self._worker_count // max(len(self._unfinished_task_ids), 1), 1)

    def map[Item, Result](
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[Result]:
        """Yield results in order, consuming a bounded number of `items` in advance.

        `Executor.map` has a `buffersize` only from Python 3.14, and fills it before
        yielding the first result.
        """
        pending: deque[Future[Result]] = deque()
        try:
            for item in items:
                pending.append(self.submit(partial(function, item)))
                while pending and (
                    len(pending) > self._max_pending_count or pending[0].done()
                ):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:  # The pool can outlive an iteration that fails or is closed early.
            for future in pending:
                future.cancel()

    def map_from_task[Item, Result](
        self, function: Callable[[Item], Result], items: Sequence[Item]
    ) -> list[Result]:
        """Like `map`, but a task of this pool can call it without a deadlock.

        The caller processes the items that no worker has started, last item first.
        """
        futures = [self.submit(partial(function, item)) for item in items]
        try:
            results = [
                function(item) if future.cancel() else future.result()
                for item, future in zip(items[::-1], futures[::-1], strict=True)
            ]
        finally:
            for future in futures:
                future.cancel()
        return results[::-1]

    def _run_task[Result](self, function: Callable[[], Result]) -> Result:
        _thread_state.pool = self
        try:
            with self._task_context():
                return function()
        finally:
            _thread_state.pool = None


@contextmanager
def use_idle_cores() -> Iterator[None]:
    """Inside a task, run the block's kernels on the task's share of the pool's cores.

    Only for kernels whose result does not depend on the number of intra-op threads.
    """
    pool = _thread_state.pool
    if pool is None or (core_count := pool.get_cores_per_task()) == 1:
        yield
        return
    torch.set_num_threads(min(core_count, _MAX_INTRAOP_THREAD_COUNT))
    try:
        yield
    finally:
        torch.set_num_threads(1)


@contextmanager
def run_single_threaded() -> Iterator[None]:
    """Set torch's intra-op thread count to 1 inside the block, then restore it.

    Otherwise each small kernel in the calling thread would start one OpenMP thread
    per host CPU, and these would spin on the workers' cores.
    """
    previous_thread_count = _disable_intraop_threads()
    try:
        yield
    finally:
        torch.set_num_threads(previous_thread_count)


def iterate_single_threaded[Result](results: Iterator[Result]) -> Iterator[Result]:
    """Advance `results` with torch's intra-op thread count set to 1.

    The caller's thread count is restored before each item is yielded.
    """
    while True:
        with run_single_threaded():
            try:
                result = next(results)
            except StopIteration:
                return
        yield result


def _disable_intraop_threads() -> int:
    """Set this thread's intra-op thread count to 1, and return the previous count."""
    # Read first: a thread's first torch call initializes its count from the value that
    # any thread set last, which would overwrite an earlier set_num_threads.
    previous_thread_count = torch.get_num_threads()
    torch.set_num_threads(1)
    return previous_thread_count


def _limit_kernel_caches(worker_count: int) -> list[str]:
    """Set the cache capacities that are unset, and return their variable names.

    oneDNN and torch each cache 1,024 compiled kernels, one per tensor shape. Packed
    batches rarely repeat a shape, so full caches would waste hundreds of megabytes.
    Both libraries read their capacity from the environment on first use.
    """
    capacities = {
        "ONEDNN_PRIMITIVE_CACHE_CAPACITY": _CACHED_KERNELS_PER_WORKER * worker_count,
        "LRU_CACHE_CAPACITY": _CACHED_KERNELS_PER_WORKER,
    }
    unset_names = [name for name in capacities if name not in os.environ]
    os.environ.update({name: str(capacities[name]) for name in unset_names})
    return unset_names
