"""Slows the guessing of tokens. Only the event loop calls this."""

import math
from collections import OrderedDict
from collections.abc import Hashable
from ipaddress import IPv6Address, ip_address
from time import monotonic

from batten.errors import BusyError

_REMEMBERED = 10_000


class GuessingError(BusyError):
    code = "too-many-guesses"


class _Recent(OrderedDict[Hashable, float]):
    """A time for each of the latest keys."""

    def put(self, key: Hashable, time: float) -> None:
        self[key] = time
        self.move_to_end(key)
        if len(self) > _REMEMBERED:
            self.popitem(last=False)


class _Allowance:
    """Each key may fail `burst` times at once, and once more every so many `seconds`."""

    def __init__(self, burst: int, seconds: float) -> None:
        self._burst, self._seconds, self._repaid = burst, seconds, _Recent()

    def wait(self, key: Hashable) -> float:
        return max(0, self._repaid.get(key, -math.inf) - monotonic() - (self._burst - 1) * self._seconds)

    def spend(self, key: Hashable) -> None:
        self._repaid.put(key, max(self._repaid.get(key, -math.inf), monotonic()) + self._seconds)


def _network(address: str) -> int:
    """One machine may have a whole /64. A proxy may pass on any text as the address, so only a hash is kept."""
    try:
        parsed = ip_address(address)
    except ValueError:
        return hash(address)
    return hash((parsed.ipv4_mapped or parsed.packed[:8]) if isinstance(parsed, IPv6Address) else parsed)


class Throttle:
    """Addresses can be many, or forged, so they also share an allowance. Those that have given a right token share
    another, which strangers cannot use up."""

    def __init__(self) -> None:
        self._callers, self._crowds = _Allowance(10, 10), _Allowance(100, 1)
        self._known, self._guesses = _Recent(), _Recent()

    def attempt(self, address: str, given: str, right: bool) -> None:
        """Past the allowance a right token is refused like a wrong one, or the refusal would answer the guess."""
        caller = _network(address)
        guess, crowd = hash((caller, given)), caller in self._known
        seconds = math.ceil(max(self._callers.wait(caller), self._crowds.wait(crowd)))
        if seconds > 0:
            raise GuessingError(f"Too many wrong tokens have been tried. Try again in {seconds} s.", seconds)
        if right:
            self._known.put(caller, monotonic())
            return
        # A program that repeats an old token learns nothing, and must not shut out others at its address.
        if guess not in self._guesses:
            self._callers.spend(caller)
            self._crowds.spend(crowd)
        self._guesses.put(guess, monotonic())
