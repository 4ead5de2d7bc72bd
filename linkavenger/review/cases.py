"""An entity beside its candidates, field by field."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import polars as pl

from linkavenger.ensemble.consultation import JUDGE, VOTE
from linkavenger.profiles.profile import Records
from linkavenger.resolution.decisions import KNOWN, REVIEWER
from linkavenger.resolution.outcomes import MARGIN, Outcome
from linkavenger.resolution.verdicts import SIDES
from linkavenger.runs.stored import StoredRun

PROSE = 200  # characters


class Value(NamedTuple):
    """A value, with its IRI if it is a reference."""

    text: str
    iri: str | None


class Row(NamedTuple):
    """Two aligned fields: the entity's values, then each candidate's with their agreement."""

    name: str
    cells: list[tuple[list[Value], float | None]]

    @property
    def is_prose(self) -> bool:
        return any(len(value.text) > PROSE for values, _ in self.cells for value in values)

    @property
    def words(self) -> set[str]:
        """The entity's own, so that a candidate's other words can stand out."""
        return {word.strip(",.;()[]") for value in self.cells[0][0] for word in value.text.lower().split()}


@dataclass(frozen=True)
class Candidate:
    """An entity of the other side that was compared."""

    iri: str
    label: str | None
    probability: float
    outcome: str
    why: str


@dataclass(frozen=True)
class Case:
    """What there is to see of one entity."""

    iri: str
    label: str | None
    candidates: Sequence[Candidate] = ()
    """The likeliest first."""
    rows: Sequence[Row] = ()
    others: Sequence[dict[str, list[Value]]] = ()
    """The fields that are not aligned, of the entity and then of each candidate."""
    votes: Sequence[dict[str, Any]] = ()
    """`column` is the candidate that each vote is for, if it is one of those shown."""


def pairs_of(run: StoredRun, side: str, entity: int) -> pl.DataFrame:
    """An entity's pairs, best first. Within one source it may be either end."""
    ends = SIDES if run.linkset.rules.alone else [side]
    pairs = run.linkset.table.filter(pl.any_horizontal(pl.col(f"{end}_id") == entity for end in ends))
    pairs = pairs.sort("outcome", -pl.col("probability"), -pl.col("model_odds"), "source_id", "target_id")
    return run.linkset.named(pairs)


def case_of(run: StoredRun, side: str, entity: int, pairs: pl.DataFrame) -> Case:
    """Lay out some of an entity's pairs."""
    other, shown = SIDES[side == "source"], pairs.to_dicts()
    iri, label = run.records(side).entities.row(entity)[:2]
    ends = [SIDES[pair["source"] == iri] for pair in shown]
    described = [
        _values(run.records(side), entity),
        *(_values(run.records(other), pair[f"{end}_id"]) for pair, end in zip(shown, ends, strict=True)),
    ]
    sides, rows = [side, *[other] * len(shown)], []
    for k, fields in enumerate(run.record["aligned"], 1):
        agreements = [None, *(p["evidence"][k] if p["evidence"][k] >= 0 else None for p in shown)]
        values = [
            known.get(fields[f"{s}_path"], ("", []))[1] for known, s in zip(described, sides, strict=True)
        ]
        rows += [Row(fields["name"], list(zip(values, agreements, strict=True)))] * any(values)
    aligned = {s: {fields[f"{s}_path"] for fields in run.record["aligned"]} for s in SIDES}
    others = [
        dict(field for path, field in known.items() if path not in aligned[s])
        for known, s in zip(described, sides, strict=True)
    ]
    candidates = [
        Candidate(pair[end], pair[f"{end}_label"], pair["probability"], pair["outcome"], _why(run, pair, end))
        for pair, end in zip(shown, ends, strict=True)
    ]
    return Case(iri, label, candidates, rows, others, _votes(run, iri, [c.iri for c in candidates]))


def _values(records: Records, entity: int) -> dict[str, tuple[str, list[Value]]]:
    """By property path, each field's name and values."""
    start, stop = records.values["entity"].search_sorted(pl.Series([entity, entity + 1], dtype=pl.UInt32))
    found = defaultdict(list)
    for field, text, iri in records.values[start:stop].select("field", "text", "iri").iter_rows():
        found[field].append(Value(text, iri))
    return {records.fields["sparql"][f]: (records.fields["name"][f], values) for f, values in found.items()}


def _votes(run: StoredRun, iri: str, shown: list[str]) -> list[dict[str, Any]]:
    """Under 1:n it is the target's entities that are asked about."""
    entity, choice = pl.col("entity"), pl.col("choice")
    column = pl.when(entity != iri).then(entity).when(choice.is_in(shown)).then(choice)
    votes = run.tables["votes"].filter(
        (entity == iri) | (entity.is_in(shown) & (choice == iri)), control=False
    )
    return votes.with_columns(column=column).to_dicts()


def _why(run: StoredRun, pair: dict[str, Any], other: str) -> str:
    probability, by, exclusive = pair["probability"], pair["decided_by"], run.linkset.rules.cardinality.single
    rivals = run.linkset.table.filter(
        pl.any_horizontal(False, *(pl.col(f"{end}_id") == pair[f"{end}_id"] for end in exclusive))
    ).filter((pl.col("source_id") != pair["source_id"]) | (pl.col("target_id") != pair["target_id"]))
    if by in (REVIEWER, KNOWN):
        return f"{'Linked' if pair['outcome'] == Outcome.LINKED else 'Rejected'} by the {by}."
    if pair["outcome"] == Outcome.LINKED:
        return f"Linked by the {by}." if pair["compared"] else "Linked as members of one cluster."
    if pair["outcome"] == Outcome.ERROR:
        return "The calls about it failed. A rerun asks again."
    if len(won := rivals.filter(outcome=Outcome.LINKED)):
        if pair[f"{SIDES[other == 'source']}_id"] in won[f"{SIDES[other == 'source']}_id"]:
            return "Lost to a rival: another candidate is linked."
        won = run.linkset.named(won)
        return f"Lost to a rival: {won['source'][0]} is linked to {won['target'][0]}."
    if by in (VOTE, JUDGE):
        return f"Lost in the vote: the {by} did not choose it alone."
    if pair["vetoed"]:
        return "Lost in matching: a telling field is in conflict, and too little else agrees."
    if pair["log_odds"] > 0 and len(rivals.filter((pl.col("probability") - probability).abs() <= MARGIN)):
        return "Lost in resolution: it is tied with a rival."
    if 0.5 < probability < (floor := run.linkset.rules.min_probability):
        return f"Lost in resolution: every link must have a probability of {floor}."
    if probability > 0.5 and "target" not in run.record["inputs"]:
        return "Lost in resolution: the other pairs between their two clusters are not likely enough."
    if probability > 0.5:
        precision = run.record["settings"]["precision"]
        return f"Lost in resolution: accepting it would miss the precision of {precision}."
    return f"Lost in matching: the evidence makes this {other} entity less likely than not."
