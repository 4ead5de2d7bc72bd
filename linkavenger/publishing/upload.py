"""Load a publication into a graph, by the SPARQL Graph Store Protocol."""

from collections.abc import Sequence
from pathlib import Path

import httpx
import polars as pl
import pyoxigraph as ox

from linkavenger.errors import PublishError
from linkavenger.namespaces import PROV, RDF, RDFS, TYPE
from linkavenger.publishing.earlier import Earlier, reified
from linkavenger.publishing.terms import DCT, VOCABULARY, VOID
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

    def publication(self, namespaces: Sequence[str]) -> Earlier | None:
        """What the graph holds. Refuses anything but a publication whose VoID is in one of the namespaces."""
        response = self._request("GET", {"Accept": "application/n-triples, text/turtle;q=0.9"})
        if response.status_code == 404:
            return None
        try:
            held = to_columns(ox.parse(response.content, ox.RdfFormat.TURTLE))
        except SyntaxError as error:
            raise PublishError(
                f"{self.service} did not answer with RDF. Is --to its Graph Store address?"
            ) from error
        subject, predicate = pl.col("subject"), pl.col("predicate")

        def named(by: str) -> pl.Series:
            described = pl.any_horizontal(map(subject.str.starts_with, namespaces))
            return held.filter(described, predicate=by)["object"].unique()

        # The description tells where the provenance of each linkset is, and which publication came before.
        runs = [
            iri.removesuffix("activity") for iri in named(PROV + "wasGeneratedBy") if iri.endswith("activity")
        ]
        ours = held.filter(
            pl.any_horizontal(map(subject.str.starts_with, {*namespaces, *runs}))
            | subject.is_in(named(PROV + "wasRevisionOf").implode()),
            pl.any_horizontal(map(predicate.str.starts_with, WRITTEN)),
        )
        parts = ["subject", "predicate", "object"]
        links = reified(ours).select("predicate", subject="source", object="target")
        foreign = held.join(ours, on=parts, how="anti").join(links, on=parts, how="anti")
        is_target = subject.is_in(named(VOID + "target").implode())
        foreign = foreign.filter(~(is_target & predicate.is_in([TYPE, VOID + "uriSpace"])))
        if len(foreign):
            raise PublishError(
                f"The graph {self.graph} holds {len(foreign):,} statements that are not from this linkset, "
                f"such as one about {foreign['subject'][0]}. Choose another graph."
            )
        return Earlier.in_graph(self.graph, held)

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
