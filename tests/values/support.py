"""Values as the linker reads them."""

import polars as pl

from linkavenger.namespaces import local_name
from linkavenger.values.calendar import MONTH, YEAR
from linkavenger.values.reading import read_values
from linkavenger.values.table import Table


def table(name, fields):
    """Entity k has the k-th text of each field. One in angle brackets is a reference."""
    names = [local_name(path) for path in fields]
    rows = [
        (entity, field, text.rstrip("/>").rsplit("/", 1)[-1], text[1:-1])
        if text[0] + text[-1] == "<>"
        else (entity, field, text, None)
        for field, texts in enumerate(fields.values())
        for entity, text in enumerate(texts)
    ]
    schema = {"entity": pl.UInt32, "field": pl.UInt32, "text": pl.String, "iri": pl.String}
    about = pl.DataFrame({"path": list(fields), "name": names, "words": names, "is_edge": False})
    return Table.of(name, about, pl.DataFrame(rows, schema, orient="row"))


def read(*sides):
    """The table of one side, or a list for two."""
    tables = read_values([table(name, fields) for name, fields in zip("ab", sides, strict=False)])
    return tables if len(sides) > 1 else tables[0]


def column(table, field, name):
    return table.values.filter(field=table.fields["words"].index_of(field))[name].to_list()


def day(number):
    year, rest = divmod(int(number), YEAR)
    return f"{year}-{rest // MONTH + 1:02}-{rest % MONTH + 1:02}"


def spans(values):
    return [
        None if low is None else f"{day(low)} {day(high)}"
        for low, high in values.select("low", "high").rows()
    ]
