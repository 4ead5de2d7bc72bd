"""The steps of reading, in order."""

from collections.abc import Callable, Sequence

from linkavenger.parallel import side_by_side
from linkavenger.values.concepts import in_any_order, with_short_names
from linkavenger.values.headings import with_life_dates, with_parallel_names
from linkavenger.values.identifiers import with_adopted_schemes, with_identifiers
from linkavenger.values.kinds import typed
from linkavenger.values.legal_forms import with_legal_forms
from linkavenger.values.placeholders import without_common, without_defaults, without_stated
from linkavenger.values.places import join_coordinates, rightly_turned
from linkavenger.values.roles import with_roles
from linkavenger.values.table import Table


def read_values(tables: Sequence[Table], conceptual: bool = False) -> list[Table]:
    """Read the values of two sides, or of one. Some are only understood beside the other side's."""

    def each(*steps: Callable[[Table], Table]) -> list[Table]:
        def through(table: Table) -> Table:
            for step in steps:
                table = step(table)
            return table

        return list(side_by_side(through, tables))

    def both(step: Callable[[Table, Table], Table]) -> list[Table]:
        return list(side_by_side(lambda k: step(tables[k], tables[-1 - k]), range(len(tables))))

    tables = each(without_stated, join_coordinates, with_life_dates, with_identifiers)
    tables = with_legal_forms(both(with_adopted_schemes))
    tables = both(with_parallel_names)
    if conceptual:
        tables = both(in_any_order)
        tables = both(with_short_names)
    tables = each(typed, with_roles, without_defaults)
    tables = rightly_turned(without_common(tables))
    return each(Table.finished)
