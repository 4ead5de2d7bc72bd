"""Why an entity was linked, or at which stage it was lost."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from linkavenger.errors import SettingsError
from linkavenger.resolution.outcomes import MARGIN, Outcome
from linkavenger.runs.stored import StoredRun

RIVALS = 5
SIDES = ("source", "target")


@dataclass(frozen=True)
class FieldEvidence:
    """Two aligned fields, as one pair fills them."""

    name: str
    ours: list[str]
    theirs: list[str]
    agreement: float | None


@dataclass(frozen=True)
class Candidate:
    """An entity of the other side that was compared."""

    iri: str
    label: str | None
    probability: float
    outcome: str
    why: str
    fields: list[FieldEvidence]


@dataclass(frozen=True)
class Explanation:
    """What became of one entity."""

    iri: str
    label: str | None
    side: str
    outcome: str
    why: str
    candidates: Sequence[Candidate] = ()
    """The likeliest first."""
    votes: Sequence[dict[str, Any]] = ()


def explain(folder: Path, iri: str) -> Explanation:
    """Explain an entity of either side from the run folder alone."""
    iri = iri.strip().strip("<>")
    run = StoredRun.load(
        folder,
        "pairs",
        "votes",
        *(f"{s}-{t}" for s in SIDES for t in ("entities", "fields", "values", "excluded")),
    )
    for side in SIDES:
        if len(found := run.tables[f"{side}-entities"].filter(iri=iri)):
            return _explain_entity(run, iri, found["label"][0], side)
    for side in SIDES:
        if len(found := run.tables[f"{side}-excluded"].filter(iri=iri)):
            return Explanation(
                iri, None, side, "left out", f"Lost when the entities were chosen: {found['reason'][0]}."
            )
    raise SettingsError(f"Neither source of this run has statements about {iri}. Give an entity's whole IRI.")


def _explain_entity(run: StoredRun, iri: str, label: str | None, side: str) -> Explanation:
    pairs = run.tables["pairs"].filter((pl.col("source") == iri) | (pl.col("target") == iri))
    if pairs.is_empty():
        why = "Lost in blocking: the search paired it with nothing, so it was never compared."
        return Explanation(iri, label, side, Outcome.NO_MATCH, why)
    pairs = pairs.sort("outcome", -pl.col("probability"), -pl.col("log_odds"), "source", "target")
    shown = pairs.head(RIVALS + len(pairs.filter(outcome=Outcome.LINKED)))
    candidates = [
        _candidate(run, pair, "source" if pair["source"] == iri else "target") for pair in shown.to_dicts()
    ]
    votes = run.tables["votes"].filter(entity=iri, control=False).to_dicts()
    return Explanation(iri, label, side, candidates[0].outcome, candidates[0].why, candidates, votes)


def _candidate(run: StoredRun, pair: dict[str, Any], side: str) -> Candidate:
    other, fields = SIDES[side == "source"], []
    values = {end: _values(run, end, pair[end]) for end in SIDES}
    for aligned, agreement in zip(run.record["aligned"], pair["evidence"][1:], strict=True):
        ours, theirs = (
            values[end].filter(sparql=aligned[f"{end}_path"])["text"].to_list() for end in (side, other)
        )
        if ours or theirs:
            fields.append(FieldEvidence(aligned["name"], ours, theirs, agreement if agreement >= 0 else None))
    label = run.tables[f"{other}-entities"].filter(iri=pair[other])["label"][0]
    return Candidate(pair[other], label, pair["probability"], pair["outcome"], _why(run, pair, other), fields)


def _values(run: StoredRun, side: str, iri: str) -> pl.DataFrame:
    values = run.tables[f"{side}-values"].filter(entity=run.tables[f"{side}-entities"]["iri"].index_of(iri))
    return values.with_columns(sparql=run.tables[f"{side}-fields"]["sparql"].gather(values["field"]))


def _why(run: StoredRun, pair: dict[str, Any], other: str) -> str:
    probability, by, cardinality = pair["probability"], pair["decided_by"], run.record["cardinality"]
    exclusive = [end for end, limit in zip(SIDES, cardinality[::-2], strict=True) if limit == "1"]
    rivals = run.tables["pairs"].filter(
        pl.any_horizontal(False, *(pl.col(end) == pair[end] for end in exclusive)),
        (pl.col("source") != pair["source"]) | (pl.col("target") != pair["target"]),
    )
    if pair["outcome"] == Outcome.LINKED:
        return f"Linked by the {by}." if pair["evidence"][0] else "Linked as members of one cluster."
    if pair["outcome"] == Outcome.ERROR:
        return "The calls about it failed. A rerun asks again."
    if len(won := rivals.filter(outcome=Outcome.LINKED)):
        return f"Lost to a rival: {won['source'][0]} is linked to {won['target'][0]}."
    if by in ("ensemble", "judge"):
        return f"Lost in the vote: the {by} did not choose it alone."
    if pair["vetoed"]:
        return "Lost in matching: a field that matches nearly always agree on is in conflict."
    if pair["log_odds"] > 0 and len(rivals.filter((pl.col("probability") - probability).abs() <= MARGIN)):
        return "Lost in resolution: it is tied with a rival."
    if probability > 0.5 and "target" not in run.record["inputs"]:
        return "Lost in resolution: the other pairs between their two clusters are not likely enough."
    if probability > 0.5:
        precision = run.record["settings"]["precision"]
        return f"Lost in resolution: accepting it would miss the precision of {precision}."
    return f"Lost in matching: the evidence makes this {other} entity less likely than not."
