"""Work that becomes a job, a busy server, and one that is full."""

from playwright.sync_api import expect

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


def test_a_fit_whose_job_cannot_be_kept_is_asked_for_plainly(dashboard, page, refusals):
    refusals.add(507)
    fits, full = "**/fits/smoothing-spline", {"code": "store-failed", "detail": "No space left on device."}
    page.route(fits, lambda route: route.fulfill(status=507, json=full), times=1)
    with page.expect_request(lambda sent: "/fits/" in sent.url and "prefer" not in sent.headers):
        page.goto(dashboard.url + CURVE)
    dashboard.answer()
    assert dashboard.number("df") == 4
