"""Batching under a size budget."""

from collections.abc import Callable, Iterable, Iterator, Sequence


def batch_by_total_size[Item](
    items: Iterable[Item], size: Callable[[Item], int], budget: int
) -> Iterator[list[Item]]:
    """Yield consecutive `items` in batches whose total size is at most `budget`.

    An item larger than `budget` forms its own batch.
    """
    batch: list[Item] = []
    total_size = 0
    for item in items:
        item_size = size(item)
        if batch and total_size + item_size > budget:
            yield batch
            batch, total_size = [], 0
        batch.append(item)
        total_size += item_size
    if batch:
        yield batch


def batch_by_length(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Yield indices by descending length, in batches of padded size at most `budget`.

    An item longer than `budget` forms its own batch.
    """
    order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    start = 0
    while start < len(order):
        batch_size = max(budget // lengths[order[start]], 1)
        yield order[start : start + batch_size]
        start += batch_size
