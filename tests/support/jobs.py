"""Fits that run as jobs."""

import numpy as np

NILE = {"data": "example-nile", "x": "year", "y": "volume"}
ASYNC = {"Prefer": "respond-async"}
_noise = np.random.default_rng(0).normal(size=(151, 300))
ENDLESS = {"data": {f"c{j}": row.tolist() for j, row in enumerate(_noise)}, "y": "c0", "time_limit": 600}


def start(api, route="smoothing-spline", body=NILE):
    reply = api.client.post(f"/api/v1/fits/{route}", json=body, headers=ASYNC)
    assert reply.status_code == 202 and reply.headers["location"].endswith(f"/jobs/{reply.json()['id']}"), reply.text
    return f"jobs/{reply.json()['id']}"
