"""Learn from likely matches which classes of the two sides go together."""

import numpy as np
import polars as pl

from linkavenger.arrays import Floats, Matrix, crossed, group_max, matrix, pattern
from linkavenger.assignment import Pairs
from linkavenger.namespaces import OWL, TYPE
from linkavenger.profiles.profile import Profile, Profiles

CLASSES_CROSSED = 6
KNOWN = 3  # likely matches in a class from which it is known what the class goes with
SAYS_NOTHING = [OWL + "Thing", OWL + "NamedIndividual"]


def class_fit(profiles: Profiles, pairs: Pairs, seeds: Pairs) -> Floats:
    """From 0 where the classes never meet in the seeds to 1, and NaN where nothing is known."""
    ours, theirs = _classes(profiles.source), _classes(profiles.target)
    if min(ours.shape[1], theirs.shape[1]) == 0 or max(ours.shape[1], theirs.shape[1]) == 1:
        return np.full(len(pairs), np.nan)
    a, b = ours[seeds.source], theirs[seeds.target]
    together, seen_a, seen_b = (a.T @ b).tocsr(), a.sum(axis=0), b.sum(axis=0)
    x, y = ours[pairs.source], theirs[pairs.target]
    row, u, v = crossed(x, y, CLASSES_CROSSED)
    s, t = x.indices[u], y.indices[v]
    known = np.maximum(seen_a[s], seen_b[t]) >= KNOWN
    row, s, t = row[known], s[known], t[known]
    if not len(row):
        return np.full(len(pairs), np.nan)
    return group_max(
        row, np.sqrt(together[s, t] / np.maximum(np.minimum(seen_a[s], seen_b[t]), 1)), len(pairs)
    )


def _classes(side: Profile) -> Matrix:
    """Entities by classes."""
    field = side.fields["path"].index_of(TYPE)
    typed = side.values.filter(pl.col("field").eq_missing(field), ~pl.col("iri").is_in(SAYS_NOTHING))
    ids = typed["iri"].rank("dense") - 1
    return pattern(matrix(typed["entity"], ids, (len(side), ids.n_unique())))
