"""The files are laid out as the kernel's documents of cgroups describe them."""

import pytest

from batten import machine

V1, V2 = "cgroup cgroup rw,memory", "cgroup2 cgroup2 rw"
CPU_V1 = "cgroup cgroup rw,cpu,cpuacct"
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


@pytest.mark.parametrize(
    ("kind", "groups", "files", "cores"),
    [
        (V2, "0::/a", {"a/cpu.max": "max 100000"}, 8),
        (V2, "0::/a", {"a/cpu.max": "1600000 100000"}, 8),
        (V2, "0::/a", {"a/cpu.max": "400000 100000", "cpu.max": "250000 100000"}, 3),
        (CPU_V1, "5:cpuset:/b\n4:cpu,cpuacct:/a", {"a/cpu.cfs_quota_us": 20000, "a/cpu.cfs_period_us": 100000}, 1),
        (CPU_V1, "4:cpu,cpuacct:/a", {"a/cpu.cfs_quota_us": -1, "a/cpu.cfs_period_us": 100000}, 8),
    ],
)
def test_a_quota_of_time_limits_the_cores(tmp_path, monkeypatch, kind, groups, files, cores):
    monkeypatch.setattr(machine, "_PROCESS", tmp_path)
    monkeypatch.setattr(machine.os, "sched_getaffinity", lambda _: range(8), raising=False)
    (tmp_path / "cgroup").write_text(f"{groups}\n")
    (tmp_path / "mountinfo").write_text(f"40 27 0:36 / {tmp_path} rw,relatime shared:9 - {kind}\n")
    (tmp_path / "a").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_text(f"{content}\n")
    assert machine.cores() == cores
