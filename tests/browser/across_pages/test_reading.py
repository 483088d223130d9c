"""The line that says how a file was read, on the pages that fit and on the table's."""

from playwright.sync_api import expect
from support.forms import workbook

MARKUP = "<img src=x>"
ROWS = [[i, 20 + i * i % 7 + i / 4] for i in range(1, 61)]


def lines(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def said(page):
    return page.locator("#reading .said")


def reread(dashboard, name):
    """Presses a button, and waits for the fit of the new reading."""
    before = dashboard.setting("data")
    dashboard.page.get_by_role("button", name=name, exact=True).press("Enter")
    dashboard.page.wait_for_url(lambda url: before not in url)
    dashboard.settled()


def test_what_was_skipped_and_made_missing_is_undone_beside_the_same_fit(dashboard, page, rest, refusals):
    refusals.add(422)  # A note among the data makes its column text.
    page.set_viewport_size({"width": 390, "height": 800})
    rows = [[x, -9999 if x == 9 else y] for x, y in ROWS]
    data = rest.upload(f"{MARKUP}\n\nx,y\n{lines(rows)}Source: us\n".encode())["id"]
    dashboard.open(f"/curve?data={data}&y=y&x=x&noise=plain&coverage=0.8")
    expect(said(page)).to_contain_text("Skipped 1 title and 1 note; made 1 fault code (-9999) missing.")
    expect(page.locator(".finding")).to_have_count(0)
    dashboard.press("Show details")
    expect(page.locator("#findings li")).to_contain_text([f"line 1{MARKUP}", "line 64Source: us", "line 12 -9999"])
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert "59 of the 60 rows" in dashboard.summary()
    reread(dashboard, "Keep as values in y")
    assert "all 60 rows" in dashboard.summary()
    assert (dashboard.setting("coverage"), dashboard.setting("noise")) == ("0.8", "plain")
    expect(page.locator("#reading")).to_be_focused()
    reread(dashboard, "Put back line 64")
    expect(said(page)).to_contain_text("you put back 1 line")
    expect(page.locator("#reading .cells li")).to_have_text(["line 64 Source: us"])
    expect(page.locator("main img")).to_have_count(0)


def test_rows_are_left_out_by_keyboard_and_put_back(dashboard, page, rest):
    data = rest.upload(f"x,y\n\n{lines(ROWS)}".encode(), name="by-hand.csv")["id"]
    dashboard.open(f"/curve?data={data}&y=x&x=y")
    expect(page.locator("#reading")).to_be_hidden()
    expect(page.locator("#preview")).to_be_hidden()
    dashboard.field("Row 1").focus()
    for key in "ArrowDown", "Space", "Tab":
        page.keyboard.press(key)
    expect(page.get_by_role("button", name="Leave out 1 row")).to_be_focused()
    reread(dashboard, "Leave out 1 row")
    dashboard.unfold(page.locator("#preview")).get_by_role("link", name="Check the reading").click()
    page.get_by_label("Go to a row").fill("55")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Row 55")).to_be_focused()
    page.keyboard.press("Space")
    reread(dashboard, "Leave out 1 row")
    expect(page.locator(".lines li")).to_contain_text(["line 42", "line 5856"])
    assert dashboard.barriers() == []
    reread(dashboard, "Put back line 4")
    assert rest.values({"id": dashboard.setting("data")})["x"] == [x for x, _ in ROWS if x != 56]
    assert "y=x&x=y" in page.locator("#continue").get_attribute("href")
    page.goto(dashboard.url)
    entry = page.locator("#datasets li").first
    entry.get_by_text("3 earlier readings").click()
    told = ["Line 58 left out", "Lines 4 and 58 left out", "Line 4 left out", "As detected"]
    expect(entry.locator(".called .note")).to_have_text(told)


def test_the_settings_follow_columns_that_an_encoding_renames(dashboard, page, rest):
    data = rest.upload(f"år,Umeå\n{lines(ROWS)}".encode("cp1252"))["id"]

    def amend(route):
        dataset = route.fetch().json()
        dataset["warnings"].append({"code": "from-the-future", "message": "Look out, or set 'date_order'."})
        route.fulfill(json=dataset)

    page.route(f"**/datasets/{data}", amend)
    dashboard.open(f'/curve?data={data}&y=år&x=Umeå&where=[{{"column":"år","above":10}}]')
    expect(said(page)).to_contain_text("Text read as Western, as in “Umeå”")
    dashboard.press("Show details")
    expect(page.locator(".finding").first).to_have_text("From the futureLook out, or set “Date order”.")
    reread(dashboard, "Umeĺ (Central European)")
    expect(page.locator("#fit h2")).to_have_text("ĺr against Umeĺ")
    assert "50 of the 60 rows" in dashboard.summary()


def test_other_sheets_are_one_click_away_and_each_has_its_own_name(dashboard, page, rest):
    data = rest.upload(workbook({"One": [["x", "y"], *ROWS], MARKUP: ROWS}), name="sheets.xlsx")["id"]
    dashboard.open(f"/curve?data={data}")
    reread(dashboard, f"Open sheet {MARKUP}")
    expect(page.locator("#readings")).to_contain_text("column_2 repeats a pattern every 7 steps along column_1")
    expect(said(page)).to_contain_text("Read with no header.")
    page.goto(dashboard.url)
    page.get_by_role("button", name=f"Rename sheets.xlsx (sheet “{MARKUP}”)").click()
    page.keyboard.type("Second\n")
    expect(page.locator("#datasets li").first.get_by_role("link")).to_have_text(["Second", "sheets.xlsx"])
    expect(page.get_by_role("button", name="Rename Second")).to_be_focused()


def test_a_doubt_with_no_question_is_told_too(dashboard, page, rest):
    data = rest.upload(lines([["when", "x", "y"], *([f"Jan-{x + 10}", x, y] for x, y in ROWS[:15])]).encode())["id"]
    dashboard.open(f"/table?data={data}")
    reread(dashboard, "Read as months")
    expect(page.locator("#rows td").first).to_have_text("2011-01-01")
    expect(page.locator("#reading")).to_be_hidden()
