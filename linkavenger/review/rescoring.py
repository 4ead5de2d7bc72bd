"""Score any pair of a stored run again, whether or not the run compared it."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from linkavenger.assignment import Pairs
from linkavenger.blocking.embedding import Embedder
from linkavenger.matching.evidence import MEANING
from linkavenger.matching.matcher import ready
from linkavenger.matching.model_file import ModelFile
from linkavenger.matching.surroundings import Surroundings
from linkavenger.matching.terms import Sums, sums_of
from linkavenger.pipeline import blockers_for
from linkavenger.profiles.profile import build_profiles
from linkavenger.profiles.scope import chosen_again
from linkavenger.progress import Steps, unwatched
from linkavenger.resolution.verdicts import SIDES
from linkavenger.runs.folder import MODEL, RunFolder
from linkavenger.runs.stored import StoredRun
from linkavenger.settings import Settings


def rescored(folder: Path, source: int, target: int) -> Sums:
    """The terms of the run's model for two entities, by their ids."""
    with RunFolder(folder).reading():
        run = StoredRun.load(
            folder, "neighbours", *(f"{side}-{part}" for side in SIDES for part in ("statements", "fields"))
        )
        saved = ModelFile.read(folder / MODEL)
    stored = [
        (run.tables[f"{side}-statements"], run.tables[f"{side}-entities"]["iri"])
        for side in run.record["inputs"]
    ]
    profiles = build_profiles(chosen_again(stored, run.tables["identities"]))
    # The sources' prefixes are not kept, but the names that were made with them are.
    ours, theirs = (
        replace(
            profile,
            fields=profile.fields.update(run.tables[f"{side}-fields"].select("path", "name"), on="path"),
        )
        for side, profile in zip(SIDES, (profiles.source, profiles.target), strict=True)
    )
    profiles = replace(profiles, source=ours, target=ours if profiles.alone else theirs)
    settings = Settings(**{name: run.record["settings"][name] for name in ("lexical", "embedder")})
    embedded = settings.embedder and (MEANING in saved.source.further or not settings.lexical)
    with RunFolder(folder).cache() as cache:
        embedder = Embedder(str(settings.embedder)) if embedded else None
        blockers = blockers_for(profiles, settings, embedder, cache, Steps(unwatched))
    shape, asking = run.linkset.rules.shape, SIDES.index(saved.searching)
    pairs = Pairs(np.array([source]), np.array([target]), shape, asking=asking)
    model, comparer = ready(
        saved, profiles, pairs, Surroundings(profiles, blockers).context(saved, run.tables["neighbours"])
    )
    return sums_of(model, comparer, comparer(pairs, blockers[0].similarity(pairs)))
