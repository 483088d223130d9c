"""The speed table as a picture."""

from html import escape
from math import log10

LEFT, WIDTH, LINE, TOP = 330, 520, 26, 44


def place(ratio):
    return round(LEFT + WIDTH * (log10(min(max(ratio, 0.5), 1000)) - log10(0.5)) / log10(2000), 1)


def chart(rows):
    """Each row is a name, the ratio reached, the one that must hold, and the aim."""
    height = TOP + LINE * len(rows) + 30
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {LEFT + WIDTH + 70} {height}" font-family="sans-serif" '
        'font-size="13"><rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="{LEFT}" y="22">Times as fast as R. The black mark must be passed; the orange one is the aim.</text>',
    ]
    for tick in 1, 10, 100, 1000:
        parts.append(f'<path d="M{place(tick)} {TOP - 6}V{height - 26}" stroke="#ccc"/>')
        parts.append(f'<text x="{place(tick)}" y="{height - 10}" text-anchor="middle">{tick:,}×</text>')
    for i, (name, ratio, must, aim) in enumerate(rows):
        y = TOP + LINE * i
        parts.append(f'<text x="{LEFT - 8}" y="{y + 13}" text-anchor="end">{escape(name)}</text>')
        parts.append(f'<path d="M{place(1)} {y + 8}H{place(ratio)}" stroke="#56b4e9" stroke-width="16"/>')
        for mark, colour in (must, "#000"), (aim, "#d55e00"):
            parts.append(f'<path d="M{place(mark)} {y - 2}v20" stroke="{colour}" stroke-width="2"/>')
        parts.append(f'<text x="{place(max(ratio, aim)) + 6}" y="{y + 13}">{ratio:.1f}×</text>')
    return "\n".join([*parts, "</svg>\n"])
