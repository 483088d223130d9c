"""Saved models of the time to an event, and what leaves the server of them."""

import json
import random
import sqlite3
import subprocess
from contextlib import closing
from functools import cache
from io import BytesIO

import ironcalc
import numpy as np
import pytest
from python_calamine import CalamineWorkbook
from support import application, assert_alike, codes, problem
from support.exports import agree, database, rows_of

from batten.client import Client
from batten.server.service.commands import predict_file

RNG, N = np.random.default_rng(5), 400
X, SITE = RNG.normal(size=N), np.array(["tiny"] * 4 + ["it's", "b"] * 198)
ENDS, DEATHS = RNG.uniform(100, 1234, N), 400 * RNG.weibull(np.where(SITE == "b", 0.8, 2)) * np.exp(-X / 2)
TIME, DIED = np.minimum(ENDS, DEATHS), DEATHS < ENDS
DATA = {"x": X, "site": SITE, "arm": np.arange(N) // 200, "g": np.array([*"ppqq"] * 100), "t": TIME, "died": DIED * 1}
AT = {
    "x": [0, 1, -1, 0.5, 0, None, 30, -300],
    "site": ["b", "it's", "b", "tiny", "new", "b", "b", "b"],
    "arm": [0, 1, 1, 0, 0, 0, 0, 1],
    "g": [*"pqqppppr"],
}
COX = {"x": ["x"], "y": "t", "status": "died", "family": "cox", "noise": "plain"}
HORIZONS, OTHERS = [91.3, 365.25], [0, 12.5, float(TIME[DIED][9]), 640, 5000]
MODELS = {
    "plain": ("additive", {}),
    "strata": ("additive", {"strata": "site", "horizons": HORIZONS}),
    "groups": ("additive/grouped", {"strata": ["site", "arm"], "horizons": HORIZONS, "by": "g"}),
}


@pytest.fixture(scope="module")
def owner(tmp_path_factory, api):
    with application(tmp_path_factory.mktemp("risks"), token="all", predict_token="little") as owner:
        owner.client.headers["Authorization"] = "Bearer all"
        yield owner


@cache
def saved(owner, name):
    method, fields = MODELS[name]
    return owner.fit(method, DATA, **COX | fields, at=AT, survival=True, save_as=name)


def ask(owner, name, token="all", data=AT, **fields):
    body, headers = {"data": data, **fields}, {"Authorization": f"Bearer {token}"}
    reply = owner.client.post(f"/api/v1/models/{name}/predict", json=body, headers=headers)
    assert reply.status_code == 200, reply.text
    return reply.json()


def risks(reply, part="estimate"):
    """Rows × horizons."""
    return np.array([one[part] for one in reply["predictions"]["risks"]], float).T


def export(owner, name, **query):
    reply = owner.client.get(f"/api/v1/models/{name}/export", params=query)
    assert reply.status_code == 200, reply.text
    return reply.content


def imported(owner, document):
    return owner.client.post("/api/v1/models?name=again", content=json.dumps(document))


def test_a_saved_model_gives_the_risks_and_curves_of_its_fit(owner, tmp_path):
    fit = saved(owner, "strata")
    assert ask(owner, "strata", survival=True)["predictions"] == fit["predictions"]
    other = owner.fit("additive", DATA, **COX, strata="site", horizons=OTHERS, at=AT)
    assert ask(owner, "strata", horizons=OTHERS)["predictions"] == other["predictions"]
    assert "needs the column 'site'" in owner.refusal("models/strata/predict", data={"x": [1]})

    (rows := tmp_path / "rows.csv").write_text("x,site\n0,b\n1,it's\n")
    (model := tmp_path / "model.json").write_bytes(export(owner, "strata", exact=True))
    (client := Client(retries=0)).close()
    client._sender._http, owner.client.base_url = owner.client, "http://localhost/api/v1/"
    try:
        agree(risks(client.predict("strata", rows, horizons=OTHERS[:4])), risks(other)[:2, :4])
    finally:
        owner.client.base_url = "http://localhost"
    columns = predict_file(model, rows, {}, {})[0]
    agree([columns["risk_91.3"], columns["risk_365.25_upper"]], [risks(fit)[:2, 0], risks(fit, "upper")[:2, 1]])


def test_each_row_has_the_risks_of_its_own_group(owner):
    fits = {one["level"]: one["fit"] for one in saved(owner, "groups")["groups"]}
    reply = ask(owner, "groups", survival=True)
    for row, level in enumerate(AT["g"][:-1]):
        np.testing.assert_allclose(risks(reply, "lower")[row], risks(fits[level], "lower")[row], 1e-12)
        assert_alike(reply["predictions"]["survival"][row], fits[level]["predictions"]["survival"][row])
    assert np.isnan(risks(reply)[-1]).all() and reply["predictions"]["survival"][-1] is None


def test_a_model_saved_without_horizons_has_round_ones(owner):
    saved(owner, "plain")
    low, high = np.quantile(TIME[DIED], [0.1, 0.9])
    assert owner.get("models/plain")["horizons"] == [time for time in (200, 400, 600) if low < time < high]
    assert np.isfinite(risks(ask(owner, "plain"))[0]).all()
    owner.fit("additive", DATA, x=["x"], y="t", save_as="mean")
    assert "belongs to a time to an event" in owner.refusal("models/mean/predict", data=AT, horizons=[1])


@pytest.mark.parametrize("horizons", [HORIZONS, np.linspace(1, 50, 50).tolist()])
def test_the_compact_baseline_has_no_interval_with_few_events(owner, horizons):
    owner.fit("additive", DATA, **COX, strata="site", horizons=horizons, save_as="knots")
    text, exact = export(owner, "knots"), export(owner, "knots", exact=True)
    assert b"time of every event" in exact and all(repr(float(t)).encode() in exact for t in TIME[DIED])
    assert not any(f"{t:.8f}"[:-2].encode() in text for t in TIME)
    own = json.loads(text)["equations"][0]["baseline"]
    assert own["labels"] == [["b"], ["it's"]]
    each = zip(own["labels"], own["starts"], np.split(own["times"], own["sizes"][:1]), strict=True)
    for (site,), start, knots in each:
        counts = np.histogram(TIME[DIED & (site == SITE)], [-1, start, *knots])[0]
        assert set(counts).isdisjoint([1, 2, 3, 4]) and len(counts) > 10
        assert np.count_nonzero(TIME[site == SITE] >= knots[-1]) >= 10
        assert all(knot in horizons or knot * 2 % 1 == 0 for knot in knots)


def test_the_token_has_the_export_and_no_more(owner):
    fit, document = saved(owner, "strata"), json.loads(export(owner, "strata"))
    guest = ask(owner, "strata", "little")
    for part in "estimate", "lower", "upper":
        np.testing.assert_allclose(risks(guest, part)[[0, 2]], risks(fit, part)[[0, 2]], 1e-12)
    assert np.isnan(risks(guest)[3]).all() and "few-events" in codes(guest)

    assert imported(owner, document).status_code == 201
    probes = {"horizons": np.linspace(100, 500, 50).tolist(), "survival": True}
    guest, exact = ask(owner, "strata", "little", **probes), ask(owner, "strata", **probes)
    assert guest["predictions"] == ask(owner, "again", **probes)["predictions"]
    error = (risks(exact, "upper") - risks(exact, "lower"))[:3] / 3.92
    for part in "estimate", "lower", "upper":
        assert 0.01 < np.abs((risks(guest, part) - risks(exact, part))[:3] / error).max() < 1


def test_a_baseline_without_errors_gives_risks_without_bands(owner):
    fit, document = saved(owner, "strata"), json.loads(export(owner, "strata", exact=True))
    document["equations"][0]["baseline"]["errors"] = None
    assert imported(owner, document).status_code == 201
    guest = ask(owner, "again", "little")
    assert guest["predictions"]["risks"][0].keys() == {"horizon", "estimate"}
    np.testing.assert_allclose(risks(guest)[:3], risks(fit)[:3], 1e-12)


def test_a_fit_with_few_events_exports_only_its_ratios(owner):
    data = DATA | {"died": DIED * (np.arange(N) < 5)}
    owner.fit("additive", data, **COX, save_as="rare")
    document = json.loads(export(owner, "rare"))
    assert "horizons" not in document and "baseline" not in document["equations"][0]
    assert b"too few events" in export(owner, "rare", format="sql")
    guest = ask(owner, "rare", "little", horizons=[300], survival=True)
    assert np.isnan(risks(guest)).all() and guest["predictions"]["mean"][0] > 0


def python(code):
    exec(code, module := {})
    return [[one["estimate"] for one in own] for own in map(_both, [module["predict"]] * 8, rows_of(AT))]


def _both(predict, row):
    return predict(row)["risks"] + predict(row, OTHERS)["risks"]


def javascript(code):
    main = f"""console.log(JSON.stringify({json.dumps(rows_of(AT))}.map((row) =>
        [...predict(row).risks, ...predict(row, {OTHERS}).risks].map((one) => one.estimate))));"""
    return json.loads(subprocess.check_output(["node", "--input-type=module"], input=code + main.encode()))


def in_database(connection, code):
    """The other horizons are a column, put where the header says."""
    connection.execute("CREATE TEMP TABLE new_rows (x DOUBLE, site TEXT, arm INT, g TEXT, t DOUBLE, place INT)")
    rows = [[*row.values(), t] for row in rows_of(AT) for t in [*HORIZONS[:1], *OTHERS]]
    marks = ", ".join(f"(?, ?, ?, ?, ?, {place})" for place in range(len(rows)))
    connection.execute(f"INSERT INTO new_rows VALUES {marks}", [value for row in rows for value in row])
    sql = code.decode().replace("91.3e0 AS predicted_horizon_1", "r.t AS predicted_horizon_1")
    found = sorted(connection.execute(sql).fetchall(), key=lambda row: row[-1])
    return [[*found[i][1:3], *(row[1] for row in found[i + 1 : i + 6])] for i in range(0, len(found), 6)]


def sqlite(code):
    with closing(sqlite3.connect(":memory:")) as connection:
        return in_database(connection, code)


def duck(code):
    with database().cursor() as connection:
        return in_database(connection, code)


def spreadsheet(code, folder):
    cells = CalamineWorkbook.from_filelike(BytesIO(code)).get_sheet_by_name("Predict").to_python()
    top, names = next((place, row) for place, row in enumerate(cells, 1) if "other horizon" in row)
    (folder / "model.xlsx").write_bytes(code)
    book = ironcalc.load_from_xlsx(str(folder / "model.xlsx"), "en", "UTC", "en")
    for place, row in enumerate((row | {"other horizon": t} for row in rows_of(AT) for t in OTHERS), top + 1):
        for name, value in ((name, value) for name, value in row.items() if name in names and value is not None):
            update = book.update_cell_with_text if isinstance(value, str) else book.update_cell_with_number
            update(0, place, names.index(name) + 1, value)
    book.evaluate()
    wanted = [(0, "risk by 91.3"), (0, "risk by 365.25"), *((k, "risk by other horizon") for k in range(5))]
    found = [
        [book.get_cell_value(0, top + 1 + 5 * i + k, names.index(name) + 1) for k, name in wanted] for i in range(8)
    ]
    return [[None if value == "#N/A" else value for value in row] for row in found]


@pytest.mark.parametrize(("name", "exact"), [("strata", True), ("groups", False)])
def test_exported_code_gives_the_risks_of_the_api(owner, name, exact, tmp_path):
    saved(owner, name)
    want = risks(ask(owner, name, "all" if exact else "little", horizons=HORIZONS + OTHERS))
    assert 15 < np.isfinite(want).sum() < want.size
    for engine, query in (python, {}), (javascript, {}), (sqlite, {"dialect": "sqlite"}), (duck, {}):
        form = engine.__name__ if engine in (python, javascript) else "sql"
        agree(engine(export(owner, name, format=form, exact=exact, **query)), want)
    agree(spreadsheet(export(owner, name, format="xlsx", exact=exact), tmp_path), want)


@pytest.mark.parametrize("exact", [True, False])
def test_a_damaged_baseline_is_refused(owner, exact):
    saved(owner, "strata")
    whole, rng = export(owner, "strata", exact=exact), random.Random(0)
    own = json.loads(whole)["equations"][0]["baseline"]
    damages = [{name: value[:-1]} for name, value in own.items() if isinstance(value, list)]
    damages += [{name: rng.sample(own[name], len(own[name]))} for name in ("times", "log_hazard")]
    damages += [{"errors": own["errors"] | {name: value[1:]}} for name, value in own["errors"].items()]
    damages += [{"kind": "lines" if exact else "steps"}, {"columns": ["x"]}, {"ends": [0.0] * len(own["ends"])}]
    for damage in damages:
        (document := json.loads(whole))["equations"][0]["baseline"] |= damage
        assert "The model" in problem(imported(owner, document)), damage
