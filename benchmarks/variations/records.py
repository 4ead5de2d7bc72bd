"""Withdrawn records, and fields whose names suggest a role that they do not have."""

from maker import Case, iri, same, typed


def institutes(m, n):
    kinds = "Museum Archiv Bibliothek Akademie Stiftung"
    return [{"name": f"{m.word()}-{m.pick(kinds)}", "city": m.town()} for _ in range(n)]


def withdrawn(m):
    current = [record | {"@id": m.subject("source")} for record in institutes(m, 120)]
    pairs = [(record, {"name": record["name"], "city": record["city"]}) for record in current]
    superseded = [b | {"schema:supersededBy": iri(a["@id"])} for a, b in pairs[:25]]
    traps = [(r | {"owl:deprecated": typed(1, "xsd:boolean")}, r) for r in institutes(m, 10)]
    kind = "The source keeps superseded records beside their successors, and deprecated ones without any"
    return Case(kind, pairs, traps, superseded)


def lent_names(m):
    pairs, former = same(institutes(m, 90)), []
    for old, new in zip(institutes(m, 30), institutes(m, 30), strict=True):
        successor = m.subject("target")
        pairs.append((old, new | {"city": old["city"], "@id": successor}))
        former.append(old | {"owl:deprecated": typed("true", "xsd:boolean")})
        former[-1]["dct:isReplacedBy"] = iri(successor)
    kind = "The source has a former name, which in the target only the withdrawn record bears"
    return Case(kind, pairs, (), institutes(m, 15), former + institutes(m, 15), most_wrong=0)


def false_life_dates(m):
    def stamped(person):
        return person | {"errorsRemediedOn": m.date(m.randint(1995, 2024))}

    pairs = [(stamped(person), stamped(person)) for person in m.people(80)]
    return Case("A date of upkeep whose name holds 'died' is no date of death", pairs, most_wrong=0)


def false_names(m):
    def member(person):
        return person | {"preferredAirport": m.choice(airports), "entitledTo": m.pick("lounge upgrade bag")}

    airports = [f"{m.word()} International" for _ in range(50)]
    pairs = [(record, member(record)) for record in map(member, m.people(120))]
    traps = [(record, record | {"name": m.name()}) for record in map(member, m.people(15))]
    kind = "Fields whose names hold 'pref' or 'title' are no names; strangers share them and a birthday"
    traps = [(a, b | {"birthPlace": m.town(a["birthPlace"])}) for a, b in traps]
    return Case(kind, pairs, traps)


CASES = {
    "deprecated-records": withdrawn,
    "withdrawn-lends-name": lent_names,
    "field-name": false_life_dates,
    "field-name-preferred": false_names,
}
