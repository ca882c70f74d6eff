"""A small random checkpoint in the layout of NetSurfP-3.0's nsp3.pth.

python -m tests.oracles.small_netsurfp nsp3.pth
"""

import sys

import numpy as np
import torch
from torch import nn

from tests.oracles import fair_esm

HIDDEN_SIZE = 80
OUTPUT_SIZES = {"ss8": 8, "ss3": 3, "disorder": 2, "rsa": 1, "phi": 2, "psi": 2}


class NetsurfpOracle(nn.Module):
    """NetSurfP-3.0's architecture in fair-esm and torch.nn, with batch size 1."""

    def __init__(self):
        super().__init__()
        encoder = fair_esm.create_random_esm1b(hidden_size=HIDDEN_SIZE, head_count=20)
        self.embedding = nn.ModuleDict({"model": encoder})
        self.conv = nn.ModuleList(
            nn.Sequential(
                nn.Dropout(),
                nn.Conv1d(HIDDEN_SIZE, 3, size, padding=size // 2),
                nn.ReLU(),
            )
            for size in (129, 257)
        )
        self.batch_norm = nn.BatchNorm1d(HIDDEN_SIZE + 6)
        self.batch_norm(torch.randn(9, HIDDEN_SIZE + 6) * 3 + 1)
        self.lstm = nn.LSTM(HIDDEN_SIZE + 6, 10, num_layers=2, bidirectional=True)
        for name, output_size in OUTPUT_SIZES.items():
            self.add_module(name, nn.Sequential(nn.Linear(20, output_size)))
        self.eval()

    @torch.no_grad()
    def forward(self, sequence):
        channels = fair_esm.compute_embedding(self.embedding["model"], sequence, [3]).T
        features = torch.cat([channels, *(layer(channels) for layer in self.conv)]).T
        hidden_states = self.lstm(self.batch_norm(features))[0]
        q8, q3, disorder, rsa, phi, psi = (
            getattr(self, name)(hidden_states) for name in OUTPUT_SIZES
        )
        return {
            "q8_prob": q8.softmax(1),
            "q3_prob": q3.softmax(1),
            "disorder": disorder.softmax(1)[:, 1],
            "rsa": rsa.sigmoid()[:, 0],
            "phi": torch.atan2(phi[:, 0].tanh(), phi[:, 1].tanh()).rad2deg(),
            "psi": torch.atan2(psi[:, 0].tanh(), psi[:, 1].tanh()).rad2deg(),
        }


def save_checkpoint(state, path, **overrides):
    content = {
        "arch": "CNNbLSTM_ESM1b_Complete",
        "epoch": 7,
        "state_dict": state,
        "optimizer": torch.optim.Adam([torch.zeros(1)]).state_dict(),
        "monitor_best": np.float64(6.5),
        "config": {"name": "nsp3"},
    }
    torch.save(content | overrides, path)
    return path


if __name__ == "__main__":
    save_checkpoint(NetsurfpOracle().state_dict(), sys.argv[1])
