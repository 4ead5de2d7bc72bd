"""What a publisher decides."""

import re
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

import polars as pl
from rapidfuzz.distance import Prefix

from linkavenger.errors import SettingsError
from linkavenger.namespaces import OWL, RDFS, SKOS, expand, is_iri, local_name
from linkavenger.settings import Cardinality

LINKING = (
    *("sameAs", "equivalentClass", "equivalentProperty", "seeAlso", "related", "mappingRelation"),
    *(f"{kind}Match" for kind in ("exact", "close", "related", "broad", "narrow")),
)
PER_RUN = "source_dataset", "target_dataset", "predicate", "cardinality"


@dataclass(frozen=True, kw_only=True)
class PublishOptions:
    """The keywords of `publish`, for one run; `linkavenger publish --help` explains each."""

    license: str
    base: str | None = None
    creator: str | None = None
    source_dataset: str | None = None
    target_dataset: str | None = None
    predicate: str | None = None
    relations: bool = True
    cardinality: str | None = None
    shapes: Sequence[str | PathLike[str]] | str | PathLike[str] = ()
    shapes_timeout: float = 300
    drop_invalid: bool = False
    name_reviewers: bool = False
    since: str | PathLike[str] | None = None
    to: str | None = None
    graph: str | None = None
    allow_withdrawals: bool = False

    @classmethod
    def for_each(cls, runs: int, keywords: Mapping[str, Any]) -> list[PublishOptions]:
        """Those in `PER_RUN` may be lists, of one value for all the runs or of one for each."""
        lists = {name: value for name in PER_RUN if isinstance(value := keywords.get(name), list | tuple)}
        for name, values in lists.items():
            if len(values) not in (0, 1, runs):
                raise SettingsError(
                    f"Give --{name.replace('_', '-')} once, or once for each run in their order, "
                    f"not {len(values)} times for {runs}."
                )
        return [
            cls(**{**keywords, **{name: v[k % len(v)] if v else None for name, v in lists.items()}})
            for k in range(runs)
        ]

    def __post_init__(self) -> None:
        for name in ("license", "base", "source_dataset", "target_dataset", "to", "graph", "predicate"):
            value = self.predicate_iri if name == "predicate" else getattr(self, name)
            if value is not None and re.search("//[^/]*@", value):
                raise SettingsError(f"{name} may hold no user name or password. See LINKAVENGER_UPLOAD_USER.")
            if value is not None and not (is_iri(value) and re.match("https?://|urn:", value)):
                raise SettingsError(f"{name} must be a whole http, https or urn IRI, not {value!r}.")
        iri = self.predicate_iri
        if iri and iri.startswith((OWL, SKOS, RDFS)) and local_name(iri) not in LINKING:
            raise SettingsError(f"The predicate {self.predicate} is not one of {', '.join(LINKING)}.")
        if self.base and not re.fullmatch("https?://[^#?]*", self.base):
            raise SettingsError("base must be the web address of a folder, with no query or fragment.")
        if self.cardinality not in (None, *Cardinality):
            raise SettingsError(f"cardinality must be one of {', '.join(Cardinality)}.")
        if not 0 < self.shapes_timeout <= 10**6:
            raise SettingsError("shapes_timeout must be a number of seconds from above 0 to a million.")
        if self.to and not self.graph:
            raise SettingsError("An upload needs the graph to load into: give --graph IRI.")

    @property
    def predicate_iri(self) -> str | None:
        """None leaves it to what each link's ends are."""
        if self.predicate is None:
            return None
        return min(expand(self.predicate, {}), key=lambda iri: (iri == self.predicate, iri))

    def address(self, file: str) -> str | None:
        """Where a file of the publication will be found."""
        return f"{self.base.rstrip('/')}/{file}" if self.base else None

    def namespace(self, file: str, links: pl.DataFrame) -> str:
        """The start of the IRIs that a file defines. It stays the same from one publication to the next."""
        return f"{self.address(file) or _urn(*hosts(links))}#"

    def site_namespace(self, links: pl.DataFrame) -> str:
        """As `namespace`, for the VoID description of several runs. Their targets may come and go."""
        return f"{self.address('void.ttl') or _urn(host(links['source']))}#"


def host(iris: pl.Series) -> str:
    """The scheme and host that most of the IRIs have."""
    return str(iris.str.extract("^[^/]*(?://[^/]*|:)", 0).mode().min())


def hosts(links: pl.DataFrame) -> tuple[str, str]:
    """Of the source and of the target."""
    return host(links["source"]), host(links["target"])


def _urn(*names: str) -> str:
    return uuid.uuid5(uuid.NAMESPACE_URL, " ".join(names)).urn


def uri_space(iris: pl.Series) -> str:
    """The longest namespace that all the IRIs share."""
    first, last = str(iris.min()), str(iris.max())
    return re.sub("[^/#:]*$", "", first[: Prefix.similarity(first, last)])
