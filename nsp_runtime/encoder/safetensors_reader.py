"""Reading the tensors of a safetensors file from several threads at once."""

import os
import weakref
from pathlib import Path

import msgspec
import numpy as np
import torch
from safetensors import safe_open

from nsp_runtime.encoder.config_file import REINSTALL_ADVICE
from nsp_runtime.errors import ModelError

_HEADER_LENGTH_SIZE = 8
_DTYPES = {
    "F64": torch.float64,
    "F32": torch.float32,
    "F16": torch.float16,
    "BF16": torch.bfloat16,
}


class SafetensorsReader:
    """Validates a file with `safe_open`, but reads its tensors without the GIL.

    `safe_open` either holds the GIL while it reads, or maps the file, whose pages then
    count toward the resident memory in addition to the converted weights.
    """

    def __init__(self, path: Path) -> None:
        with safe_open(path, "pt", backend="pread") as file:
            self.names: list[str] = file.keys()
        self._path = path
        self._descriptor = os.open(path, os.O_RDONLY)
        weakref.finalize(self, os.close, self._descriptor)
        header_size = int.from_bytes(self._read_bytes(0, _HEADER_LENGTH_SIZE), "little")
        header = self._read_bytes(_HEADER_LENGTH_SIZE, header_size)
        self._entries = msgspec.json.decode(header.data)
        self._data_offset = _HEADER_LENGTH_SIZE + header_size

    def read_tensor(self, name: str) -> torch.Tensor:
        """Return a copy of a floating-point tensor."""
        entry = self._entries[name]
        if entry["dtype"] not in _DTYPES:
            raise ModelError(
                f"tensor {name} in {self._path} has dtype {entry['dtype']}; expected "
                f"one of: {', '.join(_DTYPES)}"
            )
        start, end = entry["data_offsets"]
        content = self._read_bytes(self._data_offset + start, end - start)
        values = torch.from_numpy(content).view(_DTYPES[entry["dtype"]])
        return values.reshape(entry["shape"])

    def _read_bytes(self, offset: int, size: int) -> np.ndarray:
        # NumPy requests huge pages for large arrays, which saves most page faults.
        content = np.empty(size, np.uint8)
        if os.preadv(self._descriptor, [content.data], offset) != size:
            raise ModelError(f"{self._path} is truncated; {REINSTALL_ADVICE}")
        return content
