"""The part of a big target that has been fetched so far."""

import json
import re
from collections.abc import Iterable

import polars as pl

from linkavenger.cache import key_of
from linkavenger.lookup.presets import Preset
from linkavenger.profiles.profile import Profile
from linkavenger.progress import LOG
from linkavenger.sources.endpoint import SAFE, Endpoint
from linkavenger.sources.neighbourhood import neighbourhood
from linkavenger.sources.triples import Triples, in_languages, to_columns
from linkavenger.values.roles import Role

SHARED_BY = 10  # subjects with one value, above which that identifies none of them


class Pool:
    """Describes each entity once, also across runs whose searches find other things."""

    def __init__(self, endpoint: Endpoint, preset: Preset) -> None:
        self.endpoint, self.preset, self.cache = endpoint, preset, endpoint.fetching.cache
        self.key = key_of(endpoint.session, preset.describe, "pool")
        self.wanted: set[str] = set()
        self.moved: dict[str, str] = {}
        self.labelled: set[str] = set()
        self.parts = [to_columns(iter(())) if preset.describe else endpoint.hierarchy()]
        # The endpoint keeps its answers by batch, so the batches are made up again as they were.
        self.batches: list[list[str]] = json.loads(self.cache.get(self.key) or b"[]")
        for batch in self.batches:
            self._describe(pl.Series(batch))

    def add(self, iris: Iterable[str]) -> bool:
        """Describe these too. Tells whether any was new."""
        new = {iri for iri in iris if re.match(SAFE, iri)} - self.wanted
        self.wanted |= new
        if batch := sorted(new.difference(*self.batches)):
            LOG.info(f"Entities to describe: {len(batch):,}, {self.endpoint.unit:,} at a time.")
            self.batches.append(batch)
            self.cache.update({self.key: json.dumps(self.batches).encode()})
            self._describe(pl.Series(batch))
        return bool(new)

    def identified_by(self, source: Profile) -> set[str]:
        """What the source already names, and what holds one of its identifiers."""
        keys = source.fields.with_row_index("field").filter(
            (pl.col("role") == Role.IDENTITY) | (pl.col("is_key") & (pl.col("weight") > 0))
        )
        values = (
            source.values.join(keys, on="field")
            .select(pl.coalesce("iri", "text").str.strip_chars())
            .to_series()
        )
        spellings = {spelling for value in values.unique() for spelling in _spellings(value)}
        iris = {
            spelling for spelling in spellings if re.match("https?://", spelling) and re.match(SAFE, spelling)
        }
        terms = [f"<{iri}>" for iri in iris] + [
            json.dumps(s, ensure_ascii=False) for s in spellings if "\\" not in s
        ]
        edge = "VALUES ?o { {{values}} } " + self.endpoint.triple("?s", "?p", "?o")
        few = f"{{ SELECT ?o WHERE {{ {edge} }} GROUP BY ?o HAVING (COUNT(DISTINCT ?s) <= {SHARED_BY}) }} "
        pattern = self.preset.join or f"{{ {edge} }} {few} FILTER(isIRI(?s))"
        stated = {value for value in values.unique() if value in iris}
        return stated | set(self.endpoint.matching(pattern, terms)["subject"])

    def triples(self) -> Triples:
        """Only what was asked for may be a link's end."""
        chosen = pl.Series(sorted({self.moved.get(iri, iri) for iri in self.wanted}), dtype=pl.String)
        frame = in_languages(pl.concat(self.parts).unique(maintain_order=True), self.endpoint.how.languages)
        return Triples(frame, self.endpoint.origin(frame), chosen, pooled=True)

    def _describe(self, iris: pl.Series) -> None:
        preset = self.preset
        if preset.redirects:
            moves = self._matching(preset.redirects, iris)
            self.moved |= dict(moves.select("subject", "object").iter_rows())
            self.parts.append(
                moves.with_columns(subject="object", object="subject")
            )  # the old IRI still identifies it
            iris = iris.replace(self.moved)
        if not preset.describe:
            self.parts.append(neighbourhood(self.endpoint, iris))
            return
        self.parts.append(found := self._matching(preset.describe, iris))
        named = {*found["predicate"], *found.filter(~pl.col("literal"))["object"]} - self.labelled
        self.labelled |= named
        self.parts.append(self._matching(preset.label, named) if preset.label else to_columns(iter(())))

    def _matching(self, pattern: str, iris: Iterable[str]) -> pl.DataFrame:
        return self.endpoint.matching(pattern, [f"<{iri}>" for iri in iris if re.match(SAFE, iri)])


def _spellings(value: str) -> set[str]:
    """An identifier as it is, bare, and as the other kind of address."""
    if len(value) > 200 or not value.isprintable():
        return set()
    if doi := re.search(r"10\.\d{4,9}/\S+", value):
        return {value, doi[0].lower(), doi[0].upper(), f"https://doi.org/{doi[0]}"}
    bare = re.split(r"[/:)]", value.rstrip("/"))[-1].strip()
    twin = re.sub("^https?", lambda scheme: "http" if scheme[0] == "https" else "https", value)
    return {value, twin, *([bare, bare.replace(" ", "")] if re.search(r"\d{3}", bare) else [])}
