"""NetSurfP-3.0's published inference procedure, as the baseline for throughput.

It runs fair-esm's ESM-1b in float32, including the language-model head, at batch size
1, followed by the 60M-parameter structure head with autograd enabled. The weights are
random, because the published ones require a license; the computation is the same.
"""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import esm
import torch

from nsp_runtime import Protein, StructurePrediction
from nsp_runtime.runtime.device import ExecutionContext
from nsp_runtime.structure.head import StructureHead, decode_outputs
from nsp_runtime.structure.writers.tsv import StructureTsvWriter
from nsp_runtime.tasks.residue_head.config import HEAD_PRESETS
from nsp_runtime.tasks.writer import RunMetadata, open_writer

_ESM1B = Namespace(
    arch="roberta_large",
    layers=33,
    embed_dim=1280,
    ffn_embed_dim=5120,
    attention_heads=20,
    max_positions=1024,
    token_dropout=True,
    emb_layer_norm_before=True,
)
_WINDOW_LENGTH = 1024
_STRIDE = 824


class NetsurfpBaseline:
    def __init__(self, device: torch.device) -> None:
        alphabet = esm.Alphabet.from_architecture("ESM-1b")
        self._convert_batch = alphabet.get_batch_converter()
        self._encoder = esm.ProteinBertModel(_ESM1B, alphabet).to(device).eval()
        head = StructureHead(HEAD_PRESETS["paper"], _ESM1B.embed_dim)
        self._head = head.to(device).eval()
        self._device = device

    def predict_structure(self, protein: Protein) -> StructurePrediction:
        _, _, tokens = self._convert_batch([("", protein.sequence.replace("J", "X"))])
        token_count = tokens.shape[1]
        stride = _STRIDE if token_count > _WINDOW_LENGTH else _WINDOW_LENGTH
        embedding = torch.empty(token_count, _ESM1B.embed_dim, device=self._device)
        with torch.no_grad():
            for start in range(0, token_count, stride):
                window = slice(start, start + _WINDOW_LENGTH)
                outputs = self._encoder(
                    tokens[:, window].to(self._device), repr_layers=[_ESM1B.layers]
                )
                embedding[window] = outputs["representations"][_ESM1B.layers][0]
        values = decode_outputs(self._head([embedding[1:-1]]))
        return StructurePrediction.from_values(protein, values.detach().cpu().numpy())


def time_baseline(proteins: Sequence[Protein], context: ExecutionContext) -> float:
    """Return the seconds to predict `proteins` and write TSV files, without loading."""
    torch.set_num_threads(context.thread_count)
    baseline = NetsurfpBaseline(context.device)
    baseline.predict_structure(Protein("warmup", "", "A" * 50))
    with TemporaryDirectory() as directory:
        start = perf_counter()
        paths = [Path(directory, name) for name in ("residues.tsv", "proteins.tsv")]
        with open_writer(StructureTsvWriter, paths, RunMetadata("baseline")) as writer:
            for protein in proteins:
                writer.write(baseline.predict_structure(protein))
        return perf_counter() - start
