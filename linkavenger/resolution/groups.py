"""Merge and split groups of duplicates as verdicts say. No other group is touched."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np
import polars as pl
from scipy.sparse.csgraph import connected_components

from linkavenger.arrays import Ints, matrix
from linkavenger.resolution.verdicts import DECIDED, IDS, VERDICT, Verdict

type Pair = tuple[int, int]


def groups_of(links: pl.DataFrame, size: int) -> Ints:
    """For each entity, the lowest id among those that the links join it to."""
    label = connected_components(
        matrix(links["source_id"], links["target_id"], (size, size)), directed=False
    )[1]
    return np.asarray(np.unique(label, return_index=True)[1][label])


def regrouped(fitted: pl.DataFrame, verdicts: pl.DataFrame, apart: pl.DataFrame, size: int) -> Ints:
    """Each entity's group, once the verdicts on pairs have acted on the `fitted` links in their order."""
    label, accepted, different = groups_of(fitted, size), dict[Pair, None](), defaultdict[int, set[int]](set)
    likeliest = fitted.sort(-pl.col("fitted_probability"), *IDS).select(IDS).to_numpy().reshape(-1, 2)
    for a, b in apart.select("source", "target").rows():
        different[a].add(b)
    said = verdicts.filter(DECIDED).select("time", *IDS, same=VERDICT == Verdict.ACCEPT)
    for _, *action in said.group_by("time", maintain_order=True).all().rows():
        for a, b, same in zip(*action, strict=True):
            accepted.pop((a, b), None)
            accepted |= {(a, b): None} if same else {}
            for one, other in (a, b), (b, a):
                (different[one].discard if same else different[one].add)(other)
        ends = label[np.array(action[:2])]
        touched = np.isin(label, ends[:, (ends[0] == ends[1]) != action[2]])
        if touched.any():
            held = likeliest[touched[likeliest[:, 0]]]
            edges = [pair for pair in reversed(accepted) if touched[pair[0]] and touched[pair[1]]]
            inside = label[held[:, 0]] == label[held[:, 1]]
            kept = held[inside].tolist()
            edges += [(a, b) for a, b in kept]
            _partition(label, np.flatnonzero(touched).tolist(), edges, different)
    return label


def _partition(
    label: Ints, entities: list[int], edges: Iterable[Pair], different: Mapping[int, set[int]]
) -> None:
    """Label the entities anew: joined along each edge in turn, unless that joins two that are different."""
    part = {entity: {entity} for entity in entities}
    barred = {id(members): set(different.get(entity, ())) for entity, members in part.items()}

    def join(a: int, b: int) -> bool:
        small, large = sorted((part[a], part[b]), key=len)
        if small is not large and barred[id(large)].isdisjoint(small):
            large |= small
            barred[id(large)] |= barred[id(small)]
            part.update(dict.fromkeys(small, large))
        return part[a] is part[b]

    for a, b in edges:
        join(a, b)
    # A group splits no further than the rejections demand, even if it loses the member that held it together.
    pieces = defaultdict[int, list[int]](list)
    for entity in entities:
        if not any(part[entity] is part[other] for other in pieces[label[entity]]) and not any(
            join(entity, other) for other in pieces[label[entity]]
        ):
            pieces[label[entity]].append(entity)
    for members in {id(members): members for members in part.values()}.values():
        label[list(members)] = min(members)
