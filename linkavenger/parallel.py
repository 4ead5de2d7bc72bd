"""Spread work in shards: over this machine's cores, or within `working_on` over other workers."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar, copy_context
from typing import Any, Protocol

import polars as pl

from linkavenger.progress import Advance, unwatched


class Promise(Protocol):
    """A result to come."""

    def result(self) -> Any: ...


class Workers(Protocol):
    """Somewhere to run shards."""

    def count(self) -> int:
        """How many can run at once."""

    def doing(self, work: Callable[[Any], Any], /) -> AbstractContextManager[Callable[[Any], Promise]]:
        """Hand over the work once, and give a way to start it on an item."""


class Threads:
    """NumPy, SciPy, Polars and RapidFuzz all release the interpreter's lock."""

    def count(self) -> int:
        return pl.thread_pool_size()

    @contextmanager
    def doing(self, work: Callable[[Any], Any]) -> Iterator[Callable[[Any], Promise]]:
        with ThreadPoolExecutor(self.count()) as pool:
            yield lambda item: pool.submit(copy_context().run, work, item)


THREADS = Threads()
_workers: ContextVar[Workers] = ContextVar("workers", default=THREADS)


@contextmanager
def working_on(workers: Workers) -> Iterator[None]:
    """Send the shards of every stage to these workers. No result depends on which they are."""
    token = _workers.set(workers)
    try:
        yield
    finally:
        _workers.reset(token)


def shards(length: int, size: int) -> list[slice]:
    """Cut a range into pieces. Their size never depends on the cores, so results do not either."""
    return [slice(start, start + size) for start in range(0, max(length, 1), size)]


def spread[Item, Result](
    work: Callable[[Item], Result],
    items: Iterable[Item],
    advance: Advance = unwatched,
    workers: Workers | None = None,
) -> Iterator[Result]:
    """`map`, with only a few items under way at a time. `work` may run elsewhere, so it changes nothing."""
    workers, total, done = workers or _workers.get(), len(items) if isinstance(items, Sized) else 0, 0
    pending, window = deque[Promise](), 2 * workers.count()

    def finished(keep: int) -> Iterator[Result]:
        nonlocal done
        while len(pending) > keep:
            yield pending.popleft().result()
            done += 1
            advance(done / max(total, done))

    with workers.doing(work) as start:
        for item in items:
            pending.append(start(item))
            yield from finished(window - 1)
        yield from finished(0)


def side_by_side[Item, Result](work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`map` for a few large jobs that stay on this machine."""
    return list(spread(work, items, workers=THREADS))
