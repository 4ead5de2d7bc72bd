"""Time the steps of a run, and tell a watcher how far each has come."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

LOG = logging.getLogger("linkavenger")
type Watcher = Callable[[str, float], None]
"""Told a step's name and the share of it that is done, from 0 to 1."""
type Advance = Callable[[float], None]
"""Told the share of one step that is done."""


def unwatched(*_progress: object) -> None:
    """The `Watcher` or `Advance` of work that nobody follows."""


class Steps:
    """The steps of one run."""

    def __init__(self, watcher: Watcher) -> None:
        self.watcher = watcher
        self.seconds: dict[str, float] = {}

    def tell(self, message: str) -> None:
        """Say something that cannot wait for the summary, such as how long a step will take."""
        LOG.info(message)

    @contextmanager
    def __call__(self, name: str) -> Iterator[Advance]:
        start = time.perf_counter()
        self.watcher(name, 0)
        yield partial(self.watcher, name)
        self.watcher(name, 1)
        self.seconds[name] = round(self.seconds.get(name, 0) + time.perf_counter() - start, 3)
