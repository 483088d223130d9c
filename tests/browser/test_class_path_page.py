import csv
import io

import numpy as np
import pytest
from support import close
from support.driving import as_csv


def test_each_class_has_a_path_and_the_table_follows_lambda(dashboard, page, rest):
    rng = np.random.default_rng(0)
    x, labels = rng.normal(size=(2, 90)).round(3), np.array(["<b>low</b>", "10 or so", "2 or so"])
    data = {"a": x[0], "b": x[1], "y": labels[np.digitize(x[0] + rng.logistic(size=90) / 2, [-0.5, 0.5])]}
    dataset = rest.upload(as_csv(data).encode())["id"]
    dashboard.open(f"/path?data={dataset}&y=y&x=1-2&family=multinomial&cv=off&trace=yes&relax=0")
    fit = rest.post("fits/path", data=dataset, y="y", family="multinomial")
    assert page.locator("#class-panels h2").all_inner_texts() == [f"Path for y = {one}" for one in fit["levels"]]
    drawn = {trace["name"]: trace["y"] for trace in dashboard.traces("class-3", "path")}
    close(drawn["a"], np.multiply(fit["classes"]["<b>low</b>"]["coefficients"]["a"], fit["scales"]["a"]), 1e-9)
    assert "a (away from <b>low</b>)" in dashboard.summary()

    def shown():
        return [float(cell) for cell in page.locator("#model tbody tr").first.locator("td").all_inner_texts()[1:]]

    dashboard.drag(dashboard.spot("paths", fit["chosen"]["lambda"]), dashboard.spot("paths", fit["lambdas"][60]), False)
    paths = [one["coefficients"].get("a", [0] * 100) for one in fit["classes"].values()]
    assert shown() == pytest.approx([path[60] for path in paths], abs=0.02)
    page.mouse.up()
    dashboard.settled()
    assert dashboard.marks("class-1") == {"chosen": float(dashboard.setting("value"))}
    dashboard.press("Download")
    rows = csv.DictReader(io.StringIO(dashboard.download("Coefficients (CSV)").decode("utf-8-sig")))
    assert [float(row["coefficient"]) for row in rows if row["term"] == "a"] == pytest.approx(shown(), abs=0.01)

    dashboard.open(f"/path?data={dataset}&y=y&x=1-2&family=ordinal&cv=off")
    assert page.locator("#model tbody em").count() == 2 and not page.locator("#class-panels").is_visible()
