from playwright.sync_api import expect
from support import close

DATA = "example-penguins"
BODY = {"x": ["species", "flipper_length_mm"], "y": "body_mass_g"}


def test_each_method_draws_its_fit_and_a_click_prunes_the_tree(dashboard, page, rest):
    dashboard.open(f"/adaptive?data={DATA}&y=body_mass_g&x=1,5")
    mars = rest.fit("mars", DATA, **BODY)
    names = {term["name"] for term in mars["terms"]}
    assert set(page.locator("#model td:first-child").all_text_contents()) == names | {"Intercept"}
    close(dashboard.traces("dependence-1", "dependence")[0]["y"], mars["partial_dependence"][0]["link"], 1e-12)

    dashboard.choose("Method", "CART: a pruned tree")
    assert dashboard.setting("method") == "cart"
    close(dashboard.traces("score", "cv")[0]["y"], rest.fit("cart", DATA, **BODY)["cv"]["mean"], 1e-12)
    page.locator("#score").scroll_into_view_if_needed()
    point = page.locator("#score .point").nth(1).bounding_box()
    with page.expect_response("**/fits/cart"):
        page.mouse.click(point["x"] + point["width"] / 2, point["y"])
    dashboard.settled()
    assert dashboard.number("Leaves") == len(dashboard.traces("tree", "leaves")[0]["x"]) == 2
    expect(page.locator("#model td:first-child")).to_have_text(["species is Gentoo", "species is not Gentoo"])

    dashboard.choose("Method", "MART: boosted trees")
    dashboard.type("Learning rate", "0.5")
    assert dashboard.number("Trees") == rest.fit("mart", DATA, **BODY, learning_rate=0.5)["chosen"]["size"]
    expect(page.locator("#tree")).to_be_hidden()
    expect(page.locator("#model")).to_be_hidden()
