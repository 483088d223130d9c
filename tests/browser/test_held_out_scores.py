from playwright.sync_api import expect


def test_a_tree_of_classes_is_drawn_and_scored_as_compare_scores_it(dashboard, page, rest):
    dashboard.open("/adaptive?data=example-penguins&y=species&family=multinomial&x=5&rule=size&size=3&folds=2")
    assert [one["name"] for one in dashboard.traces("dependence-1", "dependence")] == ["Adelie", "Chinstrap", "Gentoo"]
    fits = [{"method": "cart", "request": {"x": ["flipper_length_mm"], "size": 3}}]
    want = rest.post("compare", data="example-penguins", y="species", family="multinomial", fits=fits)["fits"][0]
    card, offer = page.locator("#class-scores"), page.get_by_role("button", name="Score this fit")
    expect(card).to_be_hidden()
    dashboard.unfold(card)
    # On a busy machine even this fit is not cheap.
    if offer.is_visible():
        offer.click()
    expect(card.locator("dd").first).to_have_text(f"{want['score']['classes']['auc']:.3f}")
    assert len(dashboard.traces("calibration", "calibration")) == 3
    dashboard.press("Pin this fit")
    assert page.locator("#held-out").get_attribute("aria-busy") == "false" and card.locator("dd").count() == 3
