"""The order in which entities are put before a reviewer."""

import polars as pl
from anyascii import anyascii

from linkavenger.resolution.linkset import Linkset
from linkavenger.resolution.outcomes import Outcome
from linkavenger.resolution.verdicts import IDS, VERDICT, Verdict, latest

FILTERS = {
    "open": "Most informative first",
    Outcome.DOUBTFUL: "Doubtful",
    Outcome.LINKED: "Linked",
    Outcome.NO_MATCH: "No match",
    "unsure": "Marked unsure",
    "decided": "Decided",
    "audit": "Audit a random sample",
}
NEGLIGIBLE = 0.001  # the chance of an error under which an entity is not worth a look


def ranked(linkset: Linkset) -> pl.DataFrame:
    """Every source entity, by the chance that a verdict on it would correct an outcome."""
    probability, outcome = pl.col("probability"), pl.col("outcome")
    table = linkset.table.select(*IDS, probability, outcome)
    table = table.join(latest(linkset.verdicts).select(*IDS, VERDICT), on=IDS, how="left")
    wrong = pl.when(outcome == Outcome.LINKED).then(1 - probability).otherwise(probability)
    # Among many tied rivals each has a small probability, and the entity is in doubt all the same.
    wrong = pl.max_horizontal(wrong, (outcome == Outcome.DOUBTFUL) * 2 * NEGLIGIBLE) * VERDICT.is_null()
    marked = table.with_columns(
        wrong=wrong, unsure=VERDICT.eq_missing(Verdict.UNSURE), decided=VERDICT != Verdict.UNSURE
    )
    cases = marked.group_by("source_id").agg(pl.col("wrong", "unsure", "decided").max())
    return (
        linkset.by_entity.join(cases, on="source_id", how="left")
        .with_columns(pl.col("wrong").fill_null(0))
        .with_columns(open=(pl.col("wrong") >= NEGLIGIBLE) & ~pl.col("unsure"))
        .sort(-pl.col("wrong").round_sig_figs(2), "source_id")
    )


def filtered(cases: pl.DataFrame, linkset: Linkset, show: str, search: str) -> pl.DataFrame:
    """The cases under a filter. A search looks at likely candidates too, and beyond the open cases."""
    if show != "open" or not search:
        cases = cases.filter(pl.col("outcome") == show if show in list(Outcome) else pl.col(show))
    if not search:
        return cases
    ours, theirs = (_found(entities, search) for entities in linkset.entities)
    through = linkset.table.filter(
        pl.col("outcome") != Outcome.NO_MATCH, pl.col("target_id").is_in(theirs.implode())
    )
    return cases.filter(pl.col("source_id").is_in(pl.concat([ours, through["source_id"]]).implode()))


def _found(entities: pl.DataFrame, search: str) -> pl.Series:
    """The ids of the entities whose label or IRI has every word, whatever the case and accents."""
    text = entities["label"].fill_null("") + " " + entities["iri"]
    foreign = (text.str.len_bytes() > text.str.len_chars()).arg_true()
    text = text.scatter(
        foreign, pl.Series(map(anyascii, text.gather(foreign)), dtype=pl.String)
    ).str.to_lowercase()
    words = anyascii(search).lower().replace(",", " ").split()
    return (
        pl.select(pl.all_horizontal(text.is_not_null(), *(text.str.contains(w, literal=True) for w in words)))
        .to_series()
        .arg_true()
    )
