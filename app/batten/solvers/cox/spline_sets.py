"""The means of splines over the risk sets, with no matrix of the rows.

The rows are in order of time and none enters late, so each set is the next one and a few rows more. One running sum
holds all the columns, and a row adds to it from the pieces that it lies in.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from batten.arrays import Flags, Floats, Ints
from batten.families.partial_likelihood import Hazards
from batten.jit import inlined, kernel_array, summing_kernel
from batten.jit.fours import four_at, put_four
from batten.solvers.glm.compact import Compact
from batten.solvers.glm.powers import add_sums, add_values
from batten.threads import blocks, spread

_EVENTS_AT_ONCE, _MOST_RUNS = 2048, 16


class _Pieces(NamedTuple):
    """A row has its `plain` values, and then those of each spline up to its entry in `ends`. For each power of each
    piece, `table` has the coefficients in that spline's own columns, and zeros up to a `width` of whole fours."""

    plain: Floats
    place: NDArray[np.uint32]
    t: Floats
    table: Floats
    ends: Ints
    width: int


@inlined
def _add_row(x: _Pieces, i: int, times: float, out: Floats) -> None:
    """`out` has room for three more."""
    for j in range(len(x.plain)):
        out[j] += times * x.plain[j, i]
    for s in range(len(x.t)):
        a, u, table, w = np.int64(x.place[s, i]) * x.width, x.t[s, i], x.table, x.width
        for j in range(x.ends[s], x.ends[s + 1], 4):
            high = four_at(table, a + 2 * w) + four_at(table, a + 3 * w) * u
            put_four(out, j, four_at(out, j) + (four_at(table, a) + (four_at(table, a + w) + high * u) * u) * times)
            a += 4


@summing_kernel
def _sums(
    x: _Pieces,
    last: Ints,
    risk: Floats,
    tied: Flags,
    opens: Flags,
    steps: Ints,
    ties: Floats,
    scales: Floats,
    out: Floats,
) -> None:
    """For a run of events, backwards. The last row of `out` comes with the sum over the rows that outlast the run."""
    p, i, dirty = out.shape[1], np.searchsorted(last, steps[-1] + 1) - 1, False
    total, own = np.zeros(p + 3), np.zeros(p + 3)
    for j in range(p):
        total[j] = out[-1, j]
    for e in range(len(steps) - 1, -1, -1):
        while i >= 0 and last[i] >= steps[e]:
            _add_row(x, i, risk[i], total)
            if tied[i]:
                _add_row(x, i, risk[i], own)
                dirty = True
            i -= 1
        scale, tie = scales[e], ties[e]
        for j in range(p):
            out[e, j] = scale * (total[j] - tie * own[j])
        if not tie and dirty:
            own[:], dirty = 0.0, False
        if not tie and opens[steps[e]]:
            total[:] = 0.0


@summing_kernel
def _products(
    x: _Pieces, last: Ints, tied: Flags, opens: Flags, steps: Ints, ties: Floats, u: Floats, out: Floats
) -> Floats:
    """The transpose: each row times the sum of u over the run's events whose sets hold it. `out` starts at the run's
    first row. Returns the sum for the rows that outlast the run."""
    total, own, row = np.zeros(u.shape[1]), np.zeros(u.shape[1]), np.zeros(u.shape[1] + 3)
    i = first = np.searchsorted(last, steps[0])
    for e in range(len(steps)):
        tie = ties[e]
        if not tie and opens[steps[e]]:
            total[:] = 0.0
        for j in range(len(total)):
            total[j] += u[e, j]
            own[j] = own[j] + tie * u[e, j] if tie else 0.0
        while (e + 1 == len(steps) or not ties[e + 1]) and i < len(last) and last[i] == steps[e]:
            _add_row(x, i, 1.0, row)
            found, share = 0.0, 1.0 * tied[i]
            for j in range(len(total)):
                found += row[j] * (total[j] - share * own[j])
                row[j] = 0.0
            out[i - first] = found
            i += 1
    return total


class SplineSets:
    """It works in columns of its own, which `_mix` maps to those of x."""

    def __init__(self, hazards: Hazards, x: Compact) -> None:
        self._hazards, self._sets = hazards, (sets := hazards.rows.sets)
        self._x, owned = x, [own.users for own in x.reaches]
        ends = np.cumsum([len(x.plain.values), *map(len, owned)])
        table = np.zeros((x.of_powers.shape[1], -(-max(map(len, owned)) // 4) * 4))
        for span, users, mix in x.reaches:
            table[span, : len(users)] = mix.T
        self._pieces = _Pieces(kernel_array(x.plain.values), x.place, x.t, table.ravel(), ends, table.shape[1])
        self._mix = np.hstack([x.of_plain, np.eye(x.shape[0])[:, np.concatenate(owned)]])
        self._risk, self._tied = hazards.risk * ~sets.never, np.zeros(len(sets.last), bool)
        self._tied[sets.rows] = sets.sizes[sets.steps] > 1
        self._runs = blocks(len(sets.rows), max(_EVENTS_AT_ONCE, -(-len(sets.rows) // _MOST_RUNS)))
        self._later = self._later_sums()

    def _outlasting(self, run: slice) -> slice:
        """The rows of its last stratum that are still at risk after it."""
        sets, step = self._sets, self._sets.steps[run.stop - 1]
        closing = np.searchsorted(sets.strata, sets.strata[step], "right")
        return slice(*np.searchsorted(sets.last, [step + 1, closing]))

    def _sum_over(self, rows: slice) -> Floats:
        x, risk, powers = self._x, self._risk[rows], np.zeros(self._x.of_powers.shape[1])
        for s in range(len(x.t)):
            add_sums(x.place[s : s + 1, rows], x.t[s : s + 1, rows], risk, powers)
        return np.concatenate([x.plain.values[:, rows] @ risk, *(own.mix @ powers[own.span] for own in x.reaches)])

    def _later_sums(self) -> dict[int, Floats]:
        """Over the rows that outlast each run, by its first event."""
        found, known, total = {}, slice(0, 0), np.zeros(0)
        for run in reversed(self._runs):
            rows = self._outlasting(run)
            same = len(total) and rows.stop == known.stop
            total = total + self._sum_over(slice(rows.start, known.start)) if same else self._sum_over(rows)
            found[run.start], known = total, rows
        return found

    def _scaled_sums(self, run: slice, scales: Floats) -> Floats:
        sets, out = self._sets, np.empty((run.stop - run.start, self._mix.shape[1]))
        out[-1] = self._later[run.start]
        _sums(self._pieces, sets.last, self._risk, self._tied, sets.opens, sets.steps[run], sets.ties[run], scales, out)
        return out

    def _values(self, b: Floats, rows: slice, out: Floats) -> None:
        x, ends = self._x, self._pieces.ends
        out[:], powers = b[: ends[0]] @ x.plain.values[:, rows], np.zeros(x.of_powers.shape[1])
        for s, own in enumerate(x.reaches):
            powers[own.span] = b[ends[s] : ends[s + 1]] @ own.mix
            add_values(x.place[s : s + 1, rows], x.t[s : s + 1, rows], powers, out)

    def cross(self) -> Floats:
        """M W M'"""
        scales = np.sqrt(self._hazards.rows.shares) / self._hazards.totals

        def part(run: slice) -> Floats:
            means = self._scaled_sums(run, scales[run])
            return means.T @ means

        return np.asarray(self._mix @ sum(spread(part, self._runs)) @ self._mix.T)

    def products(self, root: Floats) -> Floats:
        """For each row x, the sum of jump × m'V (x - m) over the sets that hold it, where V is root'root."""
        hazards, sets, half = self._hazards, self._sets, root @ self._mix
        inverse, squares, jumps = half.T @ half, np.empty(len(sets.rows)), hazards.jumps

        def part(run: slice) -> tuple[slice, Floats]:
            means = self._scaled_sums(run, 1 / hazards.totals[run])
            u, later, steps = means @ inverse, self._outlasting(run), sets.steps[run]
            u *= jumps[run, None]
            squares[run] = np.einsum("ej,ej->e", u, means)
            first = int(np.searchsorted(sets.last, steps[0]))
            out = np.empty(later.stop - first)
            total = _products(self._pieces, sets.last, self._tied, sets.opens, steps, sets.ties[run], u, out)
            self._values(total, later, out[later.start - first :])
            return slice(first, later.stop), out

        found = np.zeros(len(sets.last))
        for rows, values in spread(part, self._runs):
            found[rows] += values
        return found * ~sets.never - sets.spread(squares)
