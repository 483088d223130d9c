"""The files are laid out as the kernel's documents of cgroups describe them."""

import pytest

from batten import machine

V1, V2 = "cgroup cgroup rw,memory", "cgroup2 cgroup2 rw"
UNLIMITED = 9223372036854771712
SERVICE = "system.slice/batten.service"


@pytest.mark.parametrize(
    ("kind", "top", "groups", "files"),
    [
        (V2, "/", "0::/", {"memory.max": 5000}),
        (V2, "/", f"0::/{SERVICE}", {f"{SERVICE}/memory.max": 5000, "system.slice/memory.max": "max"}),
        (V2, "/", f"0::/{SERVICE}", {f"{SERVICE}/memory.max": 9000, "system.slice/memory.max": 5000}),
        (V2, "/", "0::/a:b/c", {"a:b/memory.max": 5000, "other/memory.max": 1, "../memory.max": 1}),
        (V1, "/docker/1f", "5:cpu:/\n4:memory:/docker/1f\n0::/", {"memory.limit_in_bytes": 5000}),
        (V1, "/docker/1f", f"4:memory:/docker/1f/{SERVICE}", {f"{SERVICE}/memory.limit_in_bytes": 5000}),
        (V1, "/", "4:cpu,memory:/a/b", {"a/b/memory.limit_in_bytes": UNLIMITED, "a/memory.limit_in_bytes": 5000}),
        (V1, "/task/1f", "4:memory:/task/1f", {"memory.stat": "cache 1\nhierarchical_memory_limit 5000\nrss 2"}),
    ],
)
def test_the_tightest_limit_over_this_process_counts(tmp_path, monkeypatch, kind, top, groups, files):
    monkeypatch.setattr(machine, "_PROCESS", tmp_path)
    whole = machine.memory_bytes()
    (tmp_path / "cgroup").write_text(f"{groups}\n")
    (tmp_path / "mountinfo").write_text(
        f"27 1 8:1 / / rw - ext4 /dev/sda rw\n40 27 0:36 {top} {tmp_path}/mount rw,relatime shared:9 - {kind}\n"
    )
    assert machine.memory_bytes() == whole > 10**8
    for name, content in files.items():
        (file := tmp_path / "mount" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"{content}\n")
    assert machine.memory_bytes() == 5000
