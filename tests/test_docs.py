"""The manual's links lead somewhere, and the guide's examples run."""

import json
import re
import shlex

import pytest
from support import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").glob("*.md")]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


def examples(language):
    guide = (ROOT / "docs/guide.md").read_text(encoding="utf-8")
    return "\n".join(re.findall(rf"```{language}\n(.*?)```", guide, re.DOTALL))


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page))]
    assert [(page.name, link) for page, link in links if not leads_somewhere(page, link)] == []
    assert [page.name for page in PAGES[1:] if f"{page.name})" not in prose(PAGES[0])] == []


@pytest.mark.filterwarnings("ignore::batten.BattenWarning")
def test_the_guides_python_runs(tmp_path, monkeypatch):
    for name in "static", "tests":
        (tmp_path / name).symlink_to(ROOT / name)
    monkeypatch.chdir(tmp_path)
    exec(examples("python"), {})
    assert (tmp_path / "penguins.json").exists()


def test_the_guides_requests_are_answered(api):
    calls = re.split(r"^post ", examples("sh"), flags=re.MULTILINE)[1:]
    assert calls
    for route, body in map(shlex.split, calls):
        reply = api.send(route, **json.loads(body))
        assert reply.is_success, reply.text
