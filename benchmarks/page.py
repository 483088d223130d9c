"""Puts a benchmark's table in its place in docs/speed.md."""

from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs/speed.md"


def table(heading, rows):
    return "\n".join([f"| {heading} |", "|---" * (heading.count("|") + 1) + "|", *(f"| {row} |" for row in rows)])


def publish(name, text):
    """Prints it too."""
    opening, closing = f"<!-- {name} -->", f"<!-- /{name} -->"
    before, rest = PAGE.read_text(encoding="utf-8").split(opening)
    PAGE.write_text(f"{before}{opening}\n\n{text}\n\n{rest[rest.index(closing) :]}", encoding="utf-8")
    print(text)
