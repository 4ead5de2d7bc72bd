"""JSON as it is published: one document or a record a line, with contexts that are never fetched."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, batched, chain, groupby
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from linkavenger.errors import SourceError
from linkavenger.namespaces import WELL_KNOWN
from linkavenger.sources.archives import reading

NESTING = 200  # levels of JSON; lxml has its own limit of 256
RECORDS = 2000  # parsed at once, so that a large context is not read again for each
INCLUDED = 10  # contexts that name other contexts
SCHEMA_ORG = re.compile(r"https?://(www\.)?schema\.org(/(docs/jsonldcontext\.json(ld)?)?)?")
MAY_BE_REMOTE = re.compile(r'"@context"\s*:\s*["\[]')
ADDRESSES = "sameAs", "url", "image", "logo", "mainEntityOfPage", "additionalType", "license", "isPartOf"
SCHEMA_CONTEXT = {
    **dict(reversed(WELL_KNOWN)),
    "@vocab": "http://schema.org/",
    "id": "@id",
    "type": "@type",
    **{name: {"@id": f"schema:{name}", "@type": "@id"} for name in ADDRESSES},
}


class MissingContextError(Exception):
    """Its argument is the context's address."""


class Document(NamedTuple):
    """A file or a line of JSON."""

    text: str
    value: Any

    def is_standalone(self) -> bool:
        """Whether it has a context and surely names no other, so that a parser can take it as it is."""
        return '"@context"' in self.text and not MAY_BE_REMOTE.search(self.text)


def documents(text: IO[str]) -> Iterator[Document]:
    """The one document, or each line's. Raises `SyntaxError`."""
    lines = ((number, line) for number, line in enumerate(text, 1) if line.strip())
    if not (first := next(lines, None)):
        return
    # A line that closes all of its brackets is a whole document.
    if _depths(first[1])[-1:] != [0]:
        yield _parsed(first[1] + text.read(), first[0])
        return
    for number, line in chain([first], lines):
        yield _parsed(line, number)


def _parsed(text: str, line: int) -> Document:
    if text.count("{") + text.count("[") > NESTING and max(_depths(text), default=0) > NESTING:
        raise SyntaxError(f"it is nested deeper than the limit of {NESTING}")
    try:
        return Document(text, json.loads(text.rstrip()))
    except ValueError as error:
        raise SyntaxError(
            f"line {line + getattr(error, 'lineno', 1) - 1:,}: {getattr(error, 'msg', error)}"
        ) from error


def _depths(text: str) -> list[int]:
    brackets = re.sub(r'"(?:[^"\\]++|\\.)*+"?|[^"{}\[\]]++', "", text)
    return list(accumulate(1 if sign in "{[" else -1 for sign in brackets))


class Contexts:
    """The contexts that a user has given, each as FILE or as ADDRESS=FILE."""

    def __init__(self, given: Sequence[str] = ()) -> None:
        named = (
            entry.rpartition("=") if re.match("https?://.*=", entry) else ("", "", entry) for entry in given
        )
        self.files = [(address, Path(file)) for address, _, file in named]
        self._read = cache(self._read_file)

    def standalone(self, records: Iterator[Any], scope: str, plain: list[int]) -> Iterator[str]:
        """The documents in batches that need nothing else. Each keeps its blank nodes to itself.

        Plain JSON states nothing, though a lenient parser would take its keys for predicates.
        Such records are left out, and `plain` gets their numbers.
        """
        numbered = (
            (k, node) for k, top in enumerate(records) for node in (top if isinstance(top, list) else [top])
        )
        nodes = ((k, n, node) for n, (k, node) in enumerate(numbered, 1) if isinstance(node, dict))

        def states(number: int, node: dict[str, Any]) -> bool:
            if not (found := any(re.search("^@|:", key) for key in node)):
                plain.append(number)
            return found

        for context, run in groupby(nodes, lambda item: item[2].get("@context")):
            bare = [file for address, file in self.files if not address and context is None]
            shared = self._resolved([*map(self._read, bare)] if context is None else context)
            stating = ((k, node) for k, n, node in run if shared or states(n, node))
            # The members of one list may share blank nodes, so a batch ends only where a document does.
            for batch in batched(
                (list(own) for _, own in groupby(stating, lambda item: item[0])), RECORDS, strict=False
            ):
                graph = [
                    self._own(_without_context(node), f"{scope}r{k}x")
                    for k, node in chain.from_iterable(batch)
                ]
                yield json.dumps({"@context": shared, "@graph": graph})

    def _own(self, value: Any, record: str) -> Any:
        if isinstance(value, dict):
            return {
                k: self._resolved(v) if k == "@context" else v if k == "@value" else self._own(v, record)
                for k, v in value.items()
            }
        if isinstance(value, list):
            return [self._own(item, record) for item in value]
        return f"_:{record}{value[2:]}" if isinstance(value, str) and value.startswith("_:") else value

    def _resolved(self, context: Any, depth: int = 0) -> Any:
        if depth > INCLUDED:
            raise SyntaxError(f"its contexts include one another more than {INCLUDED} deep")
        if isinstance(context, str):
            return self._resolved(self._at(context), depth + 1)
        if isinstance(context, list):
            parts = (self._resolved(part, depth) for part in context)
            return [one for part in parts for one in (part if isinstance(part, list) else [part])]
        if isinstance(context, dict):
            return {
                term: meaning | {"@context": self._resolved(meaning["@context"], depth)}
                if isinstance(meaning, dict) and "@context" in meaning
                else meaning
                for term, meaning in context.items()
            }
        return context

    def _at(self, wanted: str) -> Any:
        unnamed = [file for address, file in self.files if not address]
        found = [file for address, file in self.files if address == wanted]
        found += [file for file in unnamed if file.name == PurePosixPath(wanted).name]
        if not found and SCHEMA_ORG.fullmatch(wanted):
            return SCHEMA_CONTEXT
        if not found and len(unnamed) != 1:
            raise MissingContextError(wanted)
        return self._read((found or unnamed)[0])

    @staticmethod
    def _read_file(file: Path) -> Any:
        try:
            with reading(file):
                document = _parsed(file.read_text("utf-8-sig"), 1).value
        except SyntaxError as error:
            raise SourceError(f"The context {file} is not valid JSON: {error}") from error
        return document.get("@context", document) if isinstance(document, dict) else document


def _without_context(node: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in node.items() if key != "@context"}
