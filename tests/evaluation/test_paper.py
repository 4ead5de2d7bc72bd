import json
from pathlib import Path

from linkavenger import link
from linkavenger.evaluation.measures import Measures
from linkavenger.evaluation.paper import evaluate_as_paper
from tests.servers import pick
from tests.support import people, records


def reference(path, pairs):
    path.write_text("".join(f"http://a.example/{a},http://b.example/{b}\n" for a, b in pairs))
    return path


def test_the_sample_is_300_with_a_match_and_100_without(tmp_path):
    everyone = people(600, 1)
    link(records("a", everyone), records("b", everyone), output=tmp_path / "run")
    result = evaluate_as_paper(tmp_path / "run", reference(tmp_path / "r.csv", [(k, k) for k in range(400)]))
    assert (result.with_match, result.without) == (300, 100)
    assert result.sample == Measures(0.75, 1, 6 / 7, 100)  # the reference denies 100 of the 400 links
    assert result.blocking["reciprocal"][0] == Measures(2 / 3, 1, 0.8, 200)


def test_reply_length_and_position_bias(ask, server, command):
    server.reply = lambda model, prompt, _: "[1]" if model == "a" else pick(prompt, "North") + " Yes."
    ask("--llm", "a", "--llm", "b", "--voting", "aggregated", "--permutations", 12)
    call = "evaluate", "run", reference(Path("r.csv"), [(0, 0)]), "--protocol", "paper"
    first, steady = json.loads(command(*call, "--json").stdout)["voters"]
    assert (first["mean_length"], first["first_position"], first["position_bias"]) == (3, 1, 1)
    assert (steady["mean_length"], steady["position_bias"]) == (8, 0)
    assert "position bias" in command(*call).stdout
