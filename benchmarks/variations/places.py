"""Places whose coordinates help or mislead. A point is (latitude, longitude)."""

from maker import Case, iri, same, tagged, typed


def within(m, south, north, west, east):
    return m.uniform(south, north), m.uniform(west, east)


def near(m, point, degrees=0.002):
    return tuple(value + m.uniform(-degrees, degrees) for value in point)


def wgs(point):
    return {"wgs:lat": f"{point[0]:.5f}", "wgs:long": f"{point[1]:.5f}"}


def wkt(point):
    return {"geo:asWKT": typed(f"POINT({point[1]:.5f} {point[0]:.5f})", "geo:wktLiteral")}


def swapped(m):
    def pair(name, west):
        point = within(m, -31, -21, west, west + 12)
        return {"name": name} | wkt(point), {"name": name} | wgs(near(m, point)[::-1])

    names = [f"{m.word()} {m.pick('Creek Downs Springs Hill Bore')}" for _ in range(112)]
    pairs = [pair(name, 118) for name in names[:50] + names[85:100]] + [pair(n, 137) for n in names[35:85]]
    traps = [(pair(name, 118)[0], pair(name, 137)[1]) for name in names[100:]]
    kind = "The target has latitude and longitude swapped throughout; Australian namesakes far apart"
    return Case(kind, pairs, traps, least_linked=0.9)


def zero_position(m):
    def pair():
        farm, point = {"name": m.word(), "district": m.town()}, within(m, 58, 63, 6, 12)
        return farm | wgs(point), farm | wgs(near(m, point))

    zero = {"wgs:lat": "0.0", "wgs:long": "0.0"}
    pairs = [pair() for _ in range(130)] + [(a, b | zero) for a, b in [pair() for _ in range(30)]]
    unplaced = [pair()[0] | zero for _ in range(15)]
    traps = [(farm, farm | {"district": m.town(farm["district"])}) for farm in unplaced]
    return Case("The position 0/0 is no conflict, and does not join namesakes of two districts", pairs, traps)


def renamed_peaks(m):
    def pair(translated):
        point, stem = within(m, 45.8, 47.4, 12, 16), m.word()
        names = f"{stem}kogel", f"{m.word()} vrh" if translated else f"{stem}kogel"
        height = {"elevation": typed(m.randint(900, 2900), "xsd:integer")}
        return (
            {"name": tagged(names[0], "de")} | height | wgs(point),
            {"name": tagged(names[1], "sl" if translated else "de")} | height | wkt(near(m, point, 0.0001)),
        )

    alone = [pair(False)[0] for _ in range(25)], [pair(True)[1] for _ in range(25)]
    kind = "Peaks with unrelated names in two languages, ten metres apart and of equal height"
    return Case(kind, [pair(k < 50) for k in range(150)], (), *alone, least_linked=0.85)


def town_or_reservoir(m):
    def place():
        name, point = m.word(), within(m, 37.5, 43, -7, -1)
        town = {"name": name, "rdf:type": iri("http://source.example/terms/Municipio")} | wgs(point)
        kinds = ("Localidad", name, 0.002), ("Embalse", f"Embalse de {name}", 0.008)
        return town, *(
            {"name": label, "rdf:type": iri(f"http://target.example/terms/{kind}")} | wkt(near(m, point, off))
            for kind, label, off in kinds
        )

    places = [place() for _ in range(112)]
    traps = [(town, lake) for town, _, lake in places[100:]]
    kind = "Reservoirs named after towns, in a class of their own; for twelve the town itself is missing"
    return Case(kind, [p[:2] for p in places[:100]], traps, (), [p[2] for p in places[:20]], least_linked=0.9)


def shared_buildings(m):
    def tenants(n):
        shared = {"address": f"Via {m.word()} {m.randint(1, 90)}"} | wgs(within(m, 45.4, 45.55, 9.1, 9.3))
        trades = m.sample(["Farmacia", "Libreria", "Ottica", "Pasticceria", "Trattoria", "Sartoria"], n)
        return [{"name": f"{trade} {m.word()}"} | shared for trade in trades]

    pairs = same(shop for n in [1] * 90 + [2, 3] * 8 for shop in tenants(n))
    return Case("Different shops in one building share a position", pairs, [tenants(2) for _ in range(15)])


CASES = {
    "swapped-coordinates": swapped,
    "placeholder-position": zero_position,
    "coordinates-find-candidates": renamed_peaks,
    "town-or-station": town_or_reservoir,
    "counter-shared-buildings": shared_buildings,
}
