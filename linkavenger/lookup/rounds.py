"""Grow the pool in rounds: by identifiers, then under ever looser names for what has no sure match yet."""

import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from linkavenger.blocking.lexical import lexical_blocker
from linkavenger.cache import key_of
from linkavenger.errors import SettingsError, SourceError
from linkavenger.lookup.forms import Form, forms_of, names_of
from linkavenger.lookup.pool import Pool
from linkavenger.lookup.presets import languages_of, read_preset
from linkavenger.lookup.reconciliation import Reconciliation
from linkavenger.lookup.searching import Searches
from linkavenger.lookup.services import Searcher, TextIndex
from linkavenger.lookup.wikibase import SearchBox
from linkavenger.namespaces import expand, is_iri
from linkavenger.profiles.profile import Records, build_profiles
from linkavenger.profiles.scope import choose, unknown_predicate
from linkavenger.progress import Steps
from linkavenger.scoring import score
from linkavenger.settings import Settings
from linkavenger.sources import Fetching, Reading, Source, Triples, address_of, is_endpoint
from linkavenger.sources.asking import PartialError
from linkavenger.sources.endpoint import Endpoint
from linkavenger.sources.triples import to_columns
from linkavenger.web import Service

SETTLED = 0.9  # the probability of a match from which an entity is searched no further


class Lookup:
    """Checks its settings at once, so that a slip costs no long work."""

    def __init__(self, target: Source, settings: Settings, fetching: Fetching, step: Steps) -> None:
        how, self.settings, self.step, self.cache = (
            Reading.of("target", settings),
            settings,
            step,
            fetching.cache,
        )
        if not is_endpoint(target, how) or how.where:
            raise SettingsError(
                "With a lookup, the target must be a SPARQL endpoint's URL, with no target_where."
            )
        self.preset = read_preset(settings)
        pace = self.preset.entities_at_once, self.preset.queries_at_once
        self.endpoint = Endpoint(address_of(target), how, fetching, self.preset.prefixes, *pace)
        self.origin = self.endpoint.origin(to_columns(iter(())))
        self.searcher = self._searcher(how.timeout)

    def _searcher(self, timeout: float) -> Searcher:
        preset, settings = self.preset, self.settings
        if preset.reconciliation:
            service = Service(preset.reconciliation, "lookup", timeout)
            return Reconciliation(
                service, settings.lookup_prefix or preset.id_prefix, preset.type, self._kept
            )
        index = TextIndex(
            self.endpoint.sparql, preset.prefixes + preset.search, str(settings.lookup), preset.names_at_once
        )
        if preset.wikibase:
            return SearchBox(index, Service(preset.wikibase, "lookup", timeout), languages_of(settings)[0])
        return index

    def find(
        self, source: Triples, named: Iterable[str], before: tuple[Records, Records] | None = None
    ) -> tuple[Triples, frozenset[str]]:
        """The candidates, with the entities `named` in verdicts; and the entities whose search failed.

        What was searched for `before`, under the same names, is not searched for again.
        """
        self._check_ignored(source)
        pool = Pool(self.endpoint, self.preset)
        searches = Searches(self.searcher, self.cache, self.endpoint.session, self.step)
        ours = build_profiles(choose(source, pool.triples(), self.settings)).source
        forms, host = forms_of(ours), " and ".join(self.searcher.hosts)
        nameless = len(ours) - sum(map(bool, forms.values()))
        if before:
            again, then, today = (
                set(before[0].entities.filter("unsearched")["iri"]),
                names_of(before[0]),
                names_of(ours),
            )
            forms = {
                iri: own
                for iri, own in forms.items()
                if iri in again or set(then.get(iri, ())) != set(today[iri])
            }
            pool.add(before[1].entities["iri"])
        batches = -(-len(forms) // self.searcher.batch) * self.searcher.requests
        self.step.tell(
            f"Looking up {len(forms):,} entities at {host}. Requests expected: {batches:,}, "
            f"and up to {(len(Form) - 1) * batches:,} more for other forms of the names."
        )
        settled = (
            self._settled(source, pool)
            if pool.add(pool.identified_by(ours) | set(named).difference(source.frame["subject"].unique()))
            else set()
        )
        names, failed = {iri: found.get(Form.PLAIN, "") for iri, found in forms.items()}, dict[str, str]()
        for form in Form:
            texts = {
                iri: found[form]
                for iri, found in forms.items()
                if form in found and iri not in settled and iri not in failed
            }
            hits = searches.find(form, texts, names, pool.wanted)
            failed |= {iri: searches.failed[text] for iri, text in texts.items() if text in searches.failed}
            if pool.add(hits):
                self._check_known(pool, hits if form == Form.PLAIN else set())
                settled = self._settled(source, pool)
        notes = [
            f"Searches failed for {len(failed):,} entities, such as {iri}: {failed[iri]} A rerun asks again."
            for iri in sorted(failed)[:1]
        ]
        if not pool.wanted:
            notes.append(f"No search found anything. Check that {host} finds a name that it should know.")
        if nameless:
            notes.append(f"Entities with no name to search for: {nameless:,}.")
        triples = pool.triples()
        origin = replace(triples.origin, notes=(*triples.origin.notes, *notes), searched=host)
        return replace(triples, origin=origin), frozenset(failed)

    def _settled(self, source: Triples, pool: Pool) -> set[str]:
        with self.step("matching"):
            profiles = build_profiles(choose(source, pool.triples(), self.settings))
        scores = score(profiles, [lexical_blocker(profiles)], self.settings, self.step).scores
        return set(profiles.source.entities["iri"].gather(scores.pairs.source[scores.probability >= SETTLED]))

    def _check_ignored(self, source: Triples) -> None:
        """A misspelt predicate would be sent after all, so it is refused before anything is."""
        used = set(source.frame["predicate"].unique())
        for name in self.settings.ignore:
            meant = expand(name, source.origin.prefixes)
            if meant.isdisjoint(used) and not any(map(self.endpoint.uses, filter(is_iri, sorted(meant)))):
                raise unknown_predicate(name, source)

    def _check_known(self, pool: Pool, hits: set[str]) -> None:
        if hits and self.preset.reconciliation and hits.isdisjoint(pool.triples().frame["subject"].unique()):
            raise SourceError(
                f"The service finds IRIs such as {min(hits)}, of which {self.endpoint.name} knows nothing. "
                "Give the start of the endpoint's IRIs in --lookup-prefix."
            )

    def _kept(self, fetch: Callable[[], Any]) -> Any:
        key = key_of(self.endpoint.session, self.preset.reconciliation)
        while not (kept := self.cache.get(key)):  # the asker gives up after some failures in a row
            with suppress(PartialError):
                self.cache.update({key: json.dumps(fetch()).encode()})
        return json.loads(kept)
