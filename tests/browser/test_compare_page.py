import numpy as np
from playwright.sync_api import expect
from support.driving import as_csv


def test_trying_them_all_ranks_every_method_and_links_to_it(dashboard, page, rest):
    page.set_default_timeout(120_000)
    dashboard.open("/compare?data=example-penguins&y=body_mass_g&x=1,5&folds=3")
    fits = [{"method": "additive", "request": {"x": ["species", "flipper_length_mm"]}}]
    linear = rest.post("compare", data="example-penguins", y="body_mass_g", cv={"folds": 3}, fits=fits)["fits"][0]
    dashboard.press("Try them all")
    (points,) = dashboard.traces("ranking", "ranking")
    assert {"Additive", "Lasso", "Best subset", "MARS", "Pruned tree", "Boosted trees"} < set(points["y"])
    assert points["x"] == sorted(points["x"], reverse=True)
    assert points["x"][points["y"].index("Linear")] == linear["score"]["held_out"]["mean"]
    expect(page.locator("#story")).to_contain_text(f"{points['y'][-1]} predicts body_mass_g best")
    page.get_by_role("link", name="Ridge").click()
    expect(page.locator("#paths h2")).to_have_text("Ridge path for body_mass_g")


def test_numbered_subjects_are_held_out_whole_on_a_models_own_page_too(dashboard, page, rest):
    rng = np.random.default_rng(0)
    own = np.repeat(rng.normal(size=(40, 21)), 6, axis=0) + 0.01 * rng.normal(size=(240, 21))
    table = {f"x{j}": own[:, j] for j in range(20)} | {"y": own[:, 20], "s": np.arange(240) // 6}
    dashboard.open(f"/compare?data={rest.upload(as_csv(table))['id']}&y=y&models=lasso&folds=3")
    dashboard.choose("Cross-validation", "Whole groups of a column")
    dashboard.choose("Fold column", "s")
    assert "None of these models" in dashboard.summary() or "may be luck" in dashboard.summary()
    df = float(page.locator("#scores tbody td").nth(4).inner_text())
    page.get_by_role("link", name="Lasso").click()
    expect(page.locator("#paths h2")).to_be_visible()
    assert dashboard.number("df") == df < 10
