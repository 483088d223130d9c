"""Work that becomes a job, a busy server, and one that asks for a token."""

import json
import os
import subprocess
import sys

from playwright.sync_api import expect
from support import running_server

CURVE = "/curve?data=example-nile&df=4"


def is_deletion(response):
    return response.request.method == "DELETE" and "/jobs/" in response.url


def test_long_work_is_cancelled_by_its_button_and_by_leaving(dashboard, page, rest):
    with page.expect_request("**/jobs/*"):
        page.goto(f"{dashboard.url}/compare?data=example-diabetes&y=progression&models=all&folds=40")
    with page.expect_response(is_deletion) as deletion:
        dashboard.press("Cancel")
    assert rest.get(f"jobs/{deletion.value.json()['id']}", wait=10)["status"] == "cancelled"
    expect(page.locator("#messages")).to_contain_text("Cancelled")
    expect(page.locator("#working")).to_be_empty()

    with page.expect_request("**/jobs/*") as poll:
        page.keyboard.press("Enter")
    page.goto(f"{dashboard.url}/learn")
    assert rest.get(poll.value.url.split("/api/v1/")[1].split("?")[0], wait=10)["status"] == "cancelled"


def test_a_busy_server_is_tried_again_and_a_finished_job_is_forgotten(dashboard, page, rest, refusals):
    refusals.add(429)
    fits = "**/fits/smoothing-spline"
    # With no time to wait, even a quick fit becomes a job.
    page.route(fits, lambda route: route.continue_(headers=route.request.headers | {"prefer": "respond-async"}))
    page.route(fits, lambda route: route.fulfill(status=429, headers={"Retry-After": "1"}), times=1)
    with page.expect_response(is_deletion) as deletion:
        page.goto(dashboard.url + CURVE)
        expect(page.locator("#working")).to_contain_text("Batten is busy")
    dashboard.answer()
    assert dashboard.number("df") == 4
    assert rest.client.get(deletion.value.url).status_code == 404


def test_signing_in_returns_to_the_page_whose_code_then_sends_the_token(context, tmp_path, monkeypatch):
    token = "a-token-for-this-test-alone"
    monkeypatch.setenv("BATTEN_TOKEN", token)
    with running_server(tmp_path) as url, context.browser.new_context() as own:
        page = own.new_page()
        page.goto(f"{url}/table?data=example-nile")
        page.get_by_label("Token").fill("wrong")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_be_visible()
        page.get_by_label("Token").fill(token)
        page.keyboard.press("Enter")
        for language, command in ("curl", ["sh", "-c"]), ("Python", [sys.executable, "-c"]):
            page.get_by_role("button", name=language, exact=True).click()
            code = page.locator("#drawer pre").inner_text()
            reply = subprocess.check_output([*command, code], env=os.environ | {"no_proxy": "*"})
            assert token not in code and json.loads(reply)["rows"] == 100
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_label("Token")).to_be_visible()
