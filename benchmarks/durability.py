"""Kills the server at random moments during uploads, saves and deletions, and checks the store after each kill."""

import json
import random
import sqlite3
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import httpx
import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import Api, served

KILLS = int(sys.argv[1]) if len(sys.argv) > 1 else 100


def write(url, seed, promised, gone):
    """Stores lines y = slope × x until the server dies. `promised` has what was acknowledged and not deleted."""
    rng = random.Random(seed)
    with suppress(httpx.TransportError), httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        api = Api(client)
        while True:
            slope, n = rng.randrange(1, 1000), rng.choice([10, 2_000, 20_000])
            dataset = api.upload("x,y\n" + "".join(f"{i},{slope * i}\n" for i in range(n)))["id"]
            promised[f"datasets/{dataset}"] = slope
            model = api.fit("smoothing-spline", dataset, x="x", y="y", df=2, save_as=f"line {seed % 3}")["model"]["id"]
            promised[f"models/{model}"] = slope
            for route in rng.sample([f"datasets/{dataset}", f"models/{model}"], rng.choice([0, 0, 1, 2])):
                del promised[route]
                client.delete(f"/api/v1/{route}").raise_for_status()
                gone.add(route)


def slope_of(api, route):
    """Also holds each thing to being whole."""
    if route.startswith("models"):
        return round(api.post(f"{route}/predict", data={"x": [1]})["predictions"]["mean"][0], 6)
    columns = api.get(f"{route}/rows", limit=100_000)["columns"]
    np.testing.assert_array_equal(columns["y"], columns["y"][1] * np.arange(api.get(route)["rows"]))
    return columns["y"][1]


def check(api, folder, promised, gone, seen):
    listed = {f"{kind}/{one['id']}" for kind in ("datasets", "models") for one in api.get(kind, limit=100_000)[kind]}
    assert listed >= promised.keys() and not listed & gone
    for route in listed - seen:
        assert promised.setdefault(route, slope := slope_of(api, route)) == slope, route
    seen |= listed
    ends = {"datasets": [".parquet", ".original"], "models": [".json"]}
    files = {str(path.relative_to(folder)) for path in folder.glob("*/*")}
    assert files == {route + end for route in listed for end in ends[route.split("/")[0]]}
    with closing(sqlite3.connect(folder / "batten.db")) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def main():
    rng, promised, gone, seen, untidy = random.Random(0), {}, set(), set(), 0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for kill in range(KILLS + 1):
            with served(folder) as (url, server), httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
                check(Api(client), folder, promised, gone, seen if kill < KILLS else set())
                if kill == KILLS:
                    break
                with ThreadPoolExecutor() as pool:
                    writers = [pool.submit(write, url, 3 * kill + i, promised, gone) for i in range(3)]
                    time.sleep(rng.uniform(0.1, 0.6))
                    server.kill()
                for writer in writers:
                    writer.result()
                untidy += any(folder.glob("*/*.draft")) or any(folder.glob("*/*.changing"))
    print(
        json.dumps({"kills": KILLS, "in mid-write": untidy, "things kept whole": len(promised), "deletions": len(gone)})
    )


if __name__ == "__main__":
    main()
