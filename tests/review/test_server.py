import re

import pytest
import rdflib

from linkavenger import Settings, link
from tests.relations.support import iri, relate
from tests.review.conftest import COMMON, HOSTILE, a, b, client_of, linked, say
from tests.support import people, records


def text(html):
    return " ".join(re.sub("<[^>]*>", " ", html).split())


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
        {"Referer": "http://localhost.other.example/"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_other_sites_and_host_names_are_refused(run, headers):
    client = client_of(run)
    replies = (
        client.get("/", headers=headers),
        client.post("/verdict", headers=headers, json={"said": [[a(0), b(0), "accept", None]]}),
    )
    assert {reply.status_code for reply in replies} <= {400, 403}
    assert not (run / "verdicts.jsonl").exists()


def test_only_web_addresses_become_links_and_text_stays_text(tmp_path):
    row = {"name": HOSTILE, "see": rdflib.URIRef("javascript:alert(1)")}
    linkset = link(records("a", [row]), records("b", [row]), output=tmp_path)
    client = client_of(tmp_path)
    page, found = (
        client.post("/case", json={"key": a(0)}).json["html"],
        client.get("/search?for=img").json["html"],
    )
    for html in (page, found, (tmp_path / "report.html").read_text(), linkset._repr_html_()):
        assert ("&lt;img src=x" in html, "<img" in html, 'href="javascript' in html) == (True, False, False)
    assert f'href="{a(0)}"' in page


def test_search_covers_both_sides_and_every_field_and_forgives_accents(run):
    client = client_of(run)

    def found(query):
        return set(
            re.findall('data-iri="(.*?)"', client.get("/search", query_string={"for": query}).json["html"])
        )

    assert found("congo, IMG") == {a(2), b(4), b(5)}
    assert found(COMMON[0]["town"]) >= {a(3), b(6)}
    assert found(f"<{b(41)}>") == {b(41), a(38)}  # and the entity that it is linked to


def test_a_verdict_that_is_sent_again_is_saved_once(run):
    client, action = client_of(run), {"said": [[a(0), b(0), "accept", None]], "again": True}
    times = {client.post("/verdict", json=action).json["time"] for _ in range(2)}
    assert len(times) == len((run / "verdicts.jsonl").read_text().splitlines()) == 1


def test_another_reviewers_verdict_cannot_be_undone(run):
    time, client = say(run, a(0), b(0), "accept", "second"), client_of(run)
    client.post(f"/undo/{time}")
    client.get("/report")
    assert (0, 0) in linked(run)


def test_a_case_shows_its_terms_and_its_distance_under_its_name(tmp_path):
    def places(shift):
        return [
            {
                "placename": row["name"],
                "note": f"{row['name']} {row['town']} note {k} " * 4,
                "at": f"POINT({k} {10 + shift})",
            }
            for k, row in enumerate(people(40, 1))
        ]

    link(records("a", places(0)), records("b", places(0.01)), output=tmp_path)
    html = client_of(tmp_path).post("/case", json={"key": a(3)}).json["html"]
    assert text(re.search("<h2.*</h2>", html)[0]) == places(0)[3]["placename"]
    assert "1.1 km away" in text(html)
    assert re.search(r"POINT\(3 10.01\) \+\d+\.\d vs strangers", text(html))


def test_the_report_is_current_and_shows_skipped_input(run, tmp_path):
    (tmp_path / "a.nt").write_text("broken line\n" + (tmp_path / "a.nt").read_text())
    link(tmp_path / "a.nt", tmp_path / "b.nt", Settings(cardinality="1:1"), output=run)
    client = client_of(run)
    say(run, a(0), b(0), "accept")
    report = text(client.get("/report").text)
    assert ("a.nt, line 1" in report, "61 links" in report) == (True, True)


def test_a_concept_shows_its_parents(tmp_path):
    relate(["Sungrazers < Comets"], ["Sungrazers < Small bodies"], tmp_path)
    shown = text(client_of(tmp_path).post("/case", json={"key": iri("a", "Sungrazers")}).json["html"])
    assert ("Sungrazers under Comets" in shown, "Sungrazers under Small bodies" in shown) == (True, True)
