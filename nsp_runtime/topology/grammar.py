"""The grammar of possible proteins, and its Viterbi decoder."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nsp_runtime.topology.labels import RESIDUE_CLASSES

MIN_HELIX_LENGTH, MIN_STRAND_LENGTH = 10, 7


class Region(NamedTuple):
    residue_class: str
    predecessors: tuple[str, ...] = ()
    min_length: int = 1
    is_initial: bool = False
    is_final: bool = False
    is_repeatable: bool = True


# Every membrane segment changes the side. A protein has helices or strands, not both,
# and never a single strand. A protein with neither segments nor a signal peptide is
# inside. "Inside" is the periplasm for an outer membrane barrel.
REGIONS = {
    "signal": Region("S", min_length=9, is_initial=True),
    "cleavage": Region("C", ("signal",), is_repeatable=False),
    "exported": Region("O", ("cleavage",), is_final=True),
    "gpi signal": Region("G", ("exported",), min_length=10, is_final=True),
    "outside n-terminus": Region("O", is_initial=True),
    "inside": Region("I", ("inward helix",), is_initial=True, is_final=True),
    "outside": Region("O", ("outward helix",), is_final=True),
    "outward helix": Region("M", ("inside",), MIN_HELIX_LENGTH),
    "inward helix": Region(
        "M", ("outside", "outside n-terminus", "exported"), MIN_HELIX_LENGTH
    ),
    "before barrel": Region("I", ("cleavage",), is_initial=True),
    "first outward strand": Region("B", ("before barrel",), MIN_STRAND_LENGTH),
    "first inward strand": Region(
        "B", ("outside n-terminus", "exported"), MIN_STRAND_LENGTH
    ),
    "first loop": Region("O", ("first outward strand",)),
    "first turn": Region("I", ("first inward strand",)),
    "outward strand": Region("B", ("first turn", "turn"), MIN_STRAND_LENGTH),
    "inward strand": Region("B", ("first loop", "loop"), MIN_STRAND_LENGTH),
    "loop": Region("O", ("outward strand",), is_final=True),
    "turn": Region("I", ("inward strand",), is_final=True),
}


class _Automaton:
    """`REGIONS`, with one state per position up to each region's minimum length."""

    def __init__(self) -> None:
        states = [(name, i) for name, r in REGIONS.items() for i in range(r.min_length)]
        last_states = {name: state for state, (name, _) in enumerate(states)}
        predecessors, is_initial, is_final, classes = [], [], [], []
        for state, (name, offset) in enumerate(states):
            region, is_last = REGIONS[name], state == last_states[name]
            entries = [last_states[other] for other in region.predecessors]
            sources = [state - 1] if offset else entries
            predecessors.append(sources + [state] * (is_last and region.is_repeatable))
            is_initial.append(region.is_initial and not offset)
            is_final.append(region.is_final and is_last)
            classes.append(RESIDUE_CLASSES.index(region.residue_class))
        self.predecessors = predecessors
        # Repeating predecessors up to a common count does not change their maximum.
        self.source_rows = np.array(
            [
                [row[rank % len(row)] if row else len(states) for row in predecessors]
                for rank in range(max(map(len, predecessors)))
            ]
        )
        """A state without predecessors refers to an extra, unreachable state."""
        self.letters = [RESIDUE_CLASSES[index] for index in classes]
        self.classes = np.array(classes)
        self.initial_scores = np.where(is_initial, 0, -np.inf)
        self.final_scores = np.where(is_final, 0, -np.inf)


_AUTOMATON = _Automaton()


def decode_classes(scores: Sequence[NDArray[np.float32]]) -> list[str]:
    """Return each protein's highest-scoring string of classes that `REGIONS` allows.

    `scores` has a (residue, class) array per protein. The proteins advance together,
    because a step's cost is mostly NumPy's overhead per call.
    """
    if not scores:
        return []
    best = _compute_best_scores(scores)
    last_steps = [len(rows) - 1 for rows in scores]
    final_scores = best[last_steps, :-1, range(len(scores))] + _AUTOMATON.final_scores
    return [
        _trace_path(best[: last_steps[index] + 1, :, index], state)
        for index, state in enumerate(final_scores.argmax(1).tolist())
    ]


def _compute_best_scores(scores: Sequence[NDArray[np.float32]]) -> NDArray[np.float32]:
    """Return the score of the best path to each (residue, state, protein)."""
    automaton, step_count = _AUTOMATON, max(map(len, scores))
    shape = step_count, len(RESIDUE_CLASSES) + 1, len(scores)
    emissions = np.zeros(shape, np.float32)
    emissions[:, -1] = -np.inf
    for index, rows in enumerate(scores):
        emissions[: len(rows), :-1, index] = rows
    best = emissions.take([*automaton.classes, -1], axis=1)
    best[0, :-1] += automaton.initial_scores[:, None]
    sources, reduce_maximum = automaton.source_rows, np.maximum.reduce
    for previous, current in zip(best, best[1:, :-1], strict=False):
        current += reduce_maximum(previous.take(sources, 0))
    return best


def _trace_path(best: NDArray[np.float32], state: int) -> str:
    """Return the classes of the best path that ends in `state`, one run at a time.

    `best` has one protein's scores. Of predecessors with equal scores, the first wins.
    """
    runs, end = [], len(best)
    while end:
        sources, start = _AUTOMATON.predecessors[state], end - 1
        if state in sources:
            sources = sources[:-1]
            start = _find_run_start(best[:start], state, sources)
        runs.append(_AUTOMATON.letters[state] * (end - start))
        if end := start:
            state = (
                sources[0]
                if len(sources) == 1
                else max(sources, key=best[end - 1].item)
            )
    return "".join(reversed(runs))


def _find_run_start(best: NDArray[np.float32], state: int, entries: list[int]) -> int:
    """Return 1 + the last row in which an entry reaches the score of `state`."""
    own_scores = best[:, state]
    rows = [(best[:, entry] >= own_scores).tobytes().rfind(1) for entry in entries]
    return 1 + max(rows, default=-1)
