"""What describes the shortlist, without following the target's other entities into the rest of it."""

from collections.abc import Sequence

import polars as pl

from linkavenger.namespaces import TYPE
from linkavenger.profiles.names import FOREIGN, naming_ranks
from linkavenger.sources.neighbourhood import Spool

SUBJECT, PREDICATE, OBJECT = pl.col("subject"), pl.col("predicate"), pl.col("object")


class Surroundings:
    """A `Store` in which an entity that is not `listed` has only its label, as it has in a description.

    An entity is a member of the `classes`, or with none any node that has text of its own.
    """

    def __init__(self, spool: Spool, listed: pl.Series, classes: Sequence[str]) -> None:
        self.spool, self.listed, self.classes = spool, listed.implode(), list(classes)
        self.others = listed.clear()

    def about(self, nodes: pl.Series) -> pl.DataFrame:
        rows = self.spool.select(SUBJECT.is_in(nodes.implode()))
        is_entity = (PREDICATE == TYPE) & OBJECT.is_in(self.classes) if self.classes else pl.col("literal")
        others = rows.filter(is_entity, ~SUBJECT.is_in(self.listed))["subject"].unique()
        self.others = pl.concat([self.others, others.alias(self.others.name)])
        is_other, ranks = SUBJECT.is_in(others.implode()), naming_ranks(rows["predicate"].unique())
        names = rows.filter(is_other, "literal", PREDICATE.is_in(list(ranks)))
        names = names.sort(PREDICATE.replace_strict(ranks, return_dtype=pl.Int8), FOREIGN, OBJECT)
        return pl.concat(
            [self.spool.with_blank_nodes(rows.filter(~is_other)), names.unique("subject", keep="first")]
        )

    def pointing_at(self, nodes: pl.Series) -> pl.Series:
        return self.spool.pointing_at(nodes.filter(~nodes.is_in(self.others.implode())))
