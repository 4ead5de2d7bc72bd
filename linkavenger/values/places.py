"""Coordinates, however they are written, as points."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from linkavenger.arrays import Floats
from linkavenger.values.predicates import phrase
from linkavenger.values.table import CANONICAL, FIELD, TEXT, Table

DEGREES = r"[+-]?[0-9]{1,3}(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?"
PRECISE = r"[+-]?[0-9]{1,3}\.[0-9]{2,}"
SEXAGESIMAL = r"""[0-9.]+ ?(?:° ?(?:[0-9.]+ ?['′] ?(?:[0-9.]+ ?(?:"|″|''))?)?)? ?"""
# Longitude comes first in WKT, except in the EPSG:4326 reference system.
LONGITUDE_FIRST = (
    rf"(?i)^(?:<[^>]*CRS84>\s*|SRID=4326;)?point\s*z?\s*\(\s*({DEGREES})\s+({DEGREES})[\s0-9.-]*\)$"
)
LATITUDE_FIRST = (
    rf"(?i)^<[^>]*4326>\s*point\s*\(\s*({DEGREES})\s+({DEGREES})\s*\)$",
    rf"^geo:({DEGREES}),({DEGREES})(?:[,;].*)?$",
    rf"^\(?({PRECISE})(?:[,;] ?| )({PRECISE})\)?$",
    rf"^({SEXAGESIMAL}[NS])[,;]? ?({SEXAGESIMAL}[EWO])$",
)
POINTS = LONGITUDE_FIRST, *LATITUDE_FIRST
GEORSS_POINT = "http://www.georss.org/georss/point"
LATITUDE = r"(?:decimal |geo )?(?:lat|latitude?|latitudine|breite|breitengrad|breedtegraad)"
LONGITUDE = r"(?:decimal |geo )?(?:lng|lon|long|long\w*itude?|longitudine|lange|langengrad|lengtegraad)"
KM = 111.2  # in a degree of latitude
SAME_PLACE, SAME_SPOT = 0.2, 0.003  # degrees within which a namesake, or any point, is the same place
PLAINLY = 5  # how many times more points must meet once they are turned

LOW, HIGH = pl.col("low"), pl.col("high")


def join_coordinates(table: Table) -> Table:
    """Turn each latitude with its longitude, and each GeoRSS point, into one WKT point."""
    steps = [(path.rpartition(" ")[0], words) for path, words in table.fields.select("path", "words").rows()]
    latitudes, longitudes = (
        {
            holder: k
            for k, (holder, words) in enumerate(steps)
            if re.fullmatch(axis, phrase(words.split("/")[-1]))
        }
        for axis in (LATITUDE, LONGITUDE)
    )
    for holder in sorted(latitudes.keys() & longitudes.keys()):
        both = latitudes[holder], longitudes[holder]
        rows = table.rows(np.isin(np.arange(len(steps)), both))
        degrees = _degrees(TEXT.str.strip_chars().str.replace(",", "."))
        north, east = (pl.col("degrees").filter(FIELD.eq(k)).min() for k in both)
        points = (
            rows.with_columns(degrees=degrees)
            .group_by("entity")
            .agg(field=pl.lit(both[0], pl.UInt32), text=pl.format("POINT({} {})", east, north))
            .drop_nulls()
        )
        table = table.without(rows).extended(points) if len(points) else table
    rows = table.rows(table.fields["path"].str.ends_with(GEORSS_POINT))
    turned = TEXT.str.replace(rf"^({DEGREES}) ({DEGREES})$", "POINT($2 $1)")
    return table.updated(rows.with_columns(canonical=turned), "canonical")


def km_between(one: tuple[Floats, Floats], other: tuple[Floats, Floats]) -> Floats:
    """The distance along the ground, from latitudes and longitudes."""
    north, south, across = np.radians([one[0], other[0], one[1] - other[1]])
    haversine = np.sin((north - south) / 2) ** 2 + np.cos(north) * np.cos(south) * np.sin(across / 2) ** 2
    return np.asarray(2 * KM * np.degrees(np.arcsin(np.sqrt(np.clip(haversine, 0, 1)))))


def read_points(text: pl.Expr) -> list[pl.Expr]:
    """The latitude and longitude as `low` and `high`, and null for other text."""
    return [
        _degrees(
            pl.coalesce(
                text.str.extract(LONGITUDE_FIRST, 3 - k), *(text.str.extract(p, k) for p in LATITUDE_FIRST)
            )
        ).alias(name)
        for k, name in enumerate(("low", "high"), 1)
    ]


def _degrees(text: pl.Expr) -> pl.Expr:
    decimal = text.cast(pl.Float64, strict=False)
    parts = (
        pl.when(decimal.is_null() & text.str.contains(rf"^-?{SEXAGESIMAL}[NSEWO]?$"))
        .then(text)
        .str.extract_all("[0-9.]+")
    )
    whole, minutes, seconds = (
        parts.list.get(k, null_on_oob=True).cast(pl.Float64, strict=False) for k in range(3)
    )
    # "O" is west beside an "E", and east beside a "W". Alone it cannot be read.
    east, west = (text.str.ends_with(letter).any() for letter in "EW")
    of_o = pl.when(east != west).then(1 - 2 * east.cast(int))
    sign = (
        pl.when(text.str.ends_with("O")).then(of_o).otherwise(1 - 2 * text.str.contains("^-|[SW]$").cast(int))
    )
    degrees = pl.coalesce(decimal, sign * (whole + minutes.fill_null(0) / 60 + seconds.fill_null(0) / 3600))
    return pl.when(degrees.abs() <= 360).then(degrees)


def rightly_turned(tables: Sequence[Table]) -> list[Table]:
    """Exchange latitude and longitude in a field where they are swapped, and give the points their words."""
    tables = list(tables)
    for k, table in enumerate(tables):
        for field in _point_fields(table):
            rows = _points(table, field)
            if rows.select(
                (LOW.abs() > 90).sum() > PLAINLY * (HIGH.abs() > 90).sum() + pl.len() // 50
            ).item():
                tables[k] = _turned(tables[k], field, "some latitudes lie beyond the poles")
    # Either side may be the wrong one. The order is far oftener mistaken in WKT than in named fields.
    suspects = sorted(
        (
            bool(re.fullmatch(LATITUDE, phrase(t.fields["words"][f].split("/")[-1]))),
            len(t.values),
            t.name,
            k,
            f,
        )
        for k, t in enumerate(tables * (len(tables) - 1))
        for f in _point_fields(t)
    )
    for *_, k, field in suspects:
        ours, other = _points(tables[k], field), tables[1 - k]
        if ours.is_empty() or (ours["high"].abs() > 90).any():
            continue
        theirs = _spots(other, other.rows(other.fields["kind"] == "point").drop_nulls("low"))
        as_written, turned = (
            _spots(tables[k], rows).join(theirs, on=["name", "low", "high"], how="semi")["entity"].n_unique()
            for rows in (ours, ours.with_columns(low=HIGH, high=LOW))
        )
        if turned > PLAINLY * as_written + len(ours) // 200:
            tables[k] = _turned(tables[k], field, f"only then do its places meet those of {other.name}")
    return [
        t.updated(
            t.rows(t.fields["kind"] == "point").drop_nulls("low").with_columns(canonical=_cells()),
            "canonical",
        )
        for t in tables
    ]


def _point_fields(table: Table) -> list[int]:
    return (table.fields["kind"] == "point").arg_true().to_list()


def _points(table: Table, field: int) -> pl.DataFrame:
    return table.rows(np.arange(len(table.fields)) == field).drop_nulls("low")


def _turned(table: Table, field: int, why: str) -> Table:
    table = table.updated(_points(table, field).with_columns(low=HIGH, high=LOW), "low", "high")
    return table.noting(field, f"latitude and longitude were read the other way round, since {why}.")


def _spots(table: Table, points: pl.DataFrame) -> pl.DataFrame:
    """entity, name, low, high: a wide grid square with each name, and a narrow one with none."""
    names = table.rows(table.naming)
    points = points.select("entity", LOW, HIGH)
    named = points.join(names.select("entity", name=CANONICAL.str.to_lowercase()), on="entity")
    return pl.concat(
        rows.with_columns((pl.col("low", "high") // size).cast(pl.Int64, strict=False))
        for rows, size in ((named, SAME_PLACE), (points.with_columns(name=pl.lit("")), SAME_SPOT))
    )


def _cells() -> pl.Expr:
    """Words for the grid squares of about 100 km and 10 m that hold a point."""
    squares = (((LOW + 90) * k).round() * 400 * k + ((HIGH + 180) * k).round() for k in (1, 10_000))
    words = [(square + 9e14).cast(pl.Int64, strict=False) for square in squares]
    return pl.concat_str(words, separator=" ").fill_null("")
