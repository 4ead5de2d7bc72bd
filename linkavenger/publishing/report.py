"""`report.html`: what a run did, how far to trust it and what to do next, in one small file."""

import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any

import jinja2
import numpy as np
import polars as pl

from linkavenger.matching.model_file import ModelFile
from linkavenger.publishing.report_advice import next_steps, why_no_links
from linkavenger.publishing.report_figures import FloorTrade, certainty, field_worth, groups
from linkavenger.resolution.linkset import Linkset
from linkavenger.resolution.relations import MEANINGS

SAMPLED = 6  # pairs shown of each kind
LISTED = 20  # skipped lines, notes and values that were set aside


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
    environment.filters |= {"cut": cut, "counted": counted, "roughly": roughly, "share": share}
    environment.filters["log"] = math.log
    environment.filters["pathless"] = lambda name: PureWindowsPath(name).name
    environment.filters["meaning"] = MEANINGS.__getitem__
    environment.tests["web"] = lambda iri: iri.lower().startswith(("http://", "https://"))
    return environment


def cut(text: str, most: int = 300) -> str:
    """Shorten by characters, and show it. Jinja's `truncate` goes back to a space, which Chinese lacks.

    >>> cut("1. 源氏物語絵巻", 7)
    '1. 源氏物…'
    """
    return text if len(text) <= most else text[: most - 1] + "…"


def counted(count: int, one: str, many: str = "") -> str:
    """A number with its noun.

    >>> counted(1, "entity", "entities"), counted(1200, "link")
    ('1 entity', '1,200 links')
    """
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def roughly(number: float) -> str:
    """An estimate, to two digits.

    >>> roughly(22026.5), roughly(1.44), roughly(0.03)
    ('22,000', '1.4', '0')
    """
    return f"{float(f'{round(number, 1):.2g}'):,.1f}".removesuffix(".0")


def share(part: float) -> str:
    """A percentage that is 100 only if nothing is missing.

    >>> share(0.9996), share(0.85), share(1)
    ('99.9%', '85%', '100%')
    """
    return f"{100 * (part if part == 1 else min(part, 0.999)):.1f}".removesuffix(".0") + "%"


def write_report(
    path: Path, record: Mapping[str, Any], linkset: Linkset, model: ModelFile | None, folder: str = "RUN"
) -> None:
    """Its size does not grow with the run's. A run of format 1 has no model.

    `folder` is the name of the run folder, for the commands that the report suggests.
    """
    links, trade = linkset.table.filter(outcome="linked"), FloorTrade.of(linkset)
    template = pages().get_template("report.html")
    page = template.render(
        record=record,
        linkset=linkset,
        folder=folder,
        wrong=(1 - links["probability"]).sum(),
        groups=groups(linkset),
        reason=why_no_links(linkset),
        steps=next_steps(record, linkset, folder),
        compared=linkset.table["compared"].sum(),
        likeliest=linkset.table["probability"].max(),
        deciders=links["decided_by"].value_counts().sort("decided_by").rows(),
        bins=certainty(linkset),
        trade=trade,
        fields=field_worth(linkset, model),
        samples=_samples(linkset, links),
        relations=_drawn(linkset.relations_to_polars()).to_dicts(),
        notes=[_without_paths(note, record["settings"]) for note in linkset.notes[:LISTED]],
        listed=LISTED,
    )
    path.write_text(page, encoding="utf-8")


def _without_paths(note: str, settings: Mapping[str, Any]) -> str:
    """A language model may be named by its folder, and a report is passed on to others."""
    for name in filter(None, [*settings["llm"], settings["judge"], settings["refiner"]]):
        note = note.replace(name, PureWindowsPath(name).name)
    return note


def _samples(linkset: Linkset, links: pl.DataFrame) -> dict[str, list[dict[str, Any]]]:
    doubtful = linkset.table.filter(outcome="doubtful")
    samples = {
        "Links drawn at random" if len(links) > SAMPLED else "All the links": _drawn(links),
        "The least sure links": _first(links, falling=False) if len(links) > SAMPLED else links.clear(),
        "The likeliest doubtful pairs": _first(doubtful, falling=True),
    }
    if links.is_empty() and doubtful.is_empty():
        samples["The nearest pairs, which are not links"] = _first(linkset.table, falling=True)
    return {name: linkset.named(rows).to_dicts() for name, rows in samples.items() if len(rows)}


def _first(rows: pl.DataFrame, falling: bool) -> pl.DataFrame:
    """The first few by probability, without letting one entity's many pairs fill the list."""
    order = ["probability", "model_odds", "source_id", "target_id"]
    first = rows.bottom_k(SAMPLED**3, by=order, reverse=falling).sort(order, descending=falling)
    return first.filter(pl.int_range(pl.len()).over("source_id") < 2).head(SAMPLED)


def _drawn(rows: pl.DataFrame) -> pl.DataFrame:
    return rows[np.sort(np.random.default_rng(0).permutation(len(rows))[:SAMPLED])]
