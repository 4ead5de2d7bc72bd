"""Read one date, however it is written, as the first and last day that it may stand for."""

import re
from enum import StrEnum
from functools import cache
from typing import Any, NamedTuple

from anyascii import anyascii

from linkavenger.values.contrasts import roman_numerals

MONTH = 31
YEAR = 12 * MONTH  # dates become days on a calendar of equal months, which suits any year
LATEST = 2100  # a greater number is no year
ABOUT, BESIDE = 3 * YEAR, 20 * YEAR  # how far "ca." reaches either way, and how far "before" and "after" do
LANGUAGES = "en de fr es it pt nl pl cs sv da nb fi hu ro ru uk el tr ca"

# The patterns are for text in small Latin letters.
BCE = (
    r"\b(?:b\W*c(?:\W{0,2}e)?|v(?:or|oor)?\W*chr(?:istus)?|v\W*u\W*z|av(?:ant)?\W*j\W*c|[av]\W*(?:de )?c"
    r"|a\W*chr"
    r"|p\W*n\W*e|do n\W*e|[fe]\W*kr|pr\W*(?:n\W*l|kr)|kr\W*e|i\W*e|p\W*ch)\b"
)
CE = r"\b(?:a\W*d|c\W*e|n(?:ach|a)?\W*chr(?:istus)?|ap(?:r|res)?\W*j\W*c|d\W*(?:de )?c|n\W*e|j\W*kr)\b"
APPROXIMATE = (
    r"[?~%]|\b(?:ca|c(?=\W+\d)|circa|approx\w*|about|abt|around|probably|um|etwa|gegen|vers|env(?:iron)?|hacia|h"
    r"|cerca|verso|intorno|omstreeks|omstr|rond|omkring|omkr|ok(?:olo)?|kolem|noin|korul)\b"
)
BEFORE = r"^\W*(?:before|bef|ante|vor|voor|avant|antes|prima|przed|pred|fore|not after)\b|^\W*\.\."
AFTER = r"^\W*(?:after|aft|post|nach|na|apres|despues|depois|dopo|po|posle|efter|not before)\b"
CENTURY = (
    r"\b(?:century|cent|jahrhundert|jh|jhd|siecle|siglo|secolo|seculo|sec|eeuw|wiek|w|vek|stoleti|s(?=\W+[ivx])"
    r"|(?<=[a-z0-9] )[cs](?=\W*$))\b"
)
DECADE = r"(?<=\d{3})0'?(?:s|er|ern|-?talet)\b|(?<=\b\d{3})[-_](?=\W*$)|(?<=(?:nees|aren|anos|anni) \d{3})0"
# What a cataloguer corrects, and the part of a century.
PASSED_OVER = (
    r".*\d.*\bi\. ?e\.(?=\W*\d)|^\W*(?:\d\W* ?[a-z]{0,3}|[a-z]+)\W+(?:half|halfte|moitie|helft|quarter"
    r"|viertel)\b"
)
TIME = r"[t ,]+\d\d?:\d\d.*|(?<=\d{8})t?\d{6}\b.*"
TO = r"\.\.|--?|/|,|\b(?:to|and|or|until|bis|und|oder|a|au|et|ou|tot|en|of|y|o|e|al|do|till)\b"
FILLERS = (
    "st nd rd th er re e eme ieme o ste de del di dal al of the on in im am den der des le en el il het "
    "van af "
    "g goda r roku n nian yue ri nyeon wol z c p born b d died between from zwischen von entre tussen tra "
    "early mid late anfang mitte ende debut milieu fin begin eind jahre jaren annees anos anni "
    "spring summer autumn fall winter mon tue wed thu fri sat sun"
)


class Order(StrEnum):
    """How the numbers of a date may be arranged."""

    PLAIN = "plain"
    """There is no doubt."""
    YEAR_FIRST = "year first"
    DAY_FIRST = "day first"
    MONTH_FIRST = "month first"


class Reading(NamedTuple):
    """One way to read a date."""

    order: Order
    low: int
    high: int


def day_of(year: Any, month: Any = 1, day: Any = 1) -> Any:
    """The number of a day, from numbers or from columns of them."""
    return year * YEAR + (month - 1) * MONTH + day - 1


def read_date(text: str) -> list[Reading]:
    """Each way in which the text is a date.

    >>> [(r.low // YEAR, r.high // YEAR) for text in ("um 1900", "384-322 BC") for r in read_date(text)]
    [(1897, 1903), (-384, -322)]
    """
    if re.fullmatch(r"[0-9]+(?:[./][0-9]+){2}|[0-9]{8}", text):  # the usual form needs none of the below
        return _single(text, is_century=False)
    text = re.sub(TIME, "", anyascii(text.replace("©", "")).lower().strip())
    text = re.sub(r"(?<=\d)(?=[a-tvwyz]{2})|(?<=\bca)(?=\d)|(?<=[a-z]{2})(?=\d)", " ", text)
    text = re.sub(PASSED_OVER, "", text)
    text = re.sub(r"(?<=0) er\b", "er", text)
    text = re.sub(r"(?<![\d?])\?\?(?!\?)|(?<=\b\d\d)[-?]{2}(?=\W*$)", "xx", text)
    text, is_bce = re.subn(BCE, "#", text)
    text, is_ce = re.subn(CE, " ", text)
    before, after = (re.search(pattern, text) for pattern in (BEFORE, AFTER))
    text, is_century = re.subn(CENTURY, " ", re.sub(f"{BEFORE}|{AFTER}", "", text))
    text, is_vague = re.subn(APPROXIMATE, " ", text)
    season = re.fullmatch(r"(\d{4})[-/](\d\d)", text)
    found = [] if season and (int(season[1]) + 1) % 100 == int(season[2]) else _single(text, bool(is_century))
    found = found or _range(text, bool(is_century), is_bce > 0 and not is_ce)
    readings = []
    for order, low, high in found:
        reach = (ABOUT if high - low >= YEAR - 1 else MONTH) * bool(is_vague)
        readings.append(
            Reading(order, low - reach - BESIDE * bool(before), high + reach + BESIDE * bool(after))
        )
    return readings


def _range(text: str, is_century: bool, is_bce: bool) -> list[Reading]:
    for cut in re.finditer(TO, text):
        start, end = text[: cut.start()], text[cut.end() :]
        if (short := re.fullmatch(r"\W*(\d\d?)\W*", end)) and (year := re.search(r"\d{4}", start)):
            end = year[0][: -len(short[1])] + short[1]  # 1920-25
            end = str(int(end) + 100 * (int(year[0]) % 100 - int(short[1]) > 80))  # 1899-00
            if cut[0] == "-" and 21 <= int(short[1]) <= 24 and not 0 < int(end) - int(year[0]) < 15:
                end = start  # a season in EDTF
        if re.fullmatch(r"\W*\d\d?\W*", start) and re.search(r"\d\W+[a-z]{3}", end):
            start = re.sub(r"\d+", start, end, count=1)  # 12-15 March 1901
        first, last = _single(start + "#" * is_bce, is_century), _single(end, is_century)
        spans = [
            Reading(b.order if a.order == Order.PLAIN else a.order, a.low, b.high)
            for a in first
            for b in last
            if a.low <= b.low and (a.order == b.order or Order.PLAIN in (a.order, b.order))
        ]
        if spans:
            return spans
    return []


def _single(text: str, is_century: bool) -> list[Reading]:
    sign = -1 if "#" in text or re.match(r"[\s\[]*-\d", text) else 1
    numbers, month = [], 0
    for token in re.findall(r"\d[\dxu]*|[a-z]+", re.sub(DECADE, "x", text)):
        roman = roman_numerals().get(token.removesuffix("e").removesuffix("er"), 0)
        if token[0].isdigit() or token in ("xx", "uu")[is_century * 2 :]:
            numbers.append(token.replace("u", "x"))
        elif roman and (is_century or (roman <= 12 and numbers)):
            numbers, month = ([*numbers, str(roman)], 0) if is_century else (numbers, roman)
        elif token not in _fillers():
            if token not in _words() or (month and _words()[token]):
                return []
            month = month or _words()[token]
    if is_century:
        if len(numbers) != 1 or not numbers[0].isdigit() or int(numbers[0]) > 40:
            return []
        start = 100 * (int(numbers[0]) - 1 if sign > 0 else -int(numbers[0]))
        return [Reading(Order.PLAIN, day_of(start), day_of(start + 101) - 1)]
    spans = ((order, _span(sign, *parts)) for order, *parts in _arrangements(numbers, month, sign < 0))
    return [Reading(order, *span) for order, span in spans if span]


def _arrangements(numbers: list[str], month: int, is_bce: bool) -> list[tuple[Order, str, str, str]]:
    """The order, year, month and day of each way to read the numbers. A part that is not given is empty."""
    match month, numbers:
        case 0, [n] if len(n) == 8:
            return [(Order.YEAR_FIRST, n[:4], n[4:6], n[6:]), *_year_last(n[:2], n[2:4], n[4:])]
        case _, [year] if not month or len(year) > 2 or is_bce:
            return [(Order.PLAIN, year, str(month), "")]
        case 0, [a, b] if max(len(a), len(b)) == 4 and min(len(a), len(b)) <= 2:
            return [(Order.PLAIN, max(a, b, key=len), min(a, b, key=len), "")]
        case 0, [year, part, day] if len(year) > 2:
            return [(Order.PLAIN, year, part, day)]
        case 0, [first, second, year] if len(year) > 1:
            return [way for whole in _centuries(year, is_bce) for way in _year_last(first, second, whole)]
        case _, [a, b] if month:
            year, day = (a, b) if len(a) > 2 else (b, a)
            return [(Order.PLAIN, whole, str(month), day) for whole in _centuries(year, is_bce)]
    return []


def _year_last(first: str, second: str, year: str) -> list[tuple[Order, str, str, str]]:
    return [(Order.DAY_FIRST, year, second, first), (Order.MONTH_FIRST, year, first, second)] * (year >= "1")


def _centuries(year: str, is_bce: bool) -> list[str]:
    return ["19" + year, "20" + year] if len(year) == 2 and not is_bce else [year]


def _span(sign: int, year: str, *parts: str) -> tuple[int, int] | None:
    """An x stands for any digit, and a month or day of zero for any."""
    first, last = sorted(sign * int(year.replace("x", digit)) for digit in "09")
    month, day = (int(part) if part.isdigit() else 0 for part in parts)
    if (
        not 0 < abs(first) <= (LATEST if sign > 0 else 9999)
        or month > 12
        or day > MONTH
        or (day and not month)
    ):
        return None
    return day_of(first, month or 1, day or 1), day_of(last, month or 12, day or MONTH)


@cache
def _fillers() -> set[str]:
    return set(FILLERS.split())


@cache
def _words() -> dict[str, int]:
    """The number of each month by its names and their beginnings, and 0 for the days of the week."""
    from babel import Locale

    found: dict[str, int] = {}
    locales = [Locale(language) for language in LANGUAGES.split()]
    names = [
        (re.findall("[a-z]+", anyascii(name).lower().replace("'", "").removeprefix("de "))[:1], number)
        for locale in locales
        for widths in locale.months.values()
        for width in ("wide", "abbreviated")
        for number, name in widths[width].items()
    ]
    names += [(["jaenner", "janner"], 1), (["feber"], 2), (["maerz", "mrz"], 3), (["setiembre"], 9)]
    for length in (None, *range(3, 8)):  # a whole name goes before the beginning of another
        for spellings, number in names:
            for name in spellings:
                found.setdefault(name[:length], number)
    days = (anyascii(name).lower() for locale in locales for name in locale.days["format"]["wide"].values())
    return dict.fromkeys(days, 0) | found
