import polars as pl
import pytest

from linkavenger import link
from linkavenger.values.contrasts import number_of, opposite
from linkavenger.values.roles import role_of
from linkavenger.values.variants import nicknames, variant_ids
from linkavenger.values.words import split_words
from tests.support import diagonal, ends, people, records, words
from tests.values.support import column, read


def word(text):
    return split_words(pl.Series([text])).vocabulary


@pytest.mark.parametrize(
    "text",
    [
        "19",
        "XIX",
        "19th",
        "19e",
        "19ème",
        "19º",
        "XIXe",
        "nineteenth",
        "neunzehnten",
        "negentiende",
        "diciannovesimo",
    ],
)
def test_a_number_in_any_spelling(text):
    assert number_of(word(text)).tolist() == [19]


@pytest.mark.parametrize(
    ("old", "young"), [("Sr.", "Jr."), ("d. Ä.", "d. J."), ("l'aîné", "le jeune"), ("père", "fils")]
)
def test_generations(old, young):
    assert (-1 in number_of(word(old)), -2 in number_of(word(young))) == (True, True)


@pytest.mark.parametrize("pair", ["internal external", "fluchtig nichtfluchtig", "underground overground"])
def test_opposites(pair):
    assert opposite(*(pl.Series([w]) for w in pair.split())).all()


@pytest.mark.parametrize(
    "pair",
    [
        *(
            "Rijs Rys",
            "Müller Mueller",
            "Philipp Filip",
            "Tschechow Chekhov",
            "Carlsson Karlson",
            "Rachmaninoff Rakhmaninov",
        ),
        *("city cities", "knife knives", "larva larvae", "cheval chevaux", "libro libri", "Haus Häuser"),
    ],
)
def test_variants_of_a_word(pair):
    a, b, other = variant_ids(pl.concat(map(word, [*pair.split(), "Smith"])))
    assert a == b != other


@pytest.mark.parametrize(
    "pair", [("william", "bill"), ("peggy", "margaret"), ("jose", "pepe"), ("hans", "johannes")]
)
def test_nicknames(pair):
    assert pair in nicknames().rows()


@pytest.mark.parametrize("names", [("Mario Rossi", "Maria Rossi"), ("Paul Martin", "Paula Martin")])
def test_a_brother_is_not_his_sister(names):
    ours, theirs = ([*(p["name"] for p in people(60, 1) + people(30, name)), name] for name in names)
    assert ends(link(records("a", ours), records("b", theirs)).links) == diagonal(60)


def test_a_thesaurus_in_plurals_meets_one_in_singulars():
    things = {"key": "keys", "knife": "knives", "dish": "dishes", "caddy": "caddies", "bell": "bells"}
    ours, theirs = (
        [f"{stuff} {thing}" for stuff in words(12, 1) for thing in side] for side in (things, things.values())
    )
    assert ends(link(records("a", ours), records("b", theirs)).links) == diagonal(60)


@pytest.mark.parametrize(
    ("core", "form", "names"),
    [
        ("Acme", "ltd", ["Acme Ltd", "Acme Limited", "Acme Co., Ltd.", "Acme Pty. Ltd."]),
        ("Weber", "gmbh", ["Weber GmbH", "Weber G.m.b.H.", "Weber Gesellschaft mit beschränkter Haftung"]),
        ("Lumière", "sa", ["Lumière, S.A.", "Lumière SA", "Lumière Société Anonyme"]),
        ("青峰物産", "kk", ["株式会社青峰物産", "青峰物産株式会社", "㈱青峰物産", "青峰物産(株)"]),
        ("한빛전자", "kk", ["주식회사 한빛전자", "(주)한빛전자", "한빛전자㈜"]),
        ("华光科技", "ltd", ["华光科技有限公司", "华光科技股份有限公司", "华光科技有限责任公司"]),
        ("Ромашка", "ooo", ["ООО Ромашка"]),
    ],
)
def test_a_legal_form_is_a_field_of_its_own(core, form, names):
    found = read({"name": names})
    assert {text.strip() for text in column(found, "name", "canonical")} == {core}
    assert set(column(found, "name/legal-form", "text")) == {form}


def test_a_film_keeps_what_looks_like_a_legal_form():
    assert "Monsters, Inc." in column(
        read({"title": [*words(30, 1), "Monsters, Inc."]}), "title", "canonical"
    )


def test_the_parts_of_a_parallel_title_are_titles_but_an_author_is_not():
    ours, _ = read(
        {"title": ["Der Sturm / La tempête", "Poems / John Keats"]},
        {"name": ["La Tempête", "Odes / John Keats"]},
    )
    assert column(ours, "title", "text") == ["Der Sturm / La tempête", "La tempête", "Poems / John Keats"]


@pytest.mark.parametrize("field", ["name", "altLabel"])
def test_a_label_in_a_second_language_does_not_weaken_the_first(field):
    names, second = words(80, 1), [f"{a} {b}" for a, b in zip(words(80, 2), words(80, 3), strict=True)]
    theirs = [{"name": [name]} for name in names]
    for k in range(0, 80, 8):
        theirs[k].setdefault(field, []).append(second[k])
    odds = link(records("a", names), records("b", theirs)).to_polars()
    translated = pl.col("source").str.extract(r"\d+$", 0).cast(int) % 8 == 0
    assert len(odds) == 80
    assert (
        odds.filter(translated)["probability"].min() >= odds.filter(~translated)["probability"].min() - 1e-4
    )


@pytest.mark.parametrize(
    "heading", ["Lee, Dick, 1756-1820", "Lee, Dick, b. 1756.", "Dick Lee (ca. 1756–)", "Lee, Dick, -1820"]
)
def test_years_in_a_heading_are_life_dates(heading):
    common = [p | {"died": str(int(p["born"][:4]) + 60)} for p in people(60, 1)]
    ours = ["{1}, {0}, {born:.4}-{died}".format(*p["name"].split(), **p) for p in common]
    for born, died, linked in (("1956", "2020", False), ("1756", "1820", True)):
        theirs = [*common, {"name": "Dick Lee", "born": born, "died": died}]
        assert ((60, 60) in ends(link(records("a", [*ours, heading]), records("b", theirs)).links)) == linked


@pytest.mark.parametrize(
    ("role", "kind", "names"),
    [
        ("name", "text", "prefLabel preferredNameForThePerson P102_has_title titleProper label_en naam"),
        ("birth", "date", "dateOfBirth birthYear P569 Geburtsdatum date_de_naissance P98i_was_born"),
        ("death", "date", "deathDate died sterbedatum décès"),
        ("identity", "text", "orcidId isbn13 oclcnum gndIdentifier P214"),
        ("other", "date", "studiedSince embodiedIn stubbornSince"),
        ("other", "text", "preferredLanguage namespace namedAfter titleHolder labelId authorOrcid birthDate"),
    ],
)
def test_a_role_comes_from_whole_words_and_from_the_values(role, kind, names):
    assert {name: role_of(name, name, kind) for name in names.split()} == dict.fromkeys(names.split(), role)
