"""The resources that a `Predictor` loads on first use and keeps until it is closed."""

from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from threading import RLock
from typing import Any

from nsp_runtime.errors import InputError
from nsp_runtime.models.directory import ModelDirectory
from nsp_runtime.runtime.config import RuntimeConfig
from nsp_runtime.runtime.device import ExecutionContext
from nsp_runtime.runtime.thread_pool import WorkerPool


class Resources:
    """Lazy access, so that a run pays only for what its tasks use."""

    def __init__(self, model: str | Path, config: RuntimeConfig) -> None:
        self._model, self._config = model, config
        self._loaded: dict[Hashable, Any] = {}
        self._lock = RLock()
        self._exit_stack, self._worker_stack = ExitStack(), ExitStack()
        self._is_closed = False

    @cached_property
    def model(self) -> ModelDirectory:
        return ModelDirectory.from_name_or_path(self._model)

    @cached_property
    def device_context(self) -> ExecutionContext:
        """Where the encoder and the neural heads run. The first access probes CUDA."""
        return ExecutionContext.from_config(self._config)

    @cached_property
    def cpu_context(self) -> ExecutionContext:
        return ExecutionContext.from_config(replace(self._config, device="cpu"))

    @property
    def device_workers(self) -> WorkerPool:
        """The same pool as `cpu_workers` unless the device is a GPU."""
        return self._get_workers(self.device_context)

    @property
    def cpu_workers(self) -> WorkerPool:
        return self._get_workers(self.cpu_context)

    def load_once[Value](self, key: Hashable, load: Callable[[], Value]) -> Value:
        """Return the value for `key`, calling `load` only on the first request."""
        with self._lock:
            self.check_open()
            if key not in self._loaded:
                self._loaded[key] = load()
            value: Value = self._loaded[key]
            return value

    def open_once[Value](
        self, key: Hashable, open_: Callable[[], AbstractContextManager[Value]]
    ) -> Value:
        """Like `load_once`, for a context manager that `close` must exit."""
        return self.load_once(key, lambda: self._exit_stack.enter_context(open_()))

    def check_open(self) -> None:
        if self._is_closed:
            raise InputError(
                "the Predictor is closed; consume its results inside the `with` block"
            )

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._loaded.clear()
        with self._exit_stack:  # Exits last, because running work may use its files.
            self._worker_stack.close()

    def _get_workers(self, context: ExecutionContext) -> WorkerPool:
        return self.load_once(
            ("workers", context.device),
            lambda: self._worker_stack.enter_context(context.create_worker_pool()),
        )
