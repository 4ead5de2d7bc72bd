"""The folder that goes on the web. It is replaced whole or not at all."""

import hashlib
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from linkavenger.errors import PublishError
from linkavenger.publishing.formats import write_lines
from linkavenger.publishing.terms import joined

CHECKSUMS, LINKS, PROVENANCE, VOID_FILE = "SHA256SUMS", "links.nt.gz", "provenance.ttl", "void.ttl"
LITTER = re.compile(
    r"(?i)\.DS_Store|\.localized|\._.*|Icon\r|(eh)?Thumbs\.db|desktop\.ini|\.directory|\.~lock\..*#"
)
"""What file managers and office programs leave in a folder that someone has looked at."""


def restore(folder: Path) -> None:
    """Put back a publication that lies aside because a kill came between the two renames."""
    with _reported(folder):
        # A scheduled job may have made the folder anew in the meantime.
        if _beside(folder, "old").exists() and not _entries(folder):
            if folder.exists():
                shutil.rmtree(folder.resolve())
            _beside(folder, "old").rename(folder.resolve())


def check_replaceable(folder: Path) -> None:
    """Refuse a folder that holds anything but an earlier publication."""
    restore(folder)
    with _reported(folder):
        whole = all((folder / name).is_file() for name in (CHECKSUMS, VOID_FILE, LINKS))
        listed = {CHECKSUMS, *(folder / CHECKSUMS).read_text(errors="replace").split()} if whole else set()
        linksets = {name.partition("/")[0] for name in listed if "/" in name}
        present = {*_entries(folder)} - linksets
        present |= {f"{name}/{entry}" for name in linksets for entry in _entries(folder / name)}
    if foreign := sorted(present - listed):
        raise PublishError(
            f"{folder} holds things that are not a publication, such as {foreign[0]}. Choose another folder."
        )


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """Give an empty folder to write in. If that ends well, it takes the publication's place."""
    folder = folder.resolve()
    staged, old = _beside(folder, "new"), _beside(folder, "old")

    def tidy() -> None:
        restore(folder)
        shutil.rmtree(staged, ignore_errors=True)
        if old.exists():  # renamed first, since a half-deleted publication must never be restored
            old.rename(staged)
            shutil.rmtree(staged, ignore_errors=True)

    with _reported(folder):
        tidy()
        staged.mkdir(parents=True)
        try:
            yield staged
            names = sorted(
                file.relative_to(staged).as_posix() for file in staged.rglob("*") if file.is_file()
            )
            (staged / CHECKSUMS).write_text("".join(f"{_sha256(staged / name)}  {name}\n" for name in names))
            check_replaceable(folder)
            if folder.exists():
                folder.rename(old)
            staged.rename(folder)
        finally:
            tidy()


def write_changes(folder: Path, before: pl.Series, now: pl.Series, graph: str | None) -> tuple[int, int]:
    """The links added and withdrawn, as N-Triples and as a SPARQL Update. Returns their numbers."""
    added, withdrawn = now.filter(~now.is_in(before.implode())), before.filter(~before.is_in(now.implode()))
    write_lines(folder / "added.nt", added)
    write_lines(folder / "withdrawn.nt", withdrawn)
    start, end = (f"{{ GRAPH <{graph}> {{", "} }") if graph else ("{", "}")
    update = f"DELETE DATA {start}\n{joined(withdrawn)}{end} ;\nINSERT DATA {start}\n{joined(added)}{end}\n"
    (folder / "update.ru").write_text(update, encoding="utf-8")
    return len(added), len(withdrawn)


def _entries(folder: Path) -> list[str]:
    entries = folder.iterdir() if folder.exists() else ()
    return [entry.name for entry in entries if not (LITTER.fullmatch(entry.name) and entry.is_file())]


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
