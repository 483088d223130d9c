"""Kernels run whatever becomes of their cache. Permissions do not stop root, so files stand where folders should."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from batten.jit import kernel
from batten.jit.cache import NotCached, NotKept, only_cached, only_kept

SOURCE = """from batten.jit import kernel, summing_kernel
STEP = {}
up = kernel(lambda x: x + STEP)
down = summing_kernel(lambda x: x - STEP)
"""
# Numba imports SciPy if it can, which takes a third of each run.
QUICK = "import sys; sys.modules['scipy'] = None"
REPORT = "import kernels as k; print(k.up(10), k.down(10), len(k.up.stats.cache_hits))"
# There is room for a kernel's index, and not for its code.
FULL = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))"
READ_ONLY = "import tempfile; tempfile.TemporaryFile = lambda **_: open('/')"
NO_HOME = "import os, pwd; del os.environ['HOME']; pwd.getpwuid = {}.__getitem__"


@pytest.fixture
def run(tmp_path):
    """Gives the two answers, whether the cache was used, and the number of warnings."""
    (tmp_path / "kernels.py").write_text(SOURCE.format(1))
    outside = {name: value for name, value in os.environ.items() if not name.startswith(("NUMBA", "XDG"))}

    def run(before="pass", **variables):
        command = [sys.executable, "-B", "-c", f"{QUICK}; {before}; {REPORT}"]
        variables |= {"HOME": str(tmp_path / "kernels.py")}
        done = subprocess.run(command, cwd=tmp_path, env=outside | variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return (*map(int, done.stdout.split()), done.stderr.count("NUMBA_CACHE_DIR"))

    return run


def test_with_nowhere_to_write_kernels_run_and_say_so_once(run, tmp_path):
    (tmp_path / "__pycache__").touch()
    assert run(NO_HOME) == (11, 9, 0, 1)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["__pycache__", "kernels.py"]


def test_a_full_disk_does_not_bring_back_an_older_kernel(run, tmp_path):
    assert run() == (11, 9, 0, 0)
    (tmp_path / "kernels.py").write_text(SOURCE.format(2))
    assert run(FULL) == (12, 8, 0, 1)
    assert run() == (12, 8, 0, 0)


def test_a_damaged_cache_is_made_again_and_a_read_only_one_is_read(run, tmp_path):
    place = {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    run(**place)
    for file in tmp_path.glob("cache/*/*.nbi"):
        file.write_bytes(b"")
    assert run(**place) == (11, 9, 0, 0)
    assert run(READ_ONLY, **place) == (11, 9, 1, 0)


def test_two_processes_compile_a_kernel_once_between_them(run):
    counted = "import batten.jit.cache as c; s = c._CodeFirst.save; c._CodeFirst.save = lambda *a: print(0) or s(*a)"
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(run, [counted] * 2)
    assert first[-4:-2] == second[-4:-2] == (11, 9) and len(first[:-4] + second[:-4]) == 2


def test_a_kernel_can_be_held_to_its_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    first, second, third = (kernel(lambda x: x + 1) for _ in range(3))
    with pytest.raises(NotCached), only_cached():
        first(1)
    assert first(1) == 2
    with only_cached():
        assert second(1) == 2
    monkeypatch.setattr(third._cache._cache_file, "_save_data", lambda *_: tmp_path.read_bytes())
    with pytest.raises(NotKept), only_kept():
        third(1.5)
