"""Find entities of either side by any of their values."""

from functools import cached_property

import polars as pl
from anyascii import anyascii

from linkavenger.profiles.profile import Records

WORDS = 12  # of a query that count


class Index:
    """One side's text, whatever its case and accents. It is made when the first search comes."""

    def __init__(self, records: Records) -> None:
        self.records = records

    def find(self, query: str) -> pl.Series:
        """The ids of the entities that have every word: first those with most in their label."""
        words = anyascii(query).lower().replace(",", " ").strip("<> ").split()[:WORDS]
        found = self._texts if words else self._texts.clear()
        for word in words:
            found = found.filter(pl.col("text").str.contains(word, literal=True))
        named = pl.sum_horizontal(
            pl.lit(0), *(pl.col("label").str.contains(word, literal=True) for word in words)
        )
        return found.sort(-named, pl.col("label").str.len_bytes(), "entity")["entity"]

    @cached_property
    def _texts(self) -> pl.DataFrame:
        values = self.records.values.group_by("entity").agg(pl.col("text").str.join("\n"))
        rows = self.records.entities.with_row_index("entity").join(values, on="entity", how="left")
        text = rows.select(
            pl.concat_str("label", "iri", "text", separator="\n", ignore_nulls=True)
        ).to_series()
        return rows.select("entity", label=_folded(rows["label"].fill_null("")), text=_folded(text))


def _folded(text: pl.Series) -> pl.Series:
    foreign = (text.str.len_bytes() > text.str.len_chars()).arg_true()
    plain = pl.Series(map(anyascii, text.gather(foreign)), dtype=pl.String)
    return text.clone().scatter(foreign, plain).str.to_lowercase()
