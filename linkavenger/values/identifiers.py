"""Give each identifier its scheme and one spelling, its key, however it was written."""

from importlib import import_module

import numpy as np
import polars as pl

from linkavenger.namespaces import TYPE
from linkavenger.values.predicates import gives_identifier, phrase
from linkavenger.values.schemes import SCHEMES
from linkavenger.values.table import CANONICAL, FIELD, TEXT, Table

# Few values are identifiers, and a loose test for them is far quicker than the exact ones.
LOOSE = (
    r"(?i)^\s*(?:https?://|\(|oc[mn][0-9]|[a-z0-9.:-]{2,16}[:/ ]+\S*[0-9]\S*\s*$)|10\.[0-9]{4}"
    r"|(?:[0-9][- ]?){9}"
)
DOI = r"(?i)^(?:(?:urn:)?doi:? ?|(?:info:doi|(?:https?://)?(?:dx\.|www\.)?doi\.org)/)?(10\.[0-9]{4,9}(?:/|%2F)\S+?)\.?$"
ENDING = r"(?:/about\.rdf|\.html?|-agent|-place|/)?(?:#[A-Za-z]*)?$"  # of an address, after the number
TITLED = r"(/[0-9]+)/[^/0-9][^/]*\.html?$"  # a page that is named after its number
LABELLED = (
    r"^(https?://\S*[/#=:]|\([A-Za-z][\w-]*\)|(?:urn:|info:)?[A-Za-z][\w.-]*(?::|/| ))? *(.*?)(?: +[(:;].*)?$"
)
CODE = r"^[A-Za-z]{0,5}[_-]?[0-9][0-9A-Za-z.-]*$|^[0-9a-f-]{16,}$"
GROUPED = r"^[0-9]{4}(?:[ -][0-9]{4}){2}[ -][0-9]{3}[0-9X]$"  # ISNI and ORCID
UNIQUE = 0.9  # the share of distinct values from which a field may hold identifiers
TIDY = 0.8  # the share of good check digits from which a bad one is a slip, not a local habit
DENSE = 0.02  # the share of its range that a counter fills: unrelated ones then collide too often
YEARS = 150  # distinct four-digit numbers up to which they are years, unless nearly gapless

LABEL, LOCAL, SCHEME, KEY, IRI = map(pl.col, ("label", "local", "scheme", "key", "iri"))


def with_identifiers(table: Table) -> Table:
    """Read IRIs, prefixed numbers, and bare ones under a predicate that names their scheme."""
    called = _called(pl.Series([phrase(words) for words in table.fields["words"]], dtype=pl.String))
    field = table.values["field"]
    test = table.values["text"].str.contains(LOOSE) | table.values["iri"].is_not_null()
    test = (test | called.is_not_null().gather(field)) & (
        (table.fields["path"] != TYPE) & ~table.fields["is_edge"]
    ).gather(field)
    rows = table.values.with_row_index().filter(test)
    if rows.is_empty():
        return table
    meant = np.array([gives_identifier(*about) for about in table.fields.select("path", "words").rows()])
    unique = table.share(pl.struct(FIELD, TEXT, IRI).is_first_distinct()) >= UNIQUE
    fields = pl.DataFrame({"called": called, "meant": meant, "unique": unique}).with_row_index("field")
    rows = rows.with_columns(written=pl.coalesce(IRI, TEXT).str.strip_chars())
    written = rows.select(FIELD, "written").filter(pl.col("written").str.len_bytes() < 200).unique()
    rows = rows.drop("scheme", "key").join(_read(written.join(fields, on="field")), on=["field", "written"])
    # The label of a reference still counts as words. The end of an address no longer does.
    labelled = IRI.is_not_null() & ~pl.col("written").str.contains(TEXT, literal=True)
    rows = rows.with_columns(
        canonical=pl.when(labelled)
        .then(CANONICAL)
        .when(KEY.is_not_null())
        .then(pl.lit(""))
        .otherwise(pl.coalesce(pl.when(IRI.is_null()).then("plain"), CANONICAL))
    )
    table = table.updated(rows, "canonical", "scheme", "key")
    return table.without(rows.filter("mistyped"), "a wrong check digit")


def _called(labels: pl.Series) -> pl.Series:
    # Deep in a site, such as one that an authority hosts for others, only the last step names a scheme.
    label = pl.lit(labels).str.to_lowercase().str.replace(r"^https?://(?:[^/]*/){3,}([^/]+/?)$", "$1")
    found = (pl.when(label.str.contains(rf"\b(?:{s.called})\b")).then(pl.lit(s.name)) for s in SCHEMES)
    return pl.select(pl.coalesce(found)).to_series()


def _read(values: pl.DataFrame) -> pl.DataFrame:
    written = pl.col("written")
    is_address = written.str.contains("^https?://")
    trimmed = written.str.replace(TITLED, "$1").str.replace(ENDING, "")
    parts = pl.when(is_address).then(trimmed).otherwise(written)
    parts = parts.str.extract_groups(LABELLED).struct.rename_fields(["label", "local"]).struct.unnest()
    values = values.with_columns(parts, doi=_captured(written, DOI))
    labels = values["label"].unique().drop_nulls()
    values = values.join(pl.DataFrame([labels, _called(labels).alias("named")]), on="label", how="left")
    # Letters before a space, as in the LCCN "n 79021164", may be part of the number.
    loose = LABEL.str.contains("[ /]$") & ~is_address & pl.col("named").is_null()
    values = values.with_columns(
        label=pl.when(~loose).then(LABEL), local=pl.when(loose).then(LABEL + LOCAL).otherwise(LOCAL)
    )
    shaped = {"isbn": r"^(?:97[89][- ]?)?(?:[0-9][- ]?){9}[0-9Xx]$", "oclc": "^oc[mn][0-9]{8,9}$"}
    stated = pl.coalesce("named", pl.when(LABEL.is_null()).then("called"))
    guessed = (pl.when(LABEL.is_null() & LOCAL.str.contains(p)).then(pl.lit(s)) for s, p in shaped.items())
    values = values.with_columns(
        stated=stated.is_not_null(),
        scheme=pl.when(pl.col("doi").is_not_null())
        .then(pl.lit("doi"))
        .otherwise(pl.coalesce(stated, *guessed)),
    )
    values = pl.concat(_numbered(part) for part in values.partition_by("scheme") or [values])
    # An authority that is not known goes by its host and the last step before the number.
    host = LABEL.str.extract(r"^https?://(?:(?:www|data|id|api|[a-z]{1,2})\.)?([^/.]+\.[^/]+)")
    step = LABEL.str.extract(r"//[^/]+.*?([^/#=:?]+)[/#=:]$").fill_null("")
    other = (
        pl.when(is_address).then(host + "/" + step).otherwise(LABEL.str.strip_chars("():")).str.to_lowercase()
    )
    is_code = LOCAL.str.contains(CODE) & (
        pl.col("meant") | (pl.col("unique") & LOCAL.str.contains("[0-9]{4}"))
    )
    # As columns, so that each pattern is matched once however often it is used.
    values, other, is_code = (
        values.with_columns(other=other, is_code=is_code),
        pl.col("other"),
        pl.col("is_code"),
    )
    number = pl.coalesce("number", pl.when(is_code & other.is_not_null()).then(_bare(LOCAL)))
    scheme = pl.coalesce(SCHEME, pl.when(is_code | (is_address & pl.col("meant"))).then(other))
    return values.select(
        FIELD,
        written,
        "mistyped",
        scheme=scheme,
        key=scheme + " " + number,
        plain=pl.when(LOCAL.str.contains(GROUPED))
        .then(LOCAL.str.replace_all("[ -]", ""))
        .when(is_address & written.str.contains("[0-9]{3}") & LOCAL.str.contains("[0-9]"))
        .then(LOCAL),
    )


def _numbered(values: pl.DataFrame) -> pl.DataFrame:
    """Add the `number` of values that seem to be of one scheme. Those that do not fit it lose it."""
    number = pl.col("number")
    scheme = next((s for s in SCHEMES if s.name in values["scheme"].head(1)), None)
    if scheme is None:
        return values.with_columns(number=pl.lit(None, pl.String), mistyped=False)
    local = LOCAL.str.to_lowercase()
    if scheme.name == "lccn":  # "n 79-21164 //r85" is n79021164
        start, serial = (local.str.extract(r"^([^-/]*)(?:-([0-9]+))?", k) for k in (1, 2))
        local = start + serial.str.zfill(6).fill_null("")
    local = local.str.replace_all(r"\s" if scheme.name == "gnd" else r"[\s\p{Pd}]", "")
    if scheme.name == "doi":
        local = pl.col("doi").str.to_lowercase().str.replace_many(["%2f", "%28", "%29"], ["/", "(", ")"])
    values = values.with_columns(number=local.str.extract(f"^{scheme.shape}$"), mistyped=False)
    if scheme.checked_by:
        is_valid = import_module(f"stdnum.{scheme.checked_by}").is_valid
        valid = number.is_in([n for n in values["number"].drop_nulls().unique() if is_valid(n)])
        tidy = valid.mean().over(FIELD, number.str.len_bytes()) >= TIDY
        values = values.with_columns(
            mistyped=(~valid & tidy & pl.col("stated")).fill_null(False), valid=valid
        )
        if scheme.name == "isbn":  # its two lengths differ in their check digits
            is_long = number.str.len_bytes() == 13
            whole = pl.when(is_long).then(number.str.head(12)).otherwise("978" + number.str.head(9))
            is_isbn = is_long | pl.col("stated") | (pl.col("valid").mean().over(FIELD, is_long) >= 0.5)
            values = values.with_columns(
                number=pl.when(is_isbn).then(pl.when("valid").then(whole).otherwise(number))
            )
        values = values.drop("valid")
    return values.with_columns(scheme=pl.when(number.is_not_null()).then(SCHEME))


def with_adopted_schemes(table: Table, other: Table) -> Table:
    """A number that states no scheme, or only a prefix, is of the one scheme that the other side gives it."""
    keys = other.values.select(SCHEME, KEY).drop_nulls().unique()
    if keys.is_empty():
        return table
    number = KEY.str.splitn(" ", 2).struct[1]
    keys = keys.select(bare=_bare(number), adopted=SCHEME, theirs=KEY).filter(pl.col("bare").is_unique())
    coded = KEY.is_not_null() | CANONICAL.str.contains(CODE)
    unique = table.share(pl.struct(FIELD, TEXT, IRI).is_first_distinct() & coded) >= UNIQUE / 2
    rows = table.rows(unique).filter(coded).with_columns(bare=_bare(pl.coalesce(number, CANONICAL)))
    rows = rows.filter(pl.col("bare").str.len_bytes() > 4).join(keys, on="bare")
    rows = rows.filter(SCHEME.is_null() | pl.col("adopted").str.contains(SCHEME, literal=True))
    emptied = pl.when(KEY.is_null()).then(pl.lit("")).otherwise(CANONICAL)
    rows = rows.with_columns(scheme="adopted", key="theirs", canonical=emptied)
    return table.updated(rows, "scheme", "key", "canonical")


def counters(values: pl.DataFrame) -> list[int]:
    """The fields whose values run densely through a range, such as `17` or `row-17`."""
    serial = _captured(TEXT, r"^[^0-9]{0,20}(?:[0-9]{2,4}[/_:])?([0-9]{1,12})(?:\.0)?$").cast(pl.Int64)
    number, size = pl.col("number"), pl.len()
    fields = (
        values.select("field", "kind", number=serial)
        .group_by("field")
        .agg(
            counter=(number.drop_nulls().n_unique() >= 0.9 * size)
            & (size >= DENSE * (number.max() - number.min()))
            & (
                (pl.col("kind").first() != "date")
                | (size > YEARS)
                | ((size >= 20) & (2 * size >= number.max() - number.min()))
            )
        )
    )
    return fields.filter("counter")["field"].to_list()


def _bare(number: pl.Expr) -> pl.Expr:
    return number.str.to_lowercase().str.replace_all("^0+|[ _]", "")


def _captured(text: pl.Expr, pattern: str) -> pl.Expr:
    """The pattern's group. Testing first is many times faster than capturing in vain."""
    return pl.when(text.str.contains(pattern)).then(text).str.extract(pattern)
