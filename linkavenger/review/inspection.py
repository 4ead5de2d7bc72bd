"""What a source holds, as linkavenger sees it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import polars as pl

from linkavenger.namespaces import TYPE, shorten
from linkavenger.profiles.profile import build_profiles
from linkavenger.profiles.scope import choose
from linkavenger.profiles.serialization import RECORD_LIMIT, facts, serialize
from linkavenger.settings import Settings
from linkavenger.sources import Fetching, Reading, Source, address_of, is_endpoint, read

SAMPLE = 200  # entities that are fetched from an endpoint
SHOWN = 3


@dataclass(frozen=True)
class Inspection:
    """A source in outline."""

    entities: int
    sampled: bool
    classes: Mapping[str, int]
    fields: pl.DataFrame
    """name, kind, filled (a share of the entities), distinctness, role."""
    set_aside: pl.DataFrame
    """field, value, count, reason."""
    languages: Mapping[str, int]
    examples: Sequence[str]
    notes: Sequence[str]


def inspect(source: Source, settings: Settings) -> Inspection:
    """Outline a source. An endpoint is only sampled."""
    remote = is_endpoint(source, Reading.of("source", settings))
    settings = settings.model_copy(update={"limit": settings.limit or SAMPLE}) if remote else settings
    how = Reading.of("source", settings)
    # A table needs no IRIs to be looked at.
    triples = read(source, replace(how, row_base="urn:x-row:"))
    scope = choose(triples, triples, settings)
    side, frame = build_profiles(scope).source, scope.source.triples.frame
    classes = _counts(frame.filter(predicate=TYPE).unique()["object"])
    if remote:
        from linkavenger.sources.endpoint import Endpoint

        classes = Endpoint(address_of(source), how, Fetching()).classes() or classes
    fields = side.fields.select("name", "kind", pl.col("filled") / len(side), "distinctness", "role").sort(
        -pl.col("filled"), "name"
    )
    shown = facts(side, range(0, len(side), -(-len(side) // SHOWN)))
    return Inspection(
        len(side),
        settings.limit is not None,
        {shorten(iri, triples.origin.prefixes): size for iri, size in classes.items()},
        fields,
        side.set_aside,
        _counts(frame.filter("literal")["language"].fill_null("untagged")),
        [
            f"{side.entities['iri'][k]}\n{serialize(known, RECORD_LIMIT, with_fields=True)}"
            for k, known in shown.items()
        ],
        [*triples.origin.skipped[:3], *triples.origin.notes, *scope.notes, *side.notes],
    )


def _counts(column: pl.Series) -> dict[str, int]:
    return dict(
        column.alias("value").value_counts().sort("count", "value", descending=[True, False]).iter_rows()
    )
