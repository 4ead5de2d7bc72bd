"""Keep a run's files in step with its log while the page is open, and notice a new model."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from linkavenger.errors import LinkavengerError
from linkavenger.publishing.results import current
from linkavenger.review.page import Page
from linkavenger.runs.folder import RunFolder
from linkavenger.runs.stored import fit_id

PAUSE = 1.0  # seconds without a verdict after which the files are written


@contextmanager
def following(page: Page) -> Iterator[None]:
    """Do so for as long as this is entered."""
    over, review = threading.Event(), page.review

    def follow() -> None:
        before = ""
        while not over.wait(PAUSE):
            try:
                with RunFolder(review.folder).reading() as record:
                    before, logged = review.log.fingerprint(), before
                if fit_id(record) != page.insight.fit:
                    page.reload()
                elif record["verdicts_sha256"] != logged == before:
                    _write_aside(review.folder)
                page.trouble = None
            except Exception as error:  # nothing is lost, so it is shown and tried again
                page.trouble = f"Your verdicts are saved, but the run's files could not be updated: {error}"

    (worker := threading.Thread(target=follow, daemon=True)).start()
    try:
        yield
    finally:
        over.set()
        worker.join()


def _write_aside(folder: Path) -> None:
    """In a process of its own, since Polars would make the page's queries wait for these."""
    (process := multiprocessing.get_context("spawn").Process(target=_write, args=[folder])).start()
    process.join()
    if process.exitcode:
        current(folder)  # for its error


def _write(folder: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(10)
    try:
        current(folder)
    except LinkavengerError:
        sys.exit(1)
