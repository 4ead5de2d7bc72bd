"""`report.html`: what a run did and how far to trust it, in one small file."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any

import jinja2
import numpy as np
import polars as pl

from linkavenger.arrays import Floats
from linkavenger.assignment import leader
from linkavenger.matching.model_file import ModelFile
from linkavenger.resolution.linkset import AGREED, Linkset
from linkavenger.resolution.outcomes import likely
from linkavenger.resolution.relations import MEANINGS

BINS, POINTS = 20, 60
SAMPLED = 6  # links shown of each kind
FIELD_SAMPLE = 20_000  # pairs on which fields are measured
TELLS_APART = 0.2  # the lead in agreement with which a field speaks for a link against its runner-up
LISTED = 20  # skipped lines and notes


@cache
def pages() -> jinja2.Environment:
    """The templates. Everything put into them is escaped."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("linkavenger"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"n": "{:,}".format, "percent": "{:.0%}".format, "p": "{:.3f}".format}
    environment.filters["pathless"] = lambda name: PureWindowsPath(name).name
    environment.filters["meaning"] = MEANINGS.__getitem__
    environment.tests["web"] = lambda iri: iri.lower().startswith(("http://", "https://"))
    return environment


def write_report(path: Path, record: Mapping[str, Any], linkset: Linkset, model: ModelFile | None) -> None:
    """Its size does not grow with the run's. A run of format 1 has no model."""
    table, pairs = linkset.table, linkset.rules.pairs(linkset.table)
    probability, links = table["probability"].to_numpy(), table.filter(outcome="linked")
    best = linkset.by_entity.drop_nulls("probability")
    bins = best.group_by("outcome", bin=(pl.col("probability") * BINS).cast(int).clip(0, BINS - 1)).len()
    spread = np.random.default_rng(0).permutation(len(links))[:SAMPLED]
    doubtful = table.filter(outcome="doubtful")
    samples = {
        "Links drawn at random": links[spread],
        "The least sure links": links.bottom_k(SAMPLED, by=["probability", "source_id", "target_id"]),
        "The likeliest doubtful pairs": doubtful.top_k(SAMPLED, by=["probability", "source_id", "target_id"]),
    }
    relations = linkset.relations_to_polars()
    page = (
        pages()
        .get_template("report.html")
        .render(
            record=record,
            linkset=linkset,
            compared=table["compared"].sum(),
            with_candidates=len(best),
            bins=[{row[0]: row[2] for row in bins.filter(bin=k).sort("outcome").rows()} for k in range(BINS)],
            curve=_curve(probability[likely(pairs, probability) | (table["outcome"] == "linked").to_numpy()]),
            fields=_fields(linkset),
            deciders=links["decided_by"].value_counts(sort=True).rows(),
            samples={
                name: linkset.named(rows.sort("probability", "source_id", "target_id")).to_dicts()
                for name, rows in samples.items()
                if len(rows)
            },
            relations=relations[
                np.sort(np.random.default_rng(0).permutation(len(relations))[:SAMPLED])
            ].to_dicts(),
            listed=LISTED,
        )
    )
    path.write_text(page, encoding="utf-8")


def _curve(probability: Floats) -> list[tuple[int, float]]:
    """The estimated precision of the likeliest so many pairs."""
    means = np.cumsum(-np.sort(-probability)) / np.arange(1, len(probability) + 1)
    # The curve bends only near its end, so that is where the points are.
    at = np.unique(((1 - np.linspace(1, 0, POINTS) ** 3) * (len(means) - 1)).astype(int))
    return [(int(k) + 1, float(means[k])) for k in at if len(means)]


def _fields(linkset: Linkset) -> list[dict[str, Any]]:
    """For each aligned field: how often links have it, agree on it, and beat their runner-up on it."""
    step = -(-len(linkset.table) // FIELD_SAMPLE)
    table = linkset.table.filter(pl.col("source_id") % max(step, 1) == 0, "compared")
    source, linked = table["source_id"].to_numpy().astype(np.int64), (table["outcome"] == "linked").to_numpy()
    if not linked.any():
        return [{"name": fields.name, "filled": 0, "agreeing": 0, "telling": 0} for fields in linkset.aligned]
    agreement = table["evidence"].to_numpy()[:, 1:]
    second = leader(source, table["model_odds"].to_numpy(), ~linked)
    rivals = np.zeros((source.max() + 1, agreement.shape[1]))
    rivals[source[second]] = np.nan_to_num(agreement[second])
    filled = np.isfinite(agreement[linked]).sum(0)
    measures = {
        "filled": filled / linked.sum(),
        "agreeing": (agreement[linked] >= AGREED).sum(0) / np.maximum(filled, 1),
        "telling": (agreement[linked] - rivals[source[linked]] >= TELLS_APART).mean(0),
    }
    return [
        {"name": f.name} | {key: row[k] for key, row in measures.items()}
        for k, f in enumerate(linkset.aligned)
    ]
