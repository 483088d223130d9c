from playwright.sync_api import expect
from support import DATA, close


def test_the_page_shows_the_search_and_a_click_chooses_a_size(dashboard, page, rest):
    data = rest.upload(DATA / "hitters.csv")["id"]
    dashboard.open(f"/subset?data={data}&y=Salary")
    request = {"data": data, "y": "Salary", "x": rest.get(f"datasets/{data}/suggestion")["request"]["x"]}
    fit = rest.post("fits/subset", **request)
    terms = page.locator("#model td:first-child")
    expect(terms).to_have_text([*fit["chosen"]["coefficients"], "Intercept"])
    assert dashboard.marks("subsets") == {"chosen": fit["chosen"]["size"]}
    expect(page.locator("#steps")).to_be_hidden()

    dashboard.choose("Search", "Forward")
    dashboard.choose("Choose the size by", "Cross-validation, minimum")
    fit = rest.post("fits/subset", **request, search="forward", select="cv-min")
    close(dashboard.traces("score", "cv")[0]["y"], fit["cv"]["mean"], 1e-9)
    expect(page.locator("#steps td:first-child")).to_have_text([f"Add {step['term']}" for step in fit["steps"]])

    point, area = page.locator("#score .point").nth(2).bounding_box(), page.locator("#subsets .nsewdrag").bounding_box()
    with page.expect_response("**/fits/subset"):
        page.mouse.click(point["x"] + point["width"] / 2, area["y"] + 40)
    dashboard.settled()
    expect(terms).to_have_text([*fit["sizes"][2]["term_names"], "Intercept"])
    assert dashboard.marks("score")["chosen"] == 2 and dashboard.traces("score", "cv")
