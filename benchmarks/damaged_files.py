"""Sends hard and corrupted files to a server with 1 GB of memory, as uploads and to the predict route.

Each must get a prompt, clear answer, the server and its children must add at most 1.5 GB, and a fit must work
afterwards. Arguments: how many corruptions of each kind (400), then any further files to count among the hard ones.
"""

import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import Api, close, hard_files, served
from support.corrupting import corruptions
from support.watching import added_memory

COUNT = int(sys.argv[1]) if len(sys.argv) > 1 else 400
MEMORY, MOST_ADDED, PROMPT_SECONDS = 10**9, 1.5e9, 30
LINE = {"x": [1, 2, 3, 4, 5], "y": [2, 4, 6, 8, 10]}


def hard():
    """Those of the tests, and some that are too costly for them: past the limit of memory, and just within it."""
    return {
        **{name: make() for name, (make, _, _) in hard_files.HARD.items()},
        "gzip of 2 GB": hard_files.gzip_of_ones(2000),
        "gzip of 90 MB": hard_files.gzip_of_ones(90),
        "400 million cells": hard_files.constant_columns(10**7, 40),
        "60 million cells": hard_files.constant_columns(10**7, 6),
        "label of 900 MB": hard_files.long_label(9_000),
        "label of 200 MB": hard_files.long_label(2_000),
        **{Path(name).name: Path(name).read_bytes() for name in sys.argv[2:]},
    }


def send(client, route, content):
    """The status, and the seconds that it took."""
    began = time.perf_counter()
    reply = client.post(f"/api/v1/{route}", content=content)
    seconds = time.perf_counter() - began
    if reply.status_code == 201:
        client.delete(f"/api/v1/datasets/{reply.json()['id']}").raise_for_status()
    assert reply.is_success or (reply.status_code in (413, 422) and reply.json()["detail"]), reply.text
    return reply.status_code, seconds


def slowest_of(client, kind, files, at_once=1):
    calls = [(route, content) for content in files for route in ("datasets", "models/line/predict")]
    with ThreadPoolExecutor(at_once) as pool:
        statuses, seconds = zip(*pool.map(lambda call: send(client, *call), calls), strict=True)
    print(f"{kind}: {dict(sorted(Counter(statuses).items()))}, the slowest in {max(seconds):.2f} s", flush=True)
    return max(seconds)


def main():
    files = hard()
    kinds = {name: [content] * 5 for name, content in files.items()} | corruptions(COUNT)
    with (
        tempfile.TemporaryDirectory() as folder,
        served(folder, "--memory-bytes", str(MEMORY)) as (url, server),
        httpx.Client(base_url=url, trust_env=False, timeout=4 * PROMPT_SECONDS) as client,
        added_memory(server.pid) as most_added,
    ):
        api = Api(client)
        api.fit("smoothing-spline", LINE, x="x", y="y", df=2, save_as="line")
        slowest = max(slowest_of(client, kind, contents) for kind, contents in kinds.items())
        slowest_of(client, "the hard files, four at once", files.values(), 4)
        added = most_added()
        api.fit("smoothing-spline", LINE, x="x", y="y", df=2, save_as="after")
        close(api.post("models/after/predict", data={"x": [2.5]})["predictions"]["mean"], [5], 1e-6)
        client.get("/healthz").raise_for_status()
    print(f"The slowest answer took {slowest:.2f} s, at most {added / 1e6:,.0f} MB were added, and a fit works.")
    return "Too slow, or too large." if slowest > PROMPT_SECONDS or added > MOST_ADDED else 0


if __name__ == "__main__":
    sys.exit(main())
