"""Which earlier linkset each run continues, and what the linksets of one site are called.

A name comes from the links alone. A run's folder is a local matter, and may be another each month.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import count

import polars as pl

from linkavenger.publishing.options import host, hosts, uri_space
from linkavenger.resolution.verdicts import SIDES

NAME = "[a-z0-9][a-z0-9-]*"
LONGEST = 60


def successors(earlier: pl.DataFrame, runs: Sequence[pl.DataFrame]) -> dict[str, int]:
    """For each earlier linkset, the run that shares the most pairs with it, or else its two hosts."""
    linksets = {name: rows for (name,), rows in earlier.partition_by("linkset", as_dict=True).items()}
    if len(linksets) == len(runs) == 1:
        return dict.fromkeys(linksets, 0)
    fits = []
    for name, old in linksets.items():
        for k, new in enumerate(runs):
            shared = len(old.join(new, on=SIDES, how="semi"))
            if shared or hosts(old) == hosts(new):
                fits.append((-shared, name, _rank(new), k))
    found: dict[str, int] = {}
    for _, name, _, k in sorted(fits):
        if name not in found and k not in found.values():
            found[name] = k
    return found


def linkset_names(runs: Sequence[pl.DataFrame], earlier: Sequence[pl.DataFrame]) -> list[str]:
    """A run keeps the name that it had. A new one is called after its target. A lone run has no name."""
    if len(runs) == 1:
        return [""]
    names: dict[int, str] = {}
    for links in earlier:
        for name, k in successors(links, runs).items():
            if name and name not in names.values():
                names.setdefault(k, name)
    targets = [_slug(host(links["target"])) for links in runs]
    shared = Counter(targets)
    for k in sorted(set(range(len(runs))) - set(names), key=lambda k: _rank(runs[k])):
        space = _slug(uri_space(runs[k]["target"]))
        stem = (space if shared[targets[k]] > 1 else "") or targets[k] or "links"
        numbered = (f"{stem}-{n}" if n > 1 else stem for n in count(1))
        names[k] = next(name for name in numbered if name not in names.values())
    return [names[k] for k in range(len(runs))]


def _slug(iri: str) -> str:
    bare = re.sub(r"^\w+://([^/]*@)?(www\.)?", "", iri.lower())
    return re.sub("[^a-z0-9]+", "-", bare)[:LONGEST].strip("-")


def _rank(links: pl.DataFrame) -> tuple[str, str, int]:
    """Orders runs by their content, so that the order of the arguments decides nothing."""
    return str(links["source"].min()), str(links["target"].min()), len(links)
