import random

import pytest

from linkavenger import link
from tests.support import diagonal, ends, records, words
from tests.values.support import read


def points(table):
    return table.values.drop_nulls("low").select("low", "high").rows()


@pytest.mark.parametrize(
    "fields",
    [
        {"asWKT": ["POINT(-4.5 52.25)"]},
        {"asWKT": ["<http://www.opengis.net/def/crs/EPSG/0/4326> Point(52.25 -4.5)"]},
        {"http://www.georss.org/georss/point": ["52.25 -4.5"]},
        {"where": ["52.250, -4.500"]},
        {"where": ["geo:52.25,-4.5;u=30"]},
        {"where": ["52°15′N 4°30′W"]},
        {"latitude": ["52,25"], "longitude": ["-4,5"]},
        {"Breitengrad": ["52° 15' 0\" N"], "Längengrad": ["4° 30' W"]},
    ],
)
def test_a_point_in_any_spelling(fields):
    assert points(read(fields)) == [(52.25, -4.5)]


def test_what_is_no_sure_point_stays_text():
    assert points(read({"at": ["POINT(1e999 2)"], "lat": ["40° 25′ N"], "long": ["3° 42′ O"]})) == []


def test_o_is_west_beside_e():
    assert points(read({"lat": ["40°N", "41°N"], "long": ["3°O", "2°E"]})) == [(40, -3), (41, 2)]


def test_latitudes_beyond_the_poles_are_longitudes():
    found = read({"lat": ["151.2", "144.9"], "long": ["-33.9", "-37.8"]})
    assert points(found) == [(-33.9, 151.2), (-37.8, 144.9)]
    assert "read the other way round" in found.notes[0]


@pytest.mark.parametrize("way", [1, -1])
def test_a_side_that_is_swapped_throughout_is_turned_and_a_note_says_so(way):
    swapped = {"name": ["Ulm", "Aalen"], "asWKT": ["POINT(48.40 9.99)", "POINT(48.84 10.09)"]}
    right = {"name": ["Ulm", "Aalen"], "lat": ["48.41", "48.85"], "long": ["9.98", "10.08"]}
    ours, theirs = read(*(swapped, right)[::way])[::way]
    assert points(ours) == [(48.40, 9.99), (48.84, 10.09)]
    assert (len(ours.notes), theirs.notes) == (1, ())


def test_sides_in_different_regions_are_left_alone():
    a, b = read(
        {"name": ["Ulm"], "at": ["POINT(9.9 48.4)"]}, {"name": ["Garoowe"], "at": ["POINT(48.48 9.95)"]}
    )
    assert a.notes == b.notes == ()


def test_coordinates_find_a_place_under_another_name():
    draw = random.Random(1).uniform
    spots = [(draw(46, 47), draw(11, 12)) for _ in range(120)]
    names, others = words(120, "German"), words(120, "Italian")
    ours = [
        {"name": name, "lat": north, "long": east} for name, (north, east) in zip(names, spots, strict=True)
    ]
    theirs = [
        p | {"name": others[k] if k % 2 else p["name"], "lat": p["lat"] + 0.0004} for k, p in enumerate(ours)
    ]
    linkset = link(records("a", ours), records("b", theirs))
    assert ends(linkset.links) <= diagonal(120) <= ends(linkset.links) | ends(linkset.doubtful)
