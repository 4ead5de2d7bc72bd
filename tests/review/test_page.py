import json
import subprocess
import sys
from contextlib import contextmanager

import pytest
import rdflib

from linkavenger import link
from linkavenger.publishing.results import current
from linkavenger.review.desk import Desk
from linkavenger.review.server import application
from tests.relations.support import relate
from tests.review.conftest import HOSTILE, a, b, linked
from tests.servers import free_port, wait_until
from tests.support import ends, people, records


@contextmanager
def reviewing(run, port):
    call = [sys.executable, "-m", "linkavenger", "review", run, "--port", str(port), "--reviewer", "first"]
    with subprocess.Popen(call, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.kill()


def press(page, *keys):
    for key in keys[:-1]:
        page.keyboard.press(key)
    with page.expect_navigation():
        page.keyboard.press(keys[-1])
    return page.locator("#case").get_attribute("data-iri") if page.locator("#case").count() else None


def test_relations_are_decided_by_keyboard(browser, tmp_path):
    relate(["Sungrazers < Comets"], ["Comets"], tmp_path / "run")
    page = browser.new_page()
    with reviewing(tmp_path / "run", free_port()) as address:
        page.goto(address)
        page.get_by_role("link", name="Relations").click()
        page.wait_for_load_state()
        press(page, "r")
        assert "rejected: Sungrazers is narrower than Comets" in page.inner_text("#saved")
        press(page, "z")
        press(page, "a")
    assert [found.probability for found in current(tmp_path / "run").linkset.relations] == [1]


def test_decide_by_keyboard_undo_kill_and_restart(browser, run):
    port, page = free_port(), browser.new_page()
    with reviewing(run, port) as address:
        page.goto(address)
        assert press(page, "1") == a(1)
        assert press(page, "z") == a(0)
        assert press(page, "ArrowRight", "a") == a(1)
        assert press(page, "n") == a(2)
        assert (HOSTILE in page.inner_text("thead"), page.locator("img").count()) == (True, 0)
        assert press(page, "r") == a(2)  # its other candidate still waits
        press(page, "a")
        assert "is the same as" in page.inner_text("#saved")
    with reviewing(run, port):
        assert {pair for pair in linked(run) if pair[0] < 3} == {(0, 1), (2, 5)}
        assert press(page, "z") == a(2)  # the open tab still works
        assert press(page, "/", *"Guinea", "Enter") == a(1)
        assert page.inner_text("thead").count("rejected") >= 2
        page.keyboard.press("o")
        page.keyboard.type(b(30))
        press(page, "Enter")
        wait_until(lambda: (run / "run.json").exists() and f"<{a(1)}>" in _text(run / "links.nt"))
    assert {json.loads(line)["reviewer"] for line in (run / "verdicts.jsonl").read_text().splitlines()} == {
        "first"
    }


def _text(file):
    try:
        return file.read_text()
    except FileNotFoundError:  # between the old results and the new
        return ""


def test_two_tabs_and_a_rerun_lose_nothing(browser, run, relink):
    first, second = browser.new_page(), browser.new_page()
    with reviewing(run, free_port()) as address:
        first.goto(address)
        second.goto(address)
        assert press(second, "s") == a(1)
        relink(*people(5, 2))
        press(first, "2")
        press(second, "1")
        assert press(first, "z") == a(0)  # its own verdict, though the other tab's is later
        press(first, "1")
    assert {(0, 0), (1, 2), (63, 66)} <= ends(current(run).linkset.links)


def test_an_audit_by_keyboard(browser, run):
    page = browser.new_page()
    with reviewing(run, free_port()) as address:
        page.goto(address + "?show=audit")
        assert len({press(page, key) for key in "aarau"}) == 5
        assert "0.600 (95% interval 0.147 to 0.995) on 5" in page.inner_text("#audit")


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
    client = application(Desk(run, "first")).test_client()
    replies = (
        client.get("/", headers=headers),
        client.post("/verdict", headers=headers, data={"source": a(0), "accept": b(0)}),
    )
    assert {reply.status_code for reply in replies} <= {400, 403}
    assert not (run / "verdicts.jsonl").exists()


def test_only_web_addresses_become_links_and_text_stays_text(tmp_path):
    row = {"name": HOSTILE, "see": rdflib.URIRef("javascript:alert(1)")}
    linkset = link(records("a", [row]), records("b", [row]), output=tmp_path)
    page = application(Desk(tmp_path, "first")).test_client().get("/?show=linked").text
    for text in (page, (tmp_path / "report.html").read_text(), linkset._repr_html_()):
        assert ("&lt;img src=x" in text, "<img" in text, 'href="javascript' in text) == (True, False, False)
    assert f'href="{a(0)}"' in page


def test_the_report_needs_no_network_and_shows_skipped_input(browser, run, tmp_path):
    (tmp_path / "a.nt").write_text("broken line\n" + (tmp_path / "a.nt").read_text())
    link(tmp_path / "a.nt", tmp_path / "b.nt", output=run)
    page, requests = browser.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((run / "report.html").as_uri())
    assert (len(requests), page.locator("svg").count()) == (1, 2)
    assert "a.nt, line 1" in page.inner_text("body")
