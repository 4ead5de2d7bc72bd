"""The numbers that the report draws. None of them is longer for a larger run."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from linkavenger.arrays import Floats, matrix
from linkavenger.matching.cells import Conflict
from linkavenger.matching.conflicts import GRAVEST, GRAVITY, USUAL
from linkavenger.matching.model_file import ModelFile
from linkavenger.resolution.linkset import AGREED, Linkset
from linkavenger.resolution.outcomes import likely, most_that_meet

BINS = 20
FLOORS = 0.5, 0.7, 0.85, 0.95, 0.99  # those that the table lists, beside the run's own
ENOUGH = 5  # links, and other candidates, with both values, under which a field's agreement is not measured


class Level(NamedTuple):
    """The links that one floor gives, and how many of them are expected to be wrong."""

    floor: float
    links: int
    wrong: float


@dataclass(frozen=True)
class FloorTrade:
    """How links and expected errors move with `min_probability`."""

    now: Level
    curve: list[Level]
    listed: list[Level]

    @classmethod
    def of(cls, linkset: Linkset) -> FloorTrade:
        """Exact at the run's floor. Elsewhere `dedupe` is approximate, as its groups are not formed again."""
        table, rules = linkset.table, linkset.rules
        probability, linked = table["probability"].to_numpy(), (table["outcome"] == "linked").to_numpy()
        passing = most_that_meet(rules.precision, probability, likely(rules.pairs(table), probability))
        ranked = np.sort(probability[linked | (passing & (probability < rules.min_probability))])

        def at(floor: float) -> Level:
            kept = ranked[ranked.searchsorted(floor) :]
            return Level(floor, len(kept), float((1 - kept).sum()))

        now = Level(rules.min_probability, int(linked.sum()), float((1 - probability[linked]).sum()))
        return cls(
            now,
            [at(percent / 100) for percent in range(50, 100)],
            sorted([now, *(at(floor) for floor in FLOORS if floor != now.floor)]),
        )


class Worth(NamedTuple):
    """What two aligned fields count for. The last three are factors, and None where they are unknown."""

    name: str
    short_name: str
    column: int
    """Of their agreement, in a pair's `evidence`."""
    filled: float | None
    """The share of the links that have both."""
    required: bool
    agreement: float | None
    """How many times as often links agree on them as the other candidates do."""
    slight: float | None
    grave: float | None
    """What the model divides the odds by, for the least conflict and for the gravest."""


def field_worth(linkset: Linkset, model: ModelFile | None) -> list[Worth]:
    """The most telling fields come first.

    The model has no one weight for agreement, since it weighs each value by its rarity. So that is measured.
    """
    table = linkset.table.select("evidence", "compared", "outcome").filter("compared")
    agreement = table["evidence"].to_numpy().reshape(-1, len(linkset.aligned) + 1)[:, 1:]
    links, others = (agreement[(table["outcome"] == kind).to_numpy()] for kind in ("linked", "no match"))
    filled = np.array([np.isfinite(pairs).sum(axis=0) for pairs in (links, others)])
    agreeing = np.array([(pairs >= AGREED).sum(axis=0) for pairs in (links, others)])
    factors = np.divide(*(agreeing + 0.5) / (filled + 1))  # so that a count of none is not a rate of none
    found: list[Worth] = []
    for (ours, theirs), k in _distinct(linkset, model).items():
        required, weights = _conflicts(model, ours, theirs) if model else (False, None)
        first, _, second = linkset.aligned[k].name.partition(" ~ ")
        found.append(
            Worth(
                ours if linkset.rules.alone and ours == theirs else f"{ours} ~ {theirs}",
                second if any(worth.short_name == first for worth in found) else first,
                k + 1,
                float(filled[0, k] / len(links)) if len(links) else None,
                required,
                float(factors[k]) if filled[:, k].min() >= ENOUGH else None,
                None if weights is None else math.exp(weights[Conflict.WORDS]),
                None if weights is None else math.exp(weights.max()),
            )
        )
    return sorted(found, key=lambda worth: -(worth.agreement or 0))


def _distinct(linkset: Linkset, model: ModelFile | None) -> dict[tuple[str, str], int]:
    """The names of each two fields, with their first place in `aligned`. A model may count several as one."""
    found: dict[tuple[str, str], int] = {}
    for k, fields in enumerate(linkset.aligned):
        ours, _, theirs = fields.name.partition(" ~ ")
        if model:
            ours, theirs = (
                next(name for name, row in side.fields.items() if _plain(path) in map(_plain, row.paths))
                for side, path in zip(model.sides, (fields.source_path, fields.target_path), strict=True)
            )
        found.setdefault((ours, theirs), k)
    return found


def _plain(path: str) -> str:
    """A SPARQL property path as the model writes it.

    >>> _plain("<x:born>/^<x:in>")
    'x:born ^x:in'
    """
    return path.replace(">/", " ").replace("<", "").replace(">", "")


def _conflicts(model: ModelFile, ours: str, theirs: str) -> tuple[bool, Floats]:
    """Whether two fields must agree, and their term in the third sum for each kind of `Conflict`."""
    rows = model.source.fields[ours], model.target.fields[theirs]
    often = np.array([row.conflicts for row in rows])[:, ::-1].cumsum(axis=1)[:, ::-1]
    weights = np.clip(GRAVITY * (-np.log(often) - USUAL), 0, GRAVEST)
    return any(row.must_agree for row in rows), weights.sum(axis=0)


def certainty(linkset: Linkset) -> list[dict[str, int]]:
    """For each range of probability, how many entities of each outcome have their best candidate in it."""
    bins = (
        linkset.by_entity.drop_nulls("probability")
        .group_by("outcome", bin=(pl.col("probability") * BINS).cast(int).clip(0, BINS - 1))
        .len()
        .sort("outcome")
    )
    return [dict(bins.filter(bin=k).select("outcome", "len").rows()) for k in range(BINS)]


def groups(linkset: Linkset) -> int | None:
    """How many groups of duplicates the links form, if one source was deduplicated."""
    if not linkset.rules.alone:
        return None
    from scipy.sparse.csgraph import connected_components

    links = linkset.rules.pairs(linkset.table.filter(outcome="linked"))
    labels = connected_components(matrix(links.source, links.target, links.shape), directed=False)[1]
    return len(np.unique(labels[links.source]))
