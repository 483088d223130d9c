from playwright.sync_api import expect


def test_a_page_says_what_was_filled_or_dropped_and_switches(dashboard, page, rest):
    lines = [f"{'' if i < 9 else i % 7},{'' if 8 <= i < 11 else i % 5},{i % 7 + i % 5 + i % 3}" for i in range(40)]
    data = rest.upload("\n".join(["<i>a</i>,b,y", *lines]).encode())["id"]
    dashboard.open(f"/subset?data={data}&y=y")
    line = page.locator("#missing")
    expect(line).to_contain_text("12 missing values were filled. The column with the most is <i>a</i>, with 9.")
    line.get_by_role("button", name="Drop their rows instead").click()
    expect(line).to_contain_text("The column that cost the most rows is <i>a</i>, which 9 of them lack")
    expect(page.locator("#messages")).to_contain_text("Left out 11 of 40 rows")
    expect(line).not_to_contain_text("11")
    dashboard.choose("Missing values", "Fill them")
    expect(line).to_contain_text("12 missing values were filled")
    dashboard.press("Type a row")
    dashboard.type("b in new row 1", "")
    expect(page.locator("#predictions .message")).to_have_count(1)
    expect(page.locator("#predictions .message")).to_contain_text("filled 1 missing value of 'b' as in the fit")
