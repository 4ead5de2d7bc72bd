"""Load a publication into a graph, by the SPARQL Graph Store Protocol."""

import os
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

TIMEOUT = 600
ENVIRONMENT = "LINKAVENGER_UPLOAD_"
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
    """One graph of a store. Credentials go to that store alone, since no redirect is followed."""

    def __init__(self, url: str, graph: str) -> None:
        self.url, self.graph = httpx.URL(url).copy_merge_params({"graph": graph}), graph
        user, password, token, scheme = (
            os.environ.get(ENVIRONMENT + n, "") for n in ("USER", "PASSWORD", "TOKEN", "AUTH")
        )
        self.auth = (
            (httpx.DigestAuth if scheme.lower() == "digest" else httpx.BasicAuth)(user, password)
            if user
            else None
        )
        self.headers = {"Authorization": f"Bearer {token.strip()}"} if token else {}

    def check_replaceable(self, namespaces: Sequence[str]) -> None:
        """Refuse a graph that holds anything but a publication whose nodes are in these namespaces."""
        response = self._request("GET", {"Accept": "application/n-triples, text/turtle;q=0.9"})
        if response.status_code == 404:
            return
        try:
            held = to_columns(ox.parse(response.content, ox.RdfFormat.TURTLE), lambda: None)
        except SyntaxError as error:
            raise PublishError(
                f"{self.url.host} did not answer with RDF. Is --to its Graph Store address?"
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
            response = httpx.request(
                method,
                self.url,
                content=content,
                headers=self.headers | headers,
                auth=self.auth,
                timeout=TIMEOUT,
            )
        except httpx.HTTPError as error:
            raise PublishError(
                f"Cannot reach the store at {self.url.host}: {type(error).__name__}."
            ) from None
        if response.is_success or (method, response.status_code) == ("GET", 404):
            return response
        advice = f" Set {ENVIRONMENT}USER and _PASSWORD, or _TOKEN." * (response.status_code in (401, 403))
        raise PublishError(
            f"The store at {self.url.host} refused {method} with status {response.status_code}.{advice}"
        )
