import re

from playwright.sync_api import expect
from support import DATA

MARKUP = "<img src=x>"


def test_a_bad_file_is_refused_in_place_and_another_can_be_chosen(dashboard, page, refusals):
    refusals.add(422)
    dashboard.drop("a,b\n", "empty.csv")
    expect(page.locator("#upload").get_by_role("alert")).to_contain_text(re.compile("empty.csv.*no data rows"))
    page.locator("input[type=file]").set_input_files(DATA / "mcycle.csv")
    expect(page.locator("#fit h2")).to_have_text("accel against times")


def test_a_table_with_nothing_to_fit_is_shown_with_the_reason(dashboard, page, refusals):
    refusals.add(422)
    dashboard.start("town,river\nBath,Avon\nYork,Ouse\nEly,Cam\n")
    expect(page.get_by_role("alert")).to_contain_text("A fit needs a column of numbers")
    expect(page.locator("#preview td").first).to_have_text("Bath")


def test_datasets_are_paged_and_deleted_only_once_confirmed(dashboard, page, rest, refusals):
    ids = [rest.upload(b"x,y\n1,2\n2,3\n3,5\n", name=f"listed-{i}.csv")["id"] for i in range(7)]
    page.goto(dashboard.url)
    page.get_by_role("button", name="Next").click()
    for answer, count in ("Keep it", 1), ("Delete", 0):
        page.get_by_role("button", name="Delete listed-0.csv").click()
        page.get_by_role("dialog").get_by_role("button", name=answer).click()
        expect(page.get_by_role("link", name="listed-0.csv")).to_have_count(count)
        assert [entry["id"] for entry in rest.get("datasets")["datasets"]].count(ids[0]) == count
    refusals.add(404)
    dashboard.open(f"/curve?data={ids[0]}")
    expect(page.get_by_role("alert")).to_have_text(
        "Cannot open this dataset Batten does not have this table. It may have been deleted."
    )


def test_a_notice_shows_while_the_server_compiles(dashboard, page, refusals):
    refusals.add(503)
    page.route("**/healthz", lambda route: route.fulfill(status=503, headers={"Retry-After": "1"}), times=1)
    page.goto(dashboard.url)
    expect(page.locator("#warming")).to_be_visible()
    expect(page.locator("#warming")).to_be_hidden()


def test_every_example_is_credited_and_fits_a_dark_phone(dashboard, page, rest):
    page.set_viewport_size({"width": 390, "height": 800})
    page.emulate_media(color_scheme="dark")
    for example in rest.get("examples")["examples"]:
        page.goto(dashboard.url)
        card = page.locator("#examples li").filter(has_text=example["credit"])
        expect(card).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        card.get_by_role("link").press("Enter")
        request = example["suggestion"]["request"]
        title = "Hazard ratio by" if "status" in request else request["y"]
        expect(page.locator("#primary h2:visible").first).to_contain_text(title)
        expect(page.locator("#primary .js-line").last).to_be_attached()
        assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_hostile_names_stay_text(dashboard, page):
    names = [MARKUP, "%{y}", "__proto__", "7", "<b>g</b>"]
    levels = ["<i>a</i>", "%{x}"]
    rows = [f"{i},{i + i * i % 7},{i * 5 % 11},{i * 3 % 13},{levels[i % 2]}" for i in range(40)]
    dashboard.start("\n".join([",".join(names), *rows]), f"{MARKUP}.csv")
    data = dashboard.setting("data")
    expect(page.locator("h1")).to_have_text(f"{MARKUP}.csv")
    expect(page.locator("#preview th")).to_contain_text(names)
    expect(page.locator("#preview tbody tr").nth(1).locator("td")).to_have_text(["1", "2", "5", "3", "%{x}"])
    dashboard.choose("Response (y)", "%{y}")
    dashboard.choose("Group", "<b>g</b>")
    for x in "__proto__", MARKUP:
        dashboard.choose("Predictor (x)", x)
        expect(page.locator("#fit .xtitle")).to_have_text(x)
        expect(page.locator("#basis .xtitle")).to_have_text(x)
    expect(page.locator("#fit .ytitle")).to_have_text("%{y}")
    expect(page.locator("#fit .legendtext")).to_have_text(sorted(levels))
    expect(page.locator("main img, main b, #groups i")).to_have_count(0)

    dashboard.open(f"/path?data={data}&y=%25{{y}}&x=1-5&penalty=ridge")
    terms = {MARKUP, "__proto__", "7", "<b>g</b>=<i>a</i>"}
    assert set(page.locator("#paths .annotation-text").all_text_contents()) == terms
    assert set(page.locator("#model td:first-child").all_text_contents()) == terms | {"Intercept"}
    page.goto(dashboard.url)
    expect(page.locator("#datasets a").first).to_have_text(f"{MARKUP}.csv")
    expect(page.locator("main img")).to_have_count(0)


def test_the_api_viewer_renders_offline(dashboard, page):
    page.goto(f"{dashboard.url}/docs")
    expect(page.locator('[data-path="/api/v1/fits/smoothing-spline"]')).to_be_visible()
