"""The page in a real browser, against the real command."""

import json
import re
import subprocess
import sys
from contextlib import ExitStack

import pytest

from linkavenger import Settings, dedupe, link
from linkavenger.publishing.results import current
from tests.relations.support import relate
from tests.review.conftest import COMMON, HOSTILE, a, b, say
from tests.servers import free_port, wait_until
from tests.support import ends, people, records

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=20_000)


@pytest.fixture
def serve():
    """Starts the command, and gives its process."""

    def start(run, port=0, reviewer="first"):
        call = [
            sys.executable,
            "-m",
            "linkavenger",
            "review",
            run,
            "--port",
            str(port),
            "--reviewer",
            reviewer,
        ]
        process = stack.enter_context(subprocess.Popen(call, stdout=subprocess.PIPE, text=True))
        stack.callback(process.kill)
        process.address = process.stdout.readline().split()[-1]
        return process

    with ExitStack() as stack:
        yield start


@pytest.fixture
def tab(browser):
    """Opens a page, which must never load again nor have an error in its script."""

    def open_at(server, show="open", width=1280):
        page = stack.enter_context(browser.new_page(viewport={"width": width, "height": 800}))
        page.on("pageerror", faults.append)
        page.goto(f"{server.address}?show={show}")
        page.on("load", faults.append)
        expect(page.locator("#counts")).to_be_visible()
        return page

    faults = []
    with ExitStack() as stack:
        yield open_at
    assert not faults


@pytest.fixture
def ties(tmp_path):
    """Thirty entities, each tied between two: k between 2k and 2k + 1."""
    tied = people(30, 2)
    theirs = records("b", [*(row for row in tied for _ in "12"), *people(200, 1)])
    link(
        records("a", [*tied, *people(200, 1)]), theirs, Settings(cardinality="1:1"), output=tmp_path / "ties"
    )
    return tmp_path / "ties"


def shown(page):
    return page.locator("#case article").get_attribute("data-key")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def counted(page, verdicts):
    expect(page.locator("#counts")).to_contain_text(f" {verdicts} verdict")
    expect(page.locator("#saved")).not_to_contain_text("Saving")


def links(run, below=3):
    return {pair for pair in ends(current(run).linkset.links) if pair[0] < below}


def logged(run):
    return [json.loads(line) for line in (run / "verdicts.jsonl").read_text().splitlines()]


def test_decide_by_keyboard_and_undo(serve, tab, run):
    page = tab(serve(run))
    for keys, following in (["1"], 1), (["z"], 0), (["ArrowRight", "a"], 1), (["n"], 2), (["r"], 2):
        press(page, *keys)
        assert shown(page) == a(following)
    assert (HOSTILE in page.inner_text("thead"), page.locator("img").count()) == (True, 0)
    press(page, "a")
    counted(page, 4)
    expect(page.locator("#counts")).to_contain_text("62 links")
    expect(page.locator("#saved")).to_contain_text(f"Saved: {HOSTILE} is the same as")
    wait_until(lambda: f"<{a(2)}> " in "".join(file.read_text() for file in run.glob("links.nt")))
    assert links(run) == {(0, 1), (2, 5)}


def test_fast_keys_each_act_on_the_case_that_was_on_the_screen(serve, tab, ties):
    page, held = tab(serve(ties)), []
    page.route("**/verdict", lambda route: held.append(route), times=1)  # a slow server
    page.evaluate("""window.on = [];
        addEventListener("keydown", () => on.push(document.querySelector("article").dataset.key), true)""")
    page.keyboard.type(keys := "12n1u21n2211")
    expect(page.locator("#saved")).to_contain_text("Saving")
    held[0].continue_()
    counted(page, len(keys))
    on_screen = page.evaluate("on")
    assert [row["source"] for row in logged(ties)] == on_screen == list(dict.fromkeys(on_screen))
    numbers = [int(iri.rsplit("/", 1)[1]) for iri in on_screen]
    chosen = {(k, key) for k, key in zip(numbers, keys, strict=True) if key in "12"}
    assert links(ties, 30) == {(k, sorted([2 * k, 2 * k + 1], key=str)[int(key) - 1]) for k, key in chosen}


def test_filters_neither_repeat_nor_skip(serve, tab, ties):
    server = serve(ties)
    for show, keys, count in ("doubtful", "us1n", 30), ("linked", "n1s", 40):
        page, seen = tab(server, show), []
        expected = set(current(ties).linkset.by_entity.filter(outcome=show)["iri"])
        for k in range(count):
            seen.append(shown(page))
            press(page, keys[k % len(keys)])
        assert seen == sorted(set(seen), key=seen.index)
        expect(page.locator("#saved")).not_to_contain_text("Saving")
        if show == "doubtful":
            assert set(seen) == expected
            expect(page.locator("#case")).to_contain_text("Nothing else is in this list")
        else:
            assert set(seen) <= expected


def test_two_reviewers_never_overwrite_or_undo_each_other_unseen(serve, tab, run, relink):
    server = serve(run)
    first, twin, second = tab(server), tab(server), tab(serve(run, reviewer="second"))
    press(first, "1")
    expect(second.locator("thead")).to_contain_text("Accepted by first")
    counted(second, 1)
    press(second, "2")
    expect(second.locator("#problems")).to_contain_text(
        f"first has said that Georgia <{a(0)}> is the same as"
    )
    assert (links(run), twin.locator("#undo").is_disabled()) == ({(0, 0)}, True)
    second.get_by_role("button", name="Overrule").click()
    counted(second, 2)
    assert links(run) == {(0, 1)}

    press(twin, "s", "1")
    counted(twin, 3)
    relink(*people(5, 2))
    expect(first.locator("#counts")).to_contain_text("67 links")
    press(first, "z")  # its own verdict, though its twin's is later
    expect(first.locator("#saved")).to_contain_text("Undone: Georgia")
    assert links(run) == {(0, 1), (1, 2)}


def test_an_error_keeps_the_page_and_loses_no_verdict(serve, tab, run):
    server = serve(run, port := free_port())
    page = tab(server)
    server.kill()
    server.wait()
    press(page, "1", "2")
    expect(page.locator("#problems")).to_contain_text("not saved yet")
    assert shown(page) == a(2)
    serve(run, port)
    counted(page, 2)
    expect(page.locator("#problems")).to_be_empty()
    assert (links(run), len(logged(run))) == ({(0, 0), (1, 3)}, 2)


def test_another_match_is_picked_by_search_on_a_narrow_screen(serve, tab, axe, run):
    say(run, a(8), b(11), "accept")
    page = tab(serve(run), width=400)
    assert page.locator("th[data-column]:visible").count() == 1
    press(page, "o")
    page.keyboard.type(f"b.example {COMMON[5]['name']}")
    expect(page.locator("#results")).to_contain_text("1 found in the target")
    assert (axe(page), page.evaluate("document.documentElement.scrollWidth")) == ({}, 400)
    press(page, "Enter")
    expect(page.get_by_role("button", name="Compare")).to_be_focused()
    press(page, "Enter")
    expect(page.locator("th.marked")).to_contain_text(COMMON[5]["name"])
    press(page, "a")
    expect(page.locator("#problems")).to_contain_text(a(8))
    assert axe(page) == {}
    page.get_by_role("button", name="Overrule").press("Enter")
    counted(page, 2)
    assert links(run, 9) & {(0, 11), (8, 11)} == {(0, 11)}


def test_a_refit_is_shown_before_it_applies_and_can_be_undone(serve, tab, axe, run):
    page = tab(serve(run))
    assert axe(page) == {}
    press(page, "r")
    for button, says, after in (
        ("Learn from", "gain 1 and lose 0", {(0, 1)}),
        ("Undo the last", "lose 1", set()),
    ):
        before = links(run)
        page.get_by_role("button", name=button).click()
        expect(page.locator("dialog")).to_contain_text(says)
        press(page, "1")  # no key reaches the case behind it
        assert (axe(page), links(run)) == ({}, before)
        page.get_by_role("button", name="Apply").click()
        expect(page.locator("#counts")).to_contain_text(f"{60 + len(after)} links")
        assert links(run) == after


def test_like_cases_are_decided_at_once(serve, tab, axe, tmp_path):
    common, names = people(100, 1), [row["name"] for row in people(8, 2)]
    ours, theirs = (
        [{"name": n, "born": f"{year + k}-01-02"} for k, n in enumerate(names)] for year in (1801, 1803)
    )
    link(records("a", ours + common), records("b", theirs + common), output=tmp_path / "run")
    page = tab(serve(tmp_path / "run"), "alike", 400)
    expect(page.locator("h2")).to_have_text("8 like cases")
    assert (axe(page), page.evaluate("document.documentElement.scrollWidth")) == ({}, 400)
    page.get_by_role("checkbox", name=names[0]).uncheck()
    press(page, "a")
    counted(page, 7)
    assert {(row["source"], row["verdict"]) for row in logged(tmp_path / "run")} == {
        (a(k), "accept") for k in range(1, 8)
    }
    press(page, "z")
    counted(page, 0)
    assert not page.get_by_role("checkbox", name=names[0]).is_checked()


def test_duplicates_are_kept_split_and_merged_as_groups(serve, tab, axe, tmp_path):
    common, run = people(60, 1), tmp_path / "run"
    dedupe(records("a", [common[0]] * 3 + [common[1]] * 2 + [*common[2:], *common[2:20]]), output=run)
    page = tab(serve(run), "linked")

    def by_search(entity, button):
        page.fill("#search", f"<{a(entity)}>")
        page.locator(f"#results [data-do={button}][data-iri='{a(entity)}']").click()
        expect(page.locator("#results")).to_be_empty()

    by_search(0, "open")
    expect(page.locator("#case h2")).to_contain_text("a group of 3 records")
    assert axe(page) == {}
    page.check(f"[value='{a(0)}']")
    press(page, "x")
    counted(page, 2)
    assert links(run, 5) == {(1, 2), (3, 4)}
    by_search(3, "open")
    by_search(0, "compare")
    press(page, "1")
    counted(page, 3)
    assert links(run, 5) == {(1, 2), (3, 4), (0, 3), (0, 4)}
    by_search(1, "open")
    press(page, "k")
    expect(page.locator("#saved")).to_contain_text("Saved: ")
    assert {x.decided_by for x in current(run).linkset.links if x.source == a(1)} == {"reviewer"}
    assert min(x.probability for x in current(run).linkset.links) > 0.5


def test_a_group_that_has_changed_takes_no_verdict(serve, tab, tmp_path):
    common, run = people(60, 1), tmp_path / "run"
    dedupe(records("a", [*common, *common[:20]]), output=run)
    page = tab(serve(run), "linked")
    first = shown(page).split()[0]
    say(run, first, a(59), "accept", "second")
    before = current(run).linkset.links
    press(page, "k")
    expect(page.locator("#problems")).to_contain_text("merged or split since it was shown")
    assert current(run).linkset.links == before
    page.get_by_role("button", name="Show the case").click()
    expect(page.locator("#case h2")).to_contain_text("a group of 3 records")


def test_keys_that_outrun_the_server_are_counted_and_land_nowhere(serve, tab, ties):
    page, held = tab(serve(ties)), []
    page.route("**/cases", lambda route: held.append(route), times=1)
    page.keyboard.type("n" * 20)
    expect(page.locator("#problems")).to_contain_text("did nothing")
    # How many cases were at hand depends on what had arrived, but every key is either a verdict or counted.
    missed = int(re.search(r"did nothing: (\d+)", page.locator("#problems").inner_text())[1])
    held[0].continue_()
    counted(page, 20 - missed)
    assert len({row["source"] for row in logged(ties)}) == 20 - missed
    assert shown(page) not in [row["source"] for row in logged(ties)]


def test_an_audit_by_keyboard(serve, tab, axe, run):
    page = tab(serve(run), "audit")
    assert (axe(page), page.locator(".term").count()) == ({}, 0)
    press(page, *"aasrau")
    expect(page.locator("#audit")).to_contain_text(
        "0.600 (95% interval 0.147 to 0.995) on 5 random links of 60"
    )
    press(page, "p", "p", "u")
    expect(page.locator("#problems")).to_contain_text("A decision on it stands")


def test_relations_are_decided_by_keyboard(serve, tab, axe, tmp_path):
    relate(["Sungrazers < Comets"], ["Comets"], tmp_path / "run")
    page = tab(serve(tmp_path / "run"), "relations")
    assert axe(page) == {}
    press(page, "r")
    expect(page.locator("#saved")).to_have_text("Saved: rejected: Sungrazers is narrower than Comets")
    press(page, "z", "a")
    expect(page.locator("#saved")).to_contain_text("Saved: accepted")
    assert [found.probability for found in current(tmp_path / "run").linkset.relations] == [1]
