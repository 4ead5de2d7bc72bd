"""Namesakes that only a date tells apart, where one side writes dates in its own way."""

import calendar
from functools import partial

from maker import Case, typed

FRENCH = "janvier février mars avril mai juin juillet août septembre octobre novembre décembre"
GERMAN = "Jan. Febr. März Apr. Mai Juni Juli Aug. Sept. Okt. Nov. Dez."
SPANISH = "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre"
POLISH = "stycznia lutego marca kwietnia maja czerwca lipca sierpnia września października listopada grudnia"


def spelled(m, pattern, months=FRENCH, first="1"):
    def pair(person, date):
        year, month, day = map(int, date.split("-"))
        text = pattern.format(
            y=year, m=month, d=day, month=months.split()[month - 1], day=first if day == 1 else day
        )
        return person | {"born": text}, person | {"born": typed(date, "xsd:date")}

    def later(person, years):
        return pair(person, m.date(int(person["born"][:4]) + years))

    people = m.people(150)
    pairs = [pair(p, p["born"]) for p in people] + [later(p, 0) for p in people[:20]]
    traps = [(later(p, 0)[0], later(p, m.randint(24, 38))[1]) for p in m.people(20)]
    example = pairs[0][0]["born"]
    return Case(f"Dates such as '{example}'; namesakes of one year, and a generation apart", pairs, traps)


def undecided(m, pattern):
    def pair(programme, year, month):
        day = 7 - calendar.weekday(year, month, 1)
        text = pattern.format(y=year, m=month, d=day)
        return programme | {"date": f"{year}-{month:02}-{day:02}"}, programme | {"date": text}

    pairs = []
    for k in range(110):
        programme, year = {"name": m.title(), "venue": m.town()}, m.randint(1950, 2020)
        pairs += [pair(programme, year, month) for month in m.sample(range(1, 13), 2 if k < 30 else 1)]
    return Case("Concerts on first Sundays, so no day exceeds 12; some are repeated within the year", pairs)


def vague(m, spellings):
    def pair(artist, year):
        text = m.choice(spellings).format(
            y=year,
            near=year + m.randint(-2, 2),
            start=year - m.randint(1, 6),
            end=year + m.randint(1, 6),
            decade=year // 10,
        )
        return artist | {"born": typed(year, "xsd:gYear")}, artist | {"born": text}

    artists = [({"name": m.name(), "birthPlace": m.town()}, m.randint(1450, 1700)) for _ in range(140)]
    pairs = [pair(artist, year) for artist, year in artists[:120]]
    pairs += [pair(artist, year + m.randint(55, 90)) for artist, year in artists[:20]]
    traps = [(pair(a, year)[0], pair(a, year + m.randint(55, 90))[1]) for a, year in artists[120:]]
    example = pairs[0][1]["born"]
    return Case(f"Vague years such as '{example}'; namesakes two generations apart", pairs, traps)


def before_common_era(m):
    def pair(person, born):
        years = {"born": born, "died": born - m.randint(35, 80)}
        return (
            person | {field: f"{year} v. Chr." for field, year in years.items()},
            person | {field: typed(f"-{year:04}", "xsd:gYear") for field, year in years.items()},
        )

    people = [
        ({"name": f"{m.word(2)}{m.pick('kles dotos machos krates')}", "birthPlace": m.town()}, born)
        for born in m.choices(range(120, 480), k=115)
    ]
    pairs = [pair(person, born) for person, born in people[:100]]
    pairs += [pair(person, born + m.randint(90, 200)) for person, born in people[:15]]
    traps = [(pair(p, born)[0], pair(p, born + m.randint(90, 200))[1]) for p, born in people[100:]]
    return Case("Years as '412 v. Chr.' against the gYear -0412; namesakes a century apart", pairs, traps)


CASES = {
    "date-day-first": partial(spelled, pattern="{d}.{m}.{y}"),
    "date-month-first": partial(spelled, pattern="{m}-{d}-{y}"),
    "date-digits": partial(spelled, pattern="{d:02}{m:02}{y}"),
    "written-dates": partial(spelled, pattern="{day} {month} {y}", first="1er"),
    "written-dates-german": partial(spelled, pattern="{d}. {month} {y}", months=GERMAN),
    "written-dates-spanish": partial(spelled, pattern="{d} de {month} de {y}", months=SPANISH),
    "written-dates-polish": partial(spelled, pattern="{d} {month} {y}", months=POLISH),
    "date-undecided-day-first": partial(undecided, pattern="{d:02}/{m:02}/{y}"),
    "date-undecided-month-first": partial(undecided, pattern="{m:02}/{d:02}/{y}"),
    "date-circa": partial(vague, spellings=["ca. {near}", "c.{near}", "um {near}", "vers {near}", "{y}"]),
    "date-ranges": partial(vague, spellings=["{start}-{end}", "between {start} and {end}", "{y}"]),
    "date-edtf": partial(
        vague, spellings=["{near}~", "{y}?", "{decade}X", "[{start}..{end}]", "{start}/{end}", "{y}-XX-XX"]
    ),
    "bce-dates": before_common_era,
}
