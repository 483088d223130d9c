"""A table of many groups."""

import numpy as np


def sensors(count=60):
    """Curves, lines and noise; with ties, uneven and correlated noise, a gap, an exact line and too few rows."""
    rng, parts = np.random.default_rng(0), []
    for g in range(count):
        n = [1, 5, 12][g] if g < 3 else int(rng.integers(30, 150))
        x, noise = rng.uniform(size=n).round(1 if g % 7 == 0 else 9), rng.normal(size=n)
        x = np.sort(x) if g % 6 == 0 else x
        noise = (
            np.convolve(noise, np.ones(3), "same")[:n] if g % 6 == 0 else noise * (0.1 + 3 * x) if g % 5 == 0 else noise
        )
        y = 2 * x if g == 4 else (g % 4) * np.sin(7 * x) + noise / 2
        parts.append(
            np.array([np.full(n, g), 1e6 + x, np.where((g == 8) & (x > 0.9), np.nan, y), rng.uniform(1, 3, n)])
        )
    table = np.hstack(parts)
    return dict(zip("gxyw", table[:, rng.permutation(table.shape[1])], strict=True))


def day_of_laps():
    """Every ten minutes from 08:00 to 34:00: a temperature that peaks at 20:00, and a lap of about 12½ minutes."""
    noise = np.random.default_rng(0).normal(size=(157, 3))
    lines = ["clock,shift,wind,lap,temp"]
    for k, (a, b, c) in enumerate(noise):
        hours, lap = 8 + k / 6, 700 + k / 2 + 5 * a
        temp = 20 + 5 * np.cos((hours - 20) / 5) + 0.3 * b
        lines.append(f"{8 + k // 6:02}:{k % 6}0,{'ab'[k % 2]},{c:.2f},{lap // 60:.0f}:{lap % 60:05.2f},{temp:.2f}")
    return "\n".join(lines)
