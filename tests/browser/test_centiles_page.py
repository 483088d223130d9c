import csv
import io

import numpy as np
from playwright.sync_api import expect
from support import close
from support.driving import as_csv
from support.fans import SHAPES


def graded_model(rest):
    """An ordinal model written by hand: its link is x, cut at 0 and 2."""
    rest.fit("path", {"x": [0, 1, 2, 3], "y": [0, 1, 2, 4]}, x=["x"], y="y", lambda_=0.01, save_as="grades")
    model = rest.get("models/grades/export", exact=True)
    (equation,) = model["equations"]
    line = equation["predictor"] | {"level": 0.0, "centres": [0.0], "slopes": [1.0]}
    equation |= {"predictor": {"kind": "stacked", "parts": [line], "cuts": [0.0, 2.0]}, "classes": ["<b>", "9", "1"]}
    return rest.client.post("/api/v1/models", json=model | {"family": "ordinal"}).json()["id"]


def test_centiles_go_from_the_fan_to_a_saved_model_and_classes_are_shown(dashboard, page, rest):
    rows = SHAPES["log-normal growth"].draw(np.random.default_rng(0), 400)
    data = rest.upload(as_csv(rows))["id"]
    dashboard.open(f"/curve?data={data}&x=x&y=y&ask=centiles")
    dashboard.type("Centiles to draw", "97, 3rd 50")
    assert "From the 3rd to the 97th centile" in dashboard.answer()
    fit = rest.fit("smoothing-spline", data, x="x", y="y", centiles=[3, 50, 97], at={"x": [9], "y": [25]})
    close(dashboard.traces("answer-1", "centile")[2]["y"], fit["curve"]["centiles"][2]["values"], 1e-9)
    expect(page.locator("#answers table")).to_contain_text(
        f"{fit['centile_check']['shares'][0]['overall']['under']:.1f}%"
    )
    assert b'"x","centile_3","centile_50","centile_97"' in dashboard.download("Centiles (CSV)")

    def place_a_child():
        dashboard.type("x in new row 1", "9")
        dashboard.type("y in new row 1", "25")
        expect(page.locator(".typed output")).to_contain_text(f"observation: {fit['predictions']['centile'][0]:.1f}")

    dashboard.press("Type a row")
    place_a_child()
    dashboard.save_as("growth chart")
    page.get_by_role("link", name="Open the model").click()
    place_a_child()

    dashboard.open(f"/models?model={graded_model(rest)}")
    dashboard.type("x in new row 1", "1")
    expect(page.locator(".typed output")).to_have_text("9<b>: 26.9%9: 46.2%1: 26.9%")
    page.locator("#new-file").set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": b"x\n1\n4\n"})
    head, _, last = csv.reader(io.StringIO(dashboard.download("Predictions (CSV)").decode("utf-8-sig")))
    assert head == ["x", "prediction", "chance_<b>", "chance_9", "chance_1"] and last[1] == "1"
    close(float(last[4]), 1 / (1 + np.exp(-2)), 1e-9)
