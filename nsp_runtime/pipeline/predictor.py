"""`Predictor`: loads a model once and predicts any number of inputs with it."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from operator import itemgetter
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Required, Self, TypedDict, Unpack

from nsp_runtime.errors import InputError
from nsp_runtime.localization.labels import Method, Organism
from nsp_runtime.localization.prediction import LocalizationPrediction
from nsp_runtime.models import DEFAULT_MODEL
from nsp_runtime.pipeline.cache import CacheConfig
from nsp_runtime.pipeline.embedding_source import EmbeddingSource, EncoderSource
from nsp_runtime.pipeline.predictions import (
    Annotation,
    ClosingIterator,
    Predictions,
    ProteinEmbedding,
)
from nsp_runtime.pipeline.run import Run
from nsp_runtime.runtime.config import (
    DEFAULT_CACHE_GIGABYTES,
    Device,
    Precision,
    RuntimeConfig,
)
from nsp_runtime.runtime.thread_pool import iterate_single_threaded
from nsp_runtime.sequences.database import SequenceDatabase
from nsp_runtime.sequences.loading import Source, load_sequences
from nsp_runtime.sequences.records import Notice
from nsp_runtime.structure.prediction import StructurePrediction
from nsp_runtime.task_registry import TASK_SPECS
from nsp_runtime.tasks.base import Results, Task
from nsp_runtime.tasks.resources import Resources

type TaskOptions = Mapping[str, Mapping[str, Any]]
"""The requested tasks by name, each with the keyword arguments of its factory."""

MAX_CACHE_GIGABYTES = 1e6

_logger = logging.getLogger(__name__)


class LocalizationArguments(TypedDict, total=False):
    organism: Required[Organism]
    organism_table: str | Path | None
    method: Method
    reference: str | Path | None
    profile_database: str | Path | None
    profile_svms: str | Path | None


def _log_notice(notice: Notice) -> None:
    _logger.warning("%s %s", notice.action, notice)


class Predictor:
    """Holds the encoder, heads, search indexes and threads between calls.

    Each is loaded when a protein first needs it, and released by `close` or at the end
    of a `with` block. Every method validates its arguments and its whole input before
    it returns; the predictions are computed while they are iterated.

    A `source` is the path of a sequence file, a sequence, a `Protein` or `SeqRecord`,
    an iterable of those or of (header, sequence) pairs, a dict, or a pandas Series.
    An annotated genome, as a file or as `SeqRecord`s, gives one protein per CDS.
    """

    def __init__(
        self,
        model: str | Path = DEFAULT_MODEL,
        *,
        device: Device = "auto",
        precision: Precision = "auto",
        threads: int | None = None,
        cache: str | Path | None = None,
        cache_size: float = DEFAULT_CACHE_GIGABYTES,
        strict: bool = False,
        progress: bool = False,
        on_notice: Callable[[Notice], object] = _log_notice,
        embedding_source: EmbeddingSource | None = None,
    ) -> None:
        """The arguments are the commands' options, with the same defaults.

        `on_notice` is called for each record that is repaired, renamed or skipped.
        `embedding_source` replaces the encoder, and is not part of the cache key.
        """
        if not 0 < cache_size <= MAX_CACHE_GIGABYTES:
            raise InputError(
                f"invalid cache_size {cache_size!r}; expected more than 0 and at most "
                f"{MAX_CACHE_GIGABYTES:,.0f} gigabytes"
            )
        self._resources = Resources(model, RuntimeConfig(device, precision, threads))
        self._cache_config = None
        if cache is not None:
            self._cache_config = CacheConfig(Path(cache), int(cache_size * 1e9))
        self._strict, self._progress, self._on_notice = strict, progress, on_notice
        self._embedding_source = embedding_source or EncoderSource()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop the threads and release the memory. Further use raises `InputError`."""
        self._resources.close()

    def predict_structure(self, source: Source) -> Predictions[StructurePrediction]:
        """Predict secondary structure, accessibility, disorder and backbone angles."""
        return self.run_tasks(source, {"structure": {}}, itemgetter("structure"))

    def localize(
        self, source: Source, **options: Unpack[LocalizationArguments]
    ) -> Predictions[LocalizationPrediction]:
        """Predict subcellular localization. The keyword `organism` is required."""
        tasks = {"localization": options}
        return self.run_tasks(source, tasks, itemgetter("localization"))

    def annotate(
        self, source: Source, **options: Unpack[LocalizationArguments]
    ) -> Predictions[Annotation]:
        """Combine `predict_structure` and `localize` in one pass of the encoder."""
        tasks: TaskOptions = {"structure": {}, "localization": options}
        return self.run_tasks(source, tasks, Annotation.from_results)

    def compute_embeddings(self, source: Source) -> ClosingIterator[ProteinEmbedding]:
        """Return each protein's per-residue embedding. The cache is not used."""
        self._resources.check_open()
        layers = self._resources.model.manifest.encoder.layers
        with ExitStack() as stack:
            database = self._load_source(source, stack)
            embeddings = self._iter_embeddings(database, layers)
            return ClosingIterator(iterate_single_threaded(embeddings), stack.pop_all())

    def run_tasks[Item](
        self,
        source: Source,
        task_options: TaskOptions,
        convert: Callable[[Results], Item],
    ) -> Predictions[Item]:
        """Run any registered tasks, applying `convert` to each protein's results."""
        tasks = self.create_tasks(task_options)
        with ExitStack() as stack:
            run = self.create_run(tasks, self._load_source(source, stack))
            results = stack.enter_context(closing(run.iter_results(self._progress)))
            return Predictions(
                run, iterate_single_threaded(results), convert, stack.pop_all()
            )

    def create_tasks(self, task_options: TaskOptions) -> list[Task[Any, Any]]:
        """Validate the requested tasks, and add their upstream tasks before them."""
        self._resources.check_open()
        tasks = {
            name: self._create_task(name, options)
            for name, options in task_options.items()
        }
        upstream_tasks = {}
        if any(task.layers for task in tasks.values()):
            heads = self._resources.model.manifest.heads
            upstream_tasks = {
                name: tasks.get(name) or self._create_task(name, {})
                for task in tasks.values()
                for name in task.upstream_task_names
                if name in heads
            }
        return list((upstream_tasks | tasks).values())

    def create_run(
        self, tasks: Sequence[Task[Any, Any]], database: SequenceDatabase
    ) -> Run:
        """Prepare `tasks`, from `create_tasks`, for the proteins in `database`."""
        return Run(
            tasks, database, self._resources, self._embedding_source, self._cache_config
        )

    def _create_task(self, name: str, options: Mapping[str, Any]) -> Task[Any, Any]:
        if name not in TASK_SPECS:
            raise InputError(
                f"invalid task {name!r}; expected one of: {', '.join(TASK_SPECS)}"
            )
        create_task = resolve_name(TASK_SPECS[name].factory_path)
        task: Task[Any, Any] = create_task(self._resources, **options)
        return task

    def _load_source(self, source: Source, stack: ExitStack) -> SequenceDatabase:
        database = stack.enter_context(load_sequences(source, self._strict))
        for notice in database.iter_notices():
            self._on_notice(notice)
        return database

    def _iter_embeddings(
        self, database: SequenceDatabase, layers: tuple[int, ...]
    ) -> Iterator[ProteinEmbedding]:
        sequences = (protein.sequence for protein in database.iter_proteins())
        embeddings = self._embedding_source.embed_sequences(
            sequences, layers, self._resources
        )
        for protein, values in zip(database.iter_proteins(), embeddings, strict=True):
            # A copy, because `values` is a view of its whole packed batch.
            yield ProteinEmbedding(protein, values.float().cpu().numpy().copy())
