"""Open a file that may be compressed or an archive, within the limits of size and nesting."""

import lzma
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from compression.zstd import ZstdError
from contextlib import contextmanager
from io import BufferedReader, RawIOBase
from pathlib import PurePath
from tempfile import TemporaryFile
from typing import IO, Any

from isal import isal_zlib
from xopen import xopen

from linkavenger.errors import SourceError
from linkavenger.sources.formats import TARS, ZIP, extension, is_hidden, is_readable

EXPANSION, EXPANDED = 2000, 2**28  # a file may grow so many times, or to so many bytes
DEPTH = 3  # archives within archives
DAMAGED = EOFError, zipfile.BadZipFile, tarfile.TarError, lzma.LZMAError, zlib.error, ZstdError


@contextmanager
def reading(path: object) -> Iterator[None]:
    """Report any failure to get a file's text as a `SourceError`."""
    try:
        yield
    except (*DAMAGED, isal_zlib.error) as error:  # type: ignore[misc]
        raise SourceError(f"{path} is cut short or damaged: {error}") from error
    except UnicodeDecodeError as error:
        raise SourceError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except (OSError, RuntimeError) as error:
        raise SourceError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}") from error


class Allowance:
    """The bytes that one file may expand to, with everything inside it."""

    def __init__(self, file: PurePath, size: int) -> None:
        self.file, self.left = file, max(EXPANDED, EXPANSION * size)

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise SourceError(f"{self.file} expands more than the limit of {EXPANSION:,} times.")


def members(
    name: PurePath, raw: IO[bytes], allowance: Allowance, depth: int = 0
) -> Iterator[tuple[PurePath, BufferedReader[Any] | None]]:
    """The file itself, or each file in it. One whose name tells no format is given without content."""
    if (kind := extension(name)) in (ZIP, *TARS) and depth == DEPTH:
        raise SourceError(f"{name} is an archive within more than the limit of {DEPTH - 1} others.")
    with xopen(raw, "rb", threads=0) as unpacked:
        data = BufferedReader(_Limited(unpacked, allowance), 2**16)
        if kind not in (ZIP, *TARS):
            yield name, data
            return
        for inner, content in (
            _zipped(raw if unpacked is raw and not depth else data) if kind == ZIP else _tarred(data)
        ):
            if content and is_readable(inner):
                yield from members(name / inner, content, allowance, depth + 1)
            else:
                yield name / inner, None


def _zipped(data: IO[bytes]) -> Iterator[tuple[PurePath, IO[bytes] | None]]:
    with TemporaryFile() as copy:
        if not data.seekable():  # a zip's table of contents is at its end
            shutil.copyfileobj(data, copy)
        with zipfile.ZipFile(data if data.seekable() else copy) as archive:
            for entry in sorted(archive.infolist(), key=lambda entry: entry.filename):
                if not (entry.is_dir() or is_hidden(name := PurePath(entry.filename.lstrip("/")))):
                    with archive.open(entry) as content:
                        yield name, content


def _tarred(data: IO[bytes]) -> Iterator[tuple[PurePath, IO[bytes] | None]]:
    with tarfile.open(fileobj=data, mode="r|") as archive:
        for entry in archive:
            if not (entry.isdir() or is_hidden(name := PurePath(entry.name.lstrip("/")))):
                yield name, archive.extractfile(entry) if entry.isfile() else None
        # The library takes a cut within a header for the end. A whole archive has a second empty block there.
        if archive.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise EOFError("it lacks the mark that ends an archive")
    while data.read(2**20):  # the checksum of the compression comes last
        pass


class _Limited(RawIOBase):
    """A stream that refuses to expand out of all proportion."""

    def __init__(self, data: IO[bytes], allowance: Allowance) -> None:
        self.data, self.allowance = data, allowance

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        chunk = self.data.read(len(buffer))
        buffer[: len(chunk)] = chunk
        self.allowance.spend(len(chunk))
        return len(chunk)
