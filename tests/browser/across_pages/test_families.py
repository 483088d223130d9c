import numpy as np
from playwright.sync_api import expect
from support.driving import as_csv


def test_the_family_follows_the_response_and_the_levels_can_be_ordered(dashboard, page, rest):
    x = (rng := np.random.default_rng(0)).uniform(size=200)
    grades = np.array(["tin", "silver", "gold"])[np.digitize(4 * x + rng.logistic(size=200), [1, 3])]
    columns = {
        "dose": x,
        "metal": grades,
        "cost": rng.gamma(1, np.exp(x)),
        "count": rng.poisson(rng.gamma(1, 1 + 5 * x)),
    }
    dashboard.start(as_csv(columns))
    expect(page.locator("#story")).to_contain_text("The family is negative binomial, since count is a count")
    fit = rest.fit("smoothing-spline", dashboard.setting("data"), x="dose", y="count", family="negative-binomial")
    assert dashboard.number("θ") == float(f"{fit['parameters']['theta']:.4g}")
    dashboard.choose("Response (y)", "cost")
    assert dashboard.setting("family") == "gamma"

    page.get_by_label("Response (y)", exact=True).select_option("metal")
    page.wait_for_url("**/additive?*")
    dashboard.settled()
    dashboard.choose("Family", "Ordinal: one of several grades")
    levels = page.get_by_role("list", name="Order of levels").locator("span")
    met = list(dict.fromkeys(grades.tolist()))
    expect(levels).to_have_text(met)
    expect(page.locator("#messages")).to_contain_text("do not tell their order")
    dashboard.press(f"Move {met[2]} earlier")
    page.reload()
    expect(levels).to_have_text([met[0], met[2], met[1]])
    dashboard.settled()
    expect(page.locator("#messages")).not_to_contain_text("do not tell their order")
    page.get_by_role("link", name="Curve", exact=True).click()
    page.get_by_role("link", name="open the Additive page").click()
    expect(levels).to_have_text([met[0], met[2], met[1]])
