"""Score the pairs of a stored run again, from its folder alone."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from linkavenger.arrays import Ints
from linkavenger.assignment import Pairs
from linkavenger.blocking.candidates import Blocker
from linkavenger.blocking.embedding import Embedder
from linkavenger.matching.evidence import MEANING, Comparer
from linkavenger.matching.matcher import ready
from linkavenger.matching.model import Model
from linkavenger.matching.model_file import ModelFile
from linkavenger.matching.surroundings import Surroundings
from linkavenger.matching.terms import Sums, sums_of
from linkavenger.pipeline import blockers_for
from linkavenger.profiles.profile import Profiles, build_profiles
from linkavenger.profiles.scope import chosen_again
from linkavenger.progress import Steps, unwatched
from linkavenger.resolution.verdicts import IDS, SIDES
from linkavenger.runs.folder import MODEL, RunFolder
from linkavenger.runs.stored import CENSUS, StoredRun
from linkavenger.settings import Settings

SCORING = "lexical", "embedder", "top_k", "align", "must_agree", "cardinality", "precision", "min_probability"


@dataclass(frozen=True)
class Scorer:
    """A run's model, with all that it was given."""

    profiles: Profiles
    blockers: list[Blocker]
    settings: Settings
    saved: ModelFile
    neighbours: pl.DataFrame

    @classmethod
    def load(cls, folder: Path, to_train: bool = False) -> Scorer:
        """Unless it is `to_train`, an embedder that the model does not weigh is not loaded."""
        parts = (f"{side}-{part}" for side in SIDES for part in ("statements", "fields"))
        with RunFolder(folder).reading():
            run, saved = StoredRun.load(folder, "neighbours", *CENSUS, *parts), ModelFile.read(folder / MODEL)
        profiles, settings = (
            _profiles(run),
            Settings(**{name: run.record["settings"][name] for name in SCORING}),
        )
        embedded = settings.embedder and (to_train or MEANING in saved.source.further or not settings.lexical)
        with RunFolder(folder).cache() as cache:
            embedder = Embedder(str(settings.embedder)) if embedded else None
            blockers = blockers_for(profiles, settings, embedder, cache, Steps(unwatched))
        return cls(profiles, blockers, settings, saved, run.tables["neighbours"])

    def sums(self, wanted: pl.DataFrame) -> list[Sums]:
        """The model's terms for any pairs, by their ids, whether or not the run compared them."""
        model, comparer = self._ready
        pairs = self._pairs(*(wanted[end].to_numpy().astype(np.int64) for end in IDS))
        return sums_of(model, comparer, comparer(pairs, self.blockers[0].similarity(pairs))) if pairs else []

    @cached_property
    def _ready(self) -> tuple[Model, Comparer]:
        context = Surroundings(self.profiles, self.blockers).context(self.saved, self.neighbours)
        everyone = self._pairs(np.arange(len(self.profiles.source)), np.arange(len(self.profiles.target)))
        return ready(self.saved, self.profiles, everyone, context)

    def _pairs(self, source: Ints, target: Ints) -> Pairs:
        shape = len(self.profiles.source), len(self.profiles.target)
        return Pairs(
            source,
            target,
            shape,
            asking=SIDES.index(self.saved.searching),
            unlisted=self.profiles.target.unlisted,
        )


def _profiles(run: StoredRun) -> Profiles:
    inputs = run.record["inputs"]
    stored = [(run.tables[f"{side}-statements"], run.tables[f"{side}-entities"]["iri"]) for side in inputs]
    searched = bool(inputs.get("target", {}).get("searched"))
    profiles = build_profiles(chosen_again(stored, run.tables["identities"], searched, run.census))
    # The sources' prefixes are not kept, but the names that were made with them are.
    ours, theirs = (
        replace(
            profile,
            fields=profile.fields.update(run.tables[f"{side}-fields"].select("path", "name"), on="path"),
        )
        for side, profile in zip(SIDES, (profiles.source, profiles.target), strict=True)
    )
    return replace(profiles, source=ours, target=ours if profiles.alone else theirs)
