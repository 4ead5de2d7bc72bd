"""Search only for the entities that are new or have changed since an earlier run."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from linkavenger.arrays import Ints, Mask
from linkavenger.blocking.search import SparseBlocker
from linkavenger.progress import Advance

if TYPE_CHECKING:
    from linkavenger.blocking.candidates import Blocker


@dataclass(frozen=True)
class Focus:
    """Masks of each side's changed entities, and the earlier pairs that had a chance."""

    changed: tuple[Mask, Mask]
    hopeful: tuple[Ints, Ints]

    def search(self, blocker: Blocker, from_source: bool, depth: int, advance: Advance) -> tuple[Ints, Ints]:
        """A changed entity of the side that is searched must search too, or no old entity would find it."""
        if not isinstance(blocker, SparseBlocker):  # the others cost little once their vectors are there
            return blocker.search(from_source, depth, advance)
        found = [(np.zeros(0, int),) * 2]
        for k, changed in enumerate(self.changed):
            found += [blocker.search(not k, depth, advance, changed)] if changed.any() else []
        i, j = np.concatenate(found, axis=1)
        return i, j

    def narrowed(self, i: Ints, j: Ints) -> tuple[Ints, Ints]:
        """Of these pairs, those with a changed end."""
        kept = self.changed[0][i] | self.changed[1][j]
        return i[kept], j[kept]

    def rivals(self, i: Ints, j: Ints) -> tuple[Ints, Ints]:
        """The earlier pairs that have a changed end, or an end of one of these pairs."""
        a, b = self.hopeful
        kept = self.changed[0][a] | self.changed[1][b] | np.isin(a, i) | np.isin(b, j)
        return a[kept], b[kept]
