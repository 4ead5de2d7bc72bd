"""An entity beside its candidates, field by field."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from linkavenger.ensemble.consultation import JUDGE, VOTE
from linkavenger.profiles.profile import Records
from linkavenger.resolution.linkset import AlignedFields, Linkset
from linkavenger.resolution.outcomes import MARGIN, Outcome
from linkavenger.resolution.pairs import KNOWN, REVIEWER
from linkavenger.resolution.verdicts import IDS, SIDES
from linkavenger.runs.stored import StoredRun
from linkavenger.values.kinds import Kind
from linkavenger.values.places import km_between

PROSE = 200  # characters
SHOWN = 4  # candidates side by side: what a laptop's width allows
HOPEFUL = -2  # log odds


class Value(NamedTuple):
    """A value, with its IRI if it is a reference."""

    text: str
    iri: str | None
    point: tuple[float, float] | None
    """The latitude and longitude of a position."""


type Described = dict[str, tuple[str, list[Value]]]


class Row(NamedTuple):
    """Two aligned fields: the entity's values, then each candidate's with their agreement."""

    name: str
    paths: list[tuple[str, str]]
    """Several, if the model reads several fields of one side as one."""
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
    km: float | None = None
    """How far apart the two are, if both have a position."""
    waits: bool = False
    """Whether it is linked, in doubt, or would be once its rivals were rejected."""

    @property
    def reason(self) -> str:
        """`why`, without the stage of the run."""
        text = self.why.partition(": ")[2] or self.why
        return text[0].upper() + text[1:]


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


def shown_pairs(linkset: Linkset, entity: int) -> pl.DataFrame:
    """The pairs of a source entity that a reviewer sees: first of all its links, and those that wait."""
    pairs = linkset.table.filter(source_id=entity)
    pairs = pairs.sort("outcome", -pl.col("fitted_probability"), -pl.col("model_odds"), "target_id").head(
        SHOWN
    )
    # Their order does not follow the verdicts, so a key means the same after an undo.
    return pairs.sort(-pl.col("fitted_probability"), -pl.col("model_odds"), "target_id")


def case_of(run: StoredRun, side: str, entity: int, pairs: pl.DataFrame) -> Case:
    """Lay out some of an entity's pairs."""
    other, shown = SIDES[side == "source"], pairs.to_dicts()
    iri, label = run.records(side).entities.row(entity)[:2]
    ends = [SIDES[pair["source"] == iri] for pair in shown]
    described = [
        values_of(run.records(side), entity),
        *(values_of(run.records(other), pair[f"{end}_id"]) for pair, end in zip(shown, ends, strict=True)),
    ]
    sides = [side, *[other] * len(shown)]
    aligned = {s: {fields[f"{s}_path"] for fields in run.record["aligned"]} for s in SIDES}
    others = [
        dict(field for path, field in known.items() if path not in aligned[s])
        for known, s in zip(described, sides, strict=True)
    ]
    candidates = [
        Candidate(
            pair[end],
            pair[f"{end}_label"],
            pair["probability"],
            pair["outcome"],
            _why(run, pair, end),
            _distance(described[0], theirs),
            pair["decided_by"] not in (REVIEWER, KNOWN)
            and (pair["outcome"] != Outcome.NO_MATCH or (pair["compared"] and pair["model_odds"] > HOPEFUL)),
        )
        for pair, end, theirs in zip(shown, ends, described[1:], strict=True)
    ]
    rows = _rows(run.linkset.aligned, shown, list(zip(sides, described, strict=True)))
    return Case(iri, label, candidates, rows, others, _votes(run, iri, [c.iri for c in candidates]))


def _rows(
    aligned: Sequence[AlignedFields],
    pairs: Sequence[dict[str, Any]],
    entities: Sequence[tuple[str, Described]],
) -> list[Row]:
    """Aligned fields share a row if they share an end and their agreements: the model reads them as one."""
    rows: list[Row] = []
    for k, fields in enumerate(aligned, 1):
        paths = fields.source_path, fields.target_path
        agreements = [None, *(p["evidence"][k] if p["evidence"][k] >= 0 else None for p in pairs)]
        found = [known.get(paths[SIDES.index(side)], ("", []))[1] for side, known in entities]
        alike = (row for row in rows if [agreement for _, agreement in row.cells] == agreements)
        row = next((row for row in alike if any(a == paths[0] or b == paths[1] for a, b in row.paths)), None)
        if row is None:
            rows.append(row := Row(fields.name, [], [([], agreement) for agreement in agreements]))
        elif found[0] and not row.cells[0][0]:
            rows[rows.index(row)] = row._replace(name=fields.name)
        row.paths.append(paths)
        for (values, _), more in zip(row.cells, found, strict=True):
            texts = {value.text for value in values}
            values.extend(value for value in more if value.text not in texts)
    return [row for row in rows if any(values for values, _ in row.cells)]


def values_of(records: Records, entity: int) -> Described:
    """By property path, each field's name and values."""
    paths, names, kinds = (records.fields[column].to_list() for column in ("sparql", "name", "kind"))
    found = defaultdict(list)
    for field, text, iri, low, high in records.of(entity):
        point = (low, high) if kinds[field] == Kind.POINT and low is not None and high is not None else None
        found[field].append(Value(text, iri, point))
    return {paths[field]: (names[field], values) for field, values in found.items()}


def _distance(*ends: Described) -> float | None:
    a, b = (np.array([v.point for _, values in end.values() for v in values if v.point]).T for end in ends)
    if not (len(a) and len(b)):
        return None
    i, j = np.indices((a.shape[1], b.shape[1])).reshape(2, -1)
    return float(km_between((a[0, i], a[1, i]), (b[0, j], b[1, j])).min())


def _votes(run: StoredRun, iri: str, shown: list[str]) -> list[dict[str, Any]]:
    """Under 1:n it is the target's entities that are asked about."""
    entity, choice = pl.col("entity"), pl.col("choice")
    column = pl.when(entity != iri).then(entity).when(choice.is_in(shown)).then(choice)
    votes = run.tables["votes"].filter(
        (entity == iri) | (entity.is_in(shown) & (choice == iri)), control=False
    )
    return votes.with_columns(column=column).to_dicts()


def _why(run: StoredRun, pair: dict[str, Any], other: str) -> str:
    probability, by, linkset = pair["probability"], pair["decided_by"], run.linkset
    if by in (REVIEWER, KNOWN):
        return f"{'Linked' if pair['outcome'] == Outcome.LINKED else 'Rejected'} by the {by}."
    if pair["outcome"] == Outcome.LINKED:
        return f"Linked by the {by}." if pair["compared"] else "Linked as members of one cluster."
    if pair["outcome"] == Outcome.ERROR:
        return "The calls about it failed. A rerun asks again."
    same = [linkset.table[end] == pair[end] for end in IDS]
    shared = [same[SIDES.index(side)] for side in linkset.rules.cardinality.single]
    rivals = linkset.table.filter(pl.any_horizontal(False, *shared) & ~(same[0] & same[1]))
    if len(won := rivals.filter(outcome=Outcome.LINKED)):
        own = SIDES[other == "source"]
        if pair[f"{own}_id"] in won[f"{own}_id"]:
            return "Lost to a rival: another candidate is linked."
        iri, label = linkset.entities[SIDES.index(own)].row(won[f"{own}_id"][0])[:2]
        return f"Lost to a rival: it is linked to {label or ''} ({iri})."
    if not pair["compared"]:
        return "The search did not bring these two together, so the run never compared them."
    if by in (VOTE, JUDGE):
        return f"Lost in the vote: the {by} did not choose it alone."
    if probability > max(pair["fitted_probability"] + MARGIN, 0.5):
        return "Likely, now that a verdict has removed its rival. It waits for a verdict or a refit."
    if pair["vetoed"]:
        return "Lost in matching: a telling field is in conflict, and too little else agrees."
    if pair["model_odds"] > 0 and len(rivals.filter((pl.col("probability") - probability).abs() <= MARGIN)):
        return "Lost in resolution: it is tied with a rival."
    if 0.5 < probability < (floor := run.linkset.rules.min_probability):
        return f"Lost in resolution: every link must have a probability of {floor}."
    if probability > 0.5 and "target" not in run.record["inputs"]:
        return "Lost in resolution: the other pairs between their two clusters are not likely enough."
    if probability > 0.5:
        precision = run.record["settings"]["precision"]
        return f"Lost in resolution: accepting it would miss the precision of {precision}."
    return f"Lost in matching: the evidence makes this {other} entity less likely than not."
