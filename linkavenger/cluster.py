"""A Dask cluster as `Workers`."""

import pickle
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from linkavenger.errors import ClusterError
from linkavenger.extras import require
from linkavenger.parallel import Promise, working_on
from linkavenger.version import __version__

CONNECTING = 10  # seconds


@contextmanager
def on_cluster(address: str) -> Iterator[None]:
    """Run all shards on the workers of an existing scheduler."""
    require("cluster", "A cluster")
    from distributed import Client, KilledWorker
    from distributed.client import FutureCancelledError

    try:
        client = Client(address, timeout=CONNECTING, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ClusterError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    with client, working_on(_Dask(client)):
        # A function of this package could not even be unpickled by a worker that lacks it.
        found = client.run(lambda: __import__("linkavenger").__version__, on_error="return")
        if not found or any(version != __version__ for version in found.values()):
            raise ClusterError(
                f"The cluster at {address} needs workers that all have linkavenger {__version__}."
            )
        try:
            yield
        except (KilledWorker, FutureCancelledError) as error:
            raise ClusterError(f"The cluster at {address} could not finish a shard: {error}") from error


class _Dask:
    def __init__(self, client: Any) -> None:
        self.client = client

    def count(self) -> int:
        return max(1, sum(self.client.nthreads().values()))

    @contextmanager
    def doing(self, work: Callable[[Any], Any]) -> Iterator[Callable[[Any], Promise]]:
        def submit(item: Any) -> Any:
            with warnings.catch_warnings(action="ignore"):  # of large tasks
                return self.client.submit(_apply, shared, pickle.dumps(item), pure=False)

        # Every worker gets a copy, so that none takes the only one with it. Arrays travel as they are.
        [shared] = self.client.scatter([work], broadcast=True, hash=False)
        yield submit


def _apply(work: Callable[[Any], Any], item: bytes) -> Any:
    from threadpoolctl import threadpool_limits

    threadpool_limits(1, "blas")
    return work(pickle.loads(item))
