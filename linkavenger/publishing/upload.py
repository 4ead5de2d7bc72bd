"""Load a publication into a graph, by the SPARQL Graph Store Protocol."""

from collections.abc import Sequence
from pathlib import Path

import httpx
import polars as pl
import pyoxigraph as ox

from linkavenger.errors import PublishError
from linkavenger.namespaces import PROV, RDF, RDFS, TYPE
from linkavenger.publishing.terms import VOCABULARY
from linkavenger.publishing.void import DCT, VOID
from linkavenger.sources.triples import to_columns
from linkavenger.web import Service

TIMEOUT = 600
WRITTEN = (
    VOCABULARY,
    PROV,
    RDF,
    VOID,
    RDFS + "label",
    RDFS + "seeAlso",
    *(DCT + t for t in ("title", "license", "issued", "creator")),
)


class GraphStore:
    """One graph of a store."""

    def __init__(self, url: str, graph: str) -> None:
        self.service, self.graph = (
            Service(httpx.URL(url).copy_merge_params({"graph": graph}), "upload", TIMEOUT),
            graph,
        )

    def check_replaceable(self, namespaces: Sequence[str]) -> None:
        """Refuse a graph that holds anything but a publication whose nodes are in these namespaces."""
        response = self._request("GET", {"Accept": "application/n-triples, text/turtle;q=0.9"})
        if response.status_code == 404:
            return
        try:
            held = to_columns(ox.parse(response.content, ox.RdfFormat.TURTLE))
        except SyntaxError as error:
            raise PublishError(
                f"{self.service} did not answer with RDF. Is --to its Graph Store address?"
            ) from error
        subject, predicate = pl.col("subject"), pl.col("predicate")
        ours = held.filter(
            pl.any_horizontal(map(subject.str.starts_with, namespaces)),
            pl.any_horizontal(map(predicate.str.starts_with, WRITTEN)),
        )
        parts = ["subject", "predicate", "object"]
        reified = ours.group_by(node="subject").agg(
            pl.col("object").filter(predicate == RDF + p).first().alias(p) for p in parts
        )
        targets = ours.filter(predicate=VOID + "target")["object"].implode()
        foreign = held.join(ours, on=parts, how="anti").join(reified, on=parts, how="anti")
        foreign = foreign.filter(~(subject.is_in(targets) & predicate.is_in([TYPE, VOID + "uriSpace"])))
        if len(foreign):
            raise PublishError(
                f"The graph {self.graph} holds {len(foreign):,} statements that are not from this linkset, "
                f"such as one about {foreign['subject'][0]}. Choose another graph."
            )

    def replace(self, files: Sequence[Path]) -> None:
        """Put the Turtle files in the graph's place, in one request."""
        self._request("PUT", {"Content-Type": "text/turtle"}, b"".join(file.read_bytes() for file in files))

    def _request(self, method: str, headers: dict[str, str], content: bytes | None = None) -> httpx.Response:
        try:
            with self.service.request(method, headers, content=content) as response:
                if not response.is_success and (method, response.status_code) != ("GET", 404):
                    raise PublishError(self.service.refusal(response))
                response.read()
                return response
        except httpx.HTTPError as error:
            raise PublishError(f"Cannot reach {self.service}: {type(error).__name__}.") from None
