"""Run the SHACL engine in a process of its own, since nothing can interrupt it within this one."""

import json
import subprocess
import sys

ENGINE = """
import json, sys, shacl_rust
try:
    reply = {"results": shacl_rust.validate(*json.load(sys.stdin), experimental_index=True)["results"]}
except ValueError as error:
    reply = {"error": str(error)}
json.dump(reply, sys.stdout)
"""


def validate(data: str, shapes: str, seconds: float) -> list[dict[str, str]]:
    """The results. Raises `ValueError` as the engine does, and `TimeoutError`."""
    call = [sys.executable, "-P", "-c", ENGINE]
    try:
        done = subprocess.run(
            call, input=json.dumps([data, shapes]).encode(), capture_output=True, timeout=seconds, check=False
        )
    except subprocess.TimeoutExpired:
        raise TimeoutError from None
    reply = (
        {"error": "the engine stopped, perhaps for lack of memory"}
        if done.returncode
        else json.loads(done.stdout)
    )
    if "error" in reply:
        raise ValueError(reply["error"])
    return list(reply["results"])  # type: ignore[arg-type]
