"""A temporary override of torch's reduced-precision settings for float32 operations.

Depending on process-wide settings, torch computes float32 matrix products,
convolutions and RNNs in TF32 on a GPU, and in TF32 or bfloat16 on a CPU.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Lock
from typing import Any

import torch

_FULL_PRECISIONS = ("ieee", "none")
_backends: Any = torch.backends
# Per device type: the settings that others inherit from, outermost first, and the
# settings of the operations.
_PARENT_SETTINGS = {"cpu": [_backends], "cuda": [_backends, _backends.cudnn]}
_OPERATION_SETTINGS = {
    "cpu": [_backends.mkldnn.matmul, _backends.mkldnn.conv, _backends.mkldnn.rnn],
    "cuda": [_backends.cuda.matmul, _backends.cudnn.conv, _backends.cudnn.rnn],
}

_lock = Lock()
_restore_callbacks = ExitStack()
_active_block_count = 0


@contextmanager
def enforce_ieee_float32(device_type: str) -> Iterator[None]:
    """Compute float32 operations on `device_type` in IEEE float32 inside the block.

    Blocks may overlap across threads. The last one to exit restores the settings.
    """
    global _active_block_count
    with _lock:
        _override_settings(device_type)
        _active_block_count += 1
    try:
        yield
    finally:
        with _lock:
            _active_block_count -= 1
            if not _active_block_count:
                _restore_callbacks.close()


def _override_settings(device_type: str) -> None:
    operations = _OPERATION_SETTINGS[device_type]
    if all(setting.fp32_precision in _FULL_PRECISIONS for setting in operations):
        return
    # Reading a setting returns the inherited value, and writing that back would end
    # the inheritance. With the parents overridden first, a setting that still differs
    # was set explicitly, and can be restored exactly.
    for setting in _PARENT_SETTINGS[device_type] + operations:
        if (precision := setting.fp32_precision) != "ieee":
            _restore_callbacks.callback(setattr, setting, "fp32_precision", precision)
            setting.fp32_precision = "ieee"
