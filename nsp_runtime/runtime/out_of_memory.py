"""Recovery from GPU out-of-memory errors by batch bisection."""

from collections.abc import Callable, Sequence

import torch

from nsp_runtime.errors import GpuMemoryError


def run_with_oom_bisection[Item, Result](
    process_batch: Callable[[Sequence[Item]], list[Result]], batch: Sequence[Item]
) -> list[Result]:
    """Return `process_batch(batch)`, bisecting `batch` recursively until it fits."""
    try:
        return process_batch(batch)
    except torch.OutOfMemoryError as error:
        if len(batch) == 1:
            raise GpuMemoryError(
                "the GPU is out of memory at batch size 1; free GPU memory, or use "
                "device 'cpu'"
            ) from error
    # Retry outside the handler: its traceback references the failed attempt's tensors.
    middle = len(batch) // 2
    first_results = run_with_oom_bisection(process_batch, batch[:middle])
    return first_results + run_with_oom_bisection(process_batch, batch[middle:])
