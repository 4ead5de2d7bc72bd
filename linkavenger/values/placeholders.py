"""Set aside the values that stand for "not known". They must neither agree nor conflict."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from linkavenger.namespaces import TYPE
from linkavenger.values.calendar import YEAR, day_of
from linkavenger.values.kinds import Kind
from linkavenger.values.roles import Role
from linkavenger.values.schemes import SCHEMES
from linkavenger.values.table import CANONICAL, FIELD, TEXT, Table

STATED, DEFAULT, COMMON = "it says that nothing is known", "a default value", "far too common for its field"

UNTITLED = (
    "untitled|no title|title unknown|ohne titel|o\\. ?t|sans titre|zonder titel|sin t[ií]tulo|sem t[ií]tulo"
    "|senza titolo"
    "|bez tytułu|bez názvu|utan titel|uden titel|uten tittel|без названия|無題|无题|무제"
)
UNKNOWN = (
    r"n/a|n\. ?a|(?-i:[nN]\. ?[dn]|N\. ?N|[sS]\. ?[dln]|o\. ?[jJoO]|k\. ?[aA]|z\. ?j|null|NULL|nil|NaN|nan"
    r"|missing)"
    "|none|undefined|undated|no dat[ae]|tb[ad]"
    "|not (?:applicable|available|known|given|stated|specified|recorded)|unspecified|keine angabe"
    "|(?:(?:author|artist|maker|creator|date|place|künstler|auteur|autor|autore) )?"
    "(?:unknown|unidentified|unbekannt|onbekend|inconnue?|desconocid[oa]|desconhecid[oa]|sconosciut[oa]|ignot[oa]"
    "|okänd|ukendt|ukjent|tuntematon|nieznan[ya]|neznámý|ismeretlen|неизвест\\w+|不明|不詳|不详|未知|미상)"
    "(?: (?:author|artist|maker|creator|date|place))?|anon|anonymous|anonyme?|an[oó]nimo|anoniem"
    "|sans (?:date|lieu|nom)|sine (?:anno|loco|nomine)|ohne (?:jahr|ort|datum)|sin fecha|senza data"
)
NO_DATE = (
    r"(?:0000|9999)[-/.]?(?:00|01|12|99)[-/.]?(?:00|01|31|99)(?:[T ].*)?|(?:00[-/.]00"
    r"|99[-/.]99)[-/.](?:0000|9999)"
)
PLACEHOLDER = rf"(?i)^[\s\[(<#]*(?:{UNTITLED}|{UNKNOWN}|{NO_DATE}|[-?–—_.]+)[\s\])>.]*$"
# All of one digit, or counting up; an ISBN's start and end, and an ORCID's start, aside.
REPEATED = "|".join(f"{digit}{{6,}}" for digit in range(10))
DUMMY = (
    rf"(?i)^[a-z]{{0,4}}(?:0+|(?:97[89]|0000)?(?:{REPEATED})[0-9x]?|0?(?:1234)+|(?:978"
    r"|0)?123456?7?8?9?0?[0-9x]?)$"
)
DEFAULT_DAYS = [
    float(day_of(*date)) for date in ((1,), (1753,), (1899, 12, 30), (1900,), (1970,))
]  # of databases
FEW = 5  # placeholders that one field may have
GAP = 4  # how many times commoner than any real value they are
OFTEN, VARIED = 10, 20  # the least uses of one, and the distinct real values that it takes to tell

LOW, HIGH, USES, KEY, IRI = map(pl.col, ("low", "high", "uses", "key", "iri"))


def without_stated(table: Table) -> Table:
    """Without the values that say so in words. One entity alone may really be called "Unknown"."""
    rows = table.values.with_row_index().filter(table.values["text"].str.contains(PLACEHOLDER))
    is_name = pl.lit(table.naming).gather(FIELD) & (pl.len().over(FIELD, TEXT) == 1)
    is_name &= TEXT.str.contains(r"^\p{Lu}\p{Ll}+$")
    is_name &= ~TEXT.str.contains(f"(?i){UNTITLED}")
    return table.without(rows.filter(~is_name, FIELD.ne_missing(table.fields["path"].index_of(TYPE))), STATED)


def without_defaults(table: Table) -> Table:
    """Without the dates, positions and identifiers that programs and hurried people fill in."""
    sorts = _sorts(table)
    dates, points, codes = (
        table.rows(sorts.eq_missing(sort)) for sort in (Kind.DATE, Kind.POINT, "identifier")
    )
    number = pl.coalesce(KEY.str.splitn(" ", 2).struct[1], CANONICAL).str.replace_all("[ .-]", "")
    # A short number such as 1234 is as good as any other, unless it recurs.
    is_dummy = number.str.contains(DUMMY) & (
        number.str.contains("^0+$|^.{9}") | (pl.len().over(FIELD, TEXT) > 1)
    )
    authorities = "|".join(scheme.called for scheme in SCHEMES)
    no_number = pl.coalesce(IRI, TEXT).str.contains(
        rf"(?i)^(?:https?://\S*)?\W*\b(?:{authorities})\b[a-z./]*[/:)]$"
    )
    defaults = [
        dates.filter(((LOW == HIGH) & LOW.is_in(DEFAULT_DAYS)) | TEXT.is_in(["0", "00", "0000", "9999"])),
        points.filter(LOW == 0, HIGH == 0),
        codes.filter(is_dummy | (KEY.is_null() & no_number)) if len(codes) else codes,
    ]
    return table.without(pl.concat(defaults), DEFAULT)


def without_common(tables: Sequence[Table]) -> list[Table]:
    """Without the names, identifiers, days and points that far too many entities have, in any language.

    What one side shows to be a placeholder is one on the other too. A word that stands in for dates or
    identifiers is one in any field. In other fields a common value may well be real, as a prolific author is.
    """
    found = pl.concat(map(_too_common, tables))
    if found.is_empty():
        return list(tables)
    anywhere, cleared = found.filter("is_word")["text"].implode(), []
    for table in tables:
        rows = table.values.with_row_index().filter(TEXT.is_in(found["text"].implode()))
        rows = rows.with_columns(sort=pl.lit(_sorts(table)).gather(FIELD))
        alike = pl.struct("sort", TEXT).is_in(found.select(pl.struct("sort", TEXT)).to_series().implode())
        cleared.append(table.without(rows.filter(alike | TEXT.is_in(anywhere)), COMMON))
    return cleared


def _sorts(table: Table) -> pl.Series:
    """What each field holds, if its values should seldom recur."""
    is_code = TEXT.str.contains(r"^\S*[0-9]{4}\S*$") & (LOW.is_null() | TEXT.str.contains("^[0-9]{7,}$"))
    coded = table.share(KEY.is_not_null() | is_code) >= 0.5
    coded &= table.share(pl.struct(FIELD, TEXT).is_first_distinct()) >= 0.5
    kind, role = pl.col("kind").cast(pl.String), pl.col("role")
    return table.fields.select(
        pl.when(kind.is_in([Kind.DATE, Kind.POINT]))
        .then(kind)
        .when((role == Role.IDENTITY) | pl.Series(coded))
        .then(pl.lit("identifier"))
        .when(role == Role.NAME)
        .then(pl.lit("name"))
    ).to_series()


def _too_common(table: Table) -> pl.DataFrame:
    """sort, text, is_word."""
    sorts = _sorts(table)
    rows = table.rows(sorts.is_not_null()).filter(TEXT != "")
    counts = rows.group_by(FIELD, TEXT).agg(LOW.first(), HIGH.first(), uses=pl.len())
    varied = np.bincount(counts["field"], minlength=len(sorts)) > VARIED
    counts = (
        counts.filter(USES > 1)
        .sort(FIELD, -USES.cast(int), TEXT)
        .with_columns(sort=pl.lit(sorts).gather(FIELD))
    )
    rank, sort = pl.int_range(pl.len()).over(FIELD), pl.col("sort")
    gap = (GAP * USES.shift(-1, fill_value=1).over(FIELD) <= USES) & (USES >= OFTEN) & (rank < FEW)
    counts = counts.with_columns(
        above=(rank <= pl.when(gap).then(rank).max().over(FIELD)) & pl.lit(pl.Series(varied)).gather(FIELD),
        is_word=(sort != "name") & TEXT.str.contains(r"^[^0-9]*\p{L}[^0-9]*$") & LOW.is_null(),
    )
    # A collection may be all about one year, but a default year is a round one of long ago.
    is_real = (sort == Kind.DATE) & (LOW < HIGH) & ((LOW % (100 * YEAR) != 0) | (day_of(2000) <= LOW))
    is_real |= TEXT.str.contains("T[0-9:]*[1-9]")  # the time at which a batch was imported
    in_place_of_quantity = pl.col("is_word") & (sort != "identifier") & (USES >= OFTEN)
    found = counts.filter((pl.col("above") & ~is_real.fill_null(False)) | in_place_of_quantity)
    real = [
        sort == "name" and _is_ordinary(text, rows.filter(field=k)["text"])
        for k, text, sort in found.select(FIELD, TEXT, "sort").rows()
    ]
    return found.filter(~pl.Series(real, dtype=pl.Boolean)).select(sort, TEXT, "is_word")


def _is_ordinary(name: str, names: pl.Series) -> bool:
    """Whether other names use all of its words, as they do those of "John Smith" and "Self Portrait"."""
    others = names.filter(names != name).str.to_lowercase()
    return " " in name and all(others.str.contains(word, literal=True).any() for word in name.lower().split())
