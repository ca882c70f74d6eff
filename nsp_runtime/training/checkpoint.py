"""The training state after the last completed epoch, from which a run resumes."""

import json
from collections import defaultdict
from copy import deepcopy
from pathlib import Path

from safetensors import safe_open
from torch import Tensor, nn
from torch.optim import Optimizer
from torch.optim.swa_utils import AveragedModel, get_swa_avg_fn

from nsp_runtime.training.embedding_store import write_tensors


class TrainingCheckpoint[Network: nn.Module]:
    def __init__(
        self, network: Network, optimizer: Optimizer, path: Path | None
    ) -> None:
        """With no `path`, the state is kept in memory only."""
        self._optimizer, self._path = optimizer, path
        # Batch norm statistics are averaged too: those of the last batches are noisy.
        # The default function for GPUs fails on the batch norms' integer counters.
        self.average = AveragedModel(network, avg_fn=get_swa_avg_fn(), use_buffers=True)
        self.best = deepcopy(network)
        """The weights of the epoch with the lowest validation loss."""
        self._modules: dict[str, nn.Module] = {
            "head": network,
            "average": self.average,
            "best": self.best,
        }
        self.losses: list[float] = []
        if path and path.exists():
            self._load_state(path)

    @property
    def epochs_since_best(self) -> int:
        return self.losses[::-1].index(min(self.losses)) if self.losses else 0

    def save_state(self) -> None:
        if self._path is None:
            return
        groups = {name: module.state_dict() for name, module in self._modules.items()}
        groups |= self._optimizer.state_dict()["state"]
        tensors = {
            f"{group}/{name}": tensor.cpu()
            for group, members in groups.items()
            for name, tensor in members.items()
        }
        write_tensors(self._path, tensors, {"losses": json.dumps(self.losses)})

    def _load_state(self, path: Path) -> None:
        groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
        with safe_open(path, "pt", backend="pread") as file:
            self.losses = json.loads(file.metadata()["losses"])
            for key in file.keys():  # noqa: SIM118 (not a dict)
                group, name = key.split("/")
                groups[group][name] = file.get_tensor(key)
        for name, module in self._modules.items():
            module.load_state_dict(groups.pop(name))
        moments = {int(parameter): state for parameter, state in groups.items()}
        self._optimizer.load_state_dict(
            self._optimizer.state_dict() | {"state": moments}
        )
