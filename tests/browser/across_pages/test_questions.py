"""The four questions, from the home page to a result in words."""

import numpy as np
import pytest
from playwright.sync_api import expect
from support.driving import as_csv

QUESTIONS = {
    "How does y change with x?": ("/curve", "smoothing spline of growth against dose"),
    "What is the chance of an event?": ("/curve", "the probability that wilted is yes against heat"),
    "Which columns matter?": ("/path", "The strongest is dose (positive)"),
    "Which model predicts best?": ("/compare", "predicts growth best"),
}


def plants():
    rng = np.random.default_rng(3)
    dose, heat, noise = rng.uniform(0, 10, (3, 200))
    wilted = np.where(heat + rng.logistic(size=200) > 5, "yes", "no")
    return {
        "id": range(200),
        "dose": dose,
        "heat": heat,
        "shade": noise,
        "wilted": wilted,
        "growth": 2 * dose + rng.normal(size=200),
    }


@pytest.mark.parametrize(("question", "scheme"), list(zip(QUESTIONS, ["light", "dark", "dark", "light"], strict=True)))
def test_a_question_asked_before_the_drop_gets_its_answer(dashboard, page, server, question, scheme):
    page.emulate_media(color_scheme=scheme)
    page.goto(server)
    page.get_by_role("button", name=question).click()
    page.locator("#file").set_input_files(
        {"name": "plants.csv", "mimeType": "text/csv", "buffer": as_csv(plants()).encode()}
    )
    dashboard.settled()
    path, words = QUESTIONS[question]
    assert path in page.url and "fitted to all 200 rows" in dashboard.summary() and words in dashboard.summary()
    expect(page.get_by_role("link", name=question)).to_have_attribute("aria-current", "true")
    dashboard.press("Methods")
    assert "The analysis used all 200 rows" in page.locator("#drawer").inner_text()
    page.wait_for_selector("[aria-busy=true]", state="detached")
    page.wait_for_load_state("networkidle")
    assert dashboard.barriers() == []
    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function("() => document.documentElement.scrollWidth <= 390")


def test_another_question_keeps_the_filter_and_one_that_cannot_be_asked_says_why(dashboard, page, refusals):
    dashboard.start(as_csv(plants()))
    dashboard.choose("Filter by", "shade")
    dashboard.type("To: shade", "5")
    page.get_by_role("link", name="What is the chance of an event?").click()
    page.wait_for_url("**/*wilted*")
    dashboard.settled()
    assert dashboard.number("Rows used") == (plants()["shade"] <= 5).sum()
    refusals.add(422)
    dashboard.open("/curve?data=example-nile&question=chance")
    expect(page.get_by_role("alert")).to_contain_text("two values")


@pytest.mark.parametrize("address", ["/", "/additive", "/subset", "/adaptive", "/table"])
def test_the_other_pages_have_no_barrier(dashboard, page, server, address):
    page.goto(f"{server}{address}?data=example-penguins")
    page.wait_for_selector("#examples li" if address == "/" else "#workspace[data-status=ready]")
    page.wait_for_load_state("networkidle")
    assert dashboard.barriers() == []
