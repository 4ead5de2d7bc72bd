"""The names of concepts and classes, less what one vocabulary writes and another leaves out."""

from linkavenger.values.headings import plain
from linkavenger.values.predicates import SHORTENED
from linkavenger.values.table import CANONICAL, TEXT, Table

QUALIFIER = r" +[(\[][^()]*[)\]]$"
FUNCTION_WORDS = r"(?i)(?: (?:of|the|de|du|des|la|le|del|della|di|der|van|von))+ "


def without_function_words(table: Table) -> Table:
    """The concept "phalanx of the foot" is "foot phalanx"."""
    shorter = CANONICAL.str.replace_all("_", " ").str.replace_all(FUNCTION_WORDS, " ")
    return table.updated(table.rows(table.naming).with_columns(shorter), "canonical")


def with_short_names(table: Table, other: Table) -> Table:
    """ "Tumba (dance)" is also called "Tumba", if only the other side has that name."""
    names = table.rows(table.naming)
    found = names.filter(CANONICAL.str.contains(QUALIFIER)).with_columns(
        text=CANONICAL.str.replace(QUALIFIER, "")
    )
    ours, theirs = (
        side.rows(side.naming).select(plain(CANONICAL)).to_series().implode() for side in (table, other)
    )
    return table.extended(found.filter(plain(TEXT).is_in(theirs), ~plain(TEXT).is_in(ours)), SHORTENED)
