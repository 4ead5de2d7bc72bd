"""A run's links as they would be published, before any check."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from linkavenger.errors import PublishError, SettingsError
from linkavenger.publishing.mappings import IS_RELATION, mappings_of
from linkavenger.publishing.options import PublishOptions
from linkavenger.publishing.predicates import suited
from linkavenger.publishing.results import current
from linkavenger.publishing.worksheet import check_imported
from linkavenger.resolution.verdicts import SIDES
from linkavenger.runs.stored import StoredRun

VALIDATION = "validation"
TABLES = [f"{side}-{part}" for side in SIDES for part in ("statements", "excluded")]


@dataclass(frozen=True)
class Publishable:
    """A finished run, with what its publisher decided."""

    folder: Path
    stored: StoredRun
    options: PublishOptions
    links: pl.DataFrame
    """The links and relations, each with its predicate."""
    cardinality: str

    @classmethod
    def load(cls, folder: Path, options: PublishOptions) -> Publishable:
        """Refuses a run that is unfinished or has no links."""
        stored = current(folder, *TABLES)
        check_imported(folder, stored)
        links = _links(stored, folder, options)
        return cls(folder, stored, options, links, _cardinality(stored, folder, options))

    @property
    def reports(self) -> Path:
        """Where the findings go. They quote the data, so they stay in the run."""
        return self.folder / VALIDATION


def _links(stored: StoredRun, run: Path, chosen: PublishOptions) -> pl.DataFrame:
    """The links and relations, with true labels only: a stand-in label is some field's value."""
    if stored.record["pilot"]:
        raise PublishError(f"The run in {run} is a pilot, made with --limit. Link the whole source first.")
    if stored.record["counts"]["error"]:
        raise PublishError(f"The run in {run} is unfinished, since some calls failed. Run the linking again.")
    links = (
        mappings_of(stored.linkset)
        .drop("source_label", "target_label")
        .filter(~IS_RELATION | chosen.relations)
    )
    if links.is_empty():
        raise PublishError(f"The run in {run} has no links to publish.")
    equal = pl.lit(chosen.predicate_iri or suited(links, stored.tables))
    links = links.with_columns(predicate=pl.when(IS_RELATION).then("predicate").otherwise(equal))
    for side in SIDES:
        labels = (
            stored.tables[f"{side}-entities"]
            .filter("named")
            .select(pl.col("iri").alias(side), pl.col("label").alias(f"{side}_label"))
        )
        links = links.join(labels, on=side, how="left", maintain_order="left")
    return links


def _cardinality(stored: StoredRun, run: Path, chosen: PublishOptions) -> str:
    found = str(stored.record["cardinality"])
    if stored.record["cardinality_inferred"] and found != "1:1" and not chosen.cardinality:
        raise SettingsError(
            f"The cardinality {found} of {run} was inferred, and such links merge entities of one source. "
            f"If those are duplicates, say so with --cardinality {found}"
        )
    return chosen.cardinality or found
