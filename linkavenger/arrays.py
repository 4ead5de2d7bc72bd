"""Array types, and the few sparse and ragged operations that every stage uses."""

from typing import Any

import numpy as np
import numpy.typing as npt
import polars as pl
import scipy.sparse as sp

type Floats = npt.NDArray[np.floating[Any]]
type Ints = npt.NDArray[np.integer[Any]]
type Mask = npt.NDArray[np.bool_]
type Matrix = sp.csr_array[Any, tuple[int, int]]


def distinct(column: pl.Series, in_order: bool = False) -> tuple[pl.Series, Ints]:
    """The distinct values, sorted or as they first appear, and the place of each row among them."""
    first = (
        column.to_frame("x").with_row_index().select(pl.col("index").first().over("x")).to_series().to_numpy()
    )
    at = np.flatnonzero(first == np.arange(len(first), dtype=first.dtype))
    at = at[column.gather(at).arg_sort()] if in_order else at
    place = np.empty(len(first), np.int32)
    place[at] = np.arange(len(at))
    return column.gather(at), place[first]


def matrix(
    rows: npt.ArrayLike, columns: npt.ArrayLike, shape: tuple[int, int], data: npt.ArrayLike = 1
) -> Matrix:
    """A sparse matrix from coordinates. Repeated ones add up."""
    at = np.asarray(rows, np.int32), np.asarray(columns, np.int32)
    return sp.csr_array((np.broadcast_to(np.asarray(data, np.float32), len(at[0])), at), shape=shape)


def with_data(x: Matrix, data: npt.ArrayLike) -> Matrix:
    """The pattern of `x` with other entries."""
    filled = np.empty(x.nnz, np.float32)
    filled[:] = data
    return sp.csr_array((filled, x.indices, x.indptr), shape=x.shape)


def pattern(x: Matrix) -> Matrix:
    """Ones where `x` has an entry, with each row's columns in order."""
    x.sort_indices()
    return with_data(x, 1)


def sizes(x: Matrix) -> Ints:
    """The number of entries in each row."""
    return np.diff(x.indptr)


def entry_rows(x: Matrix) -> Ints:
    """The row of each entry."""
    return np.repeat(np.arange(x.shape[0], dtype=np.int32), sizes(x))


def places(x: Matrix) -> Ints:
    """The place of each entry in its row."""
    return np.arange(x.nnz, dtype=np.int32) - np.repeat(x.indptr[:-1], sizes(x))


def row_sums(x: Matrix, data: Floats) -> Floats:
    """Per row, the sum of a value given for each entry."""
    return np.asarray(with_data(x, data) @ np.ones(x.shape[1], np.float32))


def unit(x: Matrix) -> Matrix:
    """Rows scaled to length one."""
    x.sort_indices()
    return with_data(x, x.data / np.repeat(np.sqrt(row_sums(x, x.data**2)), sizes(x)))


def positions(counts: Ints) -> tuple[Ints, Ints]:
    """Lay groups of the given sizes end to end: each item's group, and its place in the group."""
    group = np.repeat(np.arange(len(counts)), counts)
    return group, np.arange(len(group)) - np.repeat(np.cumsum(counts) - counts, counts)


def crossed(x: Matrix, y: Matrix, limit: int) -> tuple[Ints, Ints, Ints]:
    """Pair each entry of a row of `x` with each of that row of `y`, up to `limit` entries a side.

    Returns the row, and the places of both entries in their matrices' `indices`.
    """
    height, width = np.minimum(sizes(x), limit), np.minimum(sizes(y), limit)
    rows, place = positions(height)
    left, offset = positions(width[rows])
    row = rows[left]
    return row, (x.indptr[rows] + place)[left], y.indptr[row] + offset


def group_max(group: Ints, values: npt.ArrayLike, size: int, empty: float = np.nan) -> Floats:
    """The greatest value of each group."""
    best = np.full(size, -np.inf)
    np.maximum.at(best, group, np.asarray(values, float))
    best[np.isneginf(best)] = empty
    return best


def ratio(part: Floats | Ints, whole: Floats | Ints) -> Floats:
    """`part / whole`, and NaN where there is no whole."""
    return np.asarray(np.divide(part, whole, out=np.full(np.shape(part), np.nan), where=whole > 0))


def entries(x: Matrix, rows: Ints) -> tuple[Ints, Ints]:
    """The entries of some rows, end to end: which of `rows` each is from, and its place in `x.indices`."""
    starts = x.indptr[rows]
    which, place = positions(x.indptr[rows + 1] - starts)
    return which, starts[which] + place


def looked_up(x: Matrix, rows: Ints, columns: Ints) -> Any:
    """The entry at each row and column."""
    return x[rows, columns] if len(rows) else np.zeros(0, x.dtype)


def sigmoid(log_odds: Floats) -> Floats:
    """The probability that log odds stand for."""
    return np.asarray(1 / (1 + np.exp(-np.clip(log_odds, -30, 30), dtype=float)))


def logsumexp(x: Floats) -> Floats:
    """The log of the sum of the exponentials along the first axis."""
    top = x.max(axis=0)
    return np.asarray(np.log(np.exp(np.maximum(x - top, -30)).sum(axis=0)) + top)


def together(a: Floats, b: Floats) -> Floats:
    """The log odds against two explanations at once, from those against each. One may be endless."""
    gap: Floats = np.asarray(np.abs(a - b)).clip(max=30)
    return np.asarray(np.minimum(a, b) - np.log1p(np.exp(-gap)))
