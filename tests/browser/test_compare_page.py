from playwright.sync_api import expect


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
    expect(page.locator("#verdict")).to_contain_text(f"{points['y'][-1]} predicts body_mass_g best")
    page.get_by_role("link", name="Ridge").click()
    expect(page.locator("#paths h2")).to_have_text("Ridge path for body_mass_g")
