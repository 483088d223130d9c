"""The child processes that read files."""

import bz2
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import psutil
import pytest
from support import eventually

from batten.data.files.isolation.pool import CHILDREN
from batten.data.files.reader import FileReader
from batten.errors import FileError, InterruptError, LimitError
from batten.progress import Cancelled, Progress, watching
from batten.settings import Allowance

# It holds the interpreter's lock for ever, as a reader that hangs may.
STALL = "__import__('re').fullmatch('(a+)+b', 'a' * 100)"


def code(text):
    """A call that can be pickled, with nothing of the tests for the child to import."""
    return partial(exec, text, {})


def marked_stall(mark):
    return f"import os; os.symlink(str(os.getpid()), {str(mark)!r}); {STALL}"


def stalled(mark):
    eventually(mark.is_symlink)
    return int(mark.readlink().name)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def end_idle_children():
    with CHILDREN._lock:
        CHILDREN._end_idle(lambda child: True)


@pytest.fixture
def reader():
    return FileReader(Allowance(memory_bytes=300 * 10**6))


def test_a_child_is_used_again_and_its_arrays_come_back_whole(reader):
    pid = reader.run(os.getpid)
    values = reader.run(partial(np.arange, 10**6))
    np.testing.assert_array_equal(values, np.arange(10**6))
    assert values.flags.writeable and values.flags.aligned
    assert reader.run(os.getpid) == pid != os.getpid()


def test_a_crash_is_a_refusal_and_the_next_child_has_no_secrets(reader, monkeypatch):
    for name in "BATTEN_TOKEN", "AWS_SECRET_ACCESS_KEY":
        monkeypatch.setenv(name, "hunter2")
    with pytest.raises(FileError, match="damaged"):
        reader.run(os.abort)
    end_idle_children()
    environment = psutil.Process(reader.run(os.getpid)).environ()
    assert "PYTHONPATH" in environment and "hunter2" not in environment.values()


def test_memory_is_limited(reader):
    with pytest.raises(LimitError, match=r"300 MB of memory.*BATTEN_MEMORY_BYTES"):
        reader.run(code(f"held = b'1' * 400_000_000; {STALL}"))


def test_reads_that_fit_only_one_at_a_time_take_turns(reader, tmp_path):
    """On its first turn, each holds its memory until it is killed or the other has been."""

    def call(own):
        return code(f"""
import os, time
if os.path.exists({str(own)!r}):
    open({str(tmp_path / "second turn")!r}, "w").close()
else:
    open({str(own)!r}, "w").close()
    held = b"1" * 160_000_000
    while not os.path.exists({str(tmp_path / "second turn")!r}):
        time.sleep(0.01)
""")

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(reader.run, [call(tmp_path / "a"), call(tmp_path / "b")])) == [None, None]
    assert (tmp_path / "second turn").exists()


def test_time_is_limited():
    with pytest.raises(LimitError, match=r"0\.2 s.*BATTEN_READ_SECONDS"):
        FileReader(Allowance(read_seconds=0.2)).run(code(STALL))


@pytest.mark.parametrize("error", [Cancelled, InterruptError])
def test_cancelling_or_closing_kills_the_child(reader, tmp_path, error):
    progress, mark = Progress(), tmp_path / "pid"

    def read():
        with watching(progress):
            reader.run(code(marked_stall(mark)))

    with ThreadPoolExecutor() as pool:
        reading, pid = pool.submit(read), stalled(mark)
        if error is Cancelled:
            progress.cancelled = True
        else:
            reader.close()
        assert isinstance(reading.exception(), error)
    assert is_gone(pid)


def test_a_child_dies_with_its_parent(tmp_path):
    program = (
        "import sys, functools; from batten.data.files.isolation.pool import CHILDREN; "
        "CHILDREN.run(functools.partial(exec, sys.argv[1], {}), 10**9, lambda: None)"
    )
    with subprocess.Popen([sys.executable, "-c", program, marked_stall(mark := tmp_path / "pid")]) as parent:
        try:
            pid = stalled(mark)
        finally:
            parent.kill()
    eventually(lambda: is_gone(pid))


@pytest.mark.parametrize(("python", "why"), [("/no/such/python", "No such file"), ("/usr/bin/false", "status 1")])
def test_it_is_unhealthy_while_no_child_can_start(reader, monkeypatch, python, why):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", python)
        end_idle_children()
        with pytest.raises(InterruptError, match=f"cannot start.*{why}"):
            reader.run(os.getpid)
        assert not reader.healthy
    eventually(lambda: reader.healthy)


def test_a_librarys_complaint_of_damaged_bytes_is_no_fault_of_the_disk():
    with pytest.raises(FileError, match="damaged"):
        FileReader(Allowance()).run(partial(bz2.decompress, b"BZh9 and then nonsense"))
