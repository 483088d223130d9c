"""The dashboard in Chromium: the df slider's frame rate, and the wait from a dropped file to the first curve."""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from playwright.sync_api import sync_playwright
from uploads import call, timed
from workloads import wave

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import running_server
from support.driving import Dashboard, launch

REPEATS = 5
# Moves the slider at every frame, to and fro, and counts the frames that show a curve other than the frame before.
DRAG = """(seconds) => new Promise((resolve) => {
  const slider = document.querySelector("#df-slider");
  let [start, last, frames, step] = [0, "", 0, 0];
  requestAnimationFrame(function frame(now) {
    const drawn = document.querySelector("#fit .overlay:not([hidden]) .curve")?.getAttribute("points");
    start ||= drawn ? now : 0;
    if (drawn && drawn !== last) [last, frames] = [drawn, frames + 1];
    if (start && now - start > 1000 * seconds) {
      slider.dispatchEvent(new Event("change"));
      return resolve((1000 * (frames - 1)) / (now - start));
    }
    slider.value = 10 + Math.abs((step++ % 200) - 100);
    slider.dispatchEvent(new Event("input"));
    requestAnimationFrame(frame);
  });
})"""


def written(folder, rows, columns=2):
    others = np.random.default_rng(1).normal(size=(rows, columns - 2))
    names = ["x", "y", *(f"z{j}" for j in range(columns - 2))]
    pl.DataFrame(np.c_[wave(rows), others], names, orient="row").write_csv(file := Path(folder) / f"{rows}.csv")
    return file


def first_curve(dashboard, file):
    """From the file being handed over to the frame after the curve is in the page."""
    page = dashboard.page
    page.goto(dashboard.url, wait_until="networkidle")
    start = time.perf_counter()
    page.locator("#file").set_input_files(file)
    page.wait_for_url("**/curve?*", wait_until="commit")
    page.wait_for_function("() => document.querySelector('#fit .js-line')")
    page.evaluate("() => new Promise(requestAnimationFrame)")
    seconds = time.perf_counter() - start
    dashboard.answer()
    page.wait_for_load_state("networkidle")
    return seconds


def main():
    with tempfile.TemporaryDirectory() as folder, running_server(folder) as url, sync_playwright() as playwright:
        dashboard = Dashboard(launch(playwright).new_page(viewport={"width": 1440, "height": 900}), url)
        first_curve(dashboard, written(folder, 100_000))
        rates = []
        for _ in range(REPEATS):
            dashboard.page.reload(wait_until="networkidle")
            dashboard.answer()
            rates.append(dashboard.page.evaluate(DRAG, 1.5))
        print(f"The df slider on 100,000 rows: {statistics.median(rates):.0f} new curves a second.\n")

        print("| CSV | To the first curve | Upload alone | Ratio |\n|---|---|---|---|")
        for columns in 2, 5, 8:
            file, uploads, waits = written(folder, 1_000_000, columns), [], []
            for _ in range(REPEATS):
                seconds, body = timed(call, url, "POST", "datasets", file)
                uploads.append(seconds)
                waits.append(first_curve(dashboard, file))
                assert json.loads(body)["rows"] == dashboard.number("Rows used") == 1_000_000
                for dataset in json.loads(body)["id"], dashboard.setting("data"):
                    call(url, "DELETE", f"datasets/{dataset}")
            upload, wait = statistics.median(uploads), statistics.median(waits)
            print(f"| 1,000,000 × {columns} | {wait:.2f} s | {upload:.2f} s | {wait / upload:.1f}× |")


if __name__ == "__main__":
    main()
