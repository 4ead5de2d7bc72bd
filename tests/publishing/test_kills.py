import hashlib
import random
import shutil
import subprocess
import sys

from rdflib import Graph

from linkavenger import publish
from tests.publishing.support import CC0, contents, first_dates, published

# Prints each change to the file system before it is made, and dies in place of the one with that number.
DYING = """
import os, signal, sys
from linkavenger import publish

fatal, licence, site, *runs = sys.argv[1:]
steps = 0

def step(event, arguments):
    global steps
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR) and ".pyc" not in str(arguments[0])
    if writes or event in ("os.rename", "os.remove", "os.rmdir"):
        print(event, flush=True)
        if steps == int(fatal):
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
        steps += 1

sys.addaudithook(step)
publish(runs, site, license=licence)
"""


def test_a_kill_at_any_point_loses_no_link_and_no_date(cut, whole, other, tmp_path, on):
    on("2020-01-01")
    publish([cut, other], tmp_path / "first", license=CC0)
    before = contents(tmp_path / "first")

    def killed(fatal):
        site = shutil.copytree(tmp_path / "first", tmp_path / str(fatal) / "site")
        call = [sys.executable, "-B", "-c", DYING, str(fatal), CC0, site, whole, other]
        done = subprocess.run(call, capture_output=True, text=True, check=False)
        assert (bool(done.returncode), done.stderr) == (fatal >= 0, "")
        return site, done.stdout.split()

    steps = killed(-1)[1]
    swap = steps.index("os.rename")
    rng = random.Random(1)
    # While writing, between the two renames, and while the earlier publication is deleted.
    for fatal in (rng.randrange(swap + 1), swap + 1, rng.randrange(swap + 2, len(steps))):
        site, _ = killed(fatal)
        files = contents(site if site.exists() else site.with_name(".site.linkavenger-old"))
        assert (files == before) == (fatal <= swap + 1)
        sums = dict(line.split()[::-1] for line in files.pop("SHA256SUMS").decode().splitlines())
        assert sums == {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
        site.mkdir(exist_ok=True)  # as a scheduled job might
        on("2040-01-01")
        publish([whole, other], site, license=CC0)
        dates = first_dates(Graph().parse(site / "b-example/provenance.ttl"))
        assert [k for k in sorted(dates) if dates[k] == "2020-01-01"] == list(range(50))
        assert (len(published(site)), list(site.parent.iterdir())) == (80, [site])
