"""10,000 groups against a loop in R, and a cross-validated lasso on a table in blocks: here, and on two workers."""

import io
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import httpx
import numpy as np
import page
import polars as pl
from scipy.interpolate import make_smoothing_spline
from uploads import memory, timed
from workloads import wave

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import Api, served
from support.clusters import Crew

GROUPS, ROWS, COLUMNS, FILES = 10_000, 20_000_000, 50, 40
ROUTE = "fits/smoothing-spline/grouped"


def serving(stack, folder, workers):
    crew = stack.enter_context(Crew(folder))
    processes = [crew.scheduler(), *(crew.worker() for _ in range(workers))][1:] if workers else []
    url, server = stack.enter_context(served(folder, *(["--cluster", crew.address] if workers else [])))
    time.sleep(2 * workers)
    return Api(stack.enter_context(httpx.Client(base_url=url, trust_env=False, timeout=1800))), [server, *processes]


def size_of(api, route, body):
    return len(api.send(route, **body).raise_for_status().content)


def worst_curve(api, table, curves):
    """In standard errors, over a hundredth of the groups: against SciPy's spline at the λ of the group fitted alone,
    and against that fit's band."""
    worst = 0
    for k in range(0, GROUPS, 100):
        own, rows = curves.filter(level=k), table[200 * k : 200 * k + 200]
        x, y = rows[rows[:, 0].argsort()].T
        alone = api.fit("smoothing-spline", {"x": x, "y": y}, x="x", y="y", select="gcv")
        if alone["df"] < 100:
            mean = make_smoothing_spline(x, y, lam=alone["lambda_raw"])(own["x"].to_numpy())
            gaps = own["mean"].to_numpy() - mean, own["upper"].to_numpy() - alone["curve"]["upper"]
            worst = np.max([worst, np.abs(gaps / own["se"].to_numpy()).max()])
    return worst


def groups(folder):
    table = wave(200 * GROUPS)
    table.T.tofile(folder / "table")
    command = [os.environ["RSCRIPT"], Path(__file__).with_name("groups.R"), folder / "table", str(GROUPS)]
    r = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    pl.DataFrame({"g": np.arange(len(table)) // 200, "x": table[:, 0], "y": table[:, 1]}).write_parquet(
        file := io.BytesIO()
    )
    ratios, lines = {}, []
    for workers in 0, 2:
        with ExitStack() as stack:
            api = serving(stack, folder, workers)[0]
            body = {"data": api.upload(file.getvalue())["id"], "x": "x", "y": "y", "by": "g", "select": "gcv"}
            plain = {"noise": "plain"}
            found = [one["summary"]["df"] for one in api.post(ROUTE, **body, **plain, detail="summary")["groups"]]
            for name, route, more in (
                ("Summary, plain noise", ROUTE, {"detail": "summary"} | plain),
                ("Summary", ROUTE, {"detail": "summary"}),
                ("Parquet of curves, plain noise", f"{ROUTE}/curves", plain),
                ("Parquet of curves", f"{ROUTE}/curves", {}),
                ("Every fit in full", ROUTE, {}),
            ):
                runs = [timed(size_of, api, route, body | more) for _ in range(1 if name.endswith("full") else 3)]
                seconds, where = statistics.median(one for one, _ in runs), "Two workers" if workers else "Threads"
                ratios[name, workers] = r["seconds"] / seconds
                cells = name, where, f"{seconds:.2f} s", f"{ratios[name, workers]:.1f}×", f"{runs[0][1] / 1e6:.0f} MB"
                lines.append(" | ".join(cells))
            if not workers:
                curves = pl.read_parquet(api.send(f"{ROUTE}/curves", **body).raise_for_status().content)
                floor = min(timed(partial(curves.write_parquet, io.BytesIO(), compression="lz4"))[0] for _ in range(3))
                worst = worst_curve(api, table, curves)
    # R thins the knots, and stops at the first dip that it finds.
    agreeing = np.mean(np.abs(np.array(found) / r["df"] - 1) < 0.02)
    words = (
        f"R's loop takes {r['seconds']:.1f} s, and the df is within 2% of R's in {agreeing:.0%} of the groups. The "
        f"curves are off by {worst:.0e} SE. Polars alone takes {floor:.2f} s to write them to memory."
    )
    page.publish("groups", page.table("Answer | Where | Time | Faster by | Size", lines) + f"\n\n{words}")
    right = agreeing > 0.8 and worst < 1e-3
    return right and ratios["Summary, plain noise", 0] >= 5 and ratios["Parquet of curves", 0] >= 4


def write_files(folder):
    """Returns the cross-products of 1, x and y, from which any answer can be checked."""
    rng, j, cross = np.random.default_rng(0), np.arange(1, COLUMNS + 1), 0
    for part in range(FILES):
        x = (rng.standard_normal((COLUMNS, ROWS // FILES)) + rng.standard_normal(ROWS // FILES)) / np.sqrt(2)
        rows = np.vstack(
            [np.ones(ROWS // FILES), x, (-1.0) ** j * np.exp(-j / 10) @ x + rng.standard_normal(ROWS // FILES)]
        )
        cross = cross + rows @ rows.T
        pl.DataFrame(dict(zip([*(f"x{k}" for k in j), "y"], rows[1:], strict=True))).write_parquet(
            folder / f"{part:02}.parquet", compression="uncompressed"
        )
    return cross / ROWS


def violation(cross, fit):
    slopes = np.array([fit["coefficients"].get(f"x{j + 1}", [0] * 100) for j in range(COLUMNS)])
    pull = cross[1:-1, -1:] - cross[1:-1, :-1] @ np.vstack([fit["intercepts"], slopes])
    pull, lam = pull / np.sqrt(np.diag(cross) - cross[0] ** 2)[1:-1, None], np.array(fit["lambdas"])
    return (np.where(slopes == 0, np.abs(pull) - lam, np.abs(pull - lam * np.sign(slopes))) / lam).max()


def lasso(folder):
    (files := folder / "files").mkdir()
    cross, began = write_files(files), time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-m", "batten", "import", files, "--data-dir", folder], stdout=subprocess.PIPE, text=True
    ) as importing:
        peak = 0
        while importing.poll() is None:
            with open(f"/proc/{importing.pid}/status") as status:  # noqa: PTH123
                peak = max([peak, *(1024 * int(line.split()[1]) for line in status if line.startswith("VmHWM"))])
            time.sleep(0.2)
        dataset = importing.stdout.read().strip()
    print(f"{len(list(folder.glob('datasets/*/*.parquet')))} blocks.\n")
    print("| Work | Where | Time | Peak memory | Optimality |\n" + "|---" * 5 + "|")
    print(f"| `batten import` | | {time.perf_counter() - began:.0f} s | {peak / 1e6:,.0f} MB | |", flush=True)
    good = True
    for workers in 0, 2:
        with ExitStack() as stack:
            api, processes = serving(stack, folder, workers)
            seconds, fit = timed(partial(api.fit, "path", dataset, y="y", cv={}))
            peaks, worst = [memory(process.pid, "VmHWM") / 1e6 for process in processes], violation(cross, fit)
            sizes, where = " + ".join(f"{peak:,.0f}" for peak in peaks), "Two workers" if workers else "Threads"
            print(f"| 10-fold lasso | {where} | {seconds:.1f} s | {sizes} MB | {worst:.0e} |", flush=True)
            good &= max(peaks) < 1500 and worst < 1e-6 and fit["rows"]["used"] == ROWS
    return good


def main():
    good = True
    for run in [globals()[name] for name in sys.argv[1:]] or [groups, lasso]:
        with tempfile.TemporaryDirectory() as folder:
            good &= run(Path(folder))
    return 0 if good else "Wrong, too slow or too large."


if __name__ == "__main__":
    sys.exit(main())
