"""The progress bar, and the per-stage timer of the run record."""

import sys
from collections.abc import Iterable, Iterator, Sized
from time import perf_counter
from typing import Self

from tqdm import tqdm

_TERMINAL_INTERVAL_SECONDS = 0.2
_LOG_INTERVAL_SECONDS = 30


class StageTimer:
    """Accumulates wall-clock seconds by stage name."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}
        self._stage_start = perf_counter()

    def record_stage(self, stage: str) -> None:
        """Add the time since the previous call, or since construction, to `stage`."""
        now = perf_counter()
        self.seconds[stage] = self.seconds.get(stage, 0) + now - self._stage_start
        self._stage_start = now

    def time_iteration[Item](
        self, items: Iterable[Item], producer_stage: str, consumer_stage: str
    ) -> Iterator[Item]:
        """Yield `items`, timing their production and their consumption separately."""
        for item in items:
            self.record_stage(producer_stage)
            yield item
            self.record_stage(consumer_stage)


class Progress:
    """A progress bar over residues. Exiting ends its line, before an error prints."""

    def __init__(self, label: str, total: int, enabled: bool = True) -> None:
        is_terminal = sys.stderr.isatty()
        interval = _TERMINAL_INTERVAL_SECONDS if is_terminal else _LOG_INTERVAL_SECONDS
        self._bar = tqdm(
            desc=label,
            total=total,
            disable=not enabled,
            unit=" residues",
            unit_scale=True,
            smoothing=0,
            delay=1,
            mininterval=interval,
            maxinterval=_LOG_INTERVAL_SECONDS,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.close()

    def track_items[Item: Sized](self, items: Iterable[Item]) -> Iterator[Item]:
        """Yield `items`, advancing the bar by the length of each."""
        for item in items:
            self._bar.update(len(item))
            yield item
