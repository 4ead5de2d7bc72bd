"""Send SPARQL queries, and never take a partial answer for a whole one."""

import threading
import time
from collections.abc import Callable
from contextlib import nullcontext
from io import BytesIO

import httpx
import polars as pl
import pyoxigraph as ox

from linkavenger.errors import SourceError
from linkavenger.sources.triples import to_columns
from linkavenger.web import Service, retry_after

PAUSE = 0.5  # seconds after a first failure; it doubles with each further one in a row
FAILURES = 7  # in a row, after which the server is given up
LONGEST_WAIT = 900
COUNT = "urn:x-linkavenger:count"
BINDING = pl.Struct(dict.fromkeys(("s", "n"), pl.Struct({"value": pl.String})))
RESULTS = {"results": pl.Struct({"bindings": pl.List(BINDING)})}


class PartialError(Exception):
    """The answer was cut or never came. A smaller question may fare better."""


class CutError(PartialError):
    """The answer looked whole, but was not."""


class Sparql:
    """One endpoint. Once it has asked for a pause or failed twice running, it gets one query at a time."""

    def __init__(self, service: Service) -> None:
        self.service, self.failures, self.strained, self.turn = service, 0, False, threading.Lock()

    def select(self, query: str) -> pl.DataFrame:
        """The values of ?s and ?n. A row cap may have cut them."""
        return self._ask(query, "application/sparql-results+json", _rows)

    def statements(self, pattern: str) -> pl.DataFrame:
        """Every ?s ?p ?o of a pattern. The reply carries their count, so a cut shows however it came."""
        count = f"SELECT (COUNT(*) AS ?n) WHERE {{ SELECT DISTINCT ?s ?p ?o WHERE {{ {pattern} }} }}"
        where = f"{{ {pattern} }} UNION {{ {count} }}"
        query = f"CONSTRUCT {{ ?s ?p ?o . <{COUNT}> <{COUNT}> ?n }} WHERE {{ {where} }}"
        found = self._ask(query, "application/n-triples, text/turtle;q=0.9", _triples)
        if found.filter(subject=COUNT)["object"].to_list() != [str(len(found) - 1)]:
            raise CutError(f"{self.service} cuts its answers at {len(found):,} statements.")
        return found.filter(pl.col("subject") != COUNT)

    def _ask(self, query: str, accept: str, parse: Callable[[bytes], pl.DataFrame]) -> pl.DataFrame:
        with self.turn if self.strained else nullcontext():
            wait = None
            try:
                with self.service.request("POST", {"Accept": accept}, data={"query": query}) as response:
                    wait = retry_after(response)
                    self._check(response)
                    found = parse(response.read())
            except PartialError as error:
                cause = str(error)
            except httpx.HTTPError as error:
                cause = f"{self.service} gave no whole answer ({type(error).__name__})."
            except (SyntaxError, pl.exceptions.PolarsError, AttributeError, IndexError):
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
        if status in (401, 403, 404, 405) or (status == 400 and b"timed out" not in response.read().lower()):
            raise SourceError(self.service.refusal(response))
        if status != 200:
            raise PartialError(self.service.refusal(response))
        if "html" in response.headers.get("Content-Type", ""):
            raise SourceError(f"{self.service} is a web page, not a SPARQL endpoint or an RDF dump.")
        if "X-SPARQL-Anytime" in response.headers or "X-SQL-State" in response.headers:
            raise PartialError(f"{self.service} timed out, and sent only part of the answer.")


def _rows(body: bytes) -> pl.DataFrame:
    bindings = pl.read_json(BytesIO(body), schema=RESULTS)["results"].struct["bindings"][0].struct.unnest()
    return pl.DataFrame(bindings).select(
        s=pl.col("s").struct["value"], n=pl.col("n").struct["value"].cast(int)
    )


def _triples(body: bytes) -> pl.DataFrame:
    return to_columns(ox.parse(body, ox.RdfFormat.TURTLE, lenient=True)).unique(maintain_order=True)
