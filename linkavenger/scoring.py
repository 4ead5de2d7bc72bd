"""Blocking and matching, repeated while what they find changes what to look for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from linkavenger.assignment import Pairs, lead, total
from linkavenger.blocking.candidates import Blocker, Search, find_candidates
from linkavenger.blocking.focus import Focus
from linkavenger.blocking.neighbours import NO_LINKS, NeighbourBlocker
from linkavenger.errors import SettingsError
from linkavenger.matching.evidence import MEANING, NEIGHBOURS
from linkavenger.matching.matcher import Scores, match
from linkavenger.matching.model_file import ModelFile
from linkavenger.matching.statements import Statements
from linkavenger.matching.surroundings import Surroundings
from linkavenger.profiles.profile import Profiles
from linkavenger.progress import Steps
from linkavenger.resolution.outcomes import MARGIN
from linkavenger.resolution.verdicts import NO_VERDICTS, known_pairs, located
from linkavenger.settings import Cardinality, Settings

COPIED = 0.25  # the further matches of an entity from which the search must allow for them
PROMISING = 0.05  # the probability from which a leading pair speaks for its neighbours
SPREADS = 8  # rounds in which links spread to their neighbours
SETTLED = 0.005  # the growth in links under which one more round is not worth its time


@dataclass(frozen=True)
class Scoring:
    """The scores, with all that it takes to score another pair in the same way."""

    scores: Scores
    model: ModelFile
    neighbours: pl.DataFrame
    """source_id, target_id, probability: the links that spoke for their neighbours."""
    aligned_edges: Sequence[tuple[str, str, float]]
    """The relations of the two sides that those links show to correspond, and how far."""


def score(
    profiles: Profiles,
    blockers: Sequence[Blocker],
    settings: Settings,
    step: Steps,
    verdicts: pl.DataFrame = NO_VERDICTS,
    saved: ModelFile | None = None,
    focus: Focus | None = None,
) -> Scoring:
    """Score the pairs with a `saved` model or the one named in the settings, or else with a new one.

    Pairs outside the `focus` may be left out, unless those inside depend on them as neighbours or as copies.
    """
    saved = _fitting(ModelFile.read(settings.model), profiles, settings) if settings.model else saved
    focus = focus if saved and NEIGHBOURS not in saved.source.further and not profiles.alone else None
    iris = [profiles.source.entities["iri"], profiles.target.entities["iri"]]
    known, top_k = known_pairs(located(verdicts, iris, profiles.alone), profiles.alone), settings.top_k or 0

    surroundings, spread = Surroundings(profiles, blockers), None
    if surroundings.is_bare:
        with step("blocking") as advance:
            spread = surroundings.spread(known.drop_nulls().drop("asked"), advance)

    def one_round(
        search: Search, given: ModelFile | Statements, links: pl.DataFrame | None = None
    ) -> Scoring:
        context, searching = surroundings.context(given, spread.links if spread else links), list(blockers)
        if spread:
            searching = [spread, *(blockers if top_k else ())]
        elif context.neighbours and links is not None:
            searching.append(NeighbourBlocker(context.neighbours))
        with step("blocking") as advance:
            candidates = find_candidates(profiles, searching, search, known, top_k, advance, focus)
        # BLAS threads would fight the pool's, and their number could change the rounding.
        with step("matching") as advance, threadpool_limits(1, "blas"):
            scored = match(profiles, candidates, given, context, bool(top_k or spread), advance)
        if not context.neighbours:
            return Scoring(*scored, NO_LINKS, [])
        return Scoring(*scored, context.neighbours.links, context.neighbours.aligned())

    given: ModelFile | Statements
    if saved:
        given = saved
        search, spreading = (
            Search(given.cardinality, given.searching == "target"),
            NEIGHBOURS in given.source.further,
        )
        found = one_round(search, given)
    else:
        given, spreading = Statements.of(settings, profiles), True
        stated = settings.cardinality in ("1:n", "n:1")
        search = Search.of(profiles, Cardinality(settings.cardinality if stated else "1:1"))
        found = one_round(search, given)
        copies = [side.copies for side in found.model.sides]
        # Copies among an entity's candidates spoil them as runners-up, so the other side had better search.
        if copies[search.asking] > COPIED:
            both = profiles.alone or min(copies) > COPIED
            search = Search.of(profiles, Cardinality("n:m" if both else "n:1" if search.asking else "1:n"))
            given = replace(given, copies=list(map(max, copies, given.copies, strict=True)))
            found = one_round(search, given)
    links = _promising(found.scores)
    for _ in range(SPREADS * (spreading and not spread and surroundings.has_neighbours and len(links) > 0)):
        found, before = one_round(search, given, links), links["probability"].to_numpy().sum()
        links = _promising(found.scores)
        if links["probability"].to_numpy().sum() <= (1 + SETTLED) * before:
            break
    pairs = replace(found.scores.pairs, cardinality=_cardinality(found.scores, profiles, settings))
    return replace(found, scores=replace(found.scores, pairs=pairs))


def _fitting(model: ModelFile, profiles: Profiles, settings: Settings) -> ModelFile:
    if MEANING in model.source.further and not settings.embedder:
        raise SettingsError(f"The model in {settings.model} needs the embedder of its training.")
    ours, theirs = (set(side.fields["path"]) for side in (profiles.source, profiles.target))
    usable = any(pair.source in ours and pair.target in theirs for pair in model.aligned)
    if model.aligned and not (usable or profiles.pooled):
        raise SettingsError(
            f"The model in {settings.model} compares fields that these sources lack, such as "
            f"{model.aligned[0].source} with {model.aligned[0].target}. Are the two sides swapped?"
        )
    return model


def _promising(scores: Scores) -> pl.DataFrame:
    probability, pairs = scores.settled, scores.pairs
    chosen = ((lead(pairs, probability) > MARGIN) & (probability > PROMISING)) | (probability > 0.5 + MARGIN)
    return pl.DataFrame(
        [pairs.source[chosen], pairs.target[chosen], probability[chosen]], NO_LINKS.schema, orient="col"
    )


def _cardinality(scores: Scores, profiles: Profiles, settings: Settings) -> Cardinality:
    """As stated, or else as many matches as any entity is found to have."""
    if profiles.alone or settings.cardinality != "auto":
        return Cardinality("n:m" if profiles.alone else settings.cardinality)
    sure: Pairs = scores.pairs[scores.probability > max(settings.min_probability, 0.5 + MARGIN)]
    several = [bool((total(end, np.ones(len(end))) > 1).any()) for end in (sure.source, sure.target)]
    return Cardinality([["1:1", "n:1"], ["1:n", "n:m"]][several[0]][several[1]])
