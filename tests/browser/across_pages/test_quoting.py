"""The page, the report, the CSV and the code give the same numbers, with names that look like markup or formulas."""

import csv
import io
import json
import os
import re
import subprocess
from decimal import Decimal
from urllib.parse import urlencode

import numpy as np
import pytest
from playwright.sync_api import expect
from support.driving import as_csv

TAG, TEMPLATE, FORMULA, SHELL = "<img src=x>", "%{y}", "=1+1", 'it\'s $(true) \\ "q"'
RNG, ROWS = np.random.default_rng(0), 300
X, Z = RNG.uniform(0, 10, (2, ROWS))
TABLE = {
    TAG: X,
    SHELL: Z,
    FORMULA: np.resize(["@a;=2", "<b>b</b>"], ROWS),
    TEMPLATE: 3 * X + np.sin(X) + Z + np.resize([5, 0], ROWS) + RNG.normal(size=ROWS),
    "hit": (X + 3 * RNG.logistic(size=ROWS) > 5).astype(int),
    "kind": np.array(["p", "q", "r"])[np.digitize(X + 3 * RNG.logistic(size=ROWS), [3, 7])],
    "time": RNG.exponential(100 * np.exp(-X / 5)),
    "dead": (RNG.uniform(size=ROWS) < 0.8).astype(int),
    "sensor": np.resize([f"s{i:02}" for i in range(26)], ROWS),
}
LINES, COMPARED = json.dumps([TAG, SHELL]), {"ask": "compare", "at": 8, "reference": 2}

# Each quote is where the page has some numbers, the CSV and column that have them, and the request and its fields.
PREDICTED = ".typed td strong", "Predictions/prediction", "Predictions/predictions.mean"
DEVIANCE = "dt=Deviance", "Key numbers/deviance", "The fit/deviance"
CONTRAST = [("#answers", None, f"The answer/predictions.contrast.{end}") for end in ("estimate", "lower", "upper")]
CHOSEN = "th=Coefficient", "Coefficients/coefficient", "The fit/chosen.intercept chosen.coefficients.*"
KINDS = {
    "smoothing spline": (
        "curve",
        {"x": TAG, "by": FORMULA} | COMPARED,
        ("th=df", "Key numbers/df", "The fit/groups.fit.df"),
        ("th=σ", "Key numbers/sigma", "The fit/groups.fit.sigma"),
        ("#answers", None, "The answer/groups.fit.predictions.contrast.estimate"),
    ),
    "regression spline": (
        "curve",
        {"x": TAG, "method": "bspline", "term_df": 5} | COMPARED,
        *(DEVIANCE, PREDICTED, *CONTRAST),
    ),
    "logistic curve": (
        "curve",
        {"x": TAG, "y": "hit", "family": "binomial"} | COMPARED,
        DEVIANCE,
        PREDICTED,
        *CONTRAST,
    ),
    "groups": (
        "groups",
        {"x": TAG, "by": "sensor", "df": 3},
        ("th=Error (σ)", "Groups/sigma", "The fit/groups.summary.sigma"),
    ),
    "centiles": (
        "curve",
        {"x": TAG, "ask": "centiles", "centiles": "10,90"},
        ("th=All", "Shares/percent_under", "The answer/centile_check.shares.overall.under"),
        ("#predictions", "Predictions/centile_90", "Predictions/predictions.centiles.1.values"),
        ("#answers", "Centiles/centile_10", "The answer/curve.centiles.0.values.0"),
    ),
    "additive": (
        "additive",
        {"x": json.dumps([{"kind": "smooth", "column": TAG}, SHELL, FORMULA])} | COMPARED,
        ("th=df", "Terms/df", "The fit/terms.df"),
        ("th=F", "Terms/statistic", "The fit/terms.test.statistic"),
        *(PREDICTED, *CONTRAST),
    ),
    "classes": (
        "additive",
        {"x": LINES, "y": "kind", "family": "multinomial"},
        ("th=Odds ratio", "Coefficients/odds_ratio", "The fit/terms.coefficients.odds_ratio.estimate"),
        ("#predictions%", "Predictions/chance_q", "Predictions/predictions.classes.q.mean"),
    ),
    "Cox": (
        "additive",
        {"x": LINES, "y": "time", "family": "cox", "status": "dead", "event": 1, "horizons": 30, "open": "risk"},
        ("th=Hazard ratio", "Ratios/estimate", "The fit/ratios.estimate"),
        ("th=By time = 30%", "Risks/risk", "Risk/predictions.risks.estimate"),
        (".typed td strong%", "Predictions/risk_30", "Predictions/predictions.risks.estimate"),
    ),
    "path": ("path", {"x": "1-3", "rule": "lambda", "value": 0.1}, CHOSEN, PREDICTED),
    "subset": (
        "subset",
        {"x": "1-3", "pin": {"x": "1"}},
        *(CHOSEN, PREDICTED),
        ("#pinned", None, "The pinned fit/chosen.deviance"),
    ),
    "adaptive": (
        "adaptive",
        {"x": "1-3", "method": "mars"},
        ("th=Coefficient", "Terms/coefficient", "The fit/intercept terms.coefficient"),
        PREDICTED,
    ),
    "compare": (
        "compare",
        {"x": "1-3", "models": "linear,ridge", "folds": 3},
        ("#scores", "Ranking/held_out", "The fit/fits.score.held_out.mean"),
        ("#scores", "Ranking/held_out_se", "The fit/fits.score.held_out.se"),
    ),
}

_TEXTS = """(place) => {
  const [tag, name] = place.split(/=(.*)/), all = [...document.querySelectorAll(tag)];
  const named = all.filter((one) => one.firstChild?.textContent === name);
  const below = (th) => [...th.closest("table").tBodies[0].rows].map((row) => row.cells[th.cellIndex]);
  const nodes = tag === "dt" ? named.map((dt) => dt.nextSibling) : tag === "th" ? named.flatMap(below) : all;
  return nodes.map((node) => node.innerText);
}"""


def values_at(node, keys):
    """Lists are run through, unless the key is a place in them."""
    if isinstance(node, list) and not (keys and keys[0].isdigit()):
        return [value for item in node for value in values_at(item, keys)]
    if not keys:
        return [node]
    key, *rest = keys
    return values_at(list(node.values()) if key == "*" else node[int(key) if key.isdigit() else key], rest)


def numbers_in(text):
    found = re.findall(r"-?\d[\d,]*(?:\.\d+)?(?:e[+-]?\d+)?", text.replace("−", "-"))
    return [Decimal(one.replace(",", "")) for one in found]


def rounds_to(value, shown):
    return abs(value - float(shown)) <= 0.5000001 * 10 ** shown.as_tuple().exponent


def check_shown(page, report, place, values):
    """A card must have each value somewhere. Cells must be just those values."""
    values = [100 * value for value in values] if place.endswith("%") else values
    place = place.removesuffix("%")
    if place.startswith("#"):
        text = page.locator(place).evaluate("(card) => card.innerText")
        for value in values:
            shown = [one for one in numbers_in(text) if len(one.as_tuple().digits) > 1 and rounds_to(value, one)]
            assert set(shown) & set(numbers_in(report.inner_text("main"))), (value, text)
        return
    on_page, in_report = (one.evaluate(_TEXTS, place) for one in (page, report))
    # The page has one page of a long table.
    assert [numbers_in(text) for text in on_page] == [numbers_in(text) for text in in_report[: len(on_page)]] != []
    shown = sorted(numbers_in(text)[0] for text in in_report)
    assert all(rounds_to(*pair) for pair in zip(sorted(values), shown, strict=True)), (values, shown)


def sheets_of(dashboard):
    """Every CSV on the page, as its columns."""
    sheets = {}
    for label in dashboard.page.get_by_role("button", name="(CSV)").all_inner_texts():
        head, *rows = csv.reader(io.StringIO(dashboard.download(label).decode("utf-8-sig")))
        parts = [part for row in [head, *rows] for cell in row for part in cell.split(";")]
        assert np.isfinite([float(part) for part in parts if part.startswith(tuple("=+-@"))]).all()
        sheets[label.removesuffix(" (CSV)")] = dict(zip(head, zip(*rows, strict=True), strict=True))
    return sheets


@pytest.fixture
def report(page):
    """A tab to read one in. It must load nothing."""
    tab, requests = page.context.new_page(), []
    tab.on("request", lambda request: requests.append(request.url))
    yield tab
    tab.close()
    assert requests == []


@pytest.mark.parametrize("kind", KINDS)
def test_the_page_the_report_the_csv_and_the_code_agree(dashboard, page, report, rest, capsys, kind):
    name, own, *quotes = KINDS[kind]
    where = json.dumps([{"column": SHELL, "at_most": 9}])
    state = {"data": rest.upload(as_csv(TABLE))["id"], "y": TEMPLATE, "where": where, "new": "[{}]"} | own
    if "pin" in own:
        state["pin"] = urlencode({key: value for key, value in (state | own["pin"]).items() if key != "pin"})
    dashboard.open(f"/{name}?{urlencode(state)}")
    report.set_content(dashboard.download_report())
    words = report.inner_text("main")
    assert page.locator("#story .summary").text_content() in words
    assert report.locator("script, b, img:not([src^='data:image/svg'])").count() == 0
    assert page.locator("#content :is(img, b)").count() == 0
    for folded in page.locator("details.more:not([open]) > summary:visible").element_handles():
        folded.click()
    widths = report.evaluate("() => [...document.images].map((image) => image.naturalWidth)")
    assert len(widths) == page.locator(".plot-frame:visible").count() and min(widths) >= 640
    assert words.count("This card was closed") == page.locator(".fold:not([open]):visible").count()
    assert kind != "groups" or "24 of 26 groups" in words
    sheets = sheets_of(dashboard)

    dashboard.press("curl")
    commands = dict(
        zip(report.locator("h3:has(+ pre)").all_inner_texts(), report.locator("pre").all_text_contents(), strict=True)
    )
    expect(page.locator("#drawer pre")).to_have_text(list(commands.values()))
    replies = {}
    for (title, command), made in zip(commands.items(), dashboard.run_python(), strict=True):
        replies[title] = reply = json.loads(
            subprocess.check_output(["sh", "-c", command], env=os.environ | {"no_proxy": "*"})
        )
        assert reply["rows"]["used"] == (Z <= 9).sum()
        if "ranking" in made:
            assert list(made["ranking"]["held_out"]) == sorted(values_at(reply, ["fits", "score", "held_out", "mean"]))
        else:
            assert made["fit"].result == reply
    printed = capsys.readouterr().out

    for place, column, fields in quotes:
        title, paths = fields.split("/")
        values = [value for path in paths.split() for value in values_at(replies[title], path.split("."))]
        check_shown(page, report, place, values)
        assert "fit" in title or all(repr(value) in printed for value in values), fields
        if column:
            sheet, heading = column.split("/")
            assert set(values) <= {float(cell) for cell in sheets[sheet][heading] if cell}, column
