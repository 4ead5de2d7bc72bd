"""What a publisher decides."""

import re
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike

import polars as pl
from rapidfuzz.distance import Prefix

from linkavenger.errors import SettingsError
from linkavenger.namespaces import OWL, RDFS, SKOS, expand, is_iri, local_name
from linkavenger.settings import Cardinality

LINKING = (
    *("sameAs", "equivalentClass", "equivalentProperty", "seeAlso", "related", "mappingRelation"),
    *(f"{kind}Match" for kind in ("exact", "close", "related", "broad", "narrow")),
)


@dataclass(frozen=True, kw_only=True)
class PublishOptions:
    """The keywords of `publish`; `linkavenger publish --help` explains each."""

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
        hosts = (
            links[end].str.extract("^[^/]*(?://[^/]*|:)", 0).mode().min() for end in ("source", "target")
        )
        return f"{self.address(file) or uuid.uuid5(uuid.NAMESPACE_URL, ' '.join(map(str, hosts))).urn}#"


def uri_space(iris: pl.Series) -> str:
    """The longest namespace that all the IRIs share."""
    first, last = str(iris.min()), str(iris.max())
    return re.sub("[^/#:]*$", "", first[: Prefix.similarity(first, last)])
