"""Read N-Triples and N-Quads in shards, so that a bad line costs that line only."""

import codecs
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, NamedTuple

import numpy as np
import polars as pl
import pyoxigraph as ox

from linkavenger.parallel import spread
from linkavenger.sources.triples import as_lines, split_lines, to_columns

CHUNK = 2**22  # bytes parsed at once
LONGEST_LINE = 2**24
HOPELESS = 1000  # bad lines after which a file that is mostly bad is given up
IRI = r'<[^\x00-\x20<>"\\]*>'
NODE = rf"(?:{IRI}|_:[A-Za-z0-9]+)"
ESCAPE = r'\\[\\"nrt]|\\u[0-9A-Ca-cE-Fe-f][0-9A-Fa-f]{3}'
LITERAL = rf'"(?:[^"\\\x00-\x1f]|{ESCAPE})*"(?:@[a-z]+(?:-[a-z0-9]+)*|\^\^{IRI})?'
CANONICAL = rf"^{NODE} {IRI} (?:{NODE}|{LITERAL})(?: {IRI})? \.$"  # as the parser would write it back


class _Shard(NamedTuple):
    statements: pl.DataFrame
    skipped: list[tuple[int, str]]


class Lines:
    """The good lines of a stream in batches, and then the bad ones in `skipped`."""

    def __init__(self, data: IO[bytes]) -> None:
        self.data, self.start = data, b""
        self.skipped: list[tuple[int, str]] = []

    def whole_if_under(self, size: int) -> bytes | None:
        """A small file without a fault as canonical N-Quads, with blank nodes of its own."""
        self.start = self.data.read(size)
        with suppress(SyntaxError):
            if len(self.start) < size:
                quads = ox.parse(self.start, ox.RdfFormat.N_QUADS, rename_blank_nodes=True)
                return ox.serialize(quads, format=ox.RdfFormat.N_QUADS)
        return None

    def __iter__(self) -> Iterator[pl.DataFrame]:
        good = 0
        for statements, skipped in spread(_parse, self._chunks()):
            good += len(statements)
            self.skipped += skipped
            if len(self.skipped) >= HOPELESS:
                _refuse_if_mostly_bad(self.skipped, good)
            yield statements
        _refuse_if_mostly_bad(self.skipped, good)

    def _chunks(self) -> Iterator[tuple[bytes, int, int]]:
        """Whole lines, with the number of the first, and how many there are."""
        number = 1
        while chunk := self.start + self.data.read(CHUNK):
            self.start = b""
            rest = self.data.readline(LONGEST_LINE)
            if len(rest) == LONGEST_LINE:
                raise SyntaxError(f"a line is longer than the limit of {LONGEST_LINE >> 20} MB")
            chunk = (chunk + rest).removeprefix(codecs.BOM_UTF8)
            # NumPy counts several times faster than bytes do, and without the interpreter's lock.
            lines = int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord("\n"))) + (
                not chunk.endswith(b"\n")
            )
            yield chunk, number, lines
            number += lines


def _parse(item: tuple[bytes, int, int]) -> _Shard:
    chunk, first, count = item
    with suppress(SyntaxError, UnicodeDecodeError, pl.exceptions.PolarsError):
        # Most dumps are canonical already, and the parser would only hold the interpreter's lock.
        if (lines := as_lines(chunk)).str.contains(CANONICAL).all():
            return _Shard(split_lines(lines), [])
        whole = to_columns(ox.parse(chunk.decode(), ox.RdfFormat.N_QUADS, lenient=True))
        # Leniency can let an unclosed quote swallow the next lines, so the statements are counted.
        if len(whole) >= count or len(whole) >= sum(
            line.lstrip()[:1] not in (b"", b"#") for line in chunk.split(b"\n")
        ):
            return _Shard(whole, [])
    return _by_line(chunk, first)


def _by_line(chunk: bytes, first: int) -> _Shard:
    lines, quads, skipped = chunk.split(b"\n"), [], []
    for number, line in enumerate(lines, first):
        try:
            quads += list(
                ox.parse(line.removeprefix(codecs.BOM_UTF8).decode(), ox.RdfFormat.N_QUADS, lenient=True)
            )
        except (SyntaxError, UnicodeDecodeError) as error:
            cause = error.msg.split(": ", 1)[-1] if isinstance(error, SyntaxError) else "not UTF-8 text"
            if number == first + len(lines) - 1:  # it has no line end, so the rest of the file is missing
                raise SyntaxError(f"line {number:,}, the last: {cause}") from error
            skipped.append((number, cause[:100]))
            if first == 1 and len(skipped) >= HOPELESS:
                _refuse_if_mostly_bad(skipped, len(quads))
    return _Shard(to_columns(iter(quads)), skipped)


def _refuse_if_mostly_bad(skipped: list[tuple[int, str]], good: int) -> None:
    if len(skipped) > good:
        raise SyntaxError("most lines are bad, the first being line {:,}: {}".format(*skipped[0]))
