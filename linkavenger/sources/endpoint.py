"""Read a SPARQL endpoint: list its entities, then describe them in batches."""

import hashlib
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from io import BytesIO
from itertools import pairwise
from multiprocessing.pool import ThreadPool

import polars as pl

from linkavenger.cache import key_of
from linkavenger.errors import SettingsError, SourceError
from linkavenger.namespaces import RDF, TYPE, WELL_KNOWN, shorten
from linkavenger.parallel import shards
from linkavenger.sources.asking import CutError, PartialError
from linkavenger.sources.neighbourhood import PRIVATE, SUBCLASS, neighbourhood, with_subclasses
from linkavenger.sources.reading import Fetching, Reading
from linkavenger.sources.sparql import Sparql
from linkavenger.sources.tally import distinct
from linkavenger.sources.triples import BLANK, Origin, Triples, scoped, to_columns
from linkavenger.sources.wrapper import Wrapper, taken_apart
from linkavenger.web import Access, Service

PAGE, SORTED_PAGE = 100_000, 10_000  # entities listed at once; Virtuoso sorts no more
AT_ONCE = 2  # queries: speed against politeness
UNIT = 1000  # nodes whose statements are kept as one piece, and at most asked for at once
SAFE = r'^[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20<>"{}|^`\\]*$'  # an IRI that cannot break out of <>
# What Virtuoso keeps about itself, with the vocabularies that it comes with.
HOUSEKEEPING = (
    r"^https?://(www\.openlinksw\.com/|localhost:8890/(sparql|DAV)|localuriqaserver/|www\.w[23]\.org/"
    r"(1999/02/22-rdf|2000/01/rdf-schema|2002/07/owl|2001/XMLSchema|ns/(ldp|sparql-service|activitystreams)))"
    r"|^(virtrdf|b3s|bif:|urn:activitys)"
)


def age_note(name: object, fetched: datetime) -> str:
    """Tell the user that a copy was used."""
    hours = (datetime.now(UTC) - fetched).total_seconds() / 3600
    age = f"{hours / 24:.0f} days" if hours >= 48 else f"{hours:.1f} hours" if hours >= 1 else "under an hour"
    return f"The copy of {name} in the run folder is {age} old. --refresh fetches it again."


class Endpoint:
    """A `Store` over SPARQL. Each piece is cached, so a load resumes and a rerun needs no network."""

    def __init__(
        self,
        url: str | Wrapper,
        how: Reading,
        fetching: Fetching,
        prologue: str = "",
        unit: int = 0,
        at_once: int = AT_ONCE,
    ) -> None:
        form, access, timeout = dict[str, list[str]](), Access(), how.timeout
        if not isinstance(url, str):
            timeout = url.timeout or timeout
            url, form, access = taken_apart(url)
        # Whatever else an answer may depend on. A token may be renewed, so it is not among them.
        headers = [header for header in access.headers.items() if header[0].lower() != "authorization"]
        others = [*form.items(), *headers, *filter(None, (access.user, prologue))]
        self.takes_more = bool(form or access != Access())
        self.sparql = Sparql(Service(url, how.side, timeout, access), prologue, form)
        self.how, self.fetching, self.name = how, fetching, str(self.sparql.service)
        self.unit, self.batch, self.at_once = unit or UNIT, unit or UNIT, at_once
        self.source, self.notes = key_of(url, how.graph, how.side, *others), list[str]()
        kept = None if how.refresh else fetching.cache.get(self.source)
        self.started = kept or datetime.now(UTC).isoformat().encode()
        self.session = self.source, self.started.decode()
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
        how, hierarchy = self.how, self.hierarchy()
        pattern = self.triple("?entity", "?p", "?o")
        if how.classes:
            classes = self._values("?class", pl.Series(sorted(with_subclasses(how.classes, {}, hierarchy))))
            pattern = classes + self.triple("?entity", f"<{TYPE}>", "?class")
        if how.where:
            where = f"GRAPH {self.graph} {{ {how.where}\n}}" if self.graph else f"{{ {how.where}\n}}"
            pattern = where + (pattern if how.classes else "")
        entities = self._entities(pattern)
        if entities.is_empty():
            raise self._nothing_found()
        narrowed = bool(how.classes or how.where or how.limit)
        frame = pl.concat([hierarchy, neighbourhood(self, entities) if narrowed else self.about(entities)])
        return Triples(frame, self.origin(frame), entities if narrowed else None)

    def origin(self, frame: pl.DataFrame) -> Origin:
        """What to record of some statements from here."""
        named = frame.filter(~pl.col("subject").str.starts_with(BLANK), "literal").sort(pl.all())
        sha256 = hashlib.sha256(named.write_csv().encode()).hexdigest()
        name, notes = f"the {self.how.side} endpoint", tuple(dict.fromkeys(self.notes))
        return Origin(
            name,
            self.name,
            sha256,
            {},
            notes=notes,
            had_query=self.takes_more or bool(self.sparql.service.url.query),
            statements=distinct(frame),
        )

    def matching(self, pattern: str, terms: Iterable[str]) -> pl.DataFrame:
        """Every ?s ?p ?o of a pattern in which {{values}} stands for a list of the SPARQL terms."""

        def fetch(some: pl.Series) -> pl.DataFrame:
            return self.sparql.statements(pattern.replace("{{values}}", " ".join(some)))

        return self._in_units(pl.Series(sorted(set(terms)), dtype=pl.String), fetch, pattern)

    def uses(self, predicate: str) -> bool:
        query = f"SELECT ?s WHERE {{ {self.triple('?s', f'<{predicate}>', '?o')} }} LIMIT 1"
        return not self._cached(query, partial(self._insist, query)).is_empty()

    def classes(self) -> dict[str, int]:
        """The largest classes with their sizes, or nothing if the server cannot count them in time."""
        typed = self.triple("?entity", f"<{TYPE}>", "?s")
        query = f"SELECT ?s (COUNT(?entity) AS ?n) WHERE {{ {typed} }} GROUP BY ?s ORDER BY DESC(?n) LIMIT 30"
        with suppress(PartialError):
            rows = self.sparql.select(query).select("s", "n")
            return dict(rows.filter(~pl.col("s").str.contains(HOUSEKEEPING)).iter_rows())
        return {}

    def about(self, nodes: pl.Series) -> pl.DataFrame:
        return self._by_node(nodes, self._describe)

    def pointing_at(self, nodes: pl.Series) -> pl.Series:
        return self._by_node(nodes, self._referrers)["subject"]

    def _entities(self, pattern: str) -> pl.Series:
        """List them the quick way, and if the count shows that to have lost some, the sure way."""
        used = {p: iri for p, iri in reversed(WELL_KNOWN) if f"{p}:" in (self.how.where or "")}
        head = "".join(f"PREFIX {prefix}: <{iri}>\n" for prefix, iri in used.items())
        pattern, limit = pattern + " FILTER(isIRI(?entity))", self.how.limit
        query = f"{head}SELECT DISTINCT (?entity AS ?s) WHERE {{ {pattern} "
        if limit:  # any will do, since to take the first would sort them all
            return self._some(query, limit)
        count = f"{head}SELECT (COUNT(DISTINCT ?entity) AS ?n) WHERE {{ {pattern} }}"
        counted = self._cached(count, partial(self._tried, count))["n"].first()
        listed = self._unordered(query, counted) if isinstance(counted, int) else None
        if listed is None or len(listed) != counted:
            listed = self._by_key(query)
        if counted is None:
            self.notes.append(f"{self.name} could not count its entities, so some may be missing.")
        elif counted != len(listed):
            raise SourceError(
                f"{self.name} counts {counted!s} entities but listed {len(listed)}. Try --refresh."
            )
        return listed.filter(~listed.str.contains(HOUSEKEEPING)).sort()

    def _some(self, query: str, limit: int) -> pl.Series:
        found, offset = pl.Series("s", [], pl.String), 0
        while len(found) < limit:
            page = f"{query}}} LIMIT {min(PAGE, limit + 500)} OFFSET {offset}"
            if (more := self._cached(page, partial(self._insist, page))["s"]).is_empty():
                break
            found = pl.concat([found, more.filter(~more.str.contains(HOUSEKEEPING))]).unique()
            offset += len(more)
        return found.sort().head(limit)

    def _unordered(self, query: str, counted: int) -> pl.Series:
        pages = [pl.Series("s", [], pl.String)]
        while (offset := sum(map(len, pages))) < counted:
            page = f"{query}}} LIMIT {PAGE} OFFSET {offset}"
            pages.append(self._cached(page, partial(self._tried, page))["s"])
            if pages[-1].is_empty():
                break
        return pl.concat(pages).unique()

    def _by_key(self, query: str) -> pl.Series:
        pages, after = [pl.Series("s", [], pl.String)], ""
        while True:
            ordered = f"{query}{after} }} ORDER BY STR(?entity) LIMIT {SORTED_PAGE}"
            pages.append(self._cached(ordered, partial(self._insist, ordered))["s"])
            safe = pages[-1].filter(pages[-1].str.contains(SAFE))
            # Virtuoso compares a plain literal with STR(?s) wrongly outside ASCII and drops rows.
            if safe.is_empty() or after == (after := f"FILTER(STR(?entity) > STR(<{safe[-1]}>))"):
                return pl.concat(pages).unique()

    def _tried(self, query: str) -> pl.DataFrame:
        """The rows of a query that there is a way to do without, or none."""
        for _ in range(2):
            with suppress(PartialError):
                return self.sparql.select(query)
        return pl.DataFrame(schema={"s": str, "n": int})

    def hierarchy(self) -> pl.DataFrame:
        """The subclass statements below the chosen classes."""
        parts, asked = [to_columns(iter(()))], set[str]()
        while new := with_subclasses(self.how.classes, {}, pl.concat(parts)) - asked:
            asked |= new
            parts.append(self._by_node(pl.Series(sorted(new)), self._subclasses))
        return pl.concat(parts)

    def _subclasses(self, nodes: pl.Series) -> pl.DataFrame:
        return self.sparql.statements(
            self._values("?o", nodes) + self.triple("?s", "?p", "?o") + f"FILTER(?p = <{SUBCLASS}>)"
        )

    def _describe(self, nodes: pl.Series) -> pl.DataFrame:
        """A blank node's label holds in one reply only, so it is fetched again together with its root."""
        own = self.triple("?s", "?p", "?o")
        flat = self.sparql.statements(self._values("?s", nodes) + own)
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
                self.triple(a, f"?via{k}", b) + f" FILTER(isBlank({b})) "
                for k, (a, b) in enumerate(pairwise(chain))
            )
            branches.append(start + "".join(steps) + own)
        deep = self.sparql.statements(" UNION ".join(f"{{ {b} }}" for b in branches))
        if RDF + "rest" in deep["predicate"]:
            cells = (
                self.triple("?root", "?via", "?head")
                + " FILTER(isBlank(?head)) "
                + self.triple("?head", f"<{RDF}rest>+", "?s")
            )
            branches.append(start + cells + own)
            deep = self.sparql.statements(" UNION ".join(f"{{ {b} }}" for b in branches))
        return pl.concat(
            [flat.filter(~pl.col("subject").is_in(roots.implode())), scoped(deep, key_of(roots[0])[:12])]
        )

    def _referrers(self, nodes: pl.Series) -> pl.DataFrame:
        edge = self._values("?o", nodes) + self.triple("?s", "?p", "?o")
        few = f"{{ SELECT ?o ?p WHERE {{ {edge} }} GROUP BY ?o ?p HAVING (COUNT(DISTINCT ?s) <= {PRIVATE}) }}"
        return self.sparql.statements(f"{{ {edge} }} {few} FILTER(isIRI(?s) && ?p != <{TYPE}>)")

    def _by_node(self, nodes: pl.Series, fetch: Callable[[pl.Series], pl.DataFrame]) -> pl.DataFrame:
        unsafe = nodes.filter(~nodes.str.contains(SAFE))
        self.notes += [
            f"{self.name} has IRIs that cannot be put in a query, such as {iri!r}. They were not read."
            for iri in unsafe[:1]
            if "://" in iri
        ]
        return self._in_units(nodes.filter(nodes.str.contains(SAFE)), fetch, fetch.__name__)

    def _in_units(
        self, nodes: pl.Series, fetch: Callable[[pl.Series], pl.DataFrame], what: str
    ) -> pl.DataFrame:
        units, parts = [nodes[shard] for shard in shards(len(nodes), self.unit) if len(nodes)], []

        def kept(unit: pl.Series) -> pl.DataFrame:
            return self._cached([what, unit.to_list()], partial(self._adaptively, unit, fetch))

        with ThreadPool(self.at_once) as pool:
            for part in pool.imap(kept, units):
                parts.append(part)
                self.fetching.advance(0.99 * len(parts) / len(units))
        return pl.concat([to_columns(iter(())), *parts])

    def _adaptively(self, nodes: pl.Series, fetch: Callable[[pl.Series], pl.DataFrame]) -> pl.DataFrame:
        """Halve a batch that comes back partial, and let it grow again slowly."""
        parts = []
        while len(nodes):
            batch = nodes.head(self.batch)
            try:
                parts.append(fetch(batch))
                nodes, self.batch = nodes[len(batch) :], min(self.unit, self.batch + 1 + self.batch // 50)
            except PartialError as error:
                if len(batch) == 1 and isinstance(error, CutError):
                    raise SourceError(
                        f"{error} There is more than that about {batch[0]}. Use a dump."
                    ) from None
                self.batch = max(len(batch) // 2, 1)
        return pl.concat(parts)

    def _insist(self, query: str) -> pl.DataFrame:
        while True:  # `select` gives up after some failures in a row
            with suppress(PartialError):
                return self.sparql.select(query)

    def _cached(self, what: object, fetch: Callable[[], pl.DataFrame]) -> pl.DataFrame:
        key = key_of(self.session, what)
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

    def triple(self, s: str, p: str, o: str) -> str:
        """A triple pattern, within the graph that is read."""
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
