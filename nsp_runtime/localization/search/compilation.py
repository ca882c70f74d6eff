"""Compilation of the search kernels with Numba, and their cache on disk."""

# mypy: allow-untyped-calls

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pickle import UnpicklingError
from typing import Any, cast

import numba
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.registry import cpu_target

_CACHE_ERRORS = (OSError, EOFError, UnpicklingError)


class _CpuSpecificFiles(CompileResultCacheImpl):
    """File names that differ between CPU models.

    Otherwise, cluster nodes that fill one cache concurrently can store their machine
    code under each other's keys.
    """

    def get_filename_base(self, fullname: str, abiflags: str) -> str:
        cpu_description = str(cpu_target.target_context.codegen().magic_tuple())
        digest = hashlib.sha256(cpu_description.encode()).hexdigest()
        return f"{super().get_filename_base(fullname, abiflags)}-{digest[:16]}"


class _OptionalCache(FunctionCache):
    """A cache for which a full disk or a truncated file is a miss, not an error."""

    _impl_class = _CpuSpecificFiles

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        with suppress(*_CACHE_ERRORS):
            return super().load_overload(signature, target_context)
        return None

    def save_overload(self, signature: Any, compile_result: Any) -> None:
        with suppress(*_CACHE_ERRORS):
            super().save_overload(signature, compile_result)


def compile_kernel[Function: Callable[..., object]](function: Function) -> Function:
    """Compile `function` on its first call, to machine code that releases the GIL.

    Numba invalidates cached code only when the file of `function` changes, so a kernel
    must receive the values of other modules as arguments.
    """
    kernel: Any = numba.njit(nogil=True)(function)
    with suppress(RuntimeError):  # No cache directory is writable.
        kernel._cache = _OptionalCache(function)
    return cast(Function, kernel)
