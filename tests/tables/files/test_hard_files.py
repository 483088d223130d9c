"""Damaged and explosive files. benchmarks/damaged_files.py is the long run."""

import gzip

import pytest
from support import problem
from support.corrupting import TABLE, corruptions, samples
from support.hard_files import HARD

from batten.data.files import read, regular
from batten.data.files.as_written import read_with_text
from batten.data.files.options import Conventions, ReadOptions


@pytest.fixture(scope="module")
def predict(api):
    line = {"x": [1, 2, 3, 4, 5], "y": [2, 4, 6, 8, 10]}
    model = api.fit("smoothing-spline", line, x="x", y="y", df=2, save_as="for hard files")["model"]["id"]
    return lambda content: api.client.post(f"/api/v1/models/{model}/predict", content=content)


def assert_idle(api):
    queue = api.client.app.state.context.queue
    assert (queue.waiting, queue.running) == ([], [])


@pytest.mark.parametrize("name", HARD)
def test_a_hard_file_gets_an_answer_that_names_the_cause(api, predict, name):
    make, status, words = HARD[name]
    reply = api.send_file(content := make())
    assert reply.status_code == status and words in reply.text, reply.text
    if status == 201:
        assert predict(content).status_code == 200
    else:
        assert words in problem(predict(content), status)
    assert_idle(api)


def test_the_samples_are_sound_before_they_are_corrupted(api):
    want = TABLE.cast({"day": str}).to_dict(as_series=False)
    for kind, content in samples().items():
        assert api.values(api.upload(content)) == want, kind


def test_a_corrupted_file_is_read_or_refused(api, predict):
    for kind, files in corruptions(6).items():
        for turn, content in enumerate(files):
            reply = predict(content) if turn % 2 else api.send_file(content)
            assert reply.status_code in (200, 201, 413, 422), (kind, turn, reply.text)
    assert_idle(api)


def test_gzip_is_unpacked_once_for_two_readings_by_the_quick_route(tmp_path, monkeypatch):
    (file := tmp_path / "rows").write_bytes(gzip.compress(b"x,code\n" + b"1.5,007\n2.5,012\n" * 50))
    opened, real = [], gzip.open
    monkeypatch.setattr(gzip, "open", lambda path: opened.append(path) or real(path))
    monkeypatch.setattr(regular, "SMALLEST", 0)
    monkeypatch.delattr(read, "_read_bytes")
    reading, text = read_with_text(
        file, ReadOptions(), 10**6, {"x": "number", "code": "category"}, Conventions(), False
    )
    assert (opened, reading.format.archive) == ([file], "gzip")
    assert (reading.table.cells("x"), text["code"].cells()) == ([1.5, 2.5] * 50, ["007", "012"] * 50)
