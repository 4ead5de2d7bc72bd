"""What a vocabulary's own names show about its words."""

import numpy as np
import polars as pl

from linkavenger.arrays import Ints, sizes
from linkavenger.profiles.edges import BROADER
from linkavenger.profiles.lexicon import Lexicon
from linkavenger.profiles.profile import Profile

SEEN = 2  # concepts that must show it: rare words against coincidences
NAMES = 12  # of one concept that are compared
NARROWING = 4  # children that must show it, since a narrowing word is a contradiction


def narrowing_words(side: Profile, lexicon: Lexicon) -> list[str]:
    """Those that are all that a concept's name adds to its parent's, oftener than to its own other name."""
    names, parents = _names(side), side.edges.filter(pl.col("relation").cast(pl.String) == BROADER)
    below = parents.join(names, on="entity").join(names, left_on="neighbour", right_on="entity")
    narrowing, idle = (
        _differences(pairs, lexicon).filter(dropped=-1).unique(["entity", "added"])["added"]
        for pairs in (below, names.join(names, on="entity"))
    )
    narrows, adds_nothing = (np.bincount(words, minlength=len(lexicon.words)) for words in (narrowing, idle))
    return lexicon.words.filter((narrows >= NARROWING) & (narrows > adds_nothing)).to_list()


def synonyms(side: Profile, lexicon: Lexicon) -> tuple[Ints, Ints]:
    """Pairs of words that are all that two names of one concept differ in, as "renal" and "kidney" are."""
    names = _names(side)
    exchanged = _differences(names.join(names, on="entity"), lexicon).filter(pl.col("dropped") >= 0).unique()
    pairs = exchanged.group_by("added", "dropped").len().filter(pl.col("len") >= SEEN)
    return pairs["added"].to_numpy(), pairs["dropped"].to_numpy()


def _names(side: Profile) -> pl.DataFrame:
    names = side.values.filter(side.fields["is_name"].gather(side.values["field"]))
    return names.select("entity", "text_id").filter(pl.int_range(pl.len()).over("entity") < NAMES)


def _differences(pairs: pl.DataFrame, lexicon: Lexicon) -> pl.DataFrame:
    """entity, added, dropped: the first name has one word of its own, and the second one or none (-1)."""
    a, b = (lexicon.words_of[pairs[name].to_numpy()] for name in ("text_id", "text_id_right"))
    both = a.multiply(b)
    added, dropped = a - both, b - both
    at = np.flatnonzero((sizes(added) == 1) & (sizes(dropped) <= 1))
    second = np.where(
        sizes(dropped)[at] == 1, np.append(dropped.indices, np.int32(-1))[dropped.indptr[at]], -1
    )
    return pl.DataFrame(
        {"entity": pairs["entity"].gather(at), "added": added.indices[added.indptr[at]], "dropped": second}
    )
