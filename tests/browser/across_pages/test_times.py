"""A column of times, from the file to a prediction."""

import re

from playwright.sync_api import expect
from support.sensors import day_of_laps


def test_times_are_shown_and_typed_as_times(dashboard, page):
    dashboard.start(day_of_laps())
    assert "as clock goes from 08:00 to 34:00" in dashboard.summary().lower()
    ticks = page.locator("#fit .xtick text")
    expect(ticks.last).to_have_text(re.compile(r"^3\d:00$"))
    dashboard.drag(dashboard.spot("fit", 11.9 * 3600), dashboard.spot("fit", 13.9 * 3600))
    expect(ticks.nth(1)).to_have_text("12:15")

    dashboard.press("Type a row")
    dashboard.type("clock in new row 1", "8:00 PM")
    # The temperature was made to peak at 25 then.
    expect(page.locator("#predictions output strong")).to_have_text(re.compile(r"^(24\.[89]|25\.[01])"))
