"""Conversion of a stream of sequences of any length to a stream of embeddings."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice, tee

from torch import Tensor

from nsp_runtime.encoder.base import Encoder
from nsp_runtime.encoder.tokenizer import SPECIAL_TOKEN_COUNT
from nsp_runtime.encoder.windows import join_windows, split_into_windows
from nsp_runtime.runtime.batching import batch_by_total_size
from nsp_runtime.runtime.out_of_memory import run_with_oom_bisection
from nsp_runtime.runtime.thread_pool import WorkerPool


def embed_sequences(
    encoder: Encoder, sequences: Iterable[str], workers: WorkerPool
) -> Iterator[Tensor]:
    """Yield one (residues, encoder.output_size) tensor per sequence, in input order."""
    windows_to_encode, windows_to_join = tee(map(split_into_windows, sequences))
    batches = batch_by_total_size(
        chain.from_iterable(windows_to_encode),
        size=lambda window: len(window) + SPECIAL_TOKEN_COUNT,
        budget=encoder.token_budget,
    )
    window_embeddings = chain.from_iterable(
        workers.map(partial(run_with_oom_bisection, encoder.encode_batch), batches)
    )
    for windows in windows_to_join:
        yield join_windows(list(islice(window_embeddings, len(windows))))
