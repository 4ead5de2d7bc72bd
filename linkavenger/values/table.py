"""One side's values while they are being read."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from linkavenger.arrays import Floats, Ints
from linkavenger.values.predicates import gives_any_name

SAMPLE = 400  # values of a field from which its kind is told: rare spellings against time
SET_ASIDE = pl.Schema({"field": pl.String, "value": pl.String, "count": pl.UInt32, "reason": pl.String})
SPANS = pl.Schema({"entity": pl.UInt32, "field": pl.UInt32, "low": pl.Float64, "high": pl.Float64})
_READ = {"scheme": pl.String, "key": pl.String, "low": pl.Float64, "high": pl.Float64}

FIELD, TEXT, CANONICAL = pl.col("field"), pl.col("text"), pl.col("canonical")


@dataclass(frozen=True)
class Table:
    """Each step of reading gives a new one. A field's id is its row in `fields`."""

    name: str
    """What notes call the source."""
    fields: pl.DataFrame
    """path, name, words, is_edge (such a field is left unread), and once they are known kind and role."""
    values: pl.DataFrame
    """entity, field, text as written, iri, sampled, and what is read: the `canonical` text to compare; an
    identifier's `scheme` and `key`; the `low` and `high` ends of a date or number, or a point's latitude and
    longitude."""
    alternatives: pl.DataFrame = field(default_factory=SPANS.to_frame)
    """The further readings of ambiguous dates."""
    set_aside: pl.DataFrame = field(default_factory=SET_ASIDE.to_frame)
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, name: str, fields: pl.DataFrame, values: pl.DataFrame) -> Table:
        """From the columns entity, field, text and iri."""
        values = _unread(_sorted(values))
        return cls(
            name, fields, values.with_columns(values["sampled"] & ~fields["is_edge"].gather(values["field"]))
        )

    @cached_property
    def sample(self) -> pl.DataFrame:
        """Some values of each field, evenly spread."""
        return self.values.filter("sampled")

    @cached_property
    def naming(self) -> pl.Series:
        """For each field, whether it holds a name of the entity itself."""
        about = self.fields.select("path", "words", "is_edge").rows()
        return pl.Series(
            "is_name", [not edge and gives_any_name(path, words) for path, words, edge in about], pl.Boolean
        )

    def share(self, test: pl.Expr) -> Floats:
        """For each field, about what share of its values pass."""
        passed = self.sample.select(test.fill_null(False)).to_series()
        at, size = self.sample["field"], len(self.fields)
        return np.bincount(at, passed, size) / np.maximum(np.bincount(at, minlength=size), 1)

    def rows(self, fields: Iterable[bool]) -> pl.DataFrame:
        """The values of the fields that are marked, each with its `index`."""
        marked = np.fromiter(fields, bool)
        at = np.flatnonzero(marked[self.values["field"]]) if marked.any() else np.zeros(0, int)
        return self.values[at].with_columns(index=pl.Series(at, dtype=pl.UInt32))

    def updated(self, rows: pl.DataFrame, *columns: str) -> Table:
        """With these columns of some `rows` written back."""
        if rows.is_empty():
            return self
        changed = (self.values[name].clone().scatter(rows["index"], rows[name]) for name in columns)
        return replace(self, values=self.values.with_columns(changed))

    def extended(self, rows: pl.DataFrame, step: str = "") -> Table:
        """With further values. A `step` puts them in new fields, one step beyond their own."""
        if rows.is_empty():
            return self
        fields, rows = self.fields, rows.select("entity", FIELD, TEXT, iri=pl.lit(None, pl.String))
        if step:
            parents = rows["field"].unique().sort()
            rows = rows.with_columns(FIELD.rank("dense") + (len(fields) - 1))
            longer = fields[parents].select(pl.col("path") + f" {step}", pl.col("name", "words") + f"/{step}")
            fields = pl.concat([fields, longer.with_columns(is_edge=False)], how="diagonal")
        return replace(self, fields=fields, values=pl.concat([self.values, _unread(_sorted(rows))]))

    def without(self, rows: pl.DataFrame, reason: str = "") -> Table:
        """Less some `rows`. With a reason, they are listed as set aside."""
        if rows.is_empty():
            return self
        kept = np.ones(len(self.values), bool)
        kept[rows["index"]] = False
        value = pl.when(pl.col("iri").str.contains(TEXT, literal=True))
        listed = rows.group_by(
            field=pl.lit(self.fields["name"]).gather(FIELD), value=value.then("iri").otherwise(TEXT)
        ).agg(count=pl.len(), reason=pl.lit(reason))
        set_aside = pl.concat([self.set_aside, listed]) if reason else self.set_aside
        return replace(self, values=self.values.filter(kept), set_aside=set_aside)

    def noting(self, field: int, note: str) -> Table:
        """With a note on a field."""
        return replace(self, notes=(*self.notes, f"{self.fields['name'][field]} in {self.name}: {note}"))

    def finished(self) -> Table:
        """With fields and values in order, and no field that is empty."""
        used = self.fields.with_row_index("field").filter(
            FIELD.is_in(self.values["field"].unique().implode())
        )
        used, ids = used.sort("path"), np.zeros(len(self.fields), np.uint32)
        ids[used["field"]] = np.arange(len(used))
        values, alternatives = (
            frame.with_columns(field=ids[frame["field"]]) for frame in (self.values, self.alternatives)
        )
        if (np.diff(cell := _cells(values)) < 0).any():
            values = values[np.argsort(cell, kind="stable")]
        set_aside = self.set_aside.sort(-pl.col("count").cast(int), "field", "value")
        notes = [
            f"Values of {self.name} that were read as missing: {set_aside['count'].sum():,}, such "
            f"as {value!r} in {field} ({reason})."
            for field, value, _, reason in set_aside.head(1).rows()
        ]
        return Table(self.name, used.drop("field"), values, alternatives, set_aside, (*self.notes, *notes))


def _unread(values: pl.DataFrame) -> pl.DataFrame:
    nth, size = pl.int_range(pl.len()).over(FIELD), pl.len().over(FIELD)
    return values.with_columns(
        *(pl.lit(None, dtype).alias(name) for name, dtype in _READ.items()),
        canonical=TEXT,
        sampled=nth % (size // SAMPLE + 1) == 0,
    )


def _cells(values: pl.DataFrame) -> Ints:
    return np.asarray(values["entity"].to_numpy().astype(np.int64) << 32 | values["field"].to_numpy())


def _sorted(values: pl.DataFrame) -> pl.DataFrame:
    """In order, and each once. Text is slow to sort, so only that of one entity's field is."""
    order = np.argsort(cell := _cells(values), kind="stable")
    same = np.diff(cell[order]) == 0
    crowded = np.flatnonzero(np.r_[False, same] | np.r_[same, False])
    several = values[order[crowded]].with_columns(row=order[crowded]).sort(pl.all())
    order[crowded] = several["row"]
    repeated = ~several.select(pl.struct(values.columns).is_first_distinct()).to_series().to_numpy()
    return values[np.delete(order, crowded[repeated])]
