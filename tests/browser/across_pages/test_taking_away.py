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
    expect(page.locator("#predictions output strong")).to_have_text(f"{np.polyval(lines[LABELS[0]], 12):.1f}")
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


def held_back(page, pattern):
    """Keeps requests waiting, and gives the function that lets them and later ones through."""
    routes = []
    page.route(pattern, lambda route: routes.append(route))

    def release():
        while not routes:
            page.wait_for_timeout(20)
        page.route(pattern, lambda route: route.continue_())
        for route in routes:
            route.continue_()

    return release


def type_and_click(dashboard, label, text, name):
    """As a hand does it: the field is left by the press, and the new fit has time to come before the release."""
    dashboard.field(label).fill(text)
    dashboard.page.get_by_role("button", name=name, exact=True).first.click(delay=300)


def test_the_first_click_after_typing_takes_the_new_result(visit, dashboard, page, rest):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    visit("curve", x=TAG, df=2, ask="compare", at=6, reference=5, new="[{}]", noise="plain")
    slope, intercept = np.polyfit(X, TABLE[TEMPLATE], 1)
    before = dashboard.answer()
    dashboard.press("Download")
    release = held_back(page, "**/fits/*")
    with page.expect_download() as started:
        type_and_click(dashboard, "At", "8", "Report (HTML)")
        release()
    report = started.value.path().read_text()
    assert "at 6 against 5" in before and "at 8 against 5" in report and "at 6 against 5" not in report

    with page.expect_download() as started:
        type_and_click(dashboard, f"{TAG} in new row 1", "7", "Predictions (CSV)")
    close(float(rows_of(started.value.path().read_bytes())[1][1]), intercept + 7 * slope, 1e-9)
    with page.expect_download() as started:
        type_and_click(dashboard, "df", "3", "Key numbers (CSV)")
    close(float(rows_of(started.value.path().read_bytes())[1][1]), 3, 1e-5)

    dashboard.press("curl")
    type_and_click(dashboard, "df", "4", "Copy")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert '"df": 4' in page.evaluate("navigator.clipboard.readText()")

    dashboard.press("Save as a model")
    page.get_by_label("Model name").fill("clicked")
    type_and_click(dashboard, "df", "5", "Save")
    expect(page.locator("#model-hint")).to_contain_text("is at version 1")
    # The second half of a double click, after a save that was quicker than it.
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    expect(page.locator(".saving .message")).to_contain_text("version 1 of clicked")
    model = rest.get("models/clicked")
    assert model["version"] == 1 and model["request"]["df"] == 5


def test_a_report_is_refused_after_a_failure_and_holds_folded_warnings(visit, dashboard, page, refusals):
    refusals.add(422)

    def meddle(route):
        body = route.request.post_data_json
        if "features" in body or body.get("df") == 4:
            return route.fulfill(status=422, json={"code": "invalid", "detail": "It has no shape."})
        reply = route.fetch(headers=route.request.headers | {"prefer": ""})
        notices = [{"code": "collinear", "message": f"Caution {i}."} for i in range(6)]
        return route.fulfill(response=reply, json=reply.json() | {"warnings": notices})

    page.route("**/fits/*", meddle)
    visit("curve", x=TAG, df=3, noise="plain")
    expect(page.get_by_text("Caution 5.")).to_be_hidden()
    dashboard.press("Download")
    dashboard.press("Report (HTML)")
    expect(page.locator("#drawer [role=alert]")).to_contain_text("There is a failure under Answers.")
    report = dashboard.download("Report the rest").decode()
    assert "It has no shape." in report and all(f"Caution {i}." in report for i in range(6))
    type_and_click(dashboard, "df", "4", "Report (HTML)")
    expect(page.locator("#messages")).to_contain_text("No report These settings have no fit.")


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
