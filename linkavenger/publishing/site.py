"""The folder that goes on the web. It is replaced whole or not at all."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl
from xopen import xopen

from linkavenger.errors import PublishError
from linkavenger.publishing.formats import write_lines
from linkavenger.publishing.terms import joined
from linkavenger.sources.archives import reading

CHECKSUMS, LINKS = "SHA256SUMS", "links.nt.gz"


def check_replaceable(folder: Path) -> None:
    """Refuse a folder that holds anything but an earlier publication."""
    with _reported(folder):
        if _beside(folder, "old").exists() and not folder.exists():  # a kill came between the two renames
            _beside(folder, "old").rename(folder)
        present = {entry.name for entry in folder.iterdir()} if folder.exists() else set()
        listed = (
            {CHECKSUMS, *(folder / CHECKSUMS).read_text(errors="replace").split()}
            if {CHECKSUMS, "void.ttl", LINKS} <= present
            else set()
        )
    if foreign := sorted(present - listed):
        raise PublishError(
            f"{folder} holds things that are not a publication, such as {foreign[0]}. Choose another folder."
        )


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """Give an empty folder to write in. If that ends well, it takes the publication's place."""
    folder = folder.resolve()
    staged, old = _beside(folder, "new"), _beside(folder, "old")
    with _reported(folder):
        shutil.rmtree(staged, ignore_errors=True)
        staged.mkdir(parents=True)
        try:
            yield staged
            sums = "".join(f"{_sha256(file)}  {file.name}\n" for file in sorted(staged.iterdir()))
            (staged / CHECKSUMS).write_text(sums)
            check_replaceable(folder)
            shutil.rmtree(old, ignore_errors=True)
            if folder.exists():
                folder.rename(old)
            staged.rename(folder)
        finally:
            if old.exists() and not folder.exists():
                old.rename(folder)
            for leftover in (staged, old):
                shutil.rmtree(leftover, ignore_errors=True)


def published_links(folder: Path) -> pl.Series:
    """The lines of an earlier publication's links."""
    with reading(folder / LINKS), xopen(folder / LINKS, "rt", threads=0, encoding="utf-8") as file:
        return pl.Series([line.rstrip("\n") for line in file], dtype=pl.String)


def write_changes(folder: Path, before: pl.Series, now: pl.Series, graph: str | None) -> tuple[int, int]:
    """The links added and withdrawn, as N-Triples and as a SPARQL Update. Returns their numbers."""
    added, withdrawn = now.filter(~now.is_in(before.implode())), before.filter(~before.is_in(now.implode()))
    write_lines(folder / "added.nt", added)
    write_lines(folder / "withdrawn.nt", withdrawn)
    start, end = (f"{{ GRAPH <{graph}> {{", "} }") if graph else ("{", "}")
    update = f"DELETE DATA {start}\n{joined(withdrawn)}{end} ;\nINSERT DATA {start}\n{joined(added)}{end}\n"
    (folder / "update.ru").write_text(update, encoding="utf-8")
    return len(added), len(withdrawn)


def _beside(folder: Path, role: str) -> Path:
    return folder.resolve().with_name(f".{folder.resolve().name}.linkavenger-{role}")


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def _reported(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PublishError(f"Cannot publish into {folder}: {error.strerror or error}") from error
