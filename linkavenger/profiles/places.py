"""Coordinates, however they are written, as points."""

import re

import polars as pl

from linkavenger.namespaces import local_name

DEGREES = r"([+-]?[0-9]{1,3}(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?)"
# Longitude first, except in the EPSG:4326 reference system.
WKT_POINT = rf"(?i)^\s*(<[^>]*(?:CRS84|4326)>\s*)?point\s*\(\s*{DEGREES}\s+{DEGREES}\s*\)\s*$"
GEORSS_POINT = "http://www.georss.org/georss/point"


def join_coordinates(values: pl.DataFrame) -> pl.DataFrame:
    """Turn each latitude with its longitude, and each GeoRSS point, into one WKT point."""
    path, text = pl.col("path"), pl.col("text")
    paths = sorted(values["path"].unique())

    def axis(pattern: str) -> dict[str, str]:
        return {p.rpartition(" ")[0]: p for p in paths if re.fullmatch(pattern, local_name(p).lower())}

    latitudes, longitudes = axis("(decimal)?lat(itude)?"), axis("(decimal)?(lng|lon|long|long.*itude)")
    for holder in sorted(latitudes.keys() & longitudes.keys()):
        both = latitudes[holder], longitudes[holder]
        north, east = (text.filter(path == p).str.replace(",", ".").min() for p in both)
        point = pl.format("POINT({} {})", east, north)
        points = values.filter(path.is_in(both)).group_by("entity").agg(path=pl.lit(both[0]), text=point)
        values = pl.concat([values.filter(~path.is_in(both)), points.drop_nulls()], how="diagonal")
    if any(p.endswith(GEORSS_POINT) for p in paths):
        turned = text.str.replace(rf"^{DEGREES} {DEGREES}$", "POINT($2 $1)")
        values = values.with_columns(
            text=pl.when(path.str.ends_with(GEORSS_POINT)).then(turned).otherwise(text)
        )
    return values


def read_points(text: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
    """The latitude and longitude of WKT points, and null for other text."""
    parts = pl.when(text.str.contains(WKT_POINT)).then(text).str.extract_groups(WKT_POINT).struct
    first, second = parts[1].cast(pl.Float64), parts[2].cast(pl.Float64)
    turned = parts[0].str.contains("4326")
    return pl.when(turned).then(first).otherwise(second), pl.when(turned).then(second).otherwise(first)


def cells(latitude: pl.Expr, longitude: pl.Expr) -> pl.Expr:
    """Words for the grid squares of about 100 km and 10 m that hold a point, for blocking."""
    squares = (((latitude + 90) * k).round() * 400 * k + ((longitude + 180) * k).round() for k in (1, 10_000))
    return pl.concat_str([(square + 9e14).cast(pl.Int64, strict=False) for square in squares], separator=" ")
