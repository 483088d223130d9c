import httpx
import pytest
from playwright.sync_api import expect, sync_playwright
from support import Api
from support.driving import Dashboard, launch

expect.set_options(timeout=20_000)

_REPORT_VIOLATIONS = "addEventListener('securitypolicyviolation', (e) => console.error('CSP', e.violatedDirective))"


# Playwright keeps an event loop running in this thread, so it must stop before tests elsewhere start their own.
@pytest.fixture(scope="package")
def anchor(server):
    """A tab that stays open in the run's one Chromium.

    The tests' tabs share its process, which keeps Plotly compiled. That makes a page load about twice as fast.
    """
    with sync_playwright() as playwright:
        browser = launch(playwright, "--process-per-site")
        context = browser.new_context(viewport={"width": 1440, "height": 1000})
        context.add_init_script(_REPORT_VIOLATIONS)
        anchor = context.new_page()
        anchor.goto(f"{server}/static/icon.svg")
        yield anchor
        browser.close()


@pytest.fixture
def context(anchor):
    yield anchor.context
    anchor.context.clear_permissions()


@pytest.fixture
def rest(server):
    """The API of the server that the browser talks to."""
    with httpx.Client(base_url=server, trust_env=False, timeout=60) as client:
        yield Api(client)


@pytest.fixture
def refusals():
    """The error statuses that a test expects, each of which Chromium logs to the console."""
    return set()


@pytest.fixture
def page(context, server, refusals):
    """Fails the test on any console error, uncaught exception, CSP violation or request to another origin."""
    page, faults, requests = context.new_page(), [], []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("request", lambda request: requests.append(request.url))
    yield page
    page.close()
    assert [fault for fault in faults if not any(f"status of {status}" in fault for status in refusals)] == []
    assert [url for url in requests if not url.startswith((f"{server}/", "data:", "blob:"))] == []


@pytest.fixture
def dashboard(page, server):
    return Dashboard(page, server)
