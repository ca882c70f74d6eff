"""Exceptions whose one-line message tells the user what to do."""

import re

_ALLOCATION_FAILURE = re.compile(
    "allocate memory|out of memory|bad_alloc|failed to map segment"
)
_GPU_ALLOCATION_FAILURE = re.compile(
    r"(CUDA|HIP)\b.*out of memory|CU(BLAS|DNN)_STATUS_\w*ALLOC"
)


class NspError(Exception):
    """Base class of all errors that nsp raises deliberately."""


class InputError(NspError, ValueError):
    """Invalid sequences, labels or arguments."""


class ModelError(NspError):
    """A model, encoder or reference that is missing, corrupt or incompatible."""


class ProgramError(NspError):
    """An external program that is missing or has failed."""


class GpuMemoryError(NspError):
    """A single sequence does not fit in the free GPU memory."""


def is_out_of_gpu_memory(error: BaseException) -> bool:
    """Detect a GPU allocation failure outside the batches that are bisected."""
    return bool(_GPU_ALLOCATION_FAILURE.search(str(error)))


def is_out_of_host_memory(error: BaseException) -> bool:
    """Detect a failure to allocate main memory.

    torch, oneDNN and the dynamic loader raise no specific exception type for it.
    """
    if isinstance(error, NspError) or is_out_of_gpu_memory(error):
        return False
    return isinstance(error, MemoryError) or bool(
        _ALLOCATION_FAILURE.search(str(error))
    )
