"""Send SPARQL queries, and never take a partial answer for a whole one."""

import time
from io import BytesIO

import httpx
import polars as pl

from linkavenger.errors import SourceError
from linkavenger.web import Service, retry_after

PAUSE = 0.5  # seconds after a first failure; it doubles with each further one in a row
FAILURES = 7  # in a row, after which the server is given up
LONGEST_WAIT = 900
TERM = pl.Struct(dict.fromkeys(("type", "value", "xml:lang", "datatype"), pl.String))
VARIABLES = "s", "p", "o", "n"
RESULTS = {"results": pl.Struct({"bindings": pl.List(pl.Struct(dict.fromkeys(VARIABLES, TERM)))})}


class PartialError(Exception):
    """The answer was cut or never came. A smaller question may fare better."""


class Sparql:
    """One endpoint, asked one query at a time."""

    def __init__(self, service: Service) -> None:
        self.service, self.failures = service, 0

    def select(self, query: str) -> pl.DataFrame:
        """The rows, with a term for each of ?s ?p ?o ?n. A row cap may have cut them: see `whole`."""
        headers, wait = {"Accept": "application/sparql-results+json"}, None
        try:
            with self.service.request("POST", headers, data={"query": query}) as response:
                wait, status = retry_after(response), response.status_code
                if status in (401, 403, 404, 405) or (
                    status == 400 and b"timed out" not in response.read().lower()
                ):
                    raise SourceError(self.service.refusal(response))
                if status != 200:
                    raise PartialError(self.service.refusal(response))
                if "html" in response.headers.get("Content-Type", ""):
                    raise SourceError(f"{self.service} is a web page, not a SPARQL endpoint or an RDF dump.")
                if "X-SPARQL-Anytime" in response.headers or "X-SQL-State" in response.headers:
                    raise PartialError(f"{self.service} timed out, and sent only part of the answer.")
                rows = self._rows(response.read())
        except httpx.HTTPError as error:
            self._pause(f"{self.service} gave no whole answer ({type(error).__name__}).", None)
            raise PartialError from None
        except PartialError as error:
            self._pause(str(error), wait)
            raise
        self.failures = 0
        return rows

    def whole(self, variables: str, pattern: str) -> pl.DataFrame:
        """Every row of a pattern. The reply carries their count, so a cut shows however it came."""
        count = f"SELECT (COUNT(*) AS ?n) WHERE {{ {pattern} }}"
        rows = self.select(f"SELECT {variables} ?n WHERE {{ {{ {pattern} }} UNION {{ {count} }} }}")
        counted = pl.col("n").struct["value"]
        if rows.select(counted.drop_nulls().cast(int)).to_series().to_list() != [len(rows) - 1]:
            raise PartialError(f"{self.service} cuts its answers at {len(rows):,} rows.")
        return rows.filter(counted.is_null())

    def _rows(self, body: bytes) -> pl.DataFrame:
        """Servers append stack traces to a body, or just stop. Either way it is no longer JSON."""
        try:
            bindings = pl.read_json(BytesIO(body), schema=RESULTS)["results"].struct["bindings"][0]
            return pl.DataFrame(bindings.struct.unnest())
        except (pl.exceptions.PolarsError, AttributeError, IndexError):
            raise PartialError(
                f"{self.service} sent a reply that is not whole SPARQL JSON results."
            ) from None

    def _pause(self, cause: str, asked: float | None) -> None:
        self.failures += 1
        if self.failures >= FAILURES or (asked or 0) > LONGEST_WAIT:
            raise SourceError(f"{cause} Run again to resume: a run folder keeps what was fetched.") from None
        time.sleep(PAUSE * 2 ** (self.failures - 1) if asked is None else asked)
