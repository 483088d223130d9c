import csv
import io

import numpy as np
import polars as pl
from playwright.sync_api import expect
from support.driving import as_csv


def test_many_groups_are_sorted_drawn_downloaded_and_saved(dashboard, page, rest):
    names = [f"s{i:03}" for i in range(110)]
    sensor, hour = np.repeat(names, 12), np.tile(np.arange(12), 110)
    reading = np.sin(hour / 3) + np.random.default_rng(0).normal(size=hour.size) * np.where(sensor == "s077", 9, 0.1)
    reading[sensor == "s005"] = 0.5
    columns = {"sensor": [*sensor, "<b>lone</b>"], "hour": [*hour, 1], "reading": [*reading, 1]}
    data = rest.upload(as_csv(columns).encode(), name="sensors.csv")["id"]
    dashboard.open(f"/curve?data={data}&y=reading&x=hour&by=sensor")
    assert "/groups?" in page.url and "Of 111 groups, 110 were fitted and 1 failed" in dashboard.summary()
    expect(page.locator("#multiples .caption")).to_contain_text("24 of 111 groups (<b>lone</b> to s022)")
    first = page.locator("#group-list tbody tr").first
    expect(first).to_contain_text("<b>lone</b>")
    expect(first).to_contain_text("Not fitted")

    expect(page.locator("#group-list tbody tr").filter(has_text="s005")).to_contain_text("Stuck values")
    dashboard.press("Methods")
    expect(page.locator("#drawer")).to_contain_text(f"with a median of {dashboard.number('Median df'):g}.")

    page.get_by_role("button", name="Error (σ)").press("Enter")
    expect(page.locator("th[aria-sort=descending] button")).to_be_focused()
    expect(first).to_contain_text("s077")
    expect(page.locator("#multiples .annotation-text").filter(has_text="s077")).to_be_visible()
    page.get_by_label("Search the groups").fill("s07")
    expect(page.locator("#multiples .annotation-text")).to_have_count(10)

    assert pl.read_parquet(dashboard.download("All curves (Parquet)"))["level"].n_unique() == 111
    dashboard.press("Download")
    rows = list(csv.DictReader(io.StringIO(dashboard.download("Groups (CSV)").decode("utf-8-sig"))))
    assert len(rows) == 111 and rows[0]["sensor"] == "s077"
    assert "version 1 of sensors" in dashboard.save_as("sensors")
    first.get_by_role("link").click()
    expect(page.locator("#story .summary")).to_contain_text("sensor is s077")
    assert dashboard.number("Rows used") == 12
