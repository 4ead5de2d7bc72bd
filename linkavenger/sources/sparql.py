"""Send SPARQL queries."""

from collections.abc import Callable, Mapping
from io import BytesIO

import polars as pl
import pyoxigraph as ox

from linkavenger.sources.asking import Asker, CutError
from linkavenger.sources.triples import to_columns
from linkavenger.web import Service

COUNT = "urn:x-linkavenger:count"
BINDING = pl.Struct(dict.fromkeys(("s", "n", "name"), pl.Struct({"value": pl.String})))
RESULTS = {"results": pl.Struct({"bindings": pl.List(BINDING)})}


class Sparql(Asker):
    """One endpoint. The `prologue` declares prefixes for every query, and `form` has further parameters."""

    def __init__(
        self, service: Service, prologue: str = "", form: Mapping[str, list[str]] | None = None
    ) -> None:
        super().__init__(service, "a SPARQL endpoint or an RDF dump")
        self.prologue, self.form = prologue, dict(form or {})

    def select(self, query: str) -> pl.DataFrame:
        """The values of ?s, ?n and ?name. A row cap may have cut them."""
        return self._query(query, "application/sparql-results+json", _rows)

    def statements(self, pattern: str) -> pl.DataFrame:
        """Every ?s ?p ?o of a pattern. The reply carries their count, so a cut shows however it came."""
        rows = f"SELECT DISTINCT ?s ?p ?o WHERE {{ {pattern} }}"
        # Blazegraph fails unless the count comes first.
        where = f"{{ SELECT (COUNT(*) AS ?n) WHERE {{ {rows} }} }} UNION {{ {rows} }}"
        query = f"CONSTRUCT {{ ?s ?p ?o . <{COUNT}> <{COUNT}> ?n }} WHERE {{ {where} }}"
        found = self._query(query, "application/n-triples, text/turtle;q=0.9", _triples)
        # Repeats count, since a server may print two different numbers alike.
        counted, found = (
            found.filter(subject=COUNT)["object"].unique(),
            found.filter(pl.col("subject") != COUNT),
        )
        if counted.to_list() != [str(len(found))]:
            raise CutError(f"{self.service} cuts its answers at {len(found) + len(counted):,} statements.")
        return found.unique(maintain_order=True)

    def _query(self, query: str, accept: str, parse: Callable[[bytes], pl.DataFrame]) -> pl.DataFrame:
        return self.ask("POST", accept, parse, data=self.form | {"query": self.prologue + query})


def _rows(body: bytes) -> pl.DataFrame:
    bindings = pl.read_json(BytesIO(body), schema=RESULTS)["results"].struct["bindings"][0].struct.unnest()
    return pl.DataFrame({name: bindings[name].struct["value"] for name in bindings.columns}).cast({"n": int})


def _triples(body: bytes) -> pl.DataFrame:
    return to_columns(ox.parse(body, ox.RdfFormat.TURTLE, lenient=True))
