"""Installed outside the checkout, Batten brings its pages and examples with it."""

import re
import shutil
import subprocess
import sys
import sysconfig
import venv

import httpx
import pytest
from support import ROOT, Api, running_server


def run(*command, cwd=None):
    return subprocess.run([str(part) for part in command], cwd=cwd, check=True, capture_output=True, text=True).stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of what a user would clone, as it stands in the working tree."""
    folder = tmp_path_factory.mktemp("source")
    for name in "app", "static", "templates":
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in "pyproject.toml", "README.md", "LICENSE":
        shutil.copy(ROOT / name, folder)
    for step in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "All"],
    ):
        run("git", *step, cwd=folder)
    return folder


def contents(folder):
    files = [file for file in folder.rglob("*") if file.is_file()]
    return {file.relative_to(folder): file.read_bytes() for file in files}


def test_an_installed_batten_serves_everything_and_git_installs_the_same(source, tmp_path, monkeypatch):
    # A new install would compile every kernel again, which other tests cover.
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    pip, install = [sys.executable, "-m", "pip"], ["install", "--no-deps", "--no-compile"]
    run(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, source)
    venv.create(tmp_path / "env")
    python = tmp_path / "env/bin/python"
    run(*pip, "--python", python, *install, *tmp_path.glob("*.whl"))
    (packages,) = tmp_path.glob("env/lib/python*/site-packages")
    run(*pip, *install, "--target", tmp_path / "git", f"git+{source.as_uri()}")
    assert contents(tmp_path / "git/batten") == contents(packages / "batten") and (tmp_path / "git/bin/batten").exists()

    # The dependencies are borrowed. A path added this way does not bring the checkout's editable install with it.
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    assert str(packages) in run(python, "-c", "import batten.static; print(batten.static.__file__)", cwd=tmp_path)
    assert "Batten" in run(tmp_path / "env/bin/batten", "--version")
    example = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    (tmp_path / "tests").symlink_to(ROOT / "tests")
    loaded = "import sys; assert not {'fastapi', 'uvicorn', 'sqlite3'} & set(sys.modules)"
    assert "s(times)" in run(python, "-c", example + loaded, cwd=tmp_path) and (packages / "batten/py.typed").exists()

    with (
        running_server(tmp_path, python=python) as url,
        httpx.Client(base_url=url, trust_env=False, timeout=60) as client,
    ):
        assets = {f"/static/{file.relative_to(ROOT / 'static')}" for file in (ROOT / "static").rglob("*.js")}
        for page in "/", "/curve", "/path", "/docs":
            assets |= set(re.findall(r'(?:src|href)="(/[^"]+)"', client.get(page).raise_for_status().text))
        assert [asset for asset in assets if client.get(asset).status_code != 200] == []
        api = Api(client)
        for example in api.get("examples")["examples"]:
            assert api.get(f"datasets/{example['id']}")["rows"] >= 100
        assert api.fit("smoothing-spline", "example-nile", x="year", y="volume", df=5)["df"] == pytest.approx(5)
