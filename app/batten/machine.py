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


def memory_bytes() -> int:
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for folder in _control_groups():
        for name, pattern in _LIMITS.items():
            limits += map(int, _found(pattern, folder / name))
    return min(limits)


def _control_groups() -> Iterator[Path]:
    """The folder of this process's group, and those above it, whose limits bind too."""
    for member, mounted in (r"0:", r"cgroup2 .*"), (r"\d+:[^:]*\bmemory\b[^:]*", r"cgroup \S+ \S*\bmemory\b.*"):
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
