"""Read a Polars or pandas frame."""

import hashlib
from types import NoneType
from typing import Any

import polars as pl

from linkavenger.sources.reading import Reading
from linkavenger.sources.tables.cells import as_text
from linkavenger.sources.tables.files import of_frame
from linkavenger.sources.tables.sheet import headed
from linkavenger.sources.tables.statements import read_tables
from linkavenger.sources.triples import Origin, Triples

SEVERAL = list, tuple, set, frozenset


def is_frame(source: object) -> bool:
    """Without importing pandas, which few runs have."""
    return isinstance(source, pl.DataFrame | pl.LazyFrame) or hasattr(source, "reset_index")


def read_frame(frame: Any, how: Reading) -> Triples:
    """Of a pandas frame, an index with a name is a column."""
    table = frame.lazy().collect() if isinstance(frame, pl.DataFrame | pl.LazyFrame) else _from_pandas(frame)
    sheet = of_frame(f"the {how.side} frame", table)
    text = pl.DataFrame([as_text(column) for column in sheet.cells]).write_ndjson()
    return read_tables([sheet], how, Origin(sheet.name, None, hashlib.sha256(text.encode()).hexdigest(), {}))


def _from_pandas(frame: Any) -> pl.DataFrame:
    """Through Python's own values, since `pl.from_pandas` needs PyArrow."""
    frame = frame.reset_index(
        drop=not set(filter(None, frame.index.names)) - set(frame.columns), allow_duplicates=True
    )
    columns = [column.astype(object).where(column.notna(), None).tolist() for _, column in frame.items()]
    cells = pl.DataFrame([_column(values).alias(str(k)) for k, values in enumerate(columns)])
    return headed(cells, list(map(str, frame.columns)))


def _column(values: list[Any]) -> pl.Series:
    """What Polars has no type for, such as a UUID or a period, is its text. Lists may be mixed with it."""
    kinds = set(map(type, values)) - {NoneType}
    if any(issubclass(kind, SEVERAL) for kind in kinds) and kinds != {list}:
        cells = (value if isinstance(value, SEVERAL) else [value] for value in values)
        return pl.Series(
            [sorted(str(v) for v in cell if v is not None) for cell in cells], dtype=pl.List(pl.String)
        )
    column = pl.Series(values, strict=False)
    return pl.Series([v if v is None else str(v) for v in values]) if column.dtype == pl.Object else column
