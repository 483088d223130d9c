"""What this machine, or its container or service, has."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

_PROCESS = Path("/proc/self")
# Version 2's, version 1's, and version 1's word on the groups above that a container cannot see.
_LIMITS = {
    "memory.max": r"^(\d+)$",
    "memory.limit_in_bytes": r"^(\d+)$",
    "memory.stat": r"^hierarchical_memory_limit (\d+)$",
}
# The time allowed and its period, in version 2 and in version 1. No limit is "max" or -1.
_QUOTAS = ["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]


def memory_bytes() -> int:
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for folder in _control_groups("memory"):
        for name, pattern in _LIMITS.items():
            limits += map(int, _found(pattern, folder / name))
    return min(limits)


def cores() -> int:
    """Those that this process may run on, or as many as it takes to use up its quota of their time."""
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    for folder in _control_groups("cpu"):
        for names in _QUOTAS:
            numbers = [int(number) for name in names for number in _found(r"-?\d+", folder / name)]
            if len(numbers) == 2 and min(numbers) > 0:
                limits.append(-(-numbers[0] // numbers[1]))
    return min(limits)


def _control_groups(controller: str) -> Iterator[Path]:
    """The folder of this process's group, and those above it, whose limits bind too."""
    named = rf"\b{controller}\b"
    for member, mounted in (r"0:", r"cgroup2 .*"), (rf"\d+:[^:]*{named}[^:]*", rf"cgroup \S+ \S*{named}.*"):
        for group in map(Path, _found(rf"^{member}:(.*)$", _PROCESS / "cgroup")):
            # A container's mount starts part of the way down the tree.
            for mount in _found(rf"^\S+ \S+ \S+ (\S+ \S+) .* - {mounted}$", _PROCESS / "mountinfo"):
                top, folder = mount.split(" ")
                own = group.relative_to(top) if group.is_relative_to(top) else Path()
                yield from (folder / part for part in (own, *own.parents))


def _found(pattern: str, file: Path) -> list[str]:
    try:
        return re.findall(pattern, file.read_text(errors="replace"), re.MULTILINE)
    except OSError:
        return []
