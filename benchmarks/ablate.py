"""Show what each mechanism earns, by switching it off on the tasks in FOLDER that need it."""

import json
import tempfile
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import click
import numpy as np
from score import score
from thin import thin

from linkavenger import Settings, link

# What to replace in the package, and the task to try: its name, and the share of matches kept.
MECHANISMS = {
    "descriptions through chains": ({"profiles.descriptions.HOPS": 2}, "doremus2016-9het", None),
    "links that spread to neighbours": ({"blocking.spreading.ROUNDS": 1}, "dbp15k-zh-en", None),
    "translations learned from links": ({"blocking.glossary.SURE": 1}, "dbp15k-zh-en", None),
    "preferred names before synonyms": ({"matching.text.ALIAS": 0}, "diabolo-iaml", None),
    "names in IRIs": ({"profiles.names.OPAQUE": ""}, "sabine-en-it", None),
    "the sum against a contradiction": ({"matching.conflicts.GRAVITY": np.zeros(5)}, "dblp-acm", 0.05),
    "siblings within a side": ({"matching.siblings.KINDS": 0}, "abt-buy", 0.05),
    "learning from runners-up": (
        {"matching.training.against_runners_up": lambda model, *_: model},
        "amazon-google",
        None,
    ),
    "doubting siblings while learning": (
        {"matching.training.BOLD": 0, "matching.training.STILL": 0},
        "walmart-amazon",
        None,
    ),
    "copies": ({"matching.statements.COPIES": {"unstated": 0.0}}, "oaei2010-persons2", None),
}


def measure(task: Path, replaced: dict[str, object]) -> str:
    about = json.loads((task / "task.json").read_text())
    settings = Settings(**{key: about[key] for key in ("source_class", "target_class") if key in about})
    with ExitStack() as stack:
        run = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        for name, replacement in replaced.items():
            stack.enter_context(patch(f"linkavenger.{name}", replacement))
        link(task / "source.nt.gz", task / "target.nt.gz", settings, output=run)
        judged = score(task, run / "links.nt")["judged"]
    return f"{judged['f1']:.3f} ({judged['wrong']:,})"


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
def main(folder: Path):
    click.echo("| mechanism | task | judged F1 (wrong links) | without it |\n|---|---|---|---|")
    for mechanism, (replaced, name, keep) in MECHANISMS.items():
        with tempfile.TemporaryDirectory() as scratch:
            task = folder / name if keep is None else Path(scratch)
            if keep is not None:
                thin(folder / name, task, keep, "1")
            label = name if keep is None else f"{name}, thinned to {keep}"
            click.echo(f"| {mechanism} | {label} | {measure(task, {})} | {measure(task, replaced)} |")


if __name__ == "__main__":
    main()
