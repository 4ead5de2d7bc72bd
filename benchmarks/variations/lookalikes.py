"""Different things whose records agree in all but one word."""

from functools import partial

from maker import GIVEN, Case, same

OPPOSITES = (
    "organische/anorganische lösliche/unlösliche gesättigte/ungesättigte polare/unpolare aktive/inaktive "
    "symmetrische/asymmetrische stabile/instabile reversible/irreversible flüchtige/nichtflüchtige"
)
SUBSTANCES = (
    "Verbindungen Farbstoffe Lösungsmittel Säuren Polymere Zusätze Rückstände Harze Bindemittel Komplexe "
    "Emulsionen Katalysatoren Tenside Pigmente Klebstoffe Schmierstoffe"
)


def quartets(m):
    composer = m.name()
    return [{"title": f"Streichquartett Nr. {n}", "composer": composer} for n in range(1, 7)]


def houses(m):
    street, city = m.word(), m.town()
    return [{"address": f"{street}straat {n}", "city": city} for n in ("2", "4", "4a", "4b", "14", "41")]


def bottles(m):
    brand, line = m.town(), m.word()
    sizes = "250 ml", "500 ml", "750 ml", "1 l", "5 l"
    return [{"name": f"Aceite de oliva {brand} {line} {size}", "brand": brand} for size in sizes]


def volumes(m):
    [book] = m.books(1)
    return [book | {"title": f"{book['title']}. Tome {n}"} for n in ("I", "II", "III", "IV")]


def families(m, family):
    pairs = same(member for _ in range(55) for member in family(m))
    kind = "The same records on both sides, in families that differ by one word"
    return Case(kind, pairs, least_linked=0.97, most_wrong=0)


def siblings(m, endings, years_later=0):
    def ending(book, text, years=0):
        return book | {"title": book["title"] + text, "year": book["year"] + years}

    traps = [(ending(book, endings[0]), ending(book, endings[1], years_later)) for book in m.books(25)]
    kind = "Look-alikes whose own match is absent"
    return Case(kind, same(m.books(250)), traps, least_linked=0.97, most_wrong=0)


def generations(m):
    def family():
        name, town = m.name(), m.town()
        epithets = m.choice([("der Ältere", "der Jüngere"), ("d. Ä.", "d. J."), ("père", "fils")])
        return [{"name": f"{name} {epithet}", "birthPlace": town} for epithet in epithets]

    kind = "The elder on one side and the younger on the other, without dates"
    return Case(kind, same(m.people(250)), [family() for _ in range(24)], least_linked=0.97, most_wrong=0)


def twins(m):
    def family():
        shared = {"schema:familyName": m.word(), "born": m.date(), "birthPlace": m.town(), "mother": m.name()}
        return [{"schema:givenName": given} | shared for given in m.sample(GIVEN.split(), 2)]

    pairs = same([family()[0] for _ in range(100)] + [twin for _ in range(6) for twin in family()])
    kind = "Twins in a baptismal register; in twelve families each side has only one"
    return Case(kind, pairs, [family() for _ in range(12)], least_linked=0.8)


def opposites(m):
    terms = [
        [{"term": f"{word.title()} {noun}", "subjectArea": area} for word in words.split("/")]
        for noun in SUBSTANCES.split()
        for area in [m.pick("Chemie Werkstoffe Umwelt Pharmazie")]
        for words in OPPOSITES.split()
    ]
    m.shuffle(terms)
    pairs = same([m.choice(both) for both in terms[:90]] + [term for both in terms[90:98] for term in both])
    traps = [m.sample(both, 2) for both in terms[98:110]]
    kind = "German terms that a prefix turns into their opposite; for twelve, each side has only one"
    return Case(kind, pairs, traps, least_linked=0.8)


def bare_names(m):
    surnames = "García López Pérez Sánchez Gómez Martín Ruiz Díaz Moreno Muñoz Romero Navarro Torres Gil Vega"

    def name():
        return f"{m.pick('José Antonio Manuel Juan Luis Pedro María Carmen Ana Isabel')} {m.pick(surnames)}"

    def people(n):
        return [person | {"name": name()} for person in m.people(n)]

    strangers = [{"name": name()} for _ in range(80)]
    kind = "Records with a common Spanish name and nothing else have namesakes"
    return Case(kind, same(people(220)), (), strangers, people(160), least_linked=0.97, most_wrong=2)


CASES = {
    "family-symphonies": partial(families, family=quartets),
    "family-houses": partial(families, family=houses),
    "family-sizes": partial(families, family=bottles),
    "family-volumes": partial(families, family=volumes),
    "sibling-parts": partial(siblings, endings=(". Erster Teil", ". Zweiter Teil")),
    "sibling-numbers": partial(siblings, endings=(", cahier n° 17", ", cahier n° 18")),
    "sibling-sequels": partial(siblings, endings=("", " II"), years_later=2),
    "sibling-generations": generations,
    "twins": twins,
    "opposite-terms": opposites,
    "bare-names": bare_names,
}
