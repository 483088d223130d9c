import numpy as np
import pandas as pd
import polars as pl
import pytest
from support import close

from batten import client as client_module
from batten.client import Client, Refusal

FRAME = pd.DataFrame(
    {
        "day": pd.to_datetime(["2024-01-01", "2024-01-02", "2024-01-04", "2024-01-07", "2024-01-08", None]),
        "site": pd.array(["01", "1", "01", "1", "01", None], dtype="string"),
        "y": pd.array([0, 12, 6, 22, 14, None], dtype="Int64"),
    }
)


@pytest.fixture
def client(server):
    with Client(server) as client:
        yield client


def test_the_client_takes_frames_dicts_rows_and_paths(client, tmp_path, monkeypatch):
    records = FRAME.dropna().to_dict("records")
    polars = pl.DataFrame([row | {"day": row["day"].date()} for row in records])
    polars.write_parquet(tmp_path / "rows.parquet")
    arrays = {name: polars[name].to_numpy() for name in polars.columns}
    new = pd.DataFrame({"day": pd.to_datetime(["2024-01-03", None]), "site": ["1", "1"]})
    for data in FRAME, polars, arrays, records, tmp_path / "rows.parquet", str(tmp_path / "rows.parquet"):
        fit = client.fit("additive", data, x=["day", "site"], y="y", at=new, save_as="two a day")
        assert (
            fit["predictions"]["mean"]
            == client.predict("two a day", new)["predictions"]["mean"]
            == [pytest.approx(14), None]
        )
    monkeypatch.setattr(client_module, "_MOST_INLINE_CELLS", 0)
    assert client.fit("path", FRAME, x=["day", "site"], y="y", lambda_=0)["chosen"]["coefficients"][
        "site=1"
    ] == pytest.approx(10)
    close(client.predict("two a day", tmp_path / "rows.parquet", version=1)["predictions"]["mean"], polars["y"], 1e-9)
    assert "rows.parquet" not in client._get("datasets").text


def test_the_client_manages_models_and_raises_refusals(client):
    fit = client.fit(
        "smoothing-spline", "example-penguins", x="bill_length_mm", y="body_mass_g", by="species", save_as="a?b"
    )
    copy = client.import_model(client.export_model("a?b"))
    assert (copy["version"], client.model("a?b")["by"]) == (2, "species")
    client.delete_model(fit["model"]["id"])
    assert [one["id"] for one in client.models("a?b")] == [copy["id"]]
    with pytest.raises(Refusal, match="needs the column 'species'") as refusal:
        client.predict("a?b", [{"bill_length_mm": 40}])
    assert (refusal.value.status, refusal.value.code) == (422, "wrong-column-type")
    with pytest.raises(FileNotFoundError):
        client.fit("path", "no-such.csv", y="y")


def test_the_client_follows_a_job_and_cancels_it_when_interrupted(client):
    def impatient(_):
        raise KeyboardInterrupt

    noise, shares = {f"c{j}": row for j, row in enumerate(np.random.default_rng(0).normal(size=(151, 300)))}, []
    assert not client.fit("subset", noise, y="c0", time_limit=1.5, on_progress=shares.append)["proved"] and shares
    with pytest.raises(KeyboardInterrupt):
        client.fit("subset", noise, y="c0", time_limit=600, on_progress=impatient)
    assert "batten_work_running 0.0" in client._http.get(client._http.base_url.join("/metrics")).text


def test_a_dataset_is_renamed(client):
    dataset = client.upload({"x": [1, 2]}, "old")
    assert client.rename_dataset(dataset["id"], "new") == dataset | {"name": "new"}
