"""One run: the proteins of one input, through the cache, the encoder and the tasks."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import islice, tee
from typing import Any, NamedTuple

from nsp_runtime.encoder.loading import get_encoder_fingerprint
from nsp_runtime.pipeline.cache import CacheConfig, ResultCache, compute_cache_key
from nsp_runtime.pipeline.embedding_source import (
    EmbeddingSource,
    select_layers,
    unite_layers,
)
from nsp_runtime.pipeline.result_store import Entries, ResultStore
from nsp_runtime.runtime.batching import batch_by_total_size
from nsp_runtime.runtime.progress import Progress, StageTimer
from nsp_runtime.sequences.database import Occurrence, SequenceDatabase
from nsp_runtime.sequences.records import Protein
from nsp_runtime.tasks.base import Batch, Futures, Results, Task
from nsp_runtime.tasks.resources import Resources

# Enough queued work that one slow protein does not idle the other workers.
_PENDING_RESIDUES_PER_THREAD = 8192
_MIN_PENDING_BATCH_COUNT = 2


class _PendingBatch(NamedTuple):
    proteins: Sequence[Protein]
    futures: dict[str, Futures[Any]]
    """Keyed by task name."""

    def is_done(self) -> bool:
        return all(
            future.done() for futures in self.futures.values() for future in futures
        )

    def collect_outputs(self) -> list[dict[str, Any]]:
        """Wait for all tasks, and return each protein's outputs by task name."""
        outputs: list[dict[str, Any]] = [{} for _ in self.proteins]
        for task_name, futures in self.futures.items():
            for future in futures:
                for index, output in future.result().items():
                    outputs[index][task_name] = output
        return outputs


class Run:
    """Created by `Predictor.create_run`. Nothing is loaded until it is iterated."""

    def __init__(
        self,
        tasks: Sequence[Task[Any, Any]],
        database: SequenceDatabase,
        resources: Resources,
        embedding_source: EmbeddingSource,
        cache_config: CacheConfig | None,
    ) -> None:
        """`tasks` lists every upstream task before the tasks that depend on it."""
        self.tasks, self.database = tasks, database
        self.layers = unite_layers(task.layers for task in tasks)
        self.model = resources.model if self.layers else None
        self.context = (
            resources.device_context if self.layers else resources.cpu_context
        )
        self.fingerprints = {
            task.name: task.get_fingerprint() | task.get_input_checksums()
            for task in tasks
        }
        for task in tasks:
            task.prepare_input(database)
        self.timer = StageTimer()
        self.cached_sequence_count = self.cached_residue_count = 0
        self._resources, self._embedding_source = resources, embedding_source
        self._cache_config = cache_config
        self._settings = {task.name: self._get_settings(task) for task in tasks}

    def is_upstream(self, task: Task[Any, Any]) -> bool:
        return any(task.name in other.upstream_task_names for other in self.tasks)

    def iter_results(self, progress: bool) -> Generator[Results]:
        """Yield every protein's results, in input order."""
        with ExitStack() as stack:
            store, cache = stack.enter_context(closing(ResultStore())), None
            if self._cache_config:
                cache = stack.enter_context(closing(ResultCache(self._cache_config)))
                self._load_cached_results(cache, store)
            uncached_proteins = (
                occurrence.protein
                for occurrence in self._iter_first_occurrences()
                if occurrence.digest not in store
            )
            outputs = stack.enter_context(
                closing(self._compute_outputs(uncached_proteins, progress))
            )
            for protein, digest, _, is_last in self.database.iter_occurrences():
                self._resources.check_open()
                if digest in store:
                    yield self._deserialize_entries(protein, store[digest])
                    continue
                entries, results = self._serialize_outputs(protein, next(outputs))
                if not is_last:
                    store[digest] = entries
                if cache:
                    keys = self._compute_keys(protein)
                    for task_name, entry in entries.items():
                        cache.put_entry(keys[task_name], entry)
                yield results

    def _compute_outputs(
        self, proteins: Iterable[Protein], progress: bool
    ) -> Generator[dict[str, Any]]:
        """Yield the tasks' outputs for each of `proteins`, loading on the first one.

        The tasks of one batch run on the workers while the encoder computes the next.
        """
        batch_size = max(task.batch_residue_count for task in self.tasks)
        max_pending_count = max(
            _PENDING_RESIDUES_PER_THREAD * self.context.thread_count // batch_size,
            _MIN_PENDING_BATCH_COUNT,
        )
        batches = self._load_and_embed(proteins, batch_size)
        self.timer.record_stage("loading")
        label = " and ".join(task.name for task in self.tasks)
        residue_count = self.database.get_counts()["distinct_residues"]
        pending: deque[_PendingBatch] = deque()
        with Progress(
            label, residue_count - self.cached_residue_count, progress
        ) as bar:
            try:
                for batch in batches:
                    pending.append(self._submit_batch(batch))
                    while pending and (
                        len(pending) > max_pending_count or pending[0].is_done()
                    ):
                        yield from _finish_oldest_batch(pending, bar)
                while pending:
                    yield from _finish_oldest_batch(pending, bar)
            finally:  # The workers outlive a run that fails or is closed early.
                for pending_batch in pending:
                    for futures in pending_batch.futures.values():
                        for future in futures:
                            future.cancel()

    def _load_and_embed(
        self, proteins: Iterable[Protein], batch_size: int
    ) -> Iterator[Batch]:
        """Load all resources, and return batches with the hidden states of `layers`."""
        for task in self.tasks:
            task.load_resources()
        if not self.layers:
            return (Batch(group, []) for group in _group_proteins(proteins, batch_size))
        proteins_to_batch, proteins_to_embed = tee(proteins)
        source = self._embedding_source
        hidden_states = source.embed_sequences(
            (protein.sequence for protein in proteins_to_embed),
            self.layers,
            self._resources,
        )
        return (
            Batch(group, list(islice(hidden_states, len(group))))
            for group in _group_proteins(proteins_to_batch, batch_size)
        )

    def _submit_batch(self, batch: Batch) -> _PendingBatch:
        futures = {}
        with self.context.disable_tf32():
            for task in self.tasks:
                hidden_states = [
                    select_layers(states, self.layers, task.layers)
                    for states in (batch.hidden_states if task.layers else [])
                ]
                task_batch = batch._replace(hidden_states=hidden_states)
                futures[task.name] = task.submit_batch(task_batch)
        return _PendingBatch(batch.proteins, futures)

    def _serialize_outputs(
        self, protein: Protein, outputs: dict[str, Any]
    ) -> tuple[Entries, Results]:
        entries: Entries = {}
        results: dict[str, Any] = {}
        for task in self.tasks:
            upstream = _select_upstream(task, results)
            entries[task.name] = task.serialize(protein, outputs[task.name], upstream)
            results[task.name] = task.deserialize(protein, entries[task.name], upstream)
        return entries, results

    def _deserialize_entries(self, protein: Protein, entries: Entries) -> Results:
        results: dict[str, Any] = {}
        for task in self.tasks:
            upstream = _select_upstream(task, results)
            results[task.name] = task.deserialize(protein, entries[task.name], upstream)
        return results

    def _load_cached_results(self, cache: ResultCache, store: ResultStore) -> None:
        """Copy the entries of the proteins for which every task is cached."""
        for protein, digest, *_ in self._iter_first_occurrences():
            keys = self._compute_keys(protein)
            entries = {
                task_name: entry
                for task_name, key in keys.items()
                if (entry := cache.get_entry(key)) is not None
            }
            if len(entries) == len(keys):
                store[digest] = entries
                self.cached_sequence_count += 1
                self.cached_residue_count += len(protein.sequence)

    def _iter_first_occurrences(self) -> Iterator[Occurrence]:
        occurrences = self.database.iter_occurrences()
        return (occurrence for occurrence in occurrences if occurrence.is_first)

    def _compute_keys(self, protein: Protein) -> dict[str, bytes]:
        keys: dict[str, bytes] = {}
        for task in self.tasks:
            settings = [*self._settings[task.name], _select_upstream(task, keys)]
            keys[task.name] = compute_cache_key(settings, task.get_cache_input(protein))
        return keys

    def _get_settings(self, task: Task[Any, Any]) -> list[object]:
        """Return everything that the task's results depend on, except the protein."""
        settings: list[object] = [task.name, task.get_fingerprint()]
        if self.model and task.layers:
            encoder = get_encoder_fingerprint(
                self.model.manifest.encoder, self.model.path
            )
            settings.append(encoder | {"layers": task.layers})
            settings += [self.context.compute_mode, self.context.device.type]
        return settings


def _group_proteins(
    proteins: Iterable[Protein], residue_count: int
) -> Iterator[list[Protein]]:
    return batch_by_total_size(
        proteins, lambda protein: len(protein.sequence), residue_count
    )


def _finish_oldest_batch(
    pending: deque[_PendingBatch], bar: Progress
) -> Iterator[dict[str, Any]]:
    outputs = pending[0].collect_outputs()
    sequences = bar.track_items(
        protein.sequence for protein in pending.popleft().proteins
    )
    for _, output in zip(sequences, outputs, strict=True):
        yield output


def _select_upstream[Value](
    task: Task[Any, Any], values: dict[str, Value]
) -> dict[str, Value]:
    return {name: values[name] for name in task.upstream_task_names if name in values}
