"""One name written in two ways."""

from functools import partial

from maker import Case, same, tagged

ROMAN = "I II III IV V VI VII VIII IX X XI XII XIII XIV XV XVI XVII XVIII XIX XX XXI XXII XXIII XXIV"
ORDINALS = "First Second Third Fourth Fifth Sixth Seventh Eighth Ninth Tenth Eleventh Twelfth Thirteenth"
SPANISH_NICKNAMES = (
    "José/Pepe Francisco/Paco Dolores/Lola Ignacio/Nacho Enrique/Quique Concepción/Concha Rosario/Charo "
    "Guillermo/Memo Manuel/Manolo Eduardo/Lalo"
)
ENGLISH_NICKNAMES = (
    "Mary/Polly Sarah/Sally Henry/Hank Ann/Nancy Martha/Patty Theodore/Ted Dorothy/Dolly Helen/Nell "
    "Charles/Chuck Virginia/Ginny"
)
OLD_GIVEN = "Carl/Karl Jacob/Jakob Adolph/Adolf Conrad/Konrad Clara/Klara Joseph/Josef Curt/Kurt Otto/Otto"
OLD_STEMS = "Thal/Tal Roth/Rot Cron/Kron Weyl/Weil Bey/Bei Coch/Koch Say/Sai Thor/Tor Frey/Frei Cling/Kling"
OLD_ENDINGS = "er/er mayr/mair ke/ke le/le hardt/hart rath/rat ner/ner"
NOUNS = (
    "box/boxes brush/brushes knife/knives shelf/shelves battery/batteries toy/toys bench/benches cup/cups "
    "tray/trays dish/dishes key/keys lamp/lamps axe/axes pulley/pulleys trophy/trophies bell/bells"
)
MATERIALS = "Brass Copper Iron Silver Wooden Tin Ivory Plastic Steel Miniature"
# Each legal form in the ways that one company's name may be written.
WESTERN = [
    ("{} GmbH", "{} Gesellschaft mit beschränkter Haftung", "{} G.m.b.H.", "{}"),
    ("{} S.A.", "{} Société Anonyme", "{} SA", "{}"),
    ("{} Sp. z o.o.", "{} spółka z ograniczoną odpowiedzialnością", "{}"),
    ("{} B.V.", "{} Besloten Vennootschap", "{} BV", "{}"),
    ("{} S.p.A.", "{} Società per Azioni", "{}"),
    ("{} Ltd", "{} Limited", "{}"),
]
KOREAN = [("주식회사 {}", "{}주식회사", "(주){}", "{}(주)", "㈜{}", "{}"), ("유한회사 {}", "(유){}", "{}")]
CHINESE = [("{}有限公司", "{}有限责任公司", "{}"), ("{}股份有限公司", "{}股份公司", "{}")]


def roman(n, town):
    return f"{ROMAN.split()[n - 1]} Festival de {town}", f"{n}.º Festival de {town}"


def ordinal(n, town):
    suffix = {1: "st", 2: "nd", 3: "rd"}.get(n, "th")
    return f"{ORDINALS.split()[n - 1]} {town} Regiment", f"{n}{suffix} {town} Regiment"


def series(m, spell, highest):
    pairs, traps = [], []
    for k in range(40):
        town, shared, start = m.word(), {"region": m.town()}, m.randint(1, highest - 4)
        members = [[{"name": name} | shared for name in spell(n, town)] for n in range(start, start + 5)]
        m.shuffle(members)
        pairs += members[:3]
        if k < 12:
            traps.append((members[3][0], members[4][1]))
    return Case("Members of a series, numbered in letters on one side and digits on the other", pairs, traps)


def nicknames(m, forms):
    def pair(person):
        surname = m.word()
        return [person | {"name": f"{given} {surname}"} for given in m.pick(forms).split("/")]

    pairs = same(m.people(70)) + [pair(person) for person in m.people(45)]
    kind = "A given name against its nickname; surname, birth date and town agree"
    return Case(kind, pairs, (), m.people(20), m.people(20), least_linked=0.8)


def old_spellings(m):
    def life():
        born = m.randint(1750, 1880)
        return {"born": born, "died": born + m.randint(30, 90)}

    def pair():
        surname = m.new(lambda: (m.pick(OLD_STEMS), m.pick(OLD_ENDINGS)))
        parts, years = [part.split("/") for part in (m.pick(OLD_GIVEN), *surname)], life()
        return [{"name": f"{given} {stem}{end}"} | years for given, stem, end in zip(*parts, strict=True)]

    def others(n):
        return [{"name": m.name()} | life() for _ in range(n)]

    pairs = same(others(70)) + [pair() for _ in range(35)]
    kind = "Short German names in old and new spelling (c/k, th/t, y/i); life years agree"
    return Case(kind, pairs, (), others(20), others(20), least_linked=0.9)


def plurals(m):
    terms = [
        [{"term": tagged(f"{material} {form}", "en")} for form in noun.split("/")]
        for material in MATERIALS.split()
        for noun in NOUNS.split()
    ]
    m.shuffle(terms)
    alone = [a for a, _ in terms[110:125]], [b for _, b in terms[125:140]]
    return Case("One thesaurus has singulars, the other plurals", terms[:110], (), *alone, least_linked=0.9)


def legal_forms(m, forms, syllables="", trades="", cities=""):
    def pair():
        name = m.new(lambda: "".join(m.sample(syllables, 2))) + m.pick(trades) if syllables else m.word(2)
        shared = {"city": m.pick(cities) if cities else m.town(), "founded": m.randint(1985, 2020)}
        return [{"name": form.format(name)} | shared for form in m.sample(m.choice(forms), 2)]

    alone = [pair()[0] for _ in range(25)], [pair()[1] for _ in range(25)]
    kind = "Company names with the legal form in full, abbreviated or absent"
    return Case(kind, [pair() for _ in range(110)], (), *alone, least_linked=0.8)


def company_groups(m):
    def group(size):
        name, city = m.word(), m.town()
        forms = m.sample(["AG", "GmbH", "GmbH & Co. KG", "eG"], size)
        return [{"name": f"{name} {form}", "city": city} for form in forms]

    pairs = same(firm for size in [1] * 70 + [2, 3] * 12 for firm in group(size))
    return Case("Companies of one group, on both sides, differ only in their legal form", pairs)


def parallel_titles(m):
    def pair(book):
        titles = m.sample([book["title"], m.title()], 2)
        return book | {"title": " / ".join(titles)}, book

    def reports(n):
        return [book | {"author": m.choice(offices), "year": m.randint(2010, 2020)} for book in m.books(n)]

    offices = [f"{m.word()} Institute" for _ in range(6)]
    pairs = same(reports(70)) + [pair(book) for book in reports(60)]
    kind = "Two parallel titles joined by a slash, against either one"
    return Case(kind, pairs, (), reports(30), reports(30), least_linked=0.9)


def second_language(m):
    def concept(finnish, language, share):
        others = [tagged(m.title(), language)] if m.random() < share else []
        return {"term": [tagged(finnish, "fi"), *others]}

    def term():
        return m.word().lower() + m.pick("talo työ laki kone puu oppi")

    pairs = [(concept(t, "sv", 0.4), concept(t, "se", 0.6)) for t in [term() for _ in range(140)]]
    alone = ([concept(term(), language, 0.5) for _ in range(25)] for language in ("sv", "se"))
    kind = "Finnish labels agree; each side adds labels in a language that the other lacks"
    return Case(kind, pairs, (), *alone, least_linked=0.97)


CASES = {
    "roman-numerals": partial(series, spell=roman, highest=24),
    "ordinals": partial(series, spell=ordinal, highest=13),
    "nicknames": partial(nicknames, forms=SPANISH_NICKNAMES),
    "nicknames-english": partial(nicknames, forms=ENGLISH_NICKNAMES),
    "name-spellings": old_spellings,
    "plurals": plurals,
    "western-company-forms": partial(legal_forms, forms=WESTERN),
    "cjk-company-forms": partial(
        legal_forms,
        forms=CHINESE,
        syllables="华鑫恒瑞泰宏达盛隆远腾辉润德康嘉源丰凯博",
        trades="科技 贸易 机械 食品 物流 建材",
        cities="苏州 杭州 成都 武汉 青岛 厦门 宁波 长沙",
    ),
    "korean-company-forms": partial(
        legal_forms,
        forms=KOREAN,
        syllables="한대동성신우진영태광명세경화일금청해남보",
        trades="전자 건설 식품 화학 물산 제약",
        cities="서울 부산 대구 인천 광주 대전 울산 수원",
    ),
    "parallel-titles": parallel_titles,
    "second-language": second_language,
    "counter-company-groups": company_groups,
}
