"""Find candidates by their coordinates, whatever they are called."""

import numpy as np
import polars as pl

from linkavenger.arrays import Floats, Ints
from linkavenger.profiles.profile import Profile, Profiles
from linkavenger.values.roles import Role

NEAREST = 2  # places found for each: one with another name against the time for its neighbours
WITHIN = 1 / 6371  # one kilometre, in radii of the earth


def nearby(profiles: Profiles, asking: int) -> tuple[Ints, Ints]:
    """Source ids and target ids: each place of the side that asks, with the nearest of the other side."""
    way = 1 - 2 * asking
    (ours, a), (theirs, b) = map(_points, (profiles.source, profiles.target)[::way])
    if not (len(a) and len(b)):
        return ours[:0], theirs[:0]
    from scipy.spatial import KDTree

    found = np.asarray(KDTree(b).query(a, NEAREST + profiles.alone, distance_upper_bound=WITHIN)[1])
    query, rank = np.nonzero(found < len(b))
    source, target = (ours[query], theirs[found[query, rank]])[::way]
    return source, target


def _points(side: Profile) -> tuple[Ints, Floats]:
    """The entities that have positions, and those on a sphere of radius one."""
    fields = (side.fields["role"] == Role.POSITION).arg_true()
    points = side.values.filter(pl.col("field").is_in(fields.implode()), pl.col("low").is_finite())
    north, east = np.radians(points.select("low", "high").to_numpy().T)
    on_sphere = np.c_[np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
    return points["entity"].to_numpy(), on_sphere
