"""Base classes of the output format writers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import Annotated, NamedTuple, TextIO

import msgspec

from nsp_runtime.io.text import open_text_output

MIN_RELIABILITY = 80
"""On the calibration set, over 90% of the predictions at or above it are correct."""

Fraction = Annotated[float, msgspec.Meta(ge=0, le=1)]


class RunMetadata(NamedTuple):
    """The properties of a run that writers need."""

    program: str
    """The program name, its version and the model name: `nsp 0.1.0 (fast)`."""
    organism: str | None = None
    method: str | None = None
    min_reliability: int = MIN_RELIABILITY
    notices: int = 0
    """The number of notices about the input."""
    has_organism_table: bool = False
    """If so, `organism` applies only to predictions that state none."""

    @property
    def organism_description(self) -> str:
        if self.has_organism_table:
            return f"as in the organism table, otherwise {self.organism}"
        return self.organism or ""


class Writer[Result](ABC):
    """Streams results into `files`, in the order of `FormatSpec.file_names`."""

    def __init__(
        self, files: list[TextIO], metadata: RunMetadata, stack: ExitStack
    ) -> None:
        self._files = files
        self._metadata = metadata
        self._stack = stack

    def start(self) -> None:  # noqa: B027 (optional hook)
        """Write what precedes the first result."""

    @abstractmethod
    def write(self, prediction: Result, /) -> None: ...

    def finish(self) -> None:  # noqa: B027 (optional hook)
        """Write what follows the last result."""

    def _open_spool_file(self) -> TextIO:
        """An anonymous file in the output directory, for text to be copied later."""
        directory = Path(self._files[0].name).parent
        return self._stack.enter_context(
            TemporaryFile("w+", encoding="utf-8", newline="\n", dir=directory)
        )


class JsonArrayWriter[Result](Writer[Result]):
    """A JSON array with one protein per line."""

    @abstractmethod
    def build_entry(self, prediction: Result) -> msgspec.Struct: ...

    def start(self) -> None:
        self._files[0].write("[")
        self._separator = "\n"

    def write(self, prediction: Result) -> None:
        line = msgspec.json.encode(self.build_entry(prediction)).decode()
        self._files[0].write(self._separator + line)
        self._separator = ",\n"

    def finish(self) -> None:
        self._files[0].write("\n]\n")


@contextmanager
def open_writer[Result](
    writer_class: type[Writer[Result]], paths: Sequence[Path], metadata: RunMetadata
) -> Iterator[Writer[Result]]:
    with ExitStack() as stack:
        files = [stack.enter_context(open_text_output(path)) for path in paths]
        writer = writer_class(files, metadata, stack)
        writer.start()
        yield writer
        writer.finish()
