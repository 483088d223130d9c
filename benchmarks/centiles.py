"""The percentage of new rows under each fitted centile: the least and greatest over the fifths of x."""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import application, codes
from support.fans import CENTILES, SHAPES, held_out


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=40)
    parser.add_argument("--rows", type=int, nargs="+", default=[60, 1000])
    parser.add_argument("--shapes", nargs="+", default=list(SHAPES), choices=list(SHAPES))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, application(Path(folder)) as api:
        print("| Response | Rows |", " | ".join(map(str, CENTILES)), "| Warned |\n" + "|---" * 6 + "|")
        for n in options.rows:
            for name in options.shapes:
                shares, fits = zip(*(held_out(api, name, n, seed) for seed in range(options.draws)), strict=True)
                cells = [f"{own.min():.1f} to {own.max():.1f}" for own in np.mean(shares, axis=0)]
                warned = sum("centiles-off" in codes(fit) for fit in fits)
                print(f"| {name} | {n:,} |", " | ".join(cells), f"| {warned} |", flush=True)


if __name__ == "__main__":
    main()
