"""Find entities by name through the Reconciliation Service API, in its version 0.2 or its draft 1.0."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from linkavenger.errors import SourceError
from linkavenger.lookup.services import BATCH, Hit
from linkavenger.sources.asking import Asker
from linkavenger.web import Service

KIND, JSON = "a reconciliation service", "application/json"


class Manifest(BaseModel):
    """What is read of a service's description. Version 1.0 has a view in place of a space."""

    space: str | None = Field(None, alias="identifierSpace")
    versions: list[Any] = []
    view: dict[str, Any] | None = None
    batch: int | None = Field(None, alias="batchSize", ge=0)

    @property
    def template(self) -> str:
        return re.sub(r"\{+\s*id\s*\}+", "{id}", str((self.view or {}).get("url", "")))


class Reconciliation:
    """A `Searcher`. `prefix` turns its ids into IRIs, and `kind` is the type of entity to search for."""

    requests = 1

    def __init__(
        self, service: Service, prefix: str | None, kind: str | None, kept: Callable[[Callable[[], Any]], Any]
    ) -> None:
        self.asker, self.kind = Asker(service, KIND), kind
        manifest = Manifest(**kept(lambda: self.asker.ask("GET", JSON, self._manifest)))
        # Version 1.0 has no identifierSpace. A service that speaks both is asked in the settled version.
        self.is_draft = manifest.space is None
        if self.is_draft:
            self.asker = Asker(service.at("match"), KIND)
        if prefix := prefix or manifest.space:
            self.template = prefix + "/" * prefix[-1:].isalnum() + "{id}"
        else:
            self.template = manifest.template or "{id}"
        self.batch = min(BATCH, manifest.batch or BATCH)
        self.identity = (prefix or self.template) + (kind or "")
        self.hosts: Sequence[str] = [service.host]

    def search(self, names: Sequence[str], limit: int) -> list[list[Hit] | None]:
        # Several services pass the text to Lucene as it is.
        texts = [
            " ".join(re.sub(r'[+&|!(){}\[\]^"~*?:\\/%<>=]|(?<!\w)-', " ", name).split()) for name in names
        ]
        texts = [re.sub(r"\b(AND|OR|NOT)\b", lambda word: word[0].lower(), text) for text in texts]
        common: dict[str, Any] = {"limit": limit} | ({"type": self.kind} if self.kind else {})
        return self._as_draft(texts, common) if self.is_draft else self._as_settled(texts, common)

    def _as_settled(self, texts: Sequence[str], common: dict[str, Any]) -> list[list[Hit] | None]:
        queries = {f"q{k}": {"query": text} | common for k, text in enumerate(texts)}

        def hits(body: bytes) -> list[list[Hit] | None]:
            answers = json.loads(body)
            return [self._hits(answers.get(key, {}), "result") for key in queries]

        return self.asker.ask("POST", JSON, hits, data={"queries": json.dumps(queries)})

    def _as_draft(self, texts: Sequence[str], common: dict[str, Any]) -> list[list[Hit] | None]:
        queries = [{"conditions": [{"matchType": "name", "propertyValue": text}]} | common for text in texts]

        def hits(body: bytes) -> list[list[Hit] | None]:
            # Only their order says which answer is whose, so a list that is short is of no use.
            answers = zip(json.loads(body)["results"], texts, strict=True)
            return [self._hits(answer, "candidates") for answer, _ in answers]

        return self.asker.ask("POST", JSON, hits, json={"queries": queries})

    def _hits(self, answer: dict[str, Any], key: str) -> list[Hit] | None:
        return list(map(self._hit, answer[key])) if key in answer and not answer.get("error") else None

    def _hit(self, candidate: dict[str, Any]) -> Hit:
        key, name = str(candidate["id"]), candidate.get("name")
        return Hit(
            key if re.match("https?://|urn:", key) else self.template.replace("{id}", key), name and str(name)
        )

    def _manifest(self, body: bytes) -> dict[str, Any]:
        with suppress(ValidationError):
            found = Manifest.model_validate_json(body)
            if found.space is not None or (found.versions and "{id}" in found.template):
                return found.model_dump(by_alias=True)
        raise SourceError(
            f"{self.asker.service} is not {KIND}: it has no identifierSpace, nor versions and a view."
        )
