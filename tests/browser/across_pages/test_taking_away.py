"""Predictions, code, figures, tables and the report, with names that would like to be markup or formulas."""

import csv
import io
import json
import os
import subprocess
from urllib.parse import urlencode
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect
from support import close
from support.driving import as_csv

TAG, TEMPLATE, FORMULA, SHELL = "<img src=x>", "%{y}", "=1+1", 'it\'s $(true) \\ "q"'
RNG = np.random.default_rng(0)
X, Z = RNG.uniform(0, 10, (2, 80))
LABELS = np.tile(["@a;=2", "<b>b</b>"], 40)
TABLE = {TAG: X, SHELL: Z, FORMULA: LABELS, TEMPLATE: 3 * X + Z + 5 * (LABELS[0] == LABELS) + RNG.normal(size=80)}


@pytest.fixture
def visit(dashboard, rest):
    data = rest.upload(as_csv(TABLE))["id"]
    return lambda page, **state: dashboard.open(f"/{page}?" + urlencode({"data": data, "y": TEMPLATE} | state))


def rows_of(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))


def test_typed_and_uploaded_rows_get_predictions(visit, dashboard, page):
    visit("curve", x=TAG, by=FORMULA, df=2)
    lines = {label: np.polyfit(X[label == LABELS], TABLE[TEMPLATE][label == LABELS], 1) for label in LABELS[:2]}
    dashboard.press("Type a row")
    dashboard.type(f"{TAG} in new row 1", "12")
    dashboard.choose(f"{FORMULA} in new row 1", LABELS[0])
    page.reload()
    expect(page.locator("#predictions output strong")).to_have_text(f"{np.polyval(lines[LABELS[0]], 12):.4g}")
    expect(page.locator("#predictions .message")).to_contain_text("Extrapolation")

    new = as_csv({"name": ["-cmd", "b", "c"], FORMULA: [LABELS[1], LABELS[0], "other"], TAG: [1.5, 2.5, 3]})
    page.locator("#new-file").set_input_files({"name": "new.csv", "mimeType": "text/csv", "buffer": new.encode()})
    expect(page.locator("#predictions")).to_contain_text("new.csv has 3 rows")
    head, *rows = rows_of(dashboard.download("Predictions (CSV)"))
    assert head[:4] == ["name", "'=1+1", TAG, "prediction"] and [rows[0][0], rows[1][1]] == ["'-cmd", "'@a;'=2"]
    close(
        [float(row[3]) for row in rows[:2]],
        [np.polyval(lines[LABELS[1]], 1.5), np.polyval(lines[LABELS[0]], 2.5)],
        1e-9,
    )
    assert rows[2][3:] == [""] * 5


@pytest.mark.parametrize("name", ["curve", "additive", "path", "subset", "adaptive", "compare"])
def test_a_pages_code_runs_and_its_downloads_keep_text_as_text(visit, dashboard, page, name):
    own = {"curve": {"x": TAG, "by": FORMULA}, "compare": {"models": "linear"}}.get(name, {})
    visit(name, where=json.dumps([{"column": SHELL, "at_most": 9}]), new="[{}]", **own)
    page.wait_for_selector("#content [aria-busy=true]", state="detached")
    dashboard.press("curl")
    commands = page.locator("#drawer pre").all_text_contents()
    assert len(commands) == {"curve": 3, "additive": 3, "compare": 1}.get(name, 2)
    for command, made in zip(commands, dashboard.run_python(), strict=True):
        reply = json.loads(subprocess.check_output(["sh", "-c", command], env=os.environ | {"no_proxy": "*"}))
        assert reply["rows"]["used"] == (Z <= 9).sum()
        if name == "compare":
            assert list(made["ranking"]["held_out"]) == [one["score"]["held_out"]["mean"] for one in reply["fits"]]
        else:
            assert made["fit"].result == reply

    dashboard.press("Download")
    for label in page.locator("#drawer button", has_text="(CSV)").all_inner_texts():
        rows = rows_of(dashboard.download(label, "#drawer"))
        assert len(rows) > 1 and len({len(row) for row in rows}) == 1
        parts = [part for row in rows for cell in row for part in cell.split(";")]
        assert np.isfinite([float(part) for part in parts if part.startswith(tuple("=+-@"))]).all()

    report, requests = page.context.new_page(), []
    report.on("request", lambda request: requests.append(request.url))
    report.set_content(dashboard.download("Report (HTML)").decode())
    assert TEMPLATE in report.locator("h1").inner_text() and dashboard.summary() in report.inner_text("main")
    assert report.locator("script, b, img:not([src^='data:image/svg'])").count() == 0 and requests == []
    widths = report.evaluate("() => [...document.images].map((image) => image.naturalWidth)")
    assert len(widths) == page.locator(".plot-frame:visible").count() and min(widths) >= 640
    assert page.locator("#content :is(img, b)").count() == 0
    report.close()


def test_the_methods_are_copied_by_keyboard_and_the_table_page_has_its_request(visit, dashboard, page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    visit("curve", x=TAG, df=3)
    page.get_by_role("button", name="Methods").press("Enter")
    while page.evaluate("document.activeElement.textContent") != "Copy":
        assert page.evaluate("document.activeElement.closest('#story') !== null")
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert f"We modelled {TEMPLATE} as a function of {TAG}" in copied and "were set to 3." in copied
    visit("table")
    dashboard.press("curl")
    command = ["sh", "-c", page.locator("#drawer pre").inner_text()]
    assert json.loads(subprocess.check_output(command, env=os.environ | {"no_proxy": "*"}))["rows"] == 80


def test_a_figure_is_saved_light_with_its_names_as_text(visit, dashboard, page):
    page.emulate_media(color_scheme="dark")
    visit("curve", x=TAG, by=FORMULA)
    picture = ElementTree.fromstring(dashboard.download("SVG", "#fit"))
    texts = {"".join(node.itertext()) for node in picture.findall(".//{*}text")}
    assert {TAG, TEMPLATE, *LABELS} <= texts and "rgb(255, 255, 255)" in picture.find("{*}rect").get("style")
    assert dashboard.download("PNG", "#fit").startswith(b"\x89PNG")


def test_a_file_that_lacks_a_predictor_is_refused_and_not_kept(visit, page, rest):
    visit("curve", x=TAG)
    page.locator("#new-file").set_input_files({"name": "lacking.csv", "mimeType": "text/csv", "buffer": b"a,b\n1,2"})
    expect(page.locator("#predictions")).to_contain_text(f"lacking.csv lacks {TAG}. Its columns are a and b.")
    assert "lacking.csv" not in [dataset["name"] for dataset in rest.get("datasets")["datasets"]]


def test_new_rows_are_read_as_the_dataset_was_and_need_no_dropped_column(dashboard, page, rest):
    rows = [(site, day, n) for site in ("01", "1", "A", "B", "C") for day in range(13, 19) for n in (0, 1)]
    text = "".join(f"{site};{day}/01/2024;{n};{day + 10 * (site == '01')}\n" for site, day, n in rows)
    data = rest.upload(f"site;day;n;y\n{text}")["id"]
    dashboard.open("/path?" + urlencode({"data": data, "y": "y"}))
    new = b"site;day\n01;02/01/2024\n1;02/01/2024\n"
    page.locator("#new-file").set_input_files({"name": "alike.csv", "mimeType": "text/csv", "buffer": new})
    expect(page.locator("#predictions")).to_contain_text("alike.csv has 2 rows")
    _, first, second = rows_of(dashboard.download("Predictions (CSV)"))
    assert first[:2] == ["01", "2024-01-02"] and 0 < float(first[2]) - float(second[2]) <= 10
    assert [dataset["name"] for dataset in rest.get("datasets")["datasets"]].count("alike.csv") == 1
