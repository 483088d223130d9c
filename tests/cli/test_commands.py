"""The commands that work on files."""

import csv
import io
import json
import time

from support import DATA
from typer.testing import CliRunner

from batten import progress
from batten.cli import main, terminal


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_the_commands_agree_with_the_api(api, tmp_path):
    (new := tmp_path / "new.csv").write_text("note;times\n=1+1;10,5\nb;\nc;70\n")
    body = {"x": "times", "y": "accel", "df": 8, "at": {"times": [10.5, None, 70]}}
    want = api.fit("smoothing-spline", api.upload(DATA / "mcycle.csv")["id"], **body)
    fit = "fit", "smoothing-spline", DATA / "mcycle.csv", "--x", "times", "--y", "accel", "--set", "df=8"
    assert json.loads(run(*fit).stdout)["curve"] == want["curve"]
    model = tmp_path / "crash.json"
    assert run(*fit, "--save", model).stdout == ""
    done = run("predict", model, new)
    rows = list(csv.DictReader(io.StringIO(done.stdout)))
    assert [row["note"] for row in rows] == ["'=1+1", "b", "c"] and "extrapolation" in done.stderr
    assert [float(row["upper"]) if row["upper"] else None for row in rows] == want["predictions"]["upper"]
    assert api.client.post("/api/v1/models", content=model.read_bytes()).json()["name"] == "crash"
    for arguments, words in (
        ((*fit, "--set", "dff=2"), "Did you mean 'df'"),
        (("fit", "pth", new, "--y", "y"), "Did you mean 'path'"),
        (("predict", new, new), "not a model"),
        (("predict", model, new, "--output", new), "overwritten"),
        (("serve", "--host", "0.0.0.0"), "--allow-no-token"),
    ):
        done = run(*arguments)
        assert done.exit_code and words in done.stderr


def test_long_work_gets_a_bar_on_a_terminal(monkeypatch, capsys):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    terminal.with_progress("Fitting", lambda: (progress.advance(0.4), time.sleep(1.4)))
    assert "40%" in capsys.readouterr().err


def test_a_command_leaves_the_files_beside_its_output_alone(tmp_path):
    (notes := tmp_path / "crash.json.draft").write_text("notes")
    run("fit", "smoothing-spline", DATA / "mcycle.csv", "--x", "times", "--y", "accel", "--save", notes.with_suffix(""))
    assert notes.read_text() == "notes"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["crash.json", "crash.json.draft"]
