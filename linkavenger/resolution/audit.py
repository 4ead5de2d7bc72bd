"""Measure the links' precision on a random sample that a person has checked."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from linkavenger.resolution.verdicts import ANSWERS, IDS, SIDES, VERDICT, VIA, Via, in_force, on_pairs

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Audit:
    """The result on the links as they were drawn. Those found wrong have since been removed."""

    right: int
    wrong: int
    unsure: int
    precision: float
    """The share of the sample that was confirmed."""
    low: float
    high: float
    """The exact 95% interval. Unsure links count as wrong for `low`, and as right for `high`."""
    population: int
    """How many links there were to draw from."""

    def __str__(self) -> str:
        return (
            f"{self.precision:.3f} (95% interval {self.low:.3f} to {self.high:.3f}) "
            f"on {self.right + self.wrong + self.unsure:,} random links of {self.population:,}"
        )


@dataclass(frozen=True)
class Sample:
    """Some links in a random order that depends on nothing but those links."""

    fingerprint: str
    links: pl.DataFrame

    @classmethod
    def of(cls, links: pl.DataFrame) -> Sample:
        ordered = links.select(*SIDES, *IDS).sort(SIDES)
        digest = hashlib.sha256(ordered.select(SIDES).write_csv().encode()).hexdigest()[:16]
        return cls(digest, ordered[np.random.RandomState(int(digest[:8], 16)).permutation(len(ordered))])

    @classmethod
    def under_audit(cls, log: pl.DataFrame, links: Callable[[pl.DataFrame], pl.DataFrame]) -> Sample | None:
        """The links as they were when the last audit began, unless the model has changed them since.

        `links` gives those that hold under some verdicts.
        """
        fingerprint = in_force(log).filter(VIA == Via.AUDIT)["of"].last()
        if fingerprint is None:
            return None
        # By the order of the lines, since an import may bring verdicts that are older than the audit.
        sample = cls.of(links(in_force(log[: log["of"].index_of(str(fingerprint))])))
        return sample if sample.fingerprint == fingerprint else None

    def checked(self, verdicts: pl.DataFrame) -> pl.Series:
        """The verdicts up to the first link without one, so that skipping hard links gains nothing."""
        found = self._judged(verdicts)["verdict"]
        return found.filter(found.is_null().cum_sum() == 0)

    def unchecked(self, verdicts: pl.DataFrame) -> pl.DataFrame:
        """The links that have no verdict yet, in their order."""
        return self._judged(verdicts).filter(VERDICT.is_null())

    def _judged(self, verdicts: pl.DataFrame) -> pl.DataFrame:
        said = on_pairs(verdicts.filter(VIA != Via.KNOWN), self.links).select(*IDS, VERDICT)
        return self.links.join(said, on=IDS, how="left", maintain_order="left")

    def measure(self, verdicts: pl.DataFrame) -> Audit | None:
        from scipy.special import betaincinv

        checked, tail = self.checked(verdicts), (1 - CONFIDENCE) / 2
        right, wrong, unsure = (int((checked == kind).sum()) for kind in ANSWERS)
        if not len(checked):
            return None
        low = betaincinv(right, wrong + unsure + 1, tail) if right else 0
        high = betaincinv(right + unsure + 1, wrong, 1 - tail) if wrong else 1
        shares = [round(float(x), 4) for x in (right / len(checked), low, high)]
        return Audit(right, wrong, unsure, shares[0], shares[1], shares[2], len(self.links))
