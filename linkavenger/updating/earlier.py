"""The run that an update starts from, in the terms of today's inputs."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from linkavenger.arrays import Mask
from linkavenger.assignment import NEGLIGIBLE
from linkavenger.blocking.focus import Focus
from linkavenger.errors import SettingsError
from linkavenger.matching.model_file import ModelFile
from linkavenger.profiles.profile import Profiles
from linkavenger.profiles.scope import Scope
from linkavenger.publishing.results import current
from linkavenger.resolution.keeping import Kept
from linkavenger.resolution.linkset import Linkset
from linkavenger.resolution.outcomes import Outcome
from linkavenger.resolution.verdicts import IDS, SIDES
from linkavenger.runs.folder import MODEL, RunFolder
from linkavenger.runs.stored import DESCRIPTIONS, StoredRun
from linkavenger.sources import Origin
from linkavenger.updating.differences import changed_entities


@dataclass(frozen=True)
class Earlier:
    """A stored run. Without its `model`, a new one is trained and everything is decided again."""

    folder: Path
    run: StoredRun
    model: ModelFile | None

    @classmethod
    def load(cls, folder: Path, refit: bool) -> Earlier:
        with RunFolder(folder).reading() as record:
            if record["format"] == 1 and not refit:
                raise SettingsError(
                    f"{folder} was made by version 0.1.0, which kept no model. Its first update must train "
                    f"one, and may change any link: linkavenger update {folder} --refit"
                )
            run = current(folder, *DESCRIPTIONS)
            return cls(folder, run, None if refit else ModelFile.read(folder / MODEL))

    def statements(self, side: str) -> pl.DataFrame:
        """They are large, and needed only of a side that has changed."""
        with RunFolder(self.folder).reading():
            return pl.read_parquet(self.folder / f"state/{side}-statements.parquet", glob=False)

    def compared(self, scope: Scope, profiles: Profiles, origins: Mapping[str, Origin]) -> Comparison:
        """What is new or has changed."""
        ids, changed = [], []
        for side in SIDES[: len(origins)]:
            then, now = self.run.records(side), getattr(profiles, side)
            ids.append(_places(then.entities["iri"], now.entities["iri"]))
            differs = np.ones(len(now), bool)
            differs[ids[-1].drop_nulls()] = False
            if origins[side].sha256 != self.run.record["inputs"][side]["sha256"]:
                statements = getattr(scope, side).triples.frame
                differs |= changed_entities((self.statements(side), then), (statements, now))
            elif side == "target" and self.run.record.get("shortlist"):  # to join it is not to be new
                differs[:] = False
            changed.append(differs)
        return Comparison(self, (ids[0], ids[-1]), (changed[0], changed[-1]))


@dataclass(frozen=True)
class Comparison:
    """An earlier run beside today's inputs. Each pair has an entry for the source and one for the target."""

    earlier: Earlier
    ids: tuple[pl.Series, pl.Series]
    """For each earlier entity, its id today, or null if it is gone."""
    changed: tuple[Mask, Mask]
    """For each of today's entities, whether it is new or has changed."""

    def renumbered(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Rows of the earlier run, under today's ids."""
        return rows.with_columns(
            ids.gather(rows[end]).alias(end) for ids, end in zip(self.ids, IDS, strict=True)
        )

    def kept(self) -> Kept | None:
        """What need not be decided again. An entity on which a call failed is asked about again."""
        linkset = self.earlier.run.linkset
        if not self.earlier.model:
            return None
        ours = self.changed[0].copy()
        if self.earlier.run.record["counts"]["error"]:
            ours[self.ids[0].filter(linkset.by_entity["outcome"] == Outcome.ERROR).drop_nulls()] = True
        table = linkset.table.filter(pl.col("compared") | pl.col("fitted_link"))
        changed = ours, ours if linkset.rules.alone else self.changed[1]
        return Kept(self.renumbered(table), changed, linkset.rules.cardinality)

    def with_votes(self, linkset: Linkset) -> Linkset:
        """With the earlier votes on the entities that were not asked about again."""
        before, votes = self.earlier.run.linkset, linkset.votes
        if not (self.earlier.model and len(before.votes)):
            return linkset
        same = [
            side["iri"].filter(~changed) for side, changed in zip(linkset.entities, self.changed, strict=True)
        ]
        old = before.votes.filter(pl.col("entity").is_in(pl.concat(same).implode()))
        old = old.join(votes.filter(control=False), on="entity", how="anti", maintain_order="left")
        hosts = tuple(dict.fromkeys((*before.llm_hosts, *linkset.llm_hosts)))
        return replace(
            linkset, _votes=pl.concat([old, votes]), llm_hosts=hosts, voters=linkset.voters or before.voters
        )


def focus_of(kept: Kept) -> Focus:
    """What is left to compare."""
    hopeful = (
        kept.table.filter(pl.col("model_odds") > NEGLIGIBLE).select(pl.col(IDS).cast(pl.Int64)).drop_nulls()
    )
    return Focus(kept.changed, (hopeful["source_id"].to_numpy(), hopeful["target_id"].to_numpy()))


def _places(then: pl.Series, now: pl.Series) -> pl.Series:
    """Both are sorted."""
    if then.equals(now):
        return pl.int_range(len(now), dtype=pl.UInt32, eager=True)
    return then.to_frame("iri").join(
        now.to_frame("iri").with_row_index(), on="iri", how="left", maintain_order="left"
    )["index"]
