"""Read a SPARQL endpoint: list its entities by key, then describe them in batches."""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from io import BytesIO
from itertools import pairwise

import polars as pl

from linkavenger.cache import key_of
from linkavenger.errors import SettingsError, SourceError
from linkavenger.namespaces import RDF, TYPE, WELL_KNOWN, XSD, shorten
from linkavenger.parallel import shards
from linkavenger.sources.neighbourhood import PRIVATE, SUBCLASS, neighbourhood, with_subclasses
from linkavenger.sources.reading import Fetching, Reading
from linkavenger.sources.sparql import PartialError, Sparql
from linkavenger.sources.triples import BLANK, Origin, Triples, scoped, to_columns
from linkavenger.web import Service

PAGE = 100_000  # each sorted page may cost the server a whole scan, so they are few and large
UNIT = 1000  # nodes whose statements are kept as one piece, and at most asked for at once
SAFE = r'^[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20<>"{}|^`\\]*$'  # an IRI that cannot break out of <>
HOUSEKEEPING = r"^https?://(www\.openlinksw\.com/|localhost:8890/|www\.w3\.org/)|^(virtrdf|b3s|urn:activitys)"


def age_note(name: object, fetched: datetime) -> str:
    """Tell the user that a copy was used."""
    hours = (datetime.now(UTC) - fetched).total_seconds() / 3600
    age = f"{hours / 24:.0f} days" if hours >= 48 else f"{hours:.1f} hours"
    return f"The copy of {name} in the run folder is {age} old. --refresh fetches it again."


class Endpoint:
    """A `Store` over SPARQL. Each piece is cached, so a load resumes and a rerun needs no network."""

    def __init__(self, url: str, how: Reading, fetching: Fetching) -> None:
        self.sparql, self.how, self.fetching = Sparql(Service(url, how.side, how.timeout)), how, fetching
        self.name, self.batch = str(self.sparql.service), UNIT
        self.source, self.notes = key_of(url, how.graph, how.side), list[str]()
        kept = None if how.refresh else fetching.cache.get(self.source)
        self.started = kept or datetime.now(UTC).isoformat().encode()
        self.notes += [age_note(self.name, datetime.fromisoformat(kept.decode()))] if kept else []
        self.graph = self._term(how.graph) if how.graph else None
        if (
            not self.graph
            and self._cached(
                "default graph", partial(self._insist, "SELECT ?s WHERE { ?s ?p ?o } LIMIT 1")
            ).is_empty()
        ):
            self.graph = "?g"  # the data may be in named graphs only

    def read(self) -> Triples:
        """The chosen entities with their neighbourhood, or with no choice every subject."""
        how, hierarchy = self.how, to_columns(iter(()))
        pattern = self._triple("?entity", "?p", "?o")
        if how.classes:
            hierarchy = self._hierarchy()
            classes = self._values("?class", pl.Series(sorted(with_subclasses(how.classes, {}, hierarchy))))
            pattern = classes + self._triple("?entity", f"<{TYPE}>", "?class")
        if how.where:
            where = f"GRAPH {self.graph} {{ {how.where}\n}}" if self.graph else f"{{ {how.where}\n}}"
            pattern = where + (pattern if how.classes else "")
        entities = self._entities(pattern)
        if entities.is_empty():
            raise self._nothing_found()
        narrowed = bool(how.classes or how.where or how.limit)
        frame = pl.concat([hierarchy, neighbourhood(self, entities) if narrowed else self.about(entities)])
        named = frame.filter(~pl.col("subject").str.starts_with(BLANK), "literal").sort(pl.all())
        sha256 = hashlib.sha256(named.write_csv().encode()).hexdigest()
        origin = Origin(
            f"the {how.side} endpoint", self.name, sha256, {}, notes=tuple(dict.fromkeys(self.notes))
        )
        return Triples(frame, origin, entities if narrowed else None)

    def classes(self) -> dict[str, int]:
        """The largest classes with their sizes, or nothing if the server cannot count them in time."""
        typed = self._triple("?s", f"<{TYPE}>", "?o")
        query = f"SELECT ?o (COUNT(?s) AS ?n) WHERE {{ {typed} }} GROUP BY ?o ORDER BY DESC(?n) LIMIT 30"
        with suppress(PartialError):
            rows = self.sparql.select(query).select(_value("o"), _value("n").cast(int))
            return dict(rows.filter(~pl.col("o").str.contains(HOUSEKEEPING)).iter_rows())
        return {}

    def about(self, nodes: pl.Series) -> pl.DataFrame:
        return pl.concat([to_columns(iter(())), *self._by_unit(nodes, self._describe)])

    def pointing_at(self, nodes: pl.Series) -> pl.Series:
        return pl.concat(
            [pl.Series("s", [], pl.String), *(part["s"] for part in self._by_unit(nodes, self._referrers))]
        )

    def _entities(self, pattern: str) -> pl.Series:
        """Page by key, since OFFSET fails or drifts, and check the total against a count."""
        prefixes = "".join(
            f"PREFIX {p}: <{iri}>\n"
            for p, iri in dict(reversed(WELL_KNOWN)).items()
            if f"{p}:" in (self.how.where or "")
        )
        pattern += " FILTER(isIRI(?entity))"
        pages, after, limit = [pl.Series("s", [], pl.String)], "", self.how.limit
        while not limit or sum((~page.str.contains(HOUSEKEEPING)).sum() for page in pages) < limit:
            query = f"{prefixes}SELECT DISTINCT (?entity AS ?s) WHERE {{ {pattern} {after} }}"
            page = self._cached(
                [query, limit], partial(self._page, query, min(PAGE, limit + 500 if limit else PAGE))
            )["s"]
            safe = page.filter(page.str.contains(SAFE))
            pages.append(page)
            # Virtuoso compares a plain literal with STR(?s) wrongly outside ASCII and drops rows.
            if safe.is_empty() or after == (after := f"FILTER(STR(?entity) > STR(<{safe[-1]}>))"):
                break
        listed = pl.concat(pages).unique()
        if not limit:
            self._verify(
                len(listed), f"{prefixes}SELECT (COUNT(DISTINCT ?entity) AS ?n) WHERE {{ {pattern} }}"
            )
        return listed.filter(~listed.str.contains(HOUSEKEEPING)).sort().head(limit or len(listed))

    def _page(self, query: str, size: int) -> pl.DataFrame:
        while True:
            with suppress(PartialError):
                return self.sparql.select(f"{query} ORDER BY STR(?entity) LIMIT {size}").select(_value("s"))
            size = max(min(size // 2, 10_000), 1)

    def _verify(self, listed: int, query: str) -> None:
        def count() -> pl.DataFrame:
            for _ in range(2):
                with suppress(PartialError):
                    return self.sparql.select(query).select(_value("n").cast(int))
            return pl.DataFrame(schema={"n": int})

        counted = self._cached(query, count)["n"]
        if counted.is_empty():
            self.notes.append(
                f"{self.name} could not count its entities, so the {listed:,} listed may not be all."
            )
        elif counted[0] != listed:
            raise SourceError(
                f"{self.name} counts {counted[0]:,} entities but listed {listed:,}. "
                "If its data has changed, use --refresh."
            )

    def _hierarchy(self) -> pl.DataFrame:
        """The subclass statements below the chosen classes."""
        parts, asked = [to_columns(iter(()))], set[str]()
        while new := with_subclasses(self.how.classes, {}, pl.concat(parts)) - asked:
            asked |= new
            parts += self._by_unit(pl.Series(sorted(new)), self._subclasses)
        return pl.concat(parts)

    def _subclasses(self, nodes: pl.Series) -> pl.DataFrame:
        pattern = self._values("?o", nodes) + self._triple("?s", f"<{SUBCLASS}>", "?o")
        return _statements(self.sparql.whole("?s ?o", pattern)).with_columns(predicate=pl.lit(SUBCLASS))

    def _describe(self, nodes: pl.Series) -> pl.DataFrame:
        """A blank node's label holds in one reply only, so it is fetched again together with its root."""
        own = self._triple("?s", "?p", "?o")
        flat = _statements(self.sparql.whole("?s ?p ?o", self._values("?s", nodes) + own))
        roots = (
            flat.filter(~pl.col("literal"), pl.col("object").str.starts_with(BLANK))["subject"]
            .unique()
            .sort()
        )
        if roots.is_empty():
            return flat
        branches, start = [self._values("?s", roots) + own], self._values("?root", roots)
        for chain in (["?root", *(f"?b{k}" for k in range(depth)), "?s"] for depth in range(3)):
            steps = (
                self._triple(a, f"?via{k}", b) + f" FILTER(isBlank({b})) "
                for k, (a, b) in enumerate(pairwise(chain))
            )
            branches.append(start + "".join(steps) + own)
        deep = _statements(self.sparql.whole("?s ?p ?o", " UNION ".join(f"{{ {b} }}" for b in branches)))
        if RDF + "rest" in deep["predicate"]:
            cells = (
                self._triple("?root", "?via", "?head")
                + " FILTER(isBlank(?head)) "
                + self._triple("?head", f"<{RDF}rest>+", "?s")
            )
            branches.append(start + cells + own)
            deep = _statements(self.sparql.whole("?s ?p ?o", " UNION ".join(f"{{ {b} }}" for b in branches)))
        return pl.concat(
            [flat.filter(~pl.col("subject").is_in(roots.implode())), scoped(deep, key_of(roots[0])[:12])]
        )

    def _referrers(self, nodes: pl.Series) -> pl.DataFrame:
        edge = self._values("?o", nodes) + self._triple("?s", "?p", "?o")
        few = f"{{ SELECT ?o ?p WHERE {{ {edge} }} GROUP BY ?o ?p HAVING (COUNT(DISTINCT ?s) <= {PRIVATE}) }}"
        rows = self.sparql.whole(
            "?s", f"{few} {self._triple('?s', '?p', '?o')} FILTER(isIRI(?s) && ?p != <{TYPE}>)"
        )
        return rows.select(_value("s"))

    def _by_unit(self, nodes: pl.Series, fetch: Callable[[pl.Series], pl.DataFrame]) -> list[pl.DataFrame]:
        unsafe = nodes.filter(~nodes.str.contains(SAFE))
        self.notes += [
            f"{self.name} has IRIs that cannot be put in a query, such as {iri!r}. They were not read."
            for iri in unsafe[:1]
            if "://" in iri
        ]
        nodes, parts = nodes.filter(nodes.str.contains(SAFE)), []
        for shard in shards(len(nodes), UNIT) if len(nodes) else ():
            parts.append(
                self._cached(
                    [fetch.__name__, nodes[shard].to_list()], partial(self._adaptively, nodes[shard], fetch)
                )
            )
            self.fetching.advance(min(shard.stop / len(nodes), 0.99))
        return parts

    def _adaptively(self, nodes: pl.Series, fetch: Callable[[pl.Series], pl.DataFrame]) -> pl.DataFrame:
        """Halve a batch that comes back partial, and let it grow again slowly."""
        parts = []
        while len(nodes):
            batch = nodes.head(self.batch)
            try:
                parts.append(fetch(batch))
                nodes, self.batch = nodes[len(batch) :], min(UNIT, self.batch + 1 + self.batch // 50)
            except PartialError as error:
                if len(batch) == 1 and not self.sparql.failures:
                    raise SourceError(
                        f"{error} There is more than that about {batch[0]}. Use a dump."
                    ) from None
                self.batch = max(len(batch) // 2, 1)
        return pl.concat(parts)

    def _insist(self, query: str) -> pl.DataFrame:
        while True:  # `select` gives up after some failures in a row
            with suppress(PartialError):
                return self.sparql.select(query).select(_value("s"))

    def _cached(self, what: object, fetch: Callable[[], pl.DataFrame]) -> pl.DataFrame:
        key = key_of(self.source, self.started.decode(), what)
        if kept := self.fetching.cache.get(key):
            return pl.read_ipc(BytesIO(kept))
        frame = fetch()
        self.fetching.cache.update(
            {self.source: self.started, key: frame.write_ipc(None, compression="zstd").getvalue()}
        )
        return frame

    def _nothing_found(self) -> Exception:
        self.fetching.cache.update({self.source: b""})  # an empty answer is not worth keeping
        if not (self.how.classes or self.how.where):
            return SourceError(
                f"{self.name} is empty{f' in the graph {self.how.graph}' * bool(self.how.graph)}."
            )
        listed = ", ".join(f"{shorten(iri, {})} ({size:,})" for iri, size in self.classes().items())
        wanted = f"of class {', '.join(self.how.classes)}" if self.how.classes else "that ?entity matches"
        return SettingsError(
            f"{self.name} has no entities {wanted}. Its classes are {listed or 'not known'}."
        )

    def _triple(self, s: str, p: str, o: str) -> str:
        graph = f"?g{re.sub(r'[^a-z0-9]', '', s + o)}" if self.graph == "?g" else self.graph
        return f"GRAPH {graph} {{ {s} {p} {o} }} " if graph else f"{s} {p} {o} . "

    @staticmethod
    def _values(variable: str, iris: pl.Series) -> str:
        return (
            f"VALUES {variable} {{ {' '.join(f'<{iri}>' for iri in iris.filter(iris.str.contains(SAFE)))} }} "
        )

    @staticmethod
    def _term(iri: str) -> str:
        if not re.match(SAFE, iri):
            raise SettingsError(f"The graph {iri!r} is not an IRI.")
        return f"<{iri}>"


def _value(variable: str) -> pl.Expr:
    return pl.col(variable).struct["value"].alias(variable)


def _statements(rows: pl.DataFrame) -> pl.DataFrame:
    def term(variable: str) -> pl.Expr:
        label = BLANK + _value(variable).str.replace_all(r"\W", "")
        return pl.when(pl.col(variable).struct["type"] == "bnode").then(label).otherwise(_value(variable))

    thing = pl.col("o").struct
    return rows.select(
        subject=term("s"),
        predicate=_value("p"),
        object=term("o"),
        literal=thing["type"].str.ends_with("literal"),
        language=thing["xml:lang"].str.to_lowercase(),
        datatype=pl.when(~thing["datatype"].is_in([XSD + "string", RDF + "langString"])).then(
            thing["datatype"]
        ),
    ).drop_nulls("object")
