"""One REST call on a warm server against a peer's call on data that it already holds, with every answer checked.

Each timed call is the first fit of a freshly uploaded dataset. Times are medians, and only their ratio matters.
"""

import argparse
import io
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import httpx
import numpy as np
import page
from accuracy import FineSpline, held_out, worst_class_violation, worst_cox_violation, worst_violation
from chart import chart
from exact_curves import AT
from rows import ROWS
from workloads import as_frame

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import Api, running_server

# With its default tolerance, gam stops a hundredth of a standard error short of its own optimum.
CONVERGED = "method = 'REML', control = list(newton = list(conv.tol = 1e-11), epsilon = 1e-11)"
# For the gamma family it never reaches that one.
CONVERGED_GAMMA = "method = 'REML', control = list(newton = list(conv.tol = 1e-9))"
HERE = Path(__file__).parent
PATIENCE = 60


def run_r(file, columns, call, repeats):
    command = [os.environ["RSCRIPT"], HERE / "peers.R", file, str(columns), call, str(repeats)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def run_other(peer, file, columns, job):
    """Its answer, or why there is none."""
    command = [HERE / f".peers-{peer}/bin/python", HERE / "peers.py", peer, file, str(columns), json.dumps(job)]
    try:
        return json.loads(
            subprocess.run(command, check=True, capture_output=True, timeout=PATIENCE).stdout.splitlines()[-1]
        )
    except subprocess.TimeoutExpired:
        return f"over {PATIENCE} s"
    except (subprocess.CalledProcessError, FileNotFoundError):
        return "did not run"


def run_batten(api, table, folds, method, request, repeats):
    frame = as_frame(table, request)
    (frame.with_columns(fold=folds) if "cv" in request else frame).write_parquet(file := io.BytesIO())
    seconds = []
    for _ in range(repeats):
        data = api.upload(file.getvalue())["id"]
        start = time.perf_counter()
        reply = api.send(f"fits/{method}", data=data, y="y", **request)
        seconds.append(time.perf_counter() - start)
        api.client.delete(f"/api/v1/datasets/{data}")
    return statistics.median(seconds), reply.raise_for_status().json()


def fault(row, table, fit, exact, answer):
    """How far an answer is from right, in words and as a share of what Batten is allowed."""
    if "classes" in answer:
        worst = worst_class_violation(table, answer["lambdas"], answer["classes"])
        return f"optimality {worst:.0e}", worst / 1e-6
    if "slopes" in answer and "status" in row.request:
        worst = worst_cox_violation(table, answer["lambdas"], np.array(answer["slopes"]))
        return f"optimality {worst:.0e}", worst / 1e-6
    if "slopes" in answer:
        parts = answer["lambdas"], answer["intercepts"], np.array(answer["slopes"])
        worst = worst_violation(table, *parts, "family" in row.request)
        return f"optimality {worst:.0e}", worst / 1e-6
    if "rss" in answer:
        gap = np.abs(np.array(answer["rss"]) / exact["rss"] - 1).max()
        return f"RSS off by {gap:.0e}", gap / 1e-9
    if "link" in answer:
        gap = np.abs((np.array(answer["link"]) - exact["link"]) / fit["predictions"]["se"]).max()
        return f"off by {gap:.0e} SE", gap / row.within
    return "not checked", 0


def check_path(table, folds, fit):
    """Batten's answer in the peers' form, and the errors of its cross-validation as shares of what is allowed."""
    zeros = [0] * len(fit["lambdas"])

    def with_slopes(own):
        return own | {"slopes": np.array([own["coefficients"].get(f"x{j}", zeros) for j in range(len(table.T) - 1)]).T}

    answer = (
        fit | {"classes": list(map(with_slopes, fit["classes"].values()))} if "classes" in fit else with_slopes(fit)
    )
    if not (cv := fit.get("cv")):
        return answer, []
    best, chosen = (fit["lambdas"].index(cv[name]) for name in ("lambda_min", "lambda_1se"))
    places = sorted({*range(0, best, 10), chosen - 1, chosen, best - 1, best, min(best + 1, len(zeros) - 1)})
    mean, se = held_out(table, folds, np.array(fit["lambdas"])[places])
    gap = np.abs(np.array([cv["mean"], cv["se"]])[:, places] / [mean, se] - 1).max()
    rules = places[mean.argmin()], places[np.argmax(mean <= (mean + se)[mean.argmin()])]
    return answer, [gap / 1e-6, 0 if rules == (best, chosen) else np.inf]


def check_spline(row, table, fit):
    """The exact curve at Batten's λ, and the errors of its df and λ as shares of what is allowed."""
    fine = FineSpline(table, "family" in row.request)
    curve, df, _ = fine.fit(fit["lambda_raw"])
    choice = abs(df - row.request["df"]) if "df" in row.request else fine.off_optimum(fit["lambda_raw"])
    return {"link": curve(AT)}, [abs(df - fit["df"]) / 1e-3, choice / 1e-3]


def measure(api, row, repeats, file):
    """Batten's time and accuracy, whether that is right, and each peer's time and accuracy."""
    table = row.data()
    table.T.tofile(file)
    p, r = table.shape[1] - 1, run_r(file, table.shape[1], row.peer, 1 if row.must >= 20 else repeats)
    more = {"path": {"lambdas": r.get("lambdas")}, "subset": {}}.get(
        row.method, {"at": {f"x{j}": AT for j in range(1 if "gamm(" in row.peer else p)}}
    )
    folds = np.random.default_rng(0).permutation(len(table)) % 10
    seconds, fit = run_batten(api, table, folds, row.method, row.request | more, repeats)
    exact, answer, errors = r, fit.get("predictions"), []
    if row.method == "path":
        answer, errors = check_path(table, folds, fit)
    elif row.method == "subset":
        answer, errors = {"rss": [size["rss"] for size in fit["sizes"][1:]]}, [0 if fit["proved"] else np.inf]
    elif row.exact:
        exact, errors = row.exact(table, fit)
    elif row.method == "additive":
        converged = CONVERGED_GAMMA if "Gamma" in row.peer else CONVERGED
        call = row.peer.replace("method = 'REML'", converged).replace("discrete = TRUE", converged)
        exact = run_r(file, p + 1, call.replace("bam", "gam"), 1)
    else:
        exact, errors = check_spline(row, table, fit)
    judge = partial(fault, row, table, fit, exact)
    ours, error = judge(answer)
    job = {
        "lambdas": r.get("lambdas"),
        "cv": "cv" in row.request,
        "binary": "family" in row.request,
        "repeats": repeats,
    }
    peers = {row.peer.split("(")[0]: (r["seconds"], "exact" if "rss" in r else judge(r)[0])}
    for peer in row.others:
        found = run_other(peer, file, table.shape[1], job | {"k": 40 if p == 1 else 20})
        peers[peer] = (None, found) if isinstance(found, str) else (found["seconds"], judge(found)[0])
    return seconds, ours, np.max([error, *errors]), peers


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("match", nargs="?", default="", help="only rows whose name holds this text")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    failed, ratios, lines, others = [], [], [], []
    with (
        tempfile.TemporaryDirectory() as folder,
        running_server(folder) as url,
        httpx.Client(base_url=url, trust_env=False, timeout=600) as client,
    ):
        for row in (row for row in ROWS if arguments.match in row.name):
            ours, accuracy, error, peers = measure(Api(client), row, arguments.repeats, Path(folder) / "table")
            (call, (theirs, own)), *rest = peers.items()
            ratios.append((row.name.replace("`", ""), theirs / ours, row.must, row.aim))
            times = f"{ours:.2f} s | `{call}` {theirs:.2f} s | **{theirs / ours:.1f}×** | {row.must:g}× | {row.aim:g}×"
            lines.append(f"{row.name} | {times} | {accuracy} | {own}")
            print(f"{lines[-1]} | worst error {error:.0e} of that allowed", flush=True)
            for peer, (seconds, words) in rest:
                cells = f"{words} | |" if seconds is None else f"{seconds:.2f} s | {seconds / ours:.1f}× | {words}"
                others.append(f"{row.name} | {peer} | {cells}")
            failed += [] if error <= 1 and theirs / ours >= row.must else [row.name]
    if arguments.match:
        print(*others, sep="\n")
    else:
        page.publish("r", page.table("Workload | Batten | R | Faster by | Must | Aim | Batten's answer | R's", lines))
        page.publish("peers", page.table("Workload | Peer | Its time | Batten is faster by | Its answer", others))
        (HERE.parent / "docs/images/speed.svg").write_text(chart(ratios), encoding="utf-8")
    return f"Wrong or too slow: {failed}" if failed else 0


if __name__ == "__main__":
    sys.exit(main())
