"""Take a company's legal form out of its name, so that it may be spelled otherwise or left out."""

import re
from collections.abc import Sequence

import polars as pl

from linkavenger.arrays import Mask
from linkavenger.values.table import CANONICAL, FIELD, Table

LEGAL_FORM = "legal-form"  # the last step of the fields that are made here
USUAL = 0.1  # the share of a field's names with a form, from which it is not the film "Monsters, Inc."
UNIQUE = 0.8  # the share of distinct values from which a field of any name may hold the entities' own names

# Each form's abbreviation, which may have full stops, and its other spellings.
SPACED = {
    "ltd": "limited|ltda|limitada|lda|limitée|ltée",
    "inc": "incorporated",
    "corp": "corporation",
    "co": "company|cie|compagnie",
    "llc": "limited liability company",
    "plc": "public limited company",
    "llp": "limited liability partnership",
    "pty": "proprietary|pte|pvt|private",
    "gmbh": r"ges(?:ellschaft|\.)? ?m(?:it|\.)? ?b(?:eschränkter|\.)? ?h(?:aftung|\.)?",
    "ag": "aktiengesellschaft",
    "kg": "kommanditgesellschaft",
    "ohg": "offene handelsgesellschaft",
    "ev": "eingetragener verein",
    "sa": "soci[ée]t[ée] anonyme|sociedade? an[óôo]nima|spółka akcyjna",
    "sarl": "sàrl|soci[ée]t[ée] [àa] responsabilit[ée] limit[ée]e",
    "sas": "soci[ée]t[ée] par actions simplifi[ée]e",
    "sl": "sociedad limitada",
    "spa": "societ[àa] per azioni",
    "srl": "societ[àa] a responsabilit[àa] limitata",
    "bv": "besloten vennootschap",
    "nv": "naamloze vennootschap",
    "ab": "aktiebolag(?:et)?",
    "as": "a/s|aksjeselskap|aktieselskab|akciová společnost",
    "oy": "osakeyhtiö",
    "spzoo": "spółka z ograniczoną odpowiedzialnością",
    "sro": r"spol\. s r\. ?o",
    "kk": "kabushiki[ -]?[kg]aisha",
    **dict.fromkeys(
        ("aps", "asa", "bhd", "bvba", "doo", "eurl", "kft", "kgaa", "lp", "oyj", "sdn", "se", "vof"), ""
    ),
}
# These may also come first, and need no space.
UNSPACED = {
    "kk": "株式会社|株式會社|[(（]株[)）]|㈱|주식회사|[(（]주[)）]|㈜",
    "yk": "有限会社|[(（]有[)）]|㈲|유한(?:책임)?회사|[(（]유[)）]",
    "gk": "合同会社|[(（]同[)）]|合資会社|合名会社|합자회사|합명회사",
    "ltd": "(?:股份)?有限(?:责任|責任)?公司|股份公司|公司",
    "ooo": r"\bООО\b|общество с ограниченной ответственностью",
    "ao": r"\b[ОЗП]?АО\b|(?:(?:открытое|закрытое|публичное) )?акционерное общество",
}
_SPELLINGS = {
    form: "|".join(filter(None, [others, r"\.? ?".join(form) if len(form) > 2 else r"(?:\. ?)?".join(form)]))
    for form, others in SPACED.items()
}
_ANYWHERE = "|".join(UNSPACED.values())
_AT_END = "|".join(_SPELLINGS.values())
FORM = rf"(?i)^(?:{_ANYWHERE})|(?:{_ANYWHERE})$|(?:[, ]+(?:& ?|and |und |et )?\(?(?:{_AT_END})\.?\)?)+ *$"


def with_legal_forms(tables: Sequence[Table]) -> list[Table]:
    """If either side lists companies, move the forms of both sides to fields of their own."""
    naming, listing = [], []
    for table in tables:
        names = table.naming.to_numpy()
        unique = table.share(pl.struct(FIELD, CANONICAL).is_first_distinct()) >= UNIQUE
        naming.append(names)
        listing.append(
            (names if names.any() else unique) & (table.share(CANONICAL.str.contains(FORM)) >= USUAL)
        )
    if not any(fields.any() for fields in listing):
        return list(tables)
    return [
        _split(table, names | listed) for table, names, listed in zip(tables, naming, listing, strict=True)
    ]


def _split(table: Table, fields: Mask) -> Table:
    rows = table.rows(fields).filter(CANONICAL.str.contains(FORM))
    rows = rows.with_columns(
        text=CANONICAL.str.extract(FORM, 0), canonical=CANONICAL.str.replace_all(FORM, "")
    )
    rows = rows.filter(CANONICAL.str.contains(r"\w"))
    forms = rows["text"].replace({text: _abbreviated(text) for text in rows["text"].unique()})
    return table.updated(rows, "canonical").extended(rows.with_columns(forms), LEGAL_FORM)


def _abbreviated(text: str) -> str:
    """The last form decides: "Co., Ltd." is a limited company, and "GmbH & Co. KG" a partnership."""
    ends = [*((form, rf"\b(?:{p})\W*$") for form, p in _SPELLINGS.items()), *UNSPACED.items()]
    found = ((match.start(), form) for form, p in ends if (match := re.search(p, text, re.IGNORECASE)))
    return min(found, default=(0, text))[1]
