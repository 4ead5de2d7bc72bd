"""Put questions to a service, and never take a partial answer for a whole one."""

import threading
import time
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import httpx
import polars as pl

from linkavenger.errors import SourceError
from linkavenger.web import LONGEST_WAIT, Service, retry_after

PAUSE = 0.5  # seconds after a first failure; it doubles with each further one in a row
FAILURES = 7  # in a row, after which the server is given up


class PartialError(Exception):
    """The answer was cut or never came. A smaller question may fare better."""


class CutError(PartialError):
    """The answer looked whole, but was not."""


class RefusedError(SourceError):
    """The service finds fault with the question."""


class Asker:
    """Once a service has asked for a pause or failed twice running, it gets one question at a time."""

    def __init__(self, service: Service, kind: str) -> None:
        self.service, self.kind = service, kind
        self.failures, self.strained, self.turn = 0, False, threading.Lock()

    def ask[Answer](self, method: str, accept: str, parse: Callable[[bytes], Answer], **body: Any) -> Answer:
        """One attempt. After a failure it waits, so that the caller may try again at once."""
        with self.turn if self.strained else nullcontext():
            wait = None
            try:
                with self.service.request(method, {"Accept": accept}, **body) as response:
                    wait = retry_after(response)
                    self._check(response)
                    found = parse(response.read())
            except PartialError as error:
                cause = str(error)
            except httpx.HTTPError as error:
                cause = f"{self.service} gave no whole answer ({type(error).__name__})."
            except (
                SyntaxError,
                ValueError,
                TypeError,
                AttributeError,
                LookupError,
                pl.exceptions.PolarsError,
            ):
                cause = f"{self.service} sent a broken reply, as servers do when they time out."
            else:
                self.failures = 0
                return found
            self.failures += 1
            self.strained |= wait is not None or self.failures > 1
            if self.failures >= FAILURES or (wait or 0) > LONGEST_WAIT:
                raise SourceError(f"{cause} Run again to resume: a run folder keeps what was fetched.")
            time.sleep(PAUSE * 2 ** (self.failures - 1) if wait is None else wait)
            raise PartialError(cause)

    def _check(self, response: httpx.Response) -> None:
        status = response.status_code
        if status in (401, 403, 404, 405):
            raise SourceError(self.service.refusal(response))
        if status == 400 and b"timed out" not in response.read().lower():
            raise RefusedError(self.service.refusal(response))
        if status != 200:
            raise PartialError(self.service.refusal(response))
        if "html" in response.headers.get("Content-Type", ""):
            raise SourceError(f"{self.service} is a web page, not {self.kind}.")
        if "X-SPARQL-Anytime" in response.headers or "X-SQL-State" in response.headers:
            raise PartialError(f"{self.service} timed out, and sent only part of the answer.")
