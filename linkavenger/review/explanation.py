"""Why an entity or a pair was linked, or at which stage it was lost."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from linkavenger.errors import SettingsError
from linkavenger.matching.terms import Sums
from linkavenger.publishing.results import current
from linkavenger.resolution.outcomes import Outcome
from linkavenger.resolution.verdicts import IDS, SIDES
from linkavenger.review.cases import Candidate, Case, case_of, pairs_of
from linkavenger.review.rescoring import Scorer
from linkavenger.runs.stored import DESCRIPTIONS, StoredRun

RIVALS = 5
NO_MODEL = (
    "This run was made by version 0.1.0, which kept no model. Link again to see what each value weighs."
)


@dataclass(frozen=True)
class Explanation:
    """What became of one entity, or of one pair."""

    side: str
    outcome: str
    why: str
    case: Case
    sums: Sums | None = None
    """The model's terms for the first candidate. A run of format 1 kept no model."""
    compared: bool = True


def explain(folder: Path, iri: str, other: str | None = None) -> Explanation:
    """Explain an entity of either side, or its pair with any `other`, from the run folder alone."""
    run = current(folder, *DESCRIPTIONS, *(f"{side}-excluded" for side in SIDES))
    iris = [name.strip().strip("<>") for name in (iri, other) if name is not None]
    for name in iris:
        if left_out := _left_out(run, name):
            return left_out
    return _of_pair(folder, run, *iris) if other is not None else _of_entity(folder, run, iris[0])


def _left_out(run: StoredRun, iri: str) -> Explanation | None:
    if any(iri in run.tables[f"{side}-entities"]["iri"] for side in SIDES):
        return None
    for side in SIDES:
        if len(found := run.tables[f"{side}-excluded"].filter(iri=iri)):
            why = f"Lost when the entities were chosen: {found['reason'][0]}."
            return Explanation(side, "left out", why, Case(iri, None))
    if run.record.get("shortlist"):
        raise SettingsError(
            f"{iri} is not in the source, nor on the shortlist of the target, so it was not compared."
        )
    raise SettingsError(f"Neither source of this run has statements about {iri}. Give an entity's whole IRI.")


def _located(run: StoredRun, iri: str) -> tuple[str, int]:
    ids = ((side, run.tables[f"{side}-entities"]["iri"].index_of(iri)) for side in SIDES)
    return next((side, entity) for side, entity in ids if entity is not None)


def _of_entity(folder: Path, run: StoredRun, iri: str) -> Explanation:
    side, entity = _located(run, iri)
    pairs = pairs_of(run, side, entity)
    case = case_of(run, side, entity, pairs.head(RIVALS + len(pairs.filter(outcome=Outcome.LINKED))))
    if case.candidates:
        first = case.candidates[0]
        return Explanation(side, first.outcome, first.why, case, _sums(folder, run, pairs))
    if run.tables[f"{side}-entities"].row(entity, named=True).get("unsearched"):
        return Explanation(side, Outcome.ERROR, "The search for it failed. A rerun asks again.", case)
    why = "Lost in blocking: the search found nothing alike enough to compare with it."
    return Explanation(side, Outcome.NO_MATCH, why, case)


def _of_pair(folder: Path, run: StoredRun, iri: str, other: str) -> Explanation:
    wanted = run.linkset.located(pl.DataFrame({"source": [iri], "target": [other]})).select(IDS)
    if wanted.is_empty():
        need = (
            "two different entities"
            if run.linkset.rules.alone
            else "an entity of the source and one of the target"
        )
        raise SettingsError(f"{iri} and {other} are no pair. Give {need}.")
    side, entity = _located(run, iri)
    pairs = pairs_of(run, side, entity).join(wanted, on=IDS)
    case, sums = case_of(run, side, entity, pairs), _sums(folder, run, wanted)
    if case.candidates:
        return Explanation(side, case.candidates[0].outcome, case.candidates[0].why, case, sums)
    why = "Lost in blocking: the search did not bring these two together, so the run never compared them."
    if wanted.row(0) in run.linkset.rules.apart.select(SIDES).rows():
        why = "A source says that these two are different, so the run never compared them."
    other_side, other_entity = _located(run, other)
    label = run.records(other_side).entities["label"][other_entity]
    case = Case(case.iri, case.label, [Candidate(other, label, 0, Outcome.NO_MATCH, why)])
    return Explanation(side, Outcome.NO_MATCH, why, case, sums, compared=False)


def _sums(folder: Path, run: StoredRun, pairs: pl.DataFrame) -> Sums | None:
    return None if run.record["format"] == 1 else Scorer.load(folder).sums(pairs.head(1))[0]
