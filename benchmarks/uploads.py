"""A CSV upload, stored and synced, against `polars.read_csv` of the same file; and how uploads grow with their size."""

import http.client
import json
import re
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import page
import polars as pl
import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import served

REPEATS = 7


def timed(function, *arguments):
    start = time.perf_counter()
    answer = function(*arguments)
    return time.perf_counter() - start, answer


def call(url, verb, route, file=None):
    """The kernel sends the file, so that the client takes little of the cores that it shares with the server."""
    connection = http.client.HTTPConnection(url.removeprefix("http://"))
    connection.request(verb, f"/api/v1/{route}", headers={"Content-Length": str(file.stat().st_size if file else 0)})
    if file:
        with file.open("rb") as stream:
            connection.sock.sendfile(stream)
    body = connection.getresponse().read()
    connection.close()
    return body


def memory(pid, field):
    return 1024 * int(re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


def added_by(upload, pid):
    """To the server and the processes that read its files, together. An upload that is watched is not timed."""
    server = psutil.Process(pid)

    def held():
        total = 0
        for process in server, *server.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                total += process.memory_info().rss
        return total

    time.sleep(1.5)  # The first reader is still starting.
    before = peak = held()
    with ThreadPoolExecutor(1) as pool:
        answer = pool.submit(upload)
        while not answer.done():
            peak = max(peak, held())
    return peak - before, json.loads(answer.result())["id"]


def measure(rows, columns):
    """Batten's time, Polars's, and the memory that a fresh server adds for its first upload."""
    values = np.random.default_rng(0).normal(size=(rows, columns))
    with tempfile.TemporaryDirectory() as folder, served(folder) as (url, server):
        pl.DataFrame(values, orient="row").write_csv(file := Path(folder) / "table.csv")
        ours, theirs, (added, first) = [], [], added_by(partial(call, url, "POST", "datasets", file), server.pid)
        call(url, "DELETE", f"datasets/{first}")
        for _ in range(REPEATS):
            seconds, body = timed(call, url, "POST", "datasets", file)
            ours.append(seconds)
            dataset = json.loads(body)
            np.testing.assert_array_equal([column["max"] for column in dataset["columns"]], values.max(axis=0))
            np.testing.assert_allclose(
                [column["mean"] for column in dataset["columns"]], values.mean(axis=0), atol=1e-12
            )
            call(url, "DELETE", f"datasets/{dataset['id']}")
            theirs.append(timed(pl.read_csv, file)[0])
    return statistics.median(ours), statistics.median(theirs), added


def main():
    found, lines = {}, []
    for shape in (100_000, 10), (1_000_000, 10), (200, 20_000):
        ours, theirs, added = found[shape] = measure(*shape)
        size = f"{shape[0]:,} × {shape[1]:,}"
        lines.append(f"{size} | {ours:.2f} s | {theirs:.2f} s | {ours / theirs:.2f}× | {added / 1e6:.0f} MB")
    time_ratio, _, memory_ratio = np.divide(found[1_000_000, 10], found[100_000, 10])
    growth = f"Ten times the rows take {time_ratio:.1f} times as long and {memory_ratio:.1f} times the memory."
    page.publish(
        "uploads", page.table("CSV | Upload | `polars.read_csv` | Ratio | Memory added", lines) + f"\n\n{growth}"
    )
    slow = any(ours > 3 * theirs for ours, theirs, _ in list(found.values())[1:])
    return "Too slow, or too large." if slow or time_ratio > 13 or memory_ratio > 11 else 0


if __name__ == "__main__":
    sys.exit(main())
