"""From candidates to probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from linkavenger.arrays import Floats, Ints, Mask
from linkavenger.assignment import Pairs, compete, settle
from linkavenger.blocking.candidates import Candidates
from linkavenger.matching.alignment import FieldPair, align
from linkavenger.matching.copies import copy_shares
from linkavenger.matching.evidence import Comparer, Context, Evidence
from linkavenger.matching.model import Model
from linkavenger.matching.model_file import ModelFile
from linkavenger.matching.siblings import ClosePairs, closest
from linkavenger.matching.statements import Statements
from linkavenger.matching.training import Sample, train
from linkavenger.matching.untrained import untrained
from linkavenger.matching.weights import prior_odds, weigh
from linkavenger.matching.wordings import narrowing_words
from linkavenger.parallel import THREADS, shards, side_by_side, spread
from linkavenger.profiles.profile import Profiles
from linkavenger.progress import Advance, unwatched

SHARD = 6000  # pairs compared at once: memory and spread against the fixed cost of each call
SEARCHED = 10**7  # entities presumed in a target that was only searched: its matches take next to none of it
SAMPLE = 32_000  # pairs that are trained on: more cost time and no longer move the model
HOPEFUL, MISSED = -2, 0.001  # log odds, and the share of such pairs that may go uncompared to save time


@dataclass(frozen=True)
class Scores:
    """The model's view of each candidate pair."""

    pairs: Pairs
    similarity: Floats
    """As blocking found it."""
    log_odds: Floats
    """On the pair's own evidence."""
    contradicted: Mask
    """Whether a contradiction alone makes it less likely than not."""
    copies: Floats
    """For its source and for its target, the share of the odds that stands if that has another match."""
    probability: Floats
    """Once the pairs that share an end have competed."""
    aligned: Sequence[FieldPair]
    agreement: Floats
    """Aligned fields by pairs, from 0 to 1, or NaN where an entity lacks the field."""
    known: Ints
    """Positive or negative for the pairs known to be matches or not. The odds above do not count that."""

    @property
    def settled(self) -> Floats:
        """The probabilities, given the known pairs."""
        if not self.known.any():
            return self.probability
        return compete(self.pairs, settle(self.pairs, self.log_odds, self.known), self.copies)


def match(
    profiles: Profiles,
    candidates: Candidates,
    given: ModelFile | Statements,
    context: Context,
    keep_all: bool = False,
    advance: Advance = unwatched,
) -> tuple[Scores, ModelFile]:
    """Score the candidates with the given model, or with one that is trained on them.

    Of very many a sample comes first. Unless `keep_all`, it shows which of the others need no comparing.
    """
    sampled, asked = _sample(candidates)
    if isinstance(given, ModelFile):
        saved, (model, comparer) = given, ready(given, profiles, candidates.pairs, context)
        evidence = _evidence(comparer, candidates[sampled], advance)
    else:
        saved, comparer, evidence = _trained(profiles, candidates, sampled, asked, given, context, advance)
        # The rounded model decides, so that the file gives the same links again.
        model = saved.restored(profiles)[0]
    rows = _scored(model, comparer, evidence)
    hopeful = candidates.similarity[sampled][rows[0] > HOPEFUL]
    least = 0 if keep_all or len(hopeful) * MISSED < 1 else np.quantile(hopeful, MISSED)
    rest = ~sampled & ((candidates.similarity >= least) | candidates.forced)
    if rest.any():
        more = spread(
            partial(_examined, model, comparer.for_workers()), _in_shards(candidates[rest]), advance
        )
        rows = np.hstack([rows, *more])[:, np.argsort(np.r_[np.flatnonzero(sampled), np.flatnonzero(rest)])]
    candidates = candidates[sampled | rest]
    pairs = candidates.pairs
    (log_odds, contradiction), further, agreement = np.split(rows, [2, 4])
    copies = copy_shares(model, comparer, pairs, log_odds, further)
    shown = [
        k
        for k, f in enumerate(model.alignment.pairs)
        if f.source < len(profiles.source.fields) and f.target < len(profiles.target.fields)
    ]
    scores = Scores(
        pairs,
        candidates.similarity,
        log_odds,
        contradiction < 0,
        copies,
        compete(pairs, log_odds, copies),
        [model.alignment.pairs[k] for k in shown],
        agreement[shown],
        candidates.known,
    )
    return scores, saved


def ready(saved: ModelFile, profiles: Profiles, pairs: Pairs, context: Context) -> tuple[Model, Comparer]:
    """A saved model, and the comparer that gathers its evidence on these pairs."""
    model, profiles = saved.restored(profiles)
    comparer = Comparer(profiles, model.alignment, (pairs.source, pairs.target), context)
    comparer.tell([side.telling for side in model.sides])
    return model, comparer


def _sample(candidates: Candidates) -> tuple[Mask, int]:
    """All pairs of some entities of the side that asks, and how many entities those are."""
    pairs = candidates.pairs
    drawn = np.random.default_rng(0).random(pairs.shape[pairs.asking]) * len(pairs) < SAMPLE
    drawn[pairs.ends[0][candidates.known != 0][: SAMPLE // 10]] = True
    return drawn[pairs.ends[0]], int(drawn.sum())


def _trained(
    profiles: Profiles,
    candidates: Candidates,
    sampled: Mask,
    asked: int,
    statements: Statements,
    context: Context,
    advance: Advance,
) -> tuple[ModelFile, Comparer, Evidence]:
    pairs = candidates.pairs
    near = side_by_side(closest, (profiles.source, profiles.target))
    wanted = np.r_[pairs.source, *near[0]], np.r_[pairs.target, *near[1]]
    comparer = Comparer(profiles, align(profiles, candidates, statements.corresponding), wanted, context)
    first = untrained(comparer, statements)
    close = side_by_side(lambda k: ClosePairs(comparer, k, near[k], first.sides[k]), (0, 1))
    for own, side in (
        zip(close, comparer.sides, strict=True) if profiles.conceptual and not comparer.translated else ()
    ):
        own.telling = sorted({*own.telling, *narrowing_words(side, profiles.lexicon)})
    comparer.tell([side.telling for side in close])
    evidence = _evidence(comparer, candidates[sampled], advance)
    others = SEARCHED if profiles.pooled else pairs.populations[1 - pairs.asking]
    model = train(first, comparer, Sample(evidence, candidates.known[sampled], asked, others), close)
    return ModelFile.of(model, comparer, pairs), comparer, evidence


def _evidence(comparer: Comparer, candidates: Candidates, advance: Advance) -> Evidence:
    """Of a sample, which is compared here sooner than the comparer is sent to a cluster."""
    return Evidence.joined(
        candidates.pairs, list(spread(partial(_compared, comparer), _in_shards(candidates), advance, THREADS))
    )


def _in_shards(candidates: Candidates) -> list[Candidates]:
    return [candidates[shard] for shard in shards(len(candidates.pairs), SHARD)]


def _compared(comparer: Comparer, candidates: Candidates) -> Evidence:
    return comparer(candidates.pairs, candidates.in_text)


def _examined(model: Model, comparer: Comparer, candidates: Candidates) -> Floats:
    return _scored(model, comparer, _compared(comparer, candidates))


def _scored(model: Model, comparer: Comparer, evidence: Evidence) -> Floats:
    """All that is kept of the evidence, in the rows that `match` splits."""
    weights, (a, b) = weigh(model, comparer, evidence), evidence.cells
    agreement = [
        np.where(a.compared[p] & b.compared[q], (a.agreement[p] + b.agreement[q]) / 2, np.nan)
        for p, q in comparer.places
    ]
    log_odds = weights.log_odds(prior_odds(model, evidence.pairs.asking))
    return np.vstack([log_odds, weights.contradiction, weights.as_copy(model), *agreement], dtype=np.float32)
