"""What finds entities by name, and the kind of it that is a SPARQL query."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from linkavenger.errors import SettingsError
from linkavenger.lookup.forms import words
from linkavenger.namespaces import is_iri
from linkavenger.sources.asking import Asker, CutError
from linkavenger.sources.sparql import COUNT, Sparql

BATCH = 10  # names in one request, unless the service says otherwise
# A placeholder stands for a whole literal, so any quotes that were typed around it go with it.
PLACEHOLDER = r"""(?i)(contains>?\s*)?["']*\{\{(name|words)\}\}["']*"""
ALONE = r"""(["']+)\{\{(?:name|words)\}\}["']+"""
QUOTED = "|".join(f"{quote}[^{quote}\\n]*{quote}" for quote in "\"'")
PROLOGUE = r"(?i)(?:\s+|#.*|PREFIX\s+\S*:\s*<[^>]*>|BASE\s*<[^>]*>)*"


class Hit(NamedTuple):
    """An entity that a search found, with the name under which the service knows it."""

    iri: str
    name: str | None


class Searcher(Protocol):
    """A service that finds entities by name."""

    asker: Asker
    hosts: Sequence[str]
    batch: int
    requests: int
    """For each batch."""
    identity: str
    """Whatever its answers depend on, besides the name."""

    def search(self, names: Sequence[str], limit: int, /) -> list[list[Hit] | None]:
        """The hits for each name of one batch, or None where the service gave no answer."""


class TextIndex:
    """A SPARQL query for one name. Those of a batch are sent as one union."""

    requests = 1

    def __init__(self, endpoint: Sparql, query: str, origin: str, batch: int = BATCH) -> None:
        prologue = re.match(PROLOGUE, query)[0]  # type: ignore[index]
        self.query, self.batch, self.identity = query[len(prologue) :], batch, query
        self.sparql = Sparql(endpoint.service, prologue + "\n", endpoint.form)
        self.hosts: Sequence[str] = [endpoint.service.host]
        self.asker: Asker = self.sparql
        if not (re.match(r"(?i)SELECT[^{]*\?entity\b", self.query) and re.search(PLACEHOLDER, self.query)):
            raise SettingsError(
                f"{origin} must be a SELECT query for ?entity, with {{{{name}}}} or {{{{words}}}} in it."
            )
        if re.search(r"\{\{(name|words)\}\}", "".join(re.findall(QUOTED, re.sub(ALONE, " ", self.query)))):
            raise SettingsError(
                f"In {origin}, a placeholder must be a whole literal. Join it to other text with CONCAT."
            )
        # A subquery cannot name its data set, so that moves to the query around it.
        head, brace, rest = self.query.partition("{")
        self.graphs = " ".join(re.findall(r"(?i)\bFROM\s+(?:NAMED\s+)?\S+", head))
        self.query = re.sub(r"(?i)\bFROM\s+(?:NAMED\s+)?\S+", "", head) + brace + rest

    def search(self, names: Sequence[str], _limit: int, /) -> list[list[Hit] | None]:
        parts = [f"{{ {{ {self._filled(name)}\n}} BIND({k} AS ?n) }}" for k, name in enumerate(names)]
        parts.append(f"{{ BIND(<{COUNT}> AS ?entity) BIND({len(names)} AS ?n) }}")  # a row cap would cut this
        rows = self.sparql.select(
            f"SELECT (?entity AS ?s) ?name ?n {self.graphs} WHERE {{ {' UNION '.join(parts)} }} ORDER BY ?n"
        )
        if len(names) not in rows["n"]:
            raise CutError(
                f"{self.asker.service} cuts its answers at {len(rows):,} rows. Lower the query's LIMIT."
            )
        return [
            [
                Hit(iri, name)
                for iri, name in rows.filter(n=k).select("s", "name").rows()
                if iri and is_iri(iri)
            ]
            for k in range(len(names))
        ]

    def _filled(self, name: str) -> str:
        def literal(found: re.Match[str]) -> str:
            text = name if found[2] == "name" else " ".join(words(name)).lower()
            if found[1]:  # Virtuoso's bif:contains takes an expression
                text = " AND ".join(f"'{word}'" for word in words(name))
            # Some servers undo \u escapes before they parse, so a backslash is never sent.
            return (found[1] or "") + json.dumps(re.sub(r"[\\\x00-\x1f]", " ", text), ensure_ascii=False)

        return re.sub(PLACEHOLDER, literal, self.query)
