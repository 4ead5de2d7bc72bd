import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest

from linkavenger import Settings
from linkavenger.cli.link import link
from tests.support import CONCERTS, LIBRARY, REFERENCE


def test_link_then_evaluate(command):
    result = command("link", CONCERTS, LIBRARY, "-o", "run", "--source-class", "schema:Person")
    assert (result.exit_code, result.stderr) == (0, "")
    for part in (
        "79 source and 82 target entities",
        "doubtful",
        "schema:name ~ skos:prefLabel",
        "run/links.nt",
    ):
        assert part in result.stdout
    assert json.loads(command("evaluate", "run", REFERENCE, "--json").stdout)["strict"]["precision"] == 1


def test_flags_override_the_config_file(command):
    Path("link.toml").write_text('source_class = "schema:Place"\nignore = ["lib:died"]')
    command(
        "link", CONCERTS, LIBRARY, "-o", "run", "--config", "link.toml", "--source-class", "schema:Person"
    )
    settings = json.loads(Path("run/run.json").read_text())["settings"]
    assert (settings["source_class"], settings["ignore"]) == (["schema:Person"], ["lib:died"])
    assert "died" not in Path("run/provenance.ttl").read_text().replace("lib:died", "", 1)


def test_every_setting_has_a_flag():
    assert set(Settings.model_fields) <= {parameter.name for parameter in link.params}


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (["missing.ttl", LIBRARY], 1, "missing.ttl: No such file"),
        (["comment.ttl", LIBRARY], 1, "no RDF statements"),
        ([CONCERTS, LIBRARY, "--target-class", "schema:Person"], 2, "lib:PersonalName (82)"),
        ([CONCERTS, LIBRARY, "--config", "missing.toml"], 2, "missing.toml"),
    ],
)
def test_a_failure_is_one_line_and_leaves_no_folder(command, words, status, cause):
    Path("comment.ttl").write_text("# nothing yet")
    result = command("link", *words, "-o", "run")
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (status, "", 1)
    assert cause in result.stderr
    assert not Path("run").exists()


def test_a_terminal_shows_progress(tmp_path):
    screen, terminal = pty.openpty()
    call = [sys.executable, "-m", "linkavenger", "link", CONCERTS, LIBRARY, "-o", tmp_path]
    with subprocess.Popen(call, stderr=terminal, env=os.environ | {"TERM": "xterm"}) as process:
        os.close(terminal)
        shown = b""
        while b"matching" not in shown:
            shown += os.read(screen, 65536)
    assert process.returncode == 0


def test_help_loads_no_heavy_library():
    code = "import sys, linkavenger.cli; print({'polars', 'numpy', 'pydantic', 'rdflib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
