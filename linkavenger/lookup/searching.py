"""Run many searches: in batches, one request at a time, and none twice."""

import json
import math
import time
from collections.abc import Iterable, Mapping, Sequence

from anyascii import anyascii
from rapidfuzz import fuzz, utils

from linkavenger.cache import Cache, key_of
from linkavenger.errors import SourceError
from linkavenger.lookup.forms import Form, plain
from linkavenger.lookup.services import Hit, Searcher
from linkavenger.parallel import shards
from linkavenger.progress import Steps
from linkavenger.sources.asking import FAILURES, PartialError, RefusedError

ASKED, ASKED_LOOSELY = 50, 500  # hits asked for. Only names come back, so a long list is cheap
FIRST, NEAREST, NAMESAKES = 5, 8, 50  # hits described: the service's first, those of like name, of equal name
ALIKE, EQUAL = 72, 99  # likeness of names, from 0 to 100
TRIAL, WORTH = (
    200,
    0.01,
)  # a loose form goes on past so many entities if it found something new for this share
TIMED = 3  # requests from which the time of the rest is estimated


class Searches:
    """What the service has answered, kept under `session`, and the entities for which it has not."""

    def __init__(self, searcher: Searcher, cache: Cache, session: object, step: Steps) -> None:
        self.searcher, self.cache, self.step = searcher, cache, step
        self.session = key_of(session, str(searcher.asker.service.url), searcher.identity)
        self.failed: dict[str, str] = {}
        """The cause for each text."""
        self.refusals = 0

    def find(
        self, form: Form, texts: Mapping[str, str], names: Mapping[str, str], known: set[str]
    ) -> set[str]:
        """The IRIs worth describing. `texts` and plain `names` are by entity."""
        entities, found, gains = sorted(texts, key=key_of), set[str](), 0
        for part in (entities[:TRIAL], entities[TRIAL:]) if form.is_loose else (entities,):
            self._fetch([texts[entity] for entity in part], form)
            for entity in part:
                hits = json.loads(self.cache.get(self._key(texts[entity], form)) or b"[]")
                new = (
                    _worth_describing(
                        list(map(Hit._make, hits)), names[entity] if form.is_loose else texts[entity], form
                    )
                    - known
                )
                found |= new
                gains += bool(new)
            if gains < WORTH * TRIAL:
                break
        return found

    def _key(self, text: str, form: Form) -> str:
        return key_of(self.session, text, form.is_loose)

    def _fetch(self, texts: Iterable[str], form: Form) -> None:
        missing = [
            t for t in dict.fromkeys(texts) if t not in self.failed and not self.cache.get(self._key(t, form))
        ]
        if not missing:
            return
        batches, start = shards(len(missing), self.searcher.batch), time.monotonic()
        self.step.tell(
            f"Searches by {form}: {len(missing):,}. Requests: {len(batches) * self.searcher.requests:,}."
        )
        with self.step("searching") as advance:
            for done, batch in enumerate(batches, 1):
                # One name may spoil a request, so what fails twice is asked alone.
                for text in self._ask(self._ask(missing[batch], form), form):
                    self._ask([text], form, last=True)
                if done == TIMED < len(batches) and (form == Form.PLAIN or len(batches) > 100):
                    minutes = (time.monotonic() - start) / done * (len(batches) - done) / 60
                    self.step.tell(f"They need about {math.ceil(minutes):,} min more.")
                advance(done / len(batches))

    def _ask(self, texts: Sequence[str], form: Form, last: bool = False) -> Sequence[str]:
        """Gives the texts that are still unanswered."""
        answers: list[list[Hit] | None] = [None] * len(texts)
        cause = "the service gave no result for it"
        try:
            answers = self.searcher.search(texts, ASKED_LOOSELY if form.is_loose else ASKED) if texts else []
        except (PartialError, RefusedError) as error:
            cause = str(error)
        found = {text: hits for text, hits in zip(texts, answers, strict=True) if hits is not None}
        self.cache.update({self._key(text, form): json.dumps(hits).encode() for text, hits in found.items()})
        self.refusals = 0 if found else self.refusals + bool(texts)
        if self.refusals >= 2 * FAILURES:
            raise SourceError(f"The searches keep failing: {cause} Run again to resume.")
        left = [text for text in texts if text not in found]
        if last:
            self.failed |= dict.fromkeys(left, cause)
        return left


def _worth_describing(hits: Sequence[Hit], name: str, form: Form) -> set[str]:
    """A service may have matched a name that it does not show, so its own first hits are kept too."""
    ours = _comparable(name)

    def likeness(hit: Hit) -> float:
        theirs = _comparable(hit.name or "")
        return max(fuzz.token_sort_ratio(ours, theirs), 0.9 * fuzz.token_set_ratio(ours, theirs))

    ranked = sorted((-likeness(hit), hit.iri) for hit in hits)
    kept = {
        iri
        for k, (score, iri) in enumerate(ranked[:NAMESAKES])
        if -score >= (ALIKE if k < NEAREST else EQUAL)
    }
    if form.is_loose and len(hits) > FIRST:
        return kept
    return kept | {hit.iri for k, hit in enumerate(hits[:NAMESAKES]) if k < FIRST or not hit.name}


def _comparable(name: str) -> str:
    return utils.default_process(anyascii(plain(name) if "(" in name or "-" in name else name))
