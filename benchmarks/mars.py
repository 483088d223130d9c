"""MARS's held-out error against that of R's earth, on Friedman's first benchmark function.

Both use their defaults at degree 2, on the same rows. The error is the mean squared distance from the noiseless
function, so the noise that no model can predict does not hide a difference. Exits with 1 if Batten's is more than 5%
above earth's.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx
import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import Api, running_server

SEEDS, ROWS, HELD_OUT, COLUMNS = 20, (100, 200, 500, 1_000, 5_000), 5_000, 10
EARTH = f"""
suppressMessages(library(earth))
for (file in commandArgs(trailingOnly = TRUE)) {{
  table <- matrix(readBin(file, "double", file.size(file) / 8), ncol = {COLUMNS + 1})
  x <- table[, 1:{COLUMNS}]
  colnames(x) <- paste0("x", 1:{COLUMNS})
  new <- 1:{HELD_OUT}
  fit <- earth(x[-new, ], table[-new, {COLUMNS + 1}], degree = 2)
  cat(mean((predict(fit, x[new, ]) - table[new, {COLUMNS + 1}])^2), "\\n")
}}
"""


def friedman(rows, seed):
    """Columns × rows, with y last. The held-out rows come first, and have no noise."""
    rng = np.random.default_rng([rows, seed])
    x = rng.uniform(size=(COLUMNS, HELD_OUT + rows))
    y = 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4]
    y[HELD_OUT:] += rng.normal(size=rows)
    return np.vstack([x, y])


def batten_error(api, table):
    names = [f"x{j + 1}" for j in range(COLUMNS)] + ["y"]
    data, at = (dict(zip(names, part, strict=True)) for part in (table[:, HELD_OUT:], table[:, :HELD_OUT]))
    return np.mean((api.fit("mars", data, y="y", at=at)["predictions"]["mean"] - at["y"]) ** 2)


def earth_errors(tables, folder):
    script, files = folder / "earth.R", [folder / f"{i}.bin" for i in range(len(tables))]
    script.write_text(EARTH)
    for table, file in zip(tables, files, strict=True):
        table.tofile(file)
    output = subprocess.check_output([os.environ.get("RSCRIPT", "Rscript"), script, *files], text=True)
    return np.array(output.split(), dtype=float)


def main():
    ratios = []
    print("| Rows | Batten | earth | Ratio | Seeds where Batten is better |\n|---|---|---|---|---|")
    with (
        tempfile.TemporaryDirectory() as folder,
        running_server(folder) as url,
        httpx.Client(base_url=url, trust_env=False, timeout=600) as client,
    ):
        for rows in ROWS:
            tables = [friedman(rows, seed) for seed in range(SEEDS)]
            ours = np.array([batten_error(Api(client), table) for table in tables])
            theirs = earth_errors(tables, Path(folder))
            ratios.append(ours.mean() / theirs.mean())
            wins = f"{(ours < theirs).sum()} of {SEEDS}"
            print(f"| {rows:,} | {ours.mean():.3f} | {theirs.mean():.3f} | {ratios[-1]:.2f} | {wins} |", flush=True)
    return int(max(ratios) > 1.05)


if __name__ == "__main__":
    sys.exit(main())
