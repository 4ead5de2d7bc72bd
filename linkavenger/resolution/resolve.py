"""Put the models' results in tables, and decide them."""

from collections.abc import Collection, Sequence

import numpy as np
import polars as pl

from linkavenger.ensemble.ballots import NONE, Vote
from linkavenger.ensemble.consultation import DECIDERS, Consultation, about_target
from linkavenger.matching.matcher import Scores
from linkavenger.profiles.profile import Profile, Profiles
from linkavenger.resolution.decisions import decide
from linkavenger.resolution.fit import fit
from linkavenger.resolution.keeping import Kept
from linkavenger.resolution.linkset import AlignedFields, Linkset
from linkavenger.resolution.pairs import COPIES, DECIDED_BY, Rules
from linkavenger.resolution.verdicts import IDS, NO_VERDICTS, in_force, located
from linkavenger.settings import Settings

VOTE_COLUMNS = {
    **dict.fromkeys(("entity", "voter", "role"), pl.String),
    **dict.fromkeys(("round", "options", "position", "length"), pl.Int32),
    **dict.fromkeys(("choice", "confidence", "reason", "error"), pl.String),
    "control": pl.Boolean,
}


def resolve(
    profiles: Profiles,
    result: Consultation,
    settings: Settings,
    log: pl.DataFrame = NO_VERDICTS,
    unsearched: Collection[str] = (),
    receivers: Sequence[str] = (),
    notes: Sequence[str] = (),
    kept: Kept | None = None,
) -> Linkset:
    """Accept the links that meet the precision asked for, and obey the verdicts in the `log`."""
    sides, pairs = (profiles.source, profiles.target), result.scores.pairs
    rules = Rules(
        pairs.shape,
        pairs.cardinality,
        settings.precision,
        settings.min_probability,
        profiles.alone,
        profiles.apart,
    )
    rules = kept.widened(rules) if kept else rules
    log = located(log, [side.entities["iri"] for side in sides], rules.alone)
    verdicts = in_force(log)
    ours = profiles.source.entities.with_columns(unsearched=pl.col("iri").is_in(list(unsearched)))
    table = _folded(_compared(result)) if rules.alone else _compared(result)
    if unsearched:  # the true match may be what the search would have found
        table = table.filter(~ours["unsearched"].gather(table["source_id"]))
    return Linkset(
        decide((kept.fit if kept else fit)(table, verdicts, rules), verdicts, rules),
        (ours, profiles.target.entities),
        _votes(result.votes, *(sides[::-1] if about_target(pairs) else sides)),
        log,
        rules,
        settings.cardinality == "auto" and not rules.alone,
        _aligned(profiles, result.scores),
        tuple(result.reliability),
        tuple(receivers) if result.votes else (),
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


def aligned_edges(profiles: Profiles, found: Sequence[tuple[str, str, float]]) -> tuple[AlignedFields, ...]:
    """Pairs of relations, under the names that their fields have."""
    names = [dict(side.fields.select("path", "name").rows()) for side in (profiles.source, profiles.target)]

    def name(k: int, relation: str) -> str:
        forward = relation.removeprefix("^")
        return "^" * (forward != relation) + str(names[k].get(forward, forward.replace(" ", "/")))

    return tuple(AlignedFields(f"{name(0, a)} ~ {name(1, b)}", a, b, strength) for a, b, strength in found)


def _compared(result: Consultation) -> pl.DataFrame:
    scores = result.scores
    return pl.DataFrame(
        {
            "source_id": scores.pairs.source.astype(np.uint32),
            "target_id": scores.pairs.target.astype(np.uint32),
            # An array cannot be empty, so the aligned fields' agreement follows the similarity.
            "evidence": np.vstack([scores.similarity, scores.agreement], dtype=np.float32).T,
            "vetoed": scores.contradicted,
            **dict(zip(COPIES, scores.copies.astype(np.float32), strict=True)),
            "model_odds": scores.log_odds.astype(np.float32),
            "model_probability": scores.probability.astype(float),
            "vote_odds": np.full(len(scores.pairs), result.shift, np.float32),
            "decider": pl.Series(DECIDERS, dtype=DECIDED_BY).gather(result.decider),
            "won": result.won,
            "failed": result.failed,
            "compared": np.ones(len(scores.pairs), bool),
        }
    )


def _folded(table: pl.DataFrame) -> pl.DataFrame:
    """Within one source a pair was compared both ways round. Keep it once, with its mean probability."""
    mean = pl.col("model_probability").mean().over(IDS)
    bounded = mean.clip(1e-9, 1 - 1e-9)
    return (
        table.with_columns(source_id=pl.min_horizontal(IDS), target_id=pl.max_horizontal(IDS))
        .with_columns(
            mean,
            pl.col("vote_odds").mean().over(IDS),
            pl.col("failed", "decider").max().over(IDS),
            *(pl.lit(1, pl.Float32).alias(name) for name in COPIES),  # its rivals have been heard
            model_odds=(bounded / (1 - bounded)).log().cast(pl.Float32),
        )
        .unique(IDS, keep="first")
        .sort(IDS)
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
