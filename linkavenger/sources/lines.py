"""Read N-Triples and N-Quads so that a bad line costs that line only."""

import codecs
from collections.abc import Iterator
from typing import IO

import polars as pl
import pyoxigraph as ox

from linkavenger.sources.triples import to_columns

CHUNK = 2**23  # bytes parsed at once
LONGEST_LINE = 2**24
HOPELESS = 1000  # bad lines after which a file that is mostly bad is given up


class Lines:
    """The good lines of a stream in batches, and then the bad ones in `skipped`."""

    def __init__(self, data: IO[bytes]) -> None:
        self.data, self.good = data, 0
        self.skipped: list[tuple[int, str]] = []

    def __iter__(self) -> Iterator[pl.DataFrame]:
        number = 1
        while chunk := self.data.read(CHUNK):
            rest = self.data.readline(LONGEST_LINE)
            if len(rest) == LONGEST_LINE:
                raise SyntaxError(f"a line is longer than the limit of {LONGEST_LINE >> 20} MB")
            chunk = (chunk + rest).removeprefix(codecs.BOM_UTF8)
            lines = chunk.count(b"\n") + (not chunk.endswith(b"\n"))
            whole = self._parsed(chunk)
            # Leniency can let an unclosed quote swallow the next lines, so the statements are counted.
            if whole is None or (len(whole) < lines and len(whole) < _statements(chunk)):
                whole = self._by_line(chunk, number)
            else:
                self.good += len(whole)
            yield whole
            number += lines
        self._refuse_if_mostly_bad()

    def _by_line(self, chunk: bytes, first: int) -> pl.DataFrame:
        lines, quads = chunk.split(b"\n"), []
        for number, line in enumerate(lines, first):
            try:
                quads += list(
                    ox.parse(line.removeprefix(codecs.BOM_UTF8).decode(), ox.RdfFormat.N_QUADS, lenient=True)
                )
                self.good += bool(line.strip())
            except (SyntaxError, UnicodeDecodeError) as error:
                cause = error.msg.split(": ", 1)[-1] if isinstance(error, SyntaxError) else "not UTF-8 text"
                if number == first + len(lines) - 1:  # it has no line end, so the rest of the file is missing
                    raise SyntaxError(f"line {number:,}, the last: {cause}") from error
                self.skipped.append((number, cause[:100]))
                if len(self.skipped) >= HOPELESS:
                    self._refuse_if_mostly_bad()
        return to_columns(iter(quads))

    def _refuse_if_mostly_bad(self) -> None:
        if len(self.skipped) > self.good:
            raise SyntaxError("most lines are bad, the first being line {:,}: {}".format(*self.skipped[0]))

    @staticmethod
    def _parsed(chunk: bytes) -> pl.DataFrame | None:
        try:
            return to_columns(ox.parse(chunk.decode(), ox.RdfFormat.N_QUADS, lenient=True))
        except (SyntaxError, UnicodeDecodeError, pl.exceptions.PolarsError):
            return None


def _statements(chunk: bytes) -> int:
    return sum(line.lstrip()[:1] not in (b"", b"#") for line in chunk.split(b"\n"))
