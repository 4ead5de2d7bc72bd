"""Read the dates of a whole field, which settles what one of them alone leaves open."""

import polars as pl

from linkavenger.values.calendar import LATEST, MONTH, YEAR, Order, day_of, read_date
from linkavenger.values.predicates import says

ISO = (
    r"^(?<year>-?[0-9]{4})(?:\.0|-(?<month>0[1-9]|1[0-2])(?:-(?<day>0[1-9]|[12][0-9]"
    r"|3[01])(?:[T ][0-9]{2}:.*)?)?)?"
    r"(?:Z|[+-][0-9]{2}:[0-9]{2})?$"
)
# Counts, pages and prices, unless the field is known to hold dates. A fraction never is a date.
SMALL = r"^\W*(?:\p{L}\W*)?[0-9]{1,3}(?:\W+[0-9]{1,4})?\W*(?:\p{L}\W*)?$"
FRACTION = r"^[+-]?[0-9]*[.,][0-9]+$"
CODED = (
    r"id|identifier|n[or]|\w*(?:number|nummer)|numero|code|version|shelf ?mark|signatur|inventory|notation"
)
DATED = (
    r"dates?|years?|born|died|\w*(?:birth|death)\w*|\w*(?:datum|jahr|jaar)|annee|ano|anno|fecha|data|rok"
    r"|floruit"
)
LONGEST = 70  # bytes of a date
VOCABULARY = 120  # distinct words in a sample, above which it is not worth reading as dates
CLEAR = 0.1  # the share of the deciding dates that may be slips, without leaving the order open
PADDED = 0.2  # the share of 1 January from which that stands for a bare year, padded to fit xsd:date

TEXT, ORDER, LOW, HIGH, USES = map(pl.col, ("canonical", "order", "low", "high", "uses"))


def may_be_dates(sample: pl.Series, name: str) -> bool:
    """A quick test that spares most text the slow one. The accession number 1975.1.1 is no date."""
    if says(name.split("/")[-1], CODED) and not says(name, DATED):
        return False
    is_count = not sample.str.contains(r"[^0-9.]").any() and 2 * sample.str.contains(SMALL).sum() > len(
        sample
    )
    if is_count and not says(name, DATED):
        return False
    likely = sample.str.contains("[0-9]|[IVX]") & (sample.str.len_bytes() < LONGEST)
    words = sample.filter(likely).str.extract_all(r"\p{L}+").explode()
    return 2 * likely.sum() > len(sample) and words.n_unique() <= VOCABULARY


def read_dates(texts: pl.DataFrame, words: str) -> pl.DataFrame:
    """canonical, uses, order, low, high: a row for each reading that counts of a field's distinct texts."""
    year, month, day = map(pl.col, ("year", "month", "day"))
    parts = texts.with_columns(
        TEXT.str.strip_chars().str.extract_groups(ISO).struct.unnest().cast(pl.Int64, strict=False)
    )
    # Beside "1915-16", "1911-12" is two years too.
    seasons = (
        TEXT.str.contains("^[0-9]{4}-(?:1[3-9]|[3-9][0-9])$").any()
        & day.is_null()
        & (month == year % 100 + 1)
    )
    parts = parts.with_columns(pl.when(~seasons.fill_null(False)).then(year))
    is_iso = (year != 0) & (month.is_not_null() | (year <= LATEST))
    plain = parts.filter(is_iso).select(
        TEXT,
        USES,
        order=pl.lit(Order.PLAIN.value),
        low=day_of(year, month.fill_null(1), day.fill_null(1)),
        high=day_of(year, month.fill_null(12), day.fill_null(MONTH)),
    )
    rest = parts.filter(year.is_null(), TEXT.str.len_bytes() < LONGEST, ~TEXT.str.contains(FRACTION))
    spelled = [(*row, *reading) for row in rest.select(TEXT, USES).rows() for reading in read_date(row[0])]
    found = pl.concat([plain, pl.DataFrame(spelled, plain.schema, orient="row")])
    unmistakable = (
        found["canonical"].str.contains(r"(?i)[0-9]{4}-[0-9]{2}-|\p{L}\W*\p{L}").sum() > len(found) / 5
    )
    if not (says(words, DATED) or unmistakable):
        found = found.filter(~TEXT.str.contains(SMALL))
    is_day, new_year = LOW == HIGH, (LOW == HIGH) & (LOW % YEAR == 0)
    padded = new_year & (new_year.sum() >= PADDED * is_day.sum())
    return _in_one_order(found).with_columns(high=HIGH + padded * (YEAR - 1))


def _in_one_order(found: pl.DataFrame) -> pl.DataFrame:
    """Only the readings in the field's own order, unless a date has none."""
    if (found["order"] == Order.PLAIN).all():
        return found
    deciding = found.filter(ORDER != Order.PLAIN, (ORDER.n_unique() == 1).over(TEXT))
    counts = dict(deciding.group_by(ORDER).len().rows())
    usual = ORDER.is_in([order for order, count in counts.items() if count > CLEAR * len(deciding)])
    return found.filter(usual | ~usual.any().over(TEXT)).unique(["canonical", "low"], maintain_order=True)


def date_words() -> pl.Expr:
    """The year, and the day if there is one. A span of years has no words but its own."""
    year = LOW // YEAR
    day = pl.when(LOW == HIGH).then(year * 10_000 + (LOW % YEAR // MONTH + 1) * 100 + LOW % MONTH + 1)
    return pl.when(year == HIGH // YEAR).then(pl.concat_str(year, day, separator=" ", ignore_nulls=True))
