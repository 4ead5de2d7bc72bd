"""Find entities by name through the search box of a Wikibase, such as Wikidata's."""

import json
from collections.abc import Sequence

from linkavenger.lookup.services import Hit, Searcher
from linkavenger.sources.asking import Asker, PartialError, RefusedError
from linkavenger.web import Service

LONGEST, HITS = 250, 20  # characters of a search, and its results: past those come only longer names
BUSY = "ratelimited", "maxlag", "readonly"


class SearchBox:
    """A `Searcher` that adds to the hits of an `exact` one. The box forgives case and accents, but lists
    only the best known, and takes one name a request."""

    def __init__(self, exact: Searcher, service: Service, language: str) -> None:
        self.exact, self.language = exact, language
        self.asker = Asker(service, "the API of a Wikibase")
        self.batch, self.requests = exact.batch, exact.requests + exact.batch
        self.identity = exact.identity + language
        self.hosts: Sequence[str] = list(dict.fromkeys([service.host, *exact.hosts]))

    def search(self, names: Sequence[str], limit: int) -> list[list[Hit] | None]:
        exact = self.exact.search(names, limit)
        return [
            None if own is None else self._found(name) + own for name, own in zip(names, exact, strict=True)
        ]

    def _found(self, name: str) -> list[Hit]:
        form = {"action": "wbsearchentities", "format": "json", "type": "item", "limit": str(HITS)}
        form |= {"search": name[:LONGEST], "language": self.language, "uselang": self.language}
        return self.asker.ask("GET", "application/json", self._hits, params=form)

    def _hits(self, body: bytes) -> list[Hit]:
        answer = json.loads(body)
        if error := answer.get("error"):  # it comes with the status 200
            kind = PartialError if error["code"] in BUSY or "internal" in error["code"] else RefusedError
            raise kind(f"{self.asker.service} answered: {error.get('info', error['code']):.200}")
        return [
            Hit(hit["concepturi"], hit.get("match", {}).get("text") or hit.get("label"))
            for hit in answer["search"]
        ]
