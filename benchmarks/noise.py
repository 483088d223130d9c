"""How often the default 95% band covers the truth of rows as they really come, and how often the textbook's does."""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import application
from support.noisy import FITS, KINDS, coverage

PLAIN = {"spread": "constant", "dispersion": 1, "correlation": None, "subject": None}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=200)
    draws = parser.parse_args().draws
    with tempfile.TemporaryDirectory() as folder, application(Path(folder)) as api:
        print("| Rows |", " | ".join(FITS), "| Noise found |\n|---|---|---|---|---|")
        for kind in KINDS:
            cells, found = [], []
            for fit in FITS:
                share, fits = coverage(api, kind, fit, draws)
                found += [one["noise"] != PLAIN for one in fits]
                cells.append(f"{100 * share:.1f} ({100 * coverage(api, kind, fit, draws, noise='plain')[0]:.0f})")
            print(f"| {kind} |", " | ".join(cells), f"| {100 * np.mean(found):.0f} |", flush=True)


if __name__ == "__main__":
    main()
