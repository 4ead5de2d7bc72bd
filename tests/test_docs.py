import re
import shlex
import shutil

import pytest
import rdflib

from linkavenger import Settings, ShapesError, link, publish
from linkavenger.lookup.presets import read_preset
from tests.support import CONCERTS, LIBRARY, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NEEDS_MORE = (
    r"--llm|--embedder|--lookup|--base-model|--cluster|--prepared|https://\S*sparql|review run( --audit)?$"
)


def examples(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.DOTALL | re.MULTILINE)
    return [block for page in PAGES for block in pattern.findall(page.read_text(encoding="utf-8"))]


@pytest.fixture(autouse=True)
def _beside_the_samples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "samples", tmp_path / "samples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("code", examples("python"), ids=lambda code: str(len(code)))
def test_python_examples_link(code):
    names = {}
    exec(code, names)
    assert names["linkset"].links


def test_commands_on_the_samples_succeed(command):
    lines = [
        line
        for block in examples("sh")
        for line in block.replace("\\\n", "").splitlines()
        if line.startswith("linkavenger ") and not re.search(NEEDS_MORE, line)
    ]
    assert command("link", "samples/concerts.ttl", "samples/library.ttl", "-o", "run").exit_code == 0
    for line in lines:
        assert command(*shlex.split(line, comments=True)[1:]).exit_code == 0, line


def test_every_setting_is_described():
    page = (ROOT / "docs/settings.md").read_text(encoding="utf-8")
    assert [name for name in Settings.model_fields if f"`{name}`" not in page] == []


def test_links_between_pages_lead_somewhere():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), (page, file)
            if anchor:
                headings = re.findall("(?m)^#+ (.*)", target.read_text(encoding="utf-8").lower())
                assert anchor in [heading.replace(" ", "-") for heading in headings], (page, anchor)


def test_the_readme_shows_real_output(command):
    result = command("link", CONCERTS, LIBRARY, "-o", "run", "--source-class", "schema:Person")
    assert result.stdout in examples("text")


def test_the_worked_pair_is_real_output(command):
    command("link", CONCERTS, LIBRARY, "-o", "run", "--source-class", "schema:Person")
    pair = "https://concerts.example/composer/c2739", "https://library.example/authority/n7946"
    [worked] = [block for block in examples("text") if "Against a stranger" in block]
    assert command("explain", "run", *pair).stdout.endswith(worked)


def test_settings_examples_are_valid(tmp_path):
    for text in examples("toml"):
        (tmp_path / "link.toml").write_text(text)
        if text.startswith("extends"):
            assert read_preset(Settings(lookup="link.toml")).describe
        else:
            assert link(CONCERTS, LIBRARY, Settings.from_toml("link.toml")).links


def test_queries_find_provenance(tmp_path):
    link(CONCERTS, LIBRARY, output="run")
    graph = rdflib.Graph().parse(tmp_path / "run" / "provenance.ttl")
    assert all(len(graph.query(query)) for query in examples("sparql") if "FROM" not in query)


def test_the_example_shapes_select_every_link_and_pass(tmp_path):
    links = len(link(CONCERTS, LIBRARY, output="run").links)
    done = publish("run", "site", license="https://licence.example/", shapes="samples/shapes.ttl")
    assert re.search(rf"{links} +0 +0 .*SameBirthYear", done.validation)


def test_shapes_in_the_other_spelling_of_schema_org_are_refused(tmp_path):
    link(CONCERTS, LIBRARY, output="run")
    (tmp_path / "s.ttl").write_text(
        (ROOT / "samples/shapes.ttl").read_text().replace("https://schema", "http://schema")
    )
    with pytest.raises(ShapesError, match="the sources use https"):
        publish("run", "site", license="https://licence.example/", shapes="s.ttl")
