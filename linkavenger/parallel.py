"""Spread work over the cores."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import polars as pl

from linkavenger.progress import Advance, unwatched

Item = TypeVar("Item")
Result = TypeVar("Result")


def shards(length: int, size: int) -> list[slice]:
    """Cut a range into pieces. Their size never depends on the cores, so results do not either."""
    return [slice(start, start + size) for start in range(0, max(length, 1), size)]


def spread(
    work: Callable[[Item], Result], items: Iterable[Item], advance: Advance = unwatched
) -> Iterator[Result]:
    """`map` on threads: NumPy, SciPy, Polars and RapidFuzz all release the interpreter's lock."""
    items = list(items)
    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        for done, result in enumerate(pool.map(work, items), 1):
            advance(done / len(items))
            yield result
