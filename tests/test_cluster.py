"""A real Dask scheduler and two worker processes, on loopback."""

import subprocess
import sys
from contextlib import ExitStack

import pytest

from benchmarks.grow import grow
from benchmarks.score import score
from linkavenger import ClusterError, Settings, link
from tests.servers import free_port
from tests.support import CONCERTS, LIBRARY

distributed = pytest.importorskip("distributed", reason="needs the extra `cluster`")


@pytest.fixture
def cluster(tmp_path):
    address, dask = f"tcp://127.0.0.1:{free_port()}", [sys.executable, "-m", "dask"]
    quiet = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = ["worker", address, "--host", "127.0.0.1", "--nthreads", "1", "--no-nanny"]
    with ExitStack() as stack:
        processes = []
        for words in (["scheduler", "--host", address], worker, worker):
            processes.append(stack.enter_context(subprocess.Popen([*dask, *words, *quiet], cwd=tmp_path)))
            stack.callback(processes[-1].kill)
        with distributed.Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            yield address, processes[1:], client


@pytest.mark.parametrize("fatal_step", [None, "reading source", "matching"])
def test_the_links_are_the_same_even_if_a_worker_is_killed(cluster, tmp_path, monkeypatch, fatal_step):
    address, workers, client = cluster
    # Small limits, so that a small task takes the ways of a large one.
    for name, value in {
        "sources.lines.CHUNK": 2**16,
        "blocking.search.MANY": 2000,
        "blocking.search.SHARD": 512,
        "matching.matcher.SAMPLE": 5000,
        "matching.matcher.SHARD": 500,
    }.items():
        monkeypatch.setattr(f"linkavenger.{name}", value)
    grow(tmp_path, 4000, 1)
    inputs = tmp_path / "source.nt.gz", tmp_path / "target.nt.gz"
    link(*inputs, output=tmp_path / "local")

    def watch(step, share):
        if step == fatal_step and share:
            workers[0].kill()

    link(*inputs, Settings(cluster=address), output=tmp_path / "spread", progress=watch)
    assert (tmp_path / "spread/links.nt").read_bytes() == (tmp_path / "local/links.nt").read_bytes()
    assert score(tmp_path, tmp_path / "spread/links.nt")["strict"]["f1"] > 0.99
    done = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert (len(done), min(done.values()) > 10) == (1 if fatal_step else 2, True)
    assert address not in (tmp_path / "spread/provenance.ttl").read_text()


def test_a_missing_scheduler_is_named(monkeypatch):
    monkeypatch.setattr("linkavenger.cluster.CONNECTING", 0.5)
    with pytest.raises(ClusterError, match="Cannot reach a Dask scheduler"):
        link(CONCERTS, LIBRARY, Settings(cluster=f"tcp://127.0.0.1:{free_port()}"))


def test_embedding_spreads(cluster, embedder):
    local, spread = (
        link(CONCERTS, LIBRARY, Settings(embedder=embedder, cluster=at)) for at in (None, cluster[0])
    )
    assert [found[:2] for found in spread.links] == [found[:2] for found in local.links] != []
    assert any(cluster[2].run(lambda: "sentence_transformers" in sys.modules).values())
