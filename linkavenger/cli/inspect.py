"""`linkavenger inspect`."""

from itertools import islice
from typing import Any

import click

from linkavenger.cli.display import printable
from linkavenger.cli.options import GroupedCommand, setting_options, settings_from

ROWS = 30


@click.command(cls=GroupedCommand)
@click.argument("source")
@setting_options("--(source|ignore|language|context|limit|timeout)")
def inspect(source: str, **flags: Any) -> None:
    """Show the classes, fields, placeholders and languages of SOURCE.

    A few entities are shown as a language model would see them. An endpoint is only sampled.
    """
    from linkavenger.review import inspection

    found = inspection.inspect(source, settings_from(**flags))
    lines = [f"Entities{' in the sample' * found.sampled}: {found.entities:,}", "", "Classes:"]
    lines += [f"{size:>10,}  {name}" for name, size in islice(found.classes.items(), ROWS)] or ["  none"]
    lines += ["", "    filled  distinct  kind    field"]
    lines += [
        f"{filled:>10.0%}{distinct:>10.0%}  {kind:<8}{name}" + f" ({role})" * (role != "other")
        for name, kind, filled, distinct, role in found.fields.head(ROWS).iter_rows()
    ]
    lines += [f"  and {len(found.fields) - ROWS:,} more"] * (len(found.fields) > ROWS)
    lines += ["", "Set aside, as missing values:"] * bool(len(found.set_aside))
    lines += [
        f"{count:>10,}  {value!r} in {field}: {reason}"
        for field, value, count, reason in found.set_aside.head(ROWS).rows()
    ]
    lines += [f"  and {len(found.set_aside) - ROWS:,} more"] * (len(found.set_aside) > ROWS)
    lines += [
        "",
        "Languages: " + ", ".join(f"{tag} ({n:,})" for tag, n in islice(found.languages.items(), ROWS)),
    ]
    lines += [line for example in found.examples for line in ("", *example.split("\n"))]
    click.echo("\n".join(map(printable, lines)))
    for note in found.notes:
        click.echo(f"Note: {printable(note)}", err=True)
