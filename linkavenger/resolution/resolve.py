"""Give each pair its outcome, and put names in the place of ids."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from linkavenger.arrays import Mask
from linkavenger.ensemble.ballots import NONE, Vote
from linkavenger.ensemble.consultation import DECIDERS, EVIDENCE, Consultation
from linkavenger.matching.matcher import Scores
from linkavenger.profiles.profile import Profile, Profiles
from linkavenger.resolution.clusters import cluster
from linkavenger.resolution.linkset import AlignedFields, Linkset
from linkavenger.resolution.outcomes import accepted, outcomes
from linkavenger.settings import Cardinality, Settings

AGREED = 0.6  # the agreement from which a field is named as a reason for a link
VOTE_COLUMNS = {
    **dict.fromkeys(("entity", "voter", "role"), pl.String),
    **dict.fromkeys(("round", "options", "position", "length"), pl.Int32),
    **dict.fromkeys(("choice", "confidence", "reason", "error"), pl.String),
    "control": pl.Boolean,
}


def resolve(
    profiles: Profiles, result: Consultation, settings: Settings, host: str | None, notes: Sequence[str]
) -> Linkset:
    """Accept the links that meet the precision asked for."""
    scores, decider, failed = result.scores, result.decider, result.failed
    alone = profiles.source is profiles.target
    if alone:
        scores, linked, known = cluster(scores, settings.precision)
        decider, failed = decider[known] * (known >= 0), failed[known] & (known >= 0)
    else:
        linked = accepted(scores, settings.precision, decider > DECIDERS.index(EVIDENCE), result.won)
    aligned = _aligned(profiles, scores)
    pairs = _pairs(profiles, scores, aligned, linked, failed).with_columns(
        decided_by=pl.Series(DECIDERS).gather(decider)
    )
    cardinality = scores.pairs.cardinality
    sides = profiles.source, profiles.target
    return Linkset(
        pairs[np.argsort(scores.pairs.source.astype(np.int64) * len(profiles.target) + scores.pairs.target)],
        _votes(result.votes, *(sides[::-1] if cardinality == Cardinality.ONE_TO_MANY else sides)),
        len(profiles.source),
        None if alone else len(profiles.target),
        cardinality.value,
        settings.cardinality == "auto" and not alone,
        aligned,
        tuple(result.reliability),
        host if result.votes else None,
        tuple(notes),
    )


def _aligned(profiles: Profiles, scores: Scores) -> tuple[AlignedFields, ...]:
    found = []
    for fields in scores.aligned:
        a, b = (
            profiles.source.fields.row(fields.source, named=True),
            profiles.target.fields.row(fields.target, named=True),
        )
        found.append(AlignedFields(f"{a['name']} ~ {b['name']}", a["sparql"], b["sparql"], fields.lift))
    return tuple(found)


def _pairs(
    profiles: Profiles, scores: Scores, aligned: Sequence[AlignedFields], linked: Mask, failed: Mask
) -> pl.DataFrame:
    patterns, which = np.unique(
        2 ** np.arange(len(aligned)) @ (scores.agreement >= AGREED), return_inverse=True
    )
    agreed = [[f.name for k, f in enumerate(aligned) if bits >> k & 1] for bits in patterns]
    ours, theirs = (
        profiles.source.entities[scores.pairs.source],
        profiles.target.entities[scores.pairs.target],
    )
    return pl.DataFrame(
        {
            "source": ours["iri"],
            "target": theirs["iri"],
            "source_label": ours["label"],
            "target_label": theirs["label"],
            "probability": scores.probability.round(4),
            "outcome": outcomes(scores, linked, failed),
            "agreed": pl.Series(agreed, dtype=pl.List(pl.String)).gather(which),
            # A list needs at least one place, so the agreement of each aligned field follows the similarity.
            "evidence": np.vstack([scores.similarity, scores.agreement], dtype=np.float32).T,
            "log_odds": scores.log_odds.astype(np.float32),
            "vetoed": scores.vetoed,
        }
    )


def _votes(votes: Sequence[Vote], asking: Profile, other: Profile) -> pl.DataFrame:
    ours, theirs, rows = asking.entities["iri"], other.entities["iri"], []
    for vote in votes:
        question, choice = vote.question, vote.choice
        who = ours[question.entity], vote.voter, "judge" if question.opinions else "member"
        position = None if choice is None else (NONE, *question.options).index(choice)
        named = None if choice is None or choice == NONE else theirs[choice]
        said = (None, vote.reason) if choice is None else (vote.reason, None)
        counts = question.round, len(question.options), position, vote.length
        rows.append((*who, *counts, named, vote.confidence, *said, question.expected is not None))
    return pl.DataFrame(rows, VOTE_COLUMNS, orient="row")
