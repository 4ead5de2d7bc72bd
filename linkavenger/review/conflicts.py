"""The standing verdicts that new ones would overturn, so that nobody does that unseen."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum

import polars as pl

from linkavenger.arrays import Ints
from linkavenger.resolution.linkset import Linkset
from linkavenger.resolution.relations import RELATION, standing
from linkavenger.resolution.verdicts import DECIDED, IDS, ON_ENTITY, VERDICT, Verdict, on_pairs

ACCEPTED = VERDICT == Verdict.ACCEPT
NAMED = 3  # verdicts in a message
COLUMNS = *IDS, "verdict", "reviewer", "time"


class Answer(StrEnum):
    """What a reviewer does about a conflict, other than to leave things as they are."""

    OVERRULE = "overrule"
    KEEP_BOTH = "both"


class OverturnError(Exception):
    """Nothing was saved, since it would overturn verdicts that the reviewer has not seen."""

    def __init__(self, unseen: pl.DataFrame, both_can_stand: bool, related: bool) -> None:
        self.both_can_stand, meaning = both_can_stand, "so related to" if related else "the same as"
        said = [
            f"{row['reviewer']} has said that {row['source_label'] or '':.80} <{row['source']}> is "
            f"{'not ' * (row['verdict'] == Verdict.REJECT)}{meaning} "
            f"{row['target_label'] or '':.80} <{row['target']}>."
            for row in unseen.head(NAMED).to_dicts()
        ]
        more = [f"There are {len(unseen) - NAMED:,} more such verdicts."] * (len(unseen) > NAMED)
        super().__init__(" ".join(said + more))


@dataclass(frozen=True)
class Conflicts:
    """Each frame has source_id, target_id, verdict, reviewer and time."""

    opposite: pl.DataFrame
    """On the same pairs. The new verdicts replace these by being later."""
    in_the_way: pl.DataFrame
    """On other pairs: another match of one of the entities, or a rejection between two groups to merge."""
    moot: bool = False
    """Whether the new verdicts only say "unsure" of what is decided already."""

    def unseen(self, seen: Collection[str]) -> pl.DataFrame:
        """Those that were not on the reviewer's screen. A known link has the empty time."""
        return pl.concat([self.opposite, self.in_the_way]).filter(
            ~pl.col("time").fill_null("").is_in(list(seen))
        )

    def overruling(self) -> pl.DataFrame:
        """The further verdicts that clear the way."""
        other = pl.when(ACCEPTED).then(pl.lit(Verdict.REJECT.value)).otherwise(pl.lit(Verdict.ACCEPT.value))
        return self.in_the_way.select(*IDS, verdict=other)


def of_links(new: pl.DataFrame, verdicts: pl.DataFrame, linkset: Linkset, groups: Ints | None) -> Conflicts:
    """Both frames of verdicts are located. `groups` has each entity's, if one source is deduplicated."""
    alone, judged = linkset.rules.alone, pl.concat([new.select(IDS), verdicts.select(IDS)]).drop_nulls()
    ours, theirs = (on_pairs(rows, judged, alone).filter(DECIDED).select(COLUMNS) for rows in (new, verdicts))
    opposite = theirs.join(ours, on=IDS, how="semi").join(ours, on=[*IDS, "verdict"], how="anti")
    others, accepted = theirs.join(ours, on=IDS, how="anti"), ours.filter(ACCEPTED)
    doubted = on_pairs(new, judged, alone).filter(~DECIDED)
    decided = theirs.join(doubted, on=IDS, how="semi")
    # To be unsure of an entity makes sense for as long as only some of its candidates are rejected.
    moot = (
        len(decided.filter(ACCEPTED)) > 0 if len(new.filter(ON_ENTITY)) else len(decided) == len(doubted) > 0
    )
    if groups is not None:
        ends = [pl.lit(pl.Series(groups)).gather(pl.col(end)) for end in IDS]
        between = pl.min_horizontal(ends).cast(pl.Int64) * len(groups) + pl.max_horizontal(ends)
        merged = between.is_in(accepted.select(between).to_series().implode())
        return Conflicts(opposite, others.filter(~ACCEPTED, merged), moot)
    single = (f"{side}_id" for side in linkset.rules.cardinality.single)
    taken = pl.any_horizontal(False, *(pl.col(end).is_in(accepted[end].implode()) for end in single))
    return Conflicts(opposite, others.filter(ACCEPTED, taken), moot)


def of_relations(new: pl.DataFrame, verdicts: pl.DataFrame) -> Conflicts:
    """Both frames are oriented. To accept a relation overturns its inverse."""
    both = standing(verdicts).filter(DECIDED).join(new.filter(DECIDED), on=IDS, suffix="_new")
    same, said = pl.col("relation_new") == RELATION, pl.col("verdict_new")
    opposite = both.filter(pl.when(same).then(said != VERDICT).otherwise(ACCEPTED & (said == VERDICT)))
    return Conflicts(opposite.select(COLUMNS), opposite.select(COLUMNS).clear())
