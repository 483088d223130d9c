"""Every message in the server's source goes through the pages' wording, so a new one cannot show a field's name.

After adding or rewording one that quotes a field, run this with BATTEN_TEST_RECORD=1. If it still fails, give the field
its label in lib/labels.js, reword the advice in lib/phrases.js, or list the message below.
"""

import json
import os
import re

from playwright.sync_api import expect
from support import ROOT
from support.messages import QUOTED_WORD, messages, record_sentences

SCRIPTS = ROOT / "static" / "js"
_PLAINLY = "async (texts) => texts.map((await import('/static/js/lib/wording.js')).plainly)"
FOR_PROGRAMS = re.compile(r"fits/|/grouped|\broute\b|\bnull\b|\bto (true|false)\b|=true|\bcurl\b|\bPython\b|\bGET\b")
# No page sends the request that would draw these.
API_ONLY = re.compile(
    r"'(fits[^']*|hold|full|leave_out|partial_dependence|variant|survival|intervals|limit|typical|inputs|prediction)'"
    r"|'(kind|main_effects|penalty\.kind|column|at_least)'|^'columns' names|^'version' belongs|^'noise' is"
    r"|is 'auto', 'none'|^A comparison |^This route|/grouped with|^The field 'data'|^This 'reference'|^'origin' to"
    r"|not the values in 'at'|^The columns that a varying|^If it `succ|null if a formula"
)
# Their gaps hold the API's words, where other gaps hold the user's.
OWN_GAPS = re.compile(
    r"(Choose from|takes no|rows has no|^The field) \{quoted}|^\{quoted} (needs a 'kind|has the unknown|holds a string)"
    r"|^In \{quoted}: $"
)


def filled(message, name):
    """With a sentence after it, as advice often has."""
    text = message.replace("'{}'", "'offset'").replace("{quoted}", name).replace("{}", "7")
    return text, f"{text} Then, this one is so, but that is not."


def labels_on_pages(rest):
    sources = [file for file in SCRIPTS.rglob("*.js") if file.stem not in ("labels", "phrases", "sentences")]
    strings = {text for file in sources for text in re.findall(r'"([^"\n]*)"', file.read_text(encoding="utf-8"))}
    return strings | {family["title"] for family in rest.get("capabilities")["families"].values()}


def test_no_message_shows_a_name_from_the_api_or_alters_one_of_the_users(dashboard, page, rest, refusals):
    if os.environ.get("BATTEN_TEST_RECORD"):
        record_sentences()
    refusals.add(422)
    rows = "".join(f"{i % 6},{i * i % 11}\n" for i in range(40))
    data = rest.upload(f"df,weights\n{rows}".encode(), name="fields.csv")["id"]
    dashboard.open(f"/curve?data={data}&x=df&y=weights&method=bspline&term_df=900")
    expect(page.locator("#messages").get_by_role("alert")).to_contain_text("“Term’s df”")
    dashboard.choose("Method", "Smoothing spline")
    dashboard.choose("Family", "Binomial: a yes or no")
    said = "counts with “Trials”, or proportions with “Weights”, but 'weights' has 6"
    expect(page.locator(".blame")).to_contain_text(said)

    known, every = labels_on_pages(rest), messages()
    named = [one for one in every if (QUOTED_WORD.search(one) or FOR_PROGRAMS.search(one)) and not API_ONLY.search(one)]
    assert len(named) > 150
    shown = page.evaluate(_PLAINLY, [filled(one, "<name>")[0] for one in named])
    assert [text for text in shown if QUOTED_WORD.search(text) or FOR_PROGRAMS.search(text)] == []
    assert [text for text in shown if set(re.findall("“(.*?)”", text)) - known] == []
    table = re.findall(r": (\[.*]),\n", (SCRIPTS / "lib" / "labels.js").read_text(encoding="utf-8"))
    assert {label for labels in table for label in json.loads(labels)} - known == set()

    theirs = [one for one in every if "{quoted}" in one and not OWN_GAPS.search(one)]
    usual = page.evaluate(_PLAINLY, [filled(one, "'zzz'")[1] for one in theirs])
    for name in "df", "weights", "origin", "size", "status", "x":
        shown = page.evaluate(_PLAINLY, [filled(one, f"'{name}'")[1] for one in theirs])
        assert shown == [text.replace("'zzz'", f"'{name}'") for text in usual]
