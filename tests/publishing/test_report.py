import json
import math
import re
import shlex
from dataclasses import replace

import polars as pl
import pytest

from linkavenger import Settings, dedupe, import_verdicts, link
from linkavenger.matching.model_file import ModelFile
from linkavenger.publishing.report import write_report
from linkavenger.publishing.report_advice import next_steps
from linkavenger.publishing.report_figures import FloorTrade, field_worth
from linkavenger.publishing.results import current
from linkavenger.resolution.audit import Sample
from linkavenger.resolution.fit import fit
from tests.support import CONCERTS, LIBRARY, PREFIXES, people, records, words

WIDE, NARROW, PAPER = (1280, 720), (400, 800), (688, 1000)  # the last is A4 within the margins
LONG = "1. " + "源氏物語絵巻は平安時代末期に制作された現存最古の絵巻物である" * 9 + "終"
HOSTILE = "<img src=x onerror=alert(1)>"
# The text that is broken within a short word, or that reaches beyond its cell or the page.
SQUEEZED = r"""() => {
  const found = [], texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
  for (let text; text = texts.nextNode(); ) {
    const holder = text.parentElement, cell = holder.closest("td, th, main");
    if (holder.closest("svg") || holder.closest("thead")?.clientWidth <= 1) continue;
    for (const word of text.data.matchAll(/\S+/g)) {
      const range = new Range();
      range.setStart(text, word.index);
      range.setEnd(text, word.index + word[0].length);
      const broken = /^[\w,.%]{2,12}$/.test(word[0]) && range.getClientRects().length > 1;
      const beyond = range.getBoundingClientRect().right > cell.getBoundingClientRect().right + 1;
      if (broken || beyond) found.push(word[0]);
    }
  }
  return found;
}"""


@pytest.fixture(scope="module")
def show(browser):
    """Open a run's report."""
    page = browser.new_page()

    def opened(folder, size=WIDE, media="screen"):
        page.set_viewport_size({"width": size[0], "height": size[1]})
        page.emulate_media(media=media)
        page.goto((folder / "report.html").absolute().as_uri())
        return page

    return opened


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report") / "run"
    return folder, link(CONCERTS, LIBRARY, Settings(source_class="schema:Person"), output=folder)


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """Long values and addresses, markup, placeholders, a bad line and a tie."""
    folder, rows = tmp_path_factory.mktemp("awkward"), [*people(3, 1), {"name": LONG}, {"name": HOSTILE}]
    ours = records("a", [*rows, "Congo", *({"name": name, "town": "Unidentified"} for name in words(3, 2))])
    (folder / "a.nt").write_text("broken line\n" + ours.serialize(format="nt"), "utf-8")
    link(folder / "a.nt", records("b" * 60, [*rows, "Congo", "Congo"]), output=folder / "run")
    return folder / "run"


def say(folder, pairs, verdict, via="page", of=None):
    with (folder / "verdicts.jsonl").open("a") as log:
        for source, target in pairs:
            said = {"source": source, "target": target, "verdict": verdict, "via": via, "of": of}
            print(json.dumps(said | {"reviewer": "tester", "time": "2026-01-01T00:00:00+00:00"}), file=log)
    return current(folder).linkset


def suggested(page):
    return page.inner_text("#next .command")


@pytest.mark.parametrize("size", [WIDE, NARROW])
def test_the_first_screen_has_the_result_the_trust_and_a_command(show, samples, size):
    folder, linkset = samples
    page = show(folder, size)
    box = page.locator(".summary").bounding_box()
    assert box["y"] + box["height"] < size[1]
    assert f"{len(linkset.links)} links" in page.inner_text("#linked")
    assert f"has {linkset.target_entities}. " in page.inner_text("#linked") + " "
    assert "precision, or share of links that are right" in page.inner_text("#trust")
    assert suggested(page).startswith("linkavenger review run")
    assert str(folder.parent) not in page.content()
    assert str(CONCERTS.parent) not in page.content()


def test_the_commands_lead_from_review_through_an_audit_to_publishing(show, command, tmp_path):
    folder, rows = tmp_path / "my run", people(12, 1)
    linkset = link(records("a", [*rows, "Congo"]), records("b", [*rows, "Congo", "Congo"]), output=folder)
    assert suggested(show(folder)) == "linkavenger review 'my run'"

    linkset = say(folder, [pair[:2] for pair in linkset.doubtful], "unsure")
    assert linkset.doubtful
    assert suggested(show(folder)) == "linkavenger review 'my run' --audit"

    sample = Sample.of(linkset.named(linkset.table.filter(outcome="linked")))
    say(folder, sample.links[:7, :2].rows(), "accept", "audit", sample.fingerprint)
    audit = say(folder, sample.links[7:8, :2].rows(), "reject", "audit", sample.fingerprint).audit
    page = show(folder)
    assert "7 of 8 checked links were right" in page.inner_text("#trust")
    assert f"between {audit.low:.1%} and {audit.high:.1%}" in page.inner_text("#trust")
    assert command(*shlex.split(suggested(page))[1:]).exit_code == 0
    assert (tmp_path / "site/links.ttl").exists()


def test_the_command_to_publish_confirms_an_inferred_cardinality(command, tmp_path):
    rows = people(40, 1)
    assert link(records("a", rows), records("b", rows * 2), output="run").cardinality == "1:n"
    stored = current(tmp_path / "run")
    assert command(*next_steps(stored.record, stored.linkset, "run")[-1].command.split()[1:]).exit_code == 0


def test_a_pilot_asks_for_the_whole_run(show, tmp_path):
    link(CONCERTS, LIBRARY, Settings(limit=20), output=tmp_path)
    assert "without --limit" in show(tmp_path).inner_text("#next")


def test_failed_calls_ask_for_the_run_again(show, ask, server, tmp_path):
    server.reply = lambda *_: (400, "no")
    ask("--llm", "a", ours=["Saint Peter Part II"], theirs=["Saint Peter Part III"], status=1)
    page = show(tmp_path / "run")
    assert "Calls failed" in page.inner_text("#trust")
    assert suggested(page) == "linkavenger link … -o run"


@pytest.mark.parametrize(
    ("ours", "theirs", "settings", "reason", "advice"),
    [
        (["Congo"], None, {}, "no entities", "two entities"),
        (["Congo"], ["Pqrxyz"], {}, "No two entities look alike", "--embedder"),
        (["Congo"], ["Congo", "Congo"], {}, "compete for one match", "--cardinality"),
        (["Congo"], ["Congo"], {"min_probability": 0.99999}, "under the floor", "--min-probability"),
        (["Congo"], ["Congo"], {"min_probability": 0.5, "precision": 0.99999}, "as was asked", "--precision"),
        (["Rocky Mountain Part II"], ["Rocky Mountain Part III"], {}, "No pair is likely", "--ignore"),
        ([{"x": "Congo river basin"}], [{"y": "Tango with old Congress"}], {}, "No fields", "--align"),
    ],
)
def test_a_run_with_no_links_says_why(show, tmp_path, ours, theirs, settings, reason, advice):
    sides = [records(side, rows) for side, rows in (("a", ours), ("b", theirs)) if rows]
    assert not (link if theirs else dedupe)(*sides, Settings(**settings), output=tmp_path).links
    page = show(tmp_path, NARROW)
    assert "Nothing was linked" in page.inner_text("#linked")
    assert reason in page.inner_text("#trust")
    assert advice in page.inner_text("#trust")
    assert "publish" not in page.inner_text("main")


def test_a_run_whose_voters_chose_nothing_says_so(show, ask, tmp_path):
    assert ask("--llm", "a", "--voting", "majority") == []
    assert "--voting evidence" in show(tmp_path / "run").inner_text("#trust")


def test_a_run_whose_links_were_all_rejected_says_so(show, tmp_path):
    links = link(records("a", ["Congo"]), records("b", ["Congo"]), output=tmp_path / "run").links
    (tmp_path / "no.csv").write_text(f"source,target,verdict\n{links[0].source},{links[0].target},reject\n")
    import_verdicts(tmp_path / "run", tmp_path / "no.csv")
    assert "was rejected" in show(tmp_path / "run").inner_text("#trust")


def test_a_conflict_is_drawn_at_the_weight_that_the_model_gives_it(show, samples, command):
    folder, linkset = samples
    pair = "https://concerts.example/composer/c2739", "https://library.example/authority/n7946"
    third_sum = command("explain", folder, *pair).stdout.partition("Against a contradiction")[2]
    weight = float(re.search(r"(\S+)  schema:deathDate", third_sum)[1])
    worth = {w.short_name: w for w in field_worth(linkset, ModelFile.read(folder / "model.json"))}
    assert math.log(worth["schema:deathDate"].grave) == pytest.approx(-weight, abs=0.01)
    assert worth["schema:name"].agreement > worth["schema:birthPlace"].agreement > 1

    bars = show(folder).locator("#fields .for .bar").all()
    widths = [bar.bounding_box()["width"] for bar in bars]
    assert widths == sorted(widths, reverse=True)
    assert widths[0] > widths[-1] > 0


def fitted(linkset, table, rules):
    return replace(linkset, table=fit(table, linkset.verdicts, rules), rules=rules).under(linkset.verdicts)


def test_the_links_at_another_floor_are_those_of_a_run_with_it(samples):
    linkset = samples[1]
    odds = pl.int_range(pl.len()) % 47 / 100 + 0.525  # the samples leave too little in doubt
    table = linkset.table.with_columns(model_probability=pl.col("model_probability") * odds)

    def at(floor):
        rules = replace(linkset.rules, min_probability=floor, precision=0.8)
        return fitted(linkset, table, rules)

    levels = FloorTrade.of(at(0.85)).listed
    assert len({level.links for level in levels}) == len(levels)
    for level in levels:
        links = at(level.floor).links
        assert (level.links, level.wrong) == (
            len(links),
            pytest.approx(sum(1 - x.probability for x in links)),
        )


def test_a_saved_models_fields_keep_their_weights_where_the_data_lacks_one(tmp_path):
    rows = people(30, 1)
    first = link(records("a", rows), records("b", rows), output=tmp_path)
    model, lost = ModelFile.read(tmp_path / "model.json"), first.aligned[0].name.split()[0]
    rows = [{field: value for field, value in row.items() if field != lost} for row in rows]
    again = link(records("a", rows), records("b", rows), Settings(model=tmp_path / "model.json"))
    before, after = ({w.name: w.slight for w in field_worth(run, model)} for run in (first, again))
    assert after == {name: slight for name, slight in before.items() if not name.startswith(lost)}


def test_a_run_without_a_model_has_a_report(show, samples, tmp_path):
    write_report(tmp_path / "report.html", current(samples[0]).record, samples[1], None)
    assert "not recorded" in show(tmp_path).inner_text("#fields")


def test_a_language_model_is_named_without_its_folder(samples, tmp_path):
    record, name = current(samples[0]).record, f"hf:{tmp_path}/tuned"
    record["settings"]["llm"] = [name]
    linkset = replace(samples[1], notes=(f"Calls to {name} that got no answer: 1.",))
    write_report(tmp_path / "report.html", record, linkset, None)
    assert "Calls to tuned that" in (tmp_path / "report.html").read_text("utf-8")


def test_duplicates_that_were_never_compared_have_their_groups_probability(show, tmp_path):
    rows = people(30, 1)
    linkset = dedupe(records("a", rows + rows[:1] * 3 + rows[1:2]), output=tmp_path)
    assert "2 groups of duplicates" in show(tmp_path).inner_text("#linked")

    lost = linkset.table.filter(outcome="linked").head(1).select("source_id", "target_id")
    rules = replace(linkset.rules, min_probability=0.6, precision=0.5)
    thinned = fitted(linkset, linkset.table.join(lost, on=lost.columns, how="anti"), rules)
    write_report(tmp_path / "report.html", current(tmp_path).record, thinned, None)
    row = show(tmp_path).locator("tr", has_text="not compared").first
    assert float(row.locator(".number").inner_text()) >= 0.6


@pytest.mark.parametrize(("size", "media"), [(WIDE, "screen"), (NARROW, "screen"), (PAPER, "print")])
def test_no_table_collapses_and_long_values_are_whole(show, awkward, size, media):
    page = show(awkward, size, media)
    assert page.evaluate(SQUEEZED) == []
    assert page.evaluate("document.documentElement.scrollWidth") == size[0]
    assert page.locator("td", has_text=LONG).first.bounding_box()["width"] > 180


def test_bars_keep_their_colour_on_paper(show, awkward):
    bar = show(awkward, PAPER, "print").locator(".bar").first
    assert bar.evaluate("bar => getComputedStyle(bar).printColorAdjust") == "exact"


@pytest.mark.parametrize("size", [WIDE, NARROW])
def test_it_is_accessible(show, awkward, axe, size):
    assert axe(show(awkward, size)) == {}


def test_it_needs_no_network_or_script_and_text_stays_text(show, awkward):
    page = show(awkward)
    assert page.evaluate("performance.getEntriesByType('resource').length") == 0
    assert page.locator("script, img, link").count() == 0
    assert HOSTILE in page.inner_text("main")
    assert "Unidentified" in page.inner_text(".aside")
    assert "a.nt, line 1" in page.inner_text("main")


def test_its_size_does_not_grow_with_the_run(tmp_path):
    sizes = []
    for count in 30, 1000:
        rows = people(count, 1)
        link(records("a", rows), records("b", rows), output=tmp_path / str(count))
        sizes.append((tmp_path / str(count) / "report.html").stat().st_size)
    assert sizes[1] < 1.1 * sizes[0] < 40_000


@pytest.mark.parametrize("settings", [{}, {"source_class": "x:Place", "ignore": "x:note"}])
def test_statements_are_counted_as_the_file_has_them(show, tmp_path, settings):
    text = (
        PREFIXES
        + """
        a:0 a x:Place ; x:name "Congo", "Congo", "Congo"@fr ; x:note "wet" ; x:in x:Region .
        x:Region rdfs:subClassOf x:Place . a:1 a x:Person ; x:name "Ada" .
        x:graph { a:0 x:name "Congo" . }
    """
    )
    (tmp_path / "a.trig").write_text(text)
    link(tmp_path / "a.trig", records("b", ["Congo"]), Settings(**settings), output=tmp_path / "run")
    assert "8 statements" in show(tmp_path / "run").inner_text("main")
    assert current(tmp_path / "run").record["inputs"]["target"]["statements"] == 1
