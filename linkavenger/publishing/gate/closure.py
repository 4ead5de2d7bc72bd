"""What the links would merge, together with the identities that the sources already state."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy.sparse.csgraph import connected_components

from linkavenger.arrays import Ints, distinct, matrix
from linkavenger.namespaces import OWL, SAME_AS
from linkavenger.resolution.verdicts import Verdict, in_force, latest


class Closure:
    """The clusters of IRIs that are the same thing if every link is true."""

    def __init__(self, links: pl.DataFrame, identities: pl.DataFrame, verdicts: pl.DataFrame) -> None:
        same = identities.filter(predicate=SAME_AS)
        iris, ids = distinct(pl.concat([links["source"], same["subject"], links["target"], same["object"]]))
        starts, ends = np.split(ids, 2)

        def clusters(edges: slice) -> Ints:
            return connected_components(
                matrix(starts[edges], ends[edges], (len(iris), len(iris))), directed=False
            )[1]

        self.nodes = pl.DataFrame(
            {"iri": iris, "before": clusters(slice(len(links), None)), "cluster": clusters(slice(None))}
        )
        self.of_links = self.nodes["cluster"].gather(starts[: len(links)])
        stated = identities.filter(predicate=OWL + "differentFrom")
        rejected = latest(in_force(verdicts)).filter(verdict=Verdict.REJECT.value)
        self.different = pl.concat(
            [
                stated.select("subject", "object", why=pl.lit("are owl:differentFrom")),
                rejected.select(subject="source", object="target", why=pl.lit("a reviewer has rejected")),
            ]
        )

    def faults(self, distinct_entities: Sequence[tuple[str, pl.Series]]) -> dict[int, str]:
        """The clusters that would merge what must stay apart. A source may merge its own."""
        found, before = {}, pl.col("before")
        for side, iris in distinct_entities:
            merged = (
                self.nodes.filter(pl.col("iri").is_in(iris.implode()))
                .sort("iri")
                .filter(before.is_first_distinct())
            )
            for cluster, members in (
                merged.filter(pl.len().over("cluster") > 1).group_by("cluster").agg("iri").iter_rows()
            ):
                found[cluster] = f"It would merge the {side} entities {members[0]} and {members[1]}."
        denied = self.different.join(self.nodes, left_on="subject", right_on="iri").join(
            self.nodes, left_on="object", right_on="iri"
        )
        for pair in denied.filter(
            pl.col("cluster") == pl.col("cluster_right"), before != pl.col("before_right")
        ).to_dicts():
            found[pair["cluster"]] = (
                f"It would merge {pair['subject']} and {pair['object']}, which {pair['why']}."
            )
        return found
