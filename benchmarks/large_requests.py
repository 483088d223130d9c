"""Sends very large and very wrong requests to a server with 1 GB of memory.

Each must get a prompt, clear answer, the server and its children must add at most 1.5 GB, and a fit must work
afterwards. An argument runs only the cases whose names hold it.
"""

import json
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import Api, close, served
from support.watching import added_memory

MEMORY, MOST_ADDED, PROMPT_SECONDS = 10**9, 1.5e9, 60
ROWS, LEVELS = 900_000, 300
LINE = {"x": [1, 2, 3, 4, 5], "y": [2, 4, 6, 8, 10]}
ROUTES = "fits/additive", "fits/path/grouped", "compare", "basis", "models"
FITS = {
    "additive": ("additive", {"x": [{"kind": "smooth", "column": "x"}, "g"]}),
    "random": ("additive", {"x": ["x", {"kind": "random", "column": "g"}]}),
    "interaction": ("additive", {"x": ["x", "g", {"kind": "interaction", "terms": ["x", "g"]}]}),
    "path": ("path", {"lambdas": [0.001]}),
    "lars": ("lars", {}),
    "subset": ("subset", {"search": "forward"}),
    "mars": ("mars", {}),
    "cart": ("cart", {}),
    "mart": ("mart", {"max_size": 50}),
    "grouped": ("smoothing-spline/grouped", {"x": "x", "by": "g", "df": 3}),
}


def table(rows):
    rng = np.random.default_rng(0)
    x, g = rng.uniform(size=rows).round(4), np.arange(rows) % LEVELS
    y = np.sin(6 * x) + np.sin(g) + rng.normal(size=rows)
    return {"x": x.tolist(), "g": [f"g{k}" for k in g], "y": y.round(3).tolist()}


def many(start, item, count, end):
    return start + ",".join([item] * count) + end


def keys(count, value):
    return ",".join(f'"k{k}":{value}' for k in range(count))


def cases(dataset):
    """Each has a route, a body, and how many are sent at once. A body that is no JSON is a file."""
    new = {name: values for name, values in table(ROWS).items() if name != "y"}
    columns, one = json.dumps({"data": new}), "models/additive/predict"
    for name, (method, fields) in FITS.items():
        yield f"predict, {name}", f"models/{name}/predict", columns, 1
        if name != "grouped":
            yield f"at, {name}", f"fits/{method}", json.dumps({"data": dataset, "y": "y", "at": new} | fields), 1
    yield "predict, eight at once", one, columns, 8
    rows = list(zip(*new.values(), strict=True))
    yield "predict, as rows", one, json.dumps({"data": [{"x": x, "g": g} for x, g in rows]}), 1
    file = "x,g\n" + "".join(f"{x},{g}\n" for x, g in rows)
    yield "predict, a file", f"{one}?echo=true", file, 1
    yield "predict, four files at once", f"{one}?echo=true", file, 4
    for route in one, *ROUTES, f"datasets/{dataset}/readings":
        for name, body in {
            "numbers for rows": many('{"data":[', "1", 5 * 10**6, "]}"),
            "empty rows": many('{"data":[', "{}", 3 * 10**6, "]}"),
            "lists for cells": many('{"data":{"x":[', "[]", 3 * 10**6, "]}}"),
            "numbers for columns": '{"data":{' + keys(2 * 10**6, 1) + "}}",
            "empty columns": '{"y":"k0","data":{' + keys(10**6, "[]") + "}}",
            "unknown fields": '{"data":"a",' + keys(2 * 10**6, 1) + "}",
            "wrong terms": many('{"data":"a","y":"y","x":[', "{}", 10**6, "]}"),
            "wrong fits": many('{"data":"a","y":"y","fits":[', "{}", 10**6, "]}"),
            "a wrong fit": many(f'{{"data":"{dataset}","y":"y","fits":[{{"method":"path","x":[', "1", 10**6, "]}]}"),
            "wrong equations": many('{"equations":[', "{}", 10**6, "]}"),
            "wrong options": '{"columns":{' + keys(10**6, 1) + "}}",
            "deep lists": '{"data":' + "[" * 10**6 + "]" * 10**6 + "}",
        }.items():
            body = '{"format":"batten-model","format_version":2,' + body[1:] if route == "models" else body
            yield f"{name}, to {route.replace(dataset, 'ID')}", route, body, 1


def send(client, route, body):
    kind = "application/json" if body.startswith("{") else "text/csv"
    reply = client.post(f"/api/v1/{route}", content=body, headers={"Content-Type": kind})
    if reply.status_code != 200:
        assert reply.status_code in (413, 422, 429) and len(reply.json()["detail"]) < 2000, reply.text[:2000]
    return reply.status_code


def main():
    failed, wanted = [], "".join(sys.argv[1:])
    with (
        tempfile.TemporaryDirectory() as folder,
        served(folder, "--memory-bytes", str(MEMORY)) as (url, server),
        httpx.Client(base_url=url, trust_env=False, timeout=4 * PROMPT_SECONDS) as client,
        added_memory(server.pid) as most_added,
        ThreadPoolExecutor(8) as pool,
    ):
        api, rows = Api(client), zip(*table(10 * LEVELS).values(), strict=True)
        dataset = api.upload("x,g,y\n" + "".join(f"{x},{g},{y}\n" for x, g, y in rows))["id"]
        for name, (method, fields) in FITS.items():
            api.fit(method, dataset, y="y", save_as=name, **fields)
        for name, route, body, count in (one for one in cases(dataset) if wanted in one[0]):
            began = time.perf_counter()
            statuses = sorted(pool.map(send, [client] * count, [route] * count, [body] * count))
            seconds, added = time.perf_counter() - began, most_added()
            print(f"{name}: {statuses} in {seconds:.1f} s, with {added / 1e6:,.0f} MB added", flush=True)
            failed += [name] * (seconds > PROMPT_SECONDS or added > MOST_ADDED)
        api.fit("smoothing-spline", LINE, x="x", y="y", df=2, save_as="after")
        close(api.post("models/after/predict", data={"x": [2.5]})["predictions"]["mean"], [5], 1e-6)
        client.get("/healthz").raise_for_status()
    return f"Too slow, or too large: {'; '.join(failed)}." if failed else 0


if __name__ == "__main__":
    sys.exit(main())
