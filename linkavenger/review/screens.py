"""Each kind of case as a piece of the page. Its buttons carry the verdicts that they give."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from linkavenger.errors import SettingsError
from linkavenger.publishing.report import pages
from linkavenger.publishing.worksheet import details
from linkavenger.resolution.pairs import including
from linkavenger.resolution.verdicts import IDS, SIDES, on_pairs
from linkavenger.review import lists, relations
from linkavenger.review.cases import SHOWN, case_of, shown_pairs, values_of
from linkavenger.review.groups import group_of
from linkavenger.review.insight import Insight
from linkavenger.review.session import Snapshot
from linkavenger.runs.stored import StoredRun

AHEAD, LARGE_AHEAD = 16, 6  # screens that the page holds ready: fast typing against work after each verdict
FOUND = 8  # search results of each side
KEY = pl.col("key")


@dataclass(frozen=True)
class Screen:
    """One case, ready to show."""

    key: str
    html: str
    covers: Sequence[str]
    """The keys that are not to come again once this was shown."""
    seen: Sequence[str] = ()
    """The times of the verdicts that it shows."""
    shown: Sequence[str] = field(default_factory=list)
    """An entity's candidates. They stay in their places when the screen is brought up to date."""
    groups: Sequence[str] = ()
    """The keys of the groups that it shows. A verdict on it is refused once one of them has changed."""


class Screens:
    """What there is to show of one snapshot."""

    def __init__(self, snapshot: Snapshot, insight: Insight) -> None:
        self.snapshot, self.insight = snapshot, insight
        self.run, self.linkset = snapshot.run, snapshot.run.linkset

    def listed(self, show: str) -> pl.DataFrame:
        """All under a filter, in order, each with a key."""
        match show:
            case "alike":
                return self._alike
            case "audit":
                sample = self.snapshot.sample
                return sample.unchecked(self.linkset.verdicts).with_columns(key=pl.format("{} {}", *SIDES))
            case "relations":
                return relations.waiting(self.linkset)
        return self.snapshot.cases.filter(show)

    def next(self, show: str, visited: Collection[str]) -> list[Screen]:
        """The first screens under a filter, less those that a tab has had."""
        rows = self.listed(show).filter(~KEY.is_in(list(visited)))
        if show == "alike":
            return [self._list(pairs) for pairs in lists.lists(rows, LARGE_AHEAD)]
        if show == "relations":
            return self._relations(rows.head(AHEAD))
        if show == "audit":
            return self._entities(
                {(a, key): [b] for a, b, key in rows.select(*IDS, KEY).head(AHEAD).rows()}, True
            )
        if self.linkset.rules.alone:
            return [self._group(entity) for entity in rows["entity"].head(LARGE_AHEAD)]
        return self._entities(dict.fromkeys(rows.select("entity", KEY).head(AHEAD).rows()))

    def of(self, key: str, shown: Sequence[str] | None = None) -> Screen:
        """The case of an entity, with these candidates or else its likeliest."""
        entity = self._id(0, key.partition(" ")[0])
        others = None if shown is None else [self._id(1, iri) for iri in dict.fromkeys(shown)][:SHOWN]
        if self.linkset.rules.alone:
            return self._group(entity, *(others or ())[:1])
        return self._entities({(entity, key): others})[0]

    def found(self, query: str) -> str:
        """The entities of each side that a search finds, with what they are linked to."""
        links, sides = self.linkset.table.filter(outcome="linked"), {}
        for k, side in enumerate(SIDES[: 2 - self.linkset.rules.alone]):
            ids = self.insight.indexes[k].find(query)
            rows = self.linkset.entities[k][ids[:FOUND]].with_columns(
                details(self.run.records(side), ids[:FOUND])
            )
            linked = self.linkset.named(links.filter(pl.col(IDS[k]).is_in(ids[:FOUND].implode())))
            sides[side] = len(ids), rows.to_dicts(), linked.to_dicts()
        return self._html("results", sides=sides)

    @cached_property
    def _alike(self) -> pl.DataFrame:
        return lists.alike(self.linkset, self.snapshot.open_pairs, self.snapshot.case_ids)

    def _entities(self, wanted: dict[tuple[int, str], list[int] | None], audit: bool = False) -> list[Screen]:
        run = self._near(
            [entity for entity, _ in wanted], [b for shown in wanted.values() for b in shown or ()]
        )
        chosen = [
            shown_pairs(run.linkset, entity) if shown is None else self._pairs(run, entity, shown)
            for (entity, _), shown in wanted.items()
        ]
        if not chosen:
            return []
        pairs = run.linkset.named(pl.concat(chosen))
        said, screens = self._said(pairs), []
        sums = {} if audit else self.insight.sums(pairs.select(IDS).rows())
        ends = np.cumsum([len(own) for own in chosen]).tolist()
        for (entity, key), own, end in zip(wanted, chosen, ends, strict=True):
            ids, case = own.select(IDS).rows(), case_of(run, "source", entity, pairs[end - len(own) : end])
            verdicts = [None if audit else said.get(pair) for pair in ids]
            parents = [self.insight.parents(0, entity), *(self.insight.parents(1, b) for _, b in ids)]
            about = {"sums": [sums.get(pair) for pair in ids], "verdicts": verdicts, "parents": parents}
            audited = self.snapshot.sample.fingerprint if audit else None
            html = self._html(
                "entity",
                key=key,
                case=case,
                audit=audited,
                changes=[] if audit else self._changes([entity]),
                **about,
            )
            seen = [verdict["time"] or "" for verdict in verdicts if verdict]
            screens.append(Screen(key, html, [key], seen, [] if audit else [c.iri for c in case.candidates]))
        return screens

    def _group(self, entity: int, compared: int | None = None) -> Screen:
        groups = self.snapshot.case_ids
        group, sizes = group_of(self.linkset, groups, entity, compared), np.bincount(groups)[groups]
        others, run = [*group.members, *group.neighbours], self._near([group.centre], [group.centre])
        pairs = run.linkset.named(self._pairs(run, group.centre, others))
        ids, said = pairs.select(IDS).rows(), self._said(pairs)
        keys = [self.snapshot.group_key(member) for member in (entity, *group.neighbours)]
        key, sums = keys[0], self.insight.sums(ids)
        html = self._html(
            "group",
            key=key,
            case=case_of(run, "source", group.centre, pairs),
            changes=self._changes(np.flatnonzero(groups == groups[entity]).tolist()),
            size=int(sizes[entity]),
            members=len(group.members),
            neighbours=[(int(sizes[other]), likeliest) for other, likeliest in group.neighbours.items()],
            sums=[sums.get(pair) for pair in ids],
            verdicts=[said.get(pair) for pair in ids],
        )
        return Screen(
            key, html, [key], [said[pair]["time"] or "" for pair in ids if pair in said], groups=keys
        )

    def _list(self, pairs: pl.DataFrame) -> Screen:
        names = ["missing", *lists.LEVELS]
        fields = [
            (f, names[int(pairs["pattern"][0][k])]) for k, f in enumerate(lists.fields(self.linkset).values())
        ]
        rows = [
            pair | {f"{side}_values": values_of(self.run.records(side), pair[f"{side}_id"]) for side in SIDES}
            for pair in pairs.drop("evidence").to_dicts()
        ]
        key, filled = (
            f"{pairs['key'][0]} {len(pairs)}",
            {path for row in rows for path in row["source_values"]},
        )
        compared = [
            (pair, level) for pair, level in fields if level != "missing" and pair.source_path in filled
        ]
        return Screen(
            key,
            self._html("alike", key=key, fields=fields, compared=compared, pairs=rows),
            pairs["key"].to_list(),
        )

    def _relations(self, rows: pl.DataFrame) -> list[Screen]:
        described = rows.with_columns(
            details(self.run.records(side), rows[f"{side}_id"]).alias(f"{side}_details") for side in SIDES
        )
        return [
            Screen(
                row["key"],
                self._html(
                    "relation", row=row, parents=[self.insight.parents(k, row[IDS[k]]) for k in (0, 1)]
                ),
                [row["key"]],
            )
            for row in described.to_dicts()
        ]

    def _near(self, sources: list[int], targets: list[int]) -> StoredRun:
        """The run with only these entities' pairs and their rivals, so that each case is found quickly."""
        table, ours = self.linkset.table, pl.col("source_id").is_in(sources)
        targets = [*targets, *table.select(pl.col("target_id").filter(ours)).to_series()]
        rows = table.filter(ours | pl.col("target_id").is_in(targets))
        return replace(self.run, linkset=replace(self.linkset, table=rows))

    def _pairs(self, run: StoredRun, entity: int, others: list[int]) -> pl.DataFrame:
        ends = np.array([np.full(len(others), entity), others], int)
        ends = np.sort(ends, axis=0) if run.linkset.rules.alone else ends
        table = including(run.linkset.table, *ends)
        return table[run.linkset.rules.pairs(table).find(*ends)]

    def _changes(self, entities: list[int]) -> list[dict[str, Any]]:
        iris = self.linkset.entities[0]["iri"].gather(entities).implode()
        return self.snapshot.changes.filter(pl.col("source").is_in(iris)).head(SHOWN).to_dicts()

    def _said(self, pairs: pl.DataFrame) -> dict[tuple[int, int], dict[str, Any]]:
        rows = on_pairs(self.linkset.verdicts, pairs, self.linkset.rules.alone).join(
            pairs.select(IDS), on=IDS
        )
        return {(row["source_id"], row["target_id"]): row for row in rows.to_dicts()}

    def _id(self, side: int, iri: str) -> int:
        if (found := self.linkset.entities[side]["iri"].index_of(iri)) is None:
            raise SettingsError(f"{iri} is not among the {SIDES[side]} entities of this run.")
        return found

    def _html(self, name: str, **about: object) -> str:
        return pages().get_template(f"review/{name}.html").render(rules=self.linkset.rules, **about)
