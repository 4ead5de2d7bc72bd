"""GeoJSON features as the rows of a table."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl
import shapely

from linkavenger.errors import SourceError
from linkavenger.sources.tables.sheet import Sheet, headed

MEMBERS = "type", "id", "properties", "geometry", "geometry_name", "bbox", "crs", "@context"
WORLD = "CRS84", "4326", "4258", "4269"  # reference systems whose coordinates are degrees on the usual globe


def read_features(name: str, documents: Sequence[Any]) -> Sheet:
    """Each feature's id, its properties, and a point that lies on its geometry."""
    features = [feature for top in documents for feature in _features(name, top)]
    columns = defaultdict[str, dict[int, list[str]]](dict)
    for k, feature in enumerate(features):
        if not isinstance(feature, dict) or not isinstance(feature.get("properties") or {}, dict):
            raise SourceError(f"Feature {k + 1:,} of {name} is not a GeoJSON feature.")
        own, properties = feature.get("id"), feature.get("properties") or {}
        if own is not None and properties.get("id") is None:
            properties = {"id": own} | {key: value for key, value in properties.items() if key != "id"}
        others = {key: value for key, value in feature.items() if key not in MEMBERS}
        for heading, text in [*_flat("", others | properties), *_flat("geometry", _point(name, k, feature))]:
            columns[heading].setdefault(k, []).append(text)
    cells = pl.DataFrame({str(k): _column(own, len(features)) for k, own in enumerate(columns.values())})
    return Sheet(name, headed(cells, list(columns)), pl.Series(range(1, len(features) + 1)), unit="feature")


def _features(name: str, top: Any) -> list[Any]:
    system = json.dumps(top.get("crs") or WORLD) if isinstance(top, dict) else WORLD[0]
    if not any(code in system for code in WORLD):
        raise SourceError(f"{name} has the reference system {system[:100]}. Export it in WGS 84 (EPSG:4326).")
    inner = top.get("features") if isinstance(top, dict) else top
    return inner if isinstance(inner, list) else [top]


def _point(name: str, k: int, feature: dict[str, Any]) -> str | None:
    if not (geometry := feature.get("geometry")):
        return None
    try:
        point = shapely.point_on_surface(shapely.from_geojson(json.dumps(geometry)))
    except shapely.errors.ShapelyError as error:
        raise SourceError(f"Feature {k + 1:,} of {name} has a geometry that is not valid: {error}") from error
    if point.is_empty:
        return None
    if abs(point.x) > 360 or abs(point.y) > 90:
        raise SourceError(
            f"Feature {k + 1:,} of {name} is at {point.x}, {point.y}, which is no longitude and latitude. "
            "Export the file in WGS 84 (EPSG:4326)."
        )
    return f"POINT({_degrees(point.x)} {_degrees(point.y)})"


def _degrees(value: float) -> str:
    """Without an exponent, even at Greenwich."""
    return re.sub(r"(?<=\d)0+$", "", f"{value:.7f}")


def _flat(heading: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _flat(f"{heading} {key}".strip(), inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _flat(heading, inner)
    elif value is not None:
        yield heading, value if isinstance(value, str) else json.dumps(value).removesuffix(".0")


def _column(values: dict[int, list[str]], size: int) -> pl.Series:
    cells = pl.Series([values.get(k) for k in range(size)], dtype=pl.List(pl.String))
    return cells if any(len(cell) > 1 for cell in values.values()) else cells.list.first()
