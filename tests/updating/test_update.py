import json
import random
import shutil
import subprocess
import sys

import polars as pl
import pytest
import rdflib

from linkavenger import MisfitError, Settings, SettingsError, SourceError, dedupe, link, refit, update
from linkavenger.publishing.results import current
from linkavenger.review.session import Review
from tests.review.conftest import a, b, client_of, linked, say
from tests.servers import MODELS
from tests.support import CONCERTS, LIBRARY, ROOT, diagonal, ends, people, records, turtle, words

ALL = people(140, 1)
OURS, THEIRS = ALL[:100], ALL[:80] + people(40, 2)


def export(folder, side, rows, more=""):
    """An empty row leaves its number unused."""
    file = folder / f"{side}.nt"
    (records(side, rows) + turtle(more)).serialize(file, "nt", encoding="utf-8")
    return file


@pytest.fixture
def run(tmp_path):
    link(export(tmp_path, "a", OURS), export(tmp_path, "b", THEIRS), output=tmp_path / "run")
    return tmp_path / "run"


def told(done):
    rows = done.changes.select("change", "source", "target", "why").rows()
    return {(change, *(int(iri.rsplit("/", 1)[1]) for iri in pair), why) for change, *pair, why in rows}


def test_the_same_data_changes_nothing(run, tmp_path):
    before = current(run).linkset.links
    (tmp_path / "a.nt").write_text("\n".join((tmp_path / "a.nt").read_text().splitlines()[::-1]) + "\n")
    done = update(run)
    assert (done.linkset.links, len(done.changes), done.misfits) == (before, 0, ())
    assert done.entities["source"] == {"new": 0, "changed": 0, "gone": 0}


def test_each_change_is_made_and_explained(run, tmp_path):
    ours, theirs = [*OURS, THEIRS[90]], [*THEIRS, ALL[85], ALL[3]]
    ours[1], ours[2], theirs[4] = {}, ALL[130], {}
    export(tmp_path, "a", ours)
    export(tmp_path, "b", theirs, "b:3 <http://purl.org/dc/terms/isReplacedBy> b:121 .")
    done = update(run)
    assert told(done) == {
        ("added", 100, 90, "the source record is new"),
        ("added", 85, 120, "the target record is new"),
        ("withdrawn", 2, 2, "the source record has changed"),
        ("end gone", 1, 1, "the source record is no longer there"),
        ("end gone", 4, 4, "the target record is no longer there"),
        ("moved", 3, 121, f"its source has replaced {b(3)}"),
    }
    assert linked(run) == diagonal(80) - {(k, k) for k in (1, 2, 3, 4)} | {(100, 90), (85, 120), (3, 121)}
    assert pl.read_csv(run / "changes.csv").equals(done.changes)


def test_a_new_rival_puts_a_link_in_doubt_and_its_going_restores_it(tmp_path):
    settings, run = Settings(cardinality="1:1"), tmp_path / "run"
    link(export(tmp_path, "a", OURS), export(tmp_path, "b", THEIRS), settings, output=run)
    for rows, change in ([*OURS, OURS[7]], "withdrawn"), (OURS, "added"):
        export(tmp_path, "a", rows)
        assert told(update(run)) == {(change, 7, 7, "a rival is new, has changed or is gone")}


@pytest.mark.parametrize("seed", range(3))
def test_a_link_stays_while_its_ends_and_their_rivals_do(tmp_path, seed):
    rng, run = random.Random(seed), tmp_path / "run"
    untidy = [row | rng.choice([{}, {"town": "Elsewhere"}, {"born": "1900"}]) for row in THEIRS + THEIRS[:10]]
    sides = {"a": list(OURS), "b": untidy}
    before = link(*(export(tmp_path, *side) for side in sides.items()), output=run)
    for _ in range(4):
        side = rng.choice("ab")
        places = rng.sample(range(len(sides[side])), 5)
        for place in places:
            sides[side][place] = rng.choice([{}, *rng.sample(ALL, 3)])
        export(tmp_path, side, sides[side])
        after = update(run).linkset
        own = {f"http://{side}.example/{place}" for place in places}
        pairs = [
            pair for state in (before, after) for pair in state.to_polars(None)["source", "target"].rows()
        ]
        near = own | {end for pair in pairs if own.intersection(pair) for end in pair}
        far = [{found for found in state.links if near.isdisjoint(found[:2])} for state in (before, after)]
        assert (far[0], len(far[0]) > 20) == (far[1], True)
        before = after


def test_a_change_to_a_node_that_describes_an_entity_is_a_change_to_it(tmp_path):
    def source(name):
        nested = " ".join(
            f'a:{k} a:at [ a:name "{name if k == 5 else word}" ] .' for k, word in enumerate(words(100, 4))
        )
        return export(tmp_path, "a", OURS, nested)

    link(source("Here"), export(tmp_path, "b", THEIRS), output=tmp_path / "run")
    assert update(tmp_path / "run", source("There")).entities["source"] == {"new": 0, "changed": 1, "gone": 0}


def test_changes_come_first_in_review_and_a_verdict_on_a_changed_record_is_kept(run, tmp_path):
    say(run, a(5), b(5), "accept")
    export(tmp_path, "a", [*OURS[:5], ALL[130], ALL[131], *OURS[7:], THEIRS[90]])
    update(run)
    assert linked(run) & {(5, 5), (6, 6)} == {(5, 5)}
    first = client_of(run).post("/cases", json={"show": "open"}).json["screens"][:3]
    assert [screen["key"] for screen in first] == [a(6), a(5), a(100)]
    assert "withdrew the link to" in first[0]["html"]
    assert "though the source record has changed since first said accept" in first[1]["html"]
    say(run, a(6), None, "reject")
    update(run)  # what nobody has looked at outlasts the next update
    assert Review(run, "first").snapshot().cases.filter("changed")["key"].to_list() == [a(5)]


def test_a_renamed_input_is_an_update_and_no_reason_to_delete(command, run, tmp_path, monkeypatch):
    export(tmp_path, "a", [*OURS, THEIRS[90]]).rename(tmp_path / "march.nt")
    refusal = command("link", "march.nt", "b.nt", "-o", run).stderr
    assert ("linkavenger update" in refusal, "delete" in refusal) == (True, False)
    assert "no longer at" in command("update", run).stderr
    result = command("update", run, "--source", "march.nt")
    assert (result.exit_code, "1 added: the source record is new" in result.stdout) == (0, True)
    monkeypatch.chdir(run)
    assert "No link has changed" in command("update", ".").stdout


def test_data_that_no_longer_fits_is_told_until_a_refit(command, run, tmp_path):
    export(tmp_path, "a", [row | {"trade": trade} for row, trade in zip(OURS, words(100, 3), strict=True)])
    export(tmp_path, "b", THEIRS[:20] + people(100, 3))
    for _ in range(2):
        result = command("update", run)
        assert (result.exit_code, "does not know: trade" in result.stderr) == (3, True)
        assert "80% of the source had a link, and now 20% have" in result.stderr
    assert [command("update", run, *flags).exit_code for flags in (["--refit"], [])] == [0, 0]
    assert linked(run) == diagonal(20)


def test_an_update_that_fails_leaves_the_last_state_whole(command, run, tmp_path):
    before = {file: file.read_bytes() for file in run.glob("*.*")}
    (tmp_path / "a.nt").write_text((tmp_path / "a.nt").read_text().replace("/name>", "/title>"))
    with pytest.raises(MisfitError, match=r"compares: name\. Nothing was changed"):
        update(run)
    assert command("update", run).exit_code == 3
    (tmp_path / "cut.nt").write_text((tmp_path / "a.nt").read_text()[:5000].rstrip(" .\n"))
    with pytest.raises(SourceError, match="cut short"):
        update(run, tmp_path / "cut.nt")
    assert {file: file.read_bytes() for file in run.glob("*.*")} == before
    assert ends(update(run, refit=True).linkset.links) == diagonal(80)


KILLED = """
import os, sys, linkavenger
left = int(sys.argv[2])
def hook(event, arguments):
    global left
    if event in ("open", "os.rename", "os.remove", "os.mkdir") and "/state/" in str(arguments[0]):
        left -= 1
        if not left:
            os.kill(os.getpid(), 9)
sys.addaudithook(hook)
linkavenger.update(sys.argv[1])
"""


def test_a_kill_at_any_point_leaves_the_old_state_or_the_new(run, tmp_path):
    say(run, a(5), b(5), "reject")
    old, log, seen = ends(current(run).linkset.links), (run / "verdicts.jsonl").read_bytes(), set()
    export(tmp_path, "a", [*OURS, THEIRS[90]])
    for start in range(1, 60, 12):
        point = start + random.Random(start).randrange(12)
        copy = shutil.copytree(run, tmp_path / f"copy{point}")
        assert subprocess.run([sys.executable, "-c", KILLED, copy, str(point)], check=False).returncode == -9
        found = ends(current(copy).linkset.links)
        assert (found - {(100, 90)}, linked(copy), (copy / "verdicts.jsonl").read_bytes()) == (
            old,
            found,
            log,
        )
        seen.add(len(found - old))
        assert ends(update(copy).linkset.links) == old | {(100, 90)}
    assert seen == {0, 1}


def test_duplicates_are_regrouped_only_around_what_changed(tmp_path):
    rows, run = [*ALL[:60], *ALL[:20], *ALL[10:20]], tmp_path / "run"
    before = dedupe(export(tmp_path, "a", rows), output=run)
    say(run, a(3), a(63), "reject")
    export(tmp_path, "a", [*rows[:61], ALL[100], *rows[62:], ALL[0], ALL[30]])
    done = update(run)
    assert {row[:3] for row in told(done)} == {
        ("withdrawn", 1, 61),
        ("added", 0, 90),
        ("added", 60, 90),
        ("added", 30, 91),
    }
    assert ends(set(before.links) - set(done.linkset.links)) == {(1, 61), (3, 63)}
    with pytest.raises(SettingsError, match="takes no target"):
        update(run, target=LIBRARY)


def test_links_spread_to_a_new_node_of_a_graph(tmp_path):
    names = words(200, 1)

    def graph(side, size):
        near = [
            [rdflib.URIRef(f"http://{side}.example/{(k * m + 1) % 190}") for m in (1, 7, 31)]
            for k in range(size)
        ]
        return export(
            tmp_path, side, [{"name": name, "near": own} for name, own in zip(names, near, strict=False)]
        )

    before = link(graph("a", 190), graph("b", 200), output=tmp_path / "run")
    after = update(tmp_path / "run", graph("a", 200)).linkset
    assert ends(after.links) - ends(before.links) == diagonal(200) - diagonal(190)


def test_a_table_is_updated_from_a_frame_and_can_be_refitted(tmp_path):
    frame = pl.DataFrame([*OURS, THEIRS[90]]).with_row_index("id", 1000)
    link(
        frame[:100],
        export(tmp_path, "b", THEIRS),
        Settings(source_base="http://a.example/"),
        output=tmp_path / "run",
    )
    with pytest.raises(SettingsError, match="give it with --source"):
        update(tmp_path / "run")
    assert update(tmp_path / "run", frame).linkset.to_table()["match_iri"][-1] == b(90)
    say(tmp_path / "run", a(1000), b(0), "accept")
    assert len(refit(tmp_path / "run").apply().links) == 81


def test_votes_on_unchanged_entities_are_kept(tmp_path, server):
    server.reply = lambda model, prompt, body: "[1]"
    settings, run = Settings(llm=[MODELS[0]], llm_url=server.url, llm_budget=1), tmp_path / "run"
    before = link(export(tmp_path, "a", OURS), export(tmp_path, "b", THEIRS), settings, output=run)
    assert update(run).linkset.links == before.links
    calls = len(server.calls)
    after = update(run, export(tmp_path, "a", [*OURS, THEIRS[90]])).linkset
    assert set(after.votes["entity"]) == {*before.votes["entity"], a(100)}
    assert (0 < len(server.calls) - calls < calls / 5, set(before.links) <= set(after.links)) == (True, True)


def test_a_run_of_the_first_release_says_what_it_needs(command, tmp_path):
    run = shutil.copytree(ROOT / "tests/runs/format-1", tmp_path / "old")
    assert f"linkavenger update {run} --refit" in command("update", run).stderr
    record, before = json.loads((run / "run.json").read_text()), current(run).linkset
    record["settings"] |= {"llm": [], "llm_url": []}  # its server is long gone
    (run / "run.json").write_text(json.dumps(record))
    done = update(run, CONCERTS, LIBRARY, refit=True)
    assert (len(done.linkset.verdicts), len(done.changes)) == (
        9,
        len(ends(before.links) ^ ends(done.linkset.links)),
    )
    assert len(update(run).changes) == 0
