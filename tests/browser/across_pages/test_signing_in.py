"""Signing in, and what a browser still shows once its session has ended."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack

import httpx
import pytest
from playwright.sync_api import expect
from support import running_server

TOKEN = "a-token-for-this-test-alone"
TABLE, VALUE = "/table?data=example-nile", "1871"
# As the Models page writes it.
_CALLING = 'import("/static/js/export/code.js").then(({ asPython }) => asPython({ route: "datasets/example-nile" }))'
_SPY = """addEventListener("pageshow", (event) => {
  if (event.persisted) sessionStorage.restored = document.documentElement.checkVisibility() ? "shown" : "hidden";
})"""


@pytest.fixture(scope="module")
def guarded(server, tmp_path_factory):
    with ExitStack() as running:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("BATTEN_TOKEN", TOKEN)
            url = running.enter_context(running_server(tmp_path_factory.mktemp("guarded"), ready=False))
        yield url


def signed_in(context, url, path):
    context.request.post(f"{url}/sign-in", form={"token": TOKEN})
    page = context.new_page()
    page.goto(url + path)
    return page


def asks_for_the_token(page, path):
    expect(page.locator("[name=next]")).to_have_value(path)
    expect(page.get_by_label("Token")).to_be_visible()


def test_signing_in_returns_to_the_page_whose_code_then_sends_the_token(context, guarded):
    with context.browser.new_context() as own:
        page = own.new_page()
        page.goto(guarded + TABLE)
        page.get_by_label("Token").fill("wrong")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_be_visible()
        page.get_by_label("Token").fill(TOKEN)
        page.keyboard.press("Enter")
        page.get_by_role("button", name="curl", exact=True).click()
        curl, python = page.locator("#drawer pre").inner_text(), page.evaluate(_CALLING)
        for code, command in (curl, ["sh", "-c"]), (python, [sys.executable, "-c"]):
            reply = subprocess.check_output([*command, code], env=os.environ | {"no_proxy": "*", "BATTEN_TOKEN": TOKEN})
            assert TOKEN not in code and json.loads(reply)["rows"] == 100


def test_signing_out_clears_the_history_and_other_tabs(context, guarded):
    with context.browser.new_context() as own:
        page, other = signed_in(own, guarded, TABLE), own.new_page()
        other.goto(guarded + TABLE)
        for tab in page, other:
            expect(tab.get_by_role("cell", name=VALUE)).to_be_visible()
        page.evaluate("import('/static/js/lib/tabs.js').then((tabs) => tabs.rememberFit('curve', {y: 'flow'}))")
        page.get_by_role("button", name="Sign out").click()
        asks_for_the_token(other, TABLE)
        assert page.evaluate("sessionStorage.length") == 0
        page.go_back()
        asks_for_the_token(page, TABLE)


@pytest.mark.parametrize(
    "event",
    [
        "dispatchEvent(new PageTransitionEvent('pageshow', {persisted: true}))",
        "document.dispatchEvent(new Event('visibilitychange'))",
    ],
)
def test_a_page_that_is_seen_again_checks_its_session(context, guarded, event):
    with context.browser.new_context() as own:
        page = signed_in(own, guarded, "/learn")
        own.request.post(f"{guarded}/sign-out")
        page.evaluate(event)
        asks_for_the_token(page, "/learn")


@pytest.mark.skipif(not shutil.which("chromium"), reason="The headless shell has no back/forward cache.")
def test_the_back_forward_cache_shows_nothing_of_an_ended_session(context, guarded):
    chromium, caching = context.browser.browser_type, ["--disable-back-forward-cache"]
    with chromium.launch(executable_path=shutil.which("chromium"), ignore_default_args=caching) as browser:
        own = browser.new_context()
        own.add_init_script(_SPY)
        # Chromium keeps no page that fetched data, so only one without shows what a restored page does.
        for path, restored in (TABLE, None), ("/learn", "hidden"):
            page = signed_in(own, guarded, path)
            page.wait_for_load_state("networkidle")
            page.goto(f"{guarded}/static/icon.svg")
            # The cookie stays as it is, for a changed one would empty the cache.
            (cookie,) = own.cookies()
            httpx.post(f"{guarded}/sign-out", cookies={cookie["name"]: cookie["value"]}, trust_env=False)
            with page.expect_event("framenavigated", lambda frame: "/sign-in" in frame.url):
                page.evaluate("history.back()")
            asks_for_the_token(page, path)
            assert page.evaluate("sessionStorage.restored") == restored
            page.close()
