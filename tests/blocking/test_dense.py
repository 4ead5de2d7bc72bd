import sys

import numpy as np
import pytest

from linkavenger import ModelError, Settings, link
from linkavenger.blocking import dense
from linkavenger.blocking.embedding import Embedder
from linkavenger.progress import unwatched
from tests.support import diagonal, ends, records

ENGLISH = ["the dog", "a red house", "tomorrow morning", "the railway station", "fresh bread", "the moon"]
GERMAN = ["der Hund", "ein rotes Haus", "morgen früh", "der Bahnhof", "frisches Brot", "der Mond"]


def test_other_languages_get_a_hint():
    assert "--embedder" in link(records("a", ENGLISH), records("b", GERMAN)).notes[0]
    assert not link(records("a", ENGLISH), records("b", ENGLISH)).notes


@pytest.mark.parametrize("lexical", [True, False])
def test_a_multilingual_embedder_links_translations(embedder, lexical):
    settings = Settings(
        embedder="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", lexical=lexical
    )
    assert ends(link(records("a", ENGLISH), records("b", GERMAN), settings).links) == diagonal(6)


def test_vectors_are_cached(embedder):
    model, cache = Embedder(embedder), {}
    first = model(["one", "two", "one"], cache, unwatched)
    model.name = "no such model"
    assert (model(["two", "one"], cache, unwatched) == first[[1, 0]]).all()
    assert len(cache) == 2


def test_the_approximate_index_finds_nearly_what_exact_search_does(embedder, monkeypatch):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(8000, 24)).astype(np.float32)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    monkeypatch.setattr(dense, "EXACT", 0)
    asked, found = dense.DenseBlocker(rows[:500] + rng.normal(0, 0.08, (500, 24)), rows).search(True, 5)
    assert (asked == found).sum() > 485


def test_a_model_that_cannot_be_loaded_is_named(embedder, tmp_path):
    with pytest.raises(ModelError, match="Cannot load the model"):
        Embedder(str(tmp_path))


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "faiss", None)
    with pytest.raises(ModelError, match=r"pip install '\.\[embed\]'"):
        Embedder("any")


def test_long_text_does_not_drown_a_name_in_another_language(embedder):
    notes = (
        "This heading was taken over from the old card catalogue and has not been revised since, as far as "
        "we know. ",
        "Dieser Eintrag stammt aus einer Lieferung des Verbundes und darf ohne Rücksprache keinesfalls "
        "verändert werden. ",
    )
    ours, theirs = (
        [{"name": name, "note": 2 * note} for name in names]
        for names, note in zip((ENGLISH, GERMAN), notes, strict=True)
    )
    settings = Settings(embedder="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
    assert ends(link(records("a", ours), records("b", theirs), settings).links) == diagonal(6)
