import io

import polars as pl
from playwright.sync_api import expect
from support.forms import workbook

MARKUP = "<img src=x>"


def cells(page, column):
    return page.locator(f"#rows td:nth-child({column})")


def chosen(page, label):
    return page.get_by_label(label, exact=True).locator("option:checked")


def labels(page):
    return page.locator("#controls label:visible")


def open_table(dashboard, rest, content):
    data = rest.upload(content.encode() if isinstance(content, str) else content)["id"]
    dashboard.open(f"/table?data={data}")
    return data


def test_columns_detection_and_lines_are_shown(dashboard, page, rest):
    text = f"{MARKUP}\n\nx;y;site\n1;2,5;a\n2;NA;a\n3;4,5;b\n21;1,5;a\nTotal;8,5;\n"
    data = open_table(dashboard, rest, text)
    found = {"Delimiter": "Semicolons", "Header row": "Line 3", "Decimal mark": "Decimal comma", "Type of y": "Number"}
    for label, value in (found | {"Encoding": "UTF-8"}).items():
        expect(chosen(page, label)).to_have_text(f"{value} (detected)")
    expect(page.locator("#cards .range")).to_have_text(["1 to 21", "1.5 to 4.5", "2 labels: a · b"])
    expect(page.locator("#cards .note")).to_have_text(["None missing", "1 of 4 missing", "None missing"])
    for i, histogram in enumerate(rest.get(f"datasets/{data}/histograms")["histograms"]):
        heights = page.locator(".histogram").nth(i).locator("i").evaluate_all("(all) => all.map((i) => i.offsetHeight)")
        assert heights == [round(39 * count / max(histogram["counts"])) for count in histogram["counts"]]
    assert [page.locator("#lines dd").all_inner_texts(), page.locator("#lines td").all_inner_texts()] == [
        ["8", "4", "1", "3"],
        ["Above the header", "1", MARKUP, "Empty", "2", "", "A total", "8", "Total | 8,5"],
    ]
    expect(page.locator("main img")).to_have_count(0)


def test_a_change_is_a_new_dataset_that_back_and_detect_undo(dashboard, page, rest, refusals):
    refusals.add(422)  # A reading with nothing to fit has no suggestion.
    first = open_table(dashboard, rest, "x,site\n1,Café\n-99,Café\n3,Bar\n".encode("cp1252"))
    dashboard.choose("Encoding", "Cyrillic, 1251")
    dashboard.type("Missing values", "NA, -99")
    expect(page.locator("#rows td")).to_have_text(["1", "Cafй", "–", "Cafй", "3", "Bar"])
    page.go_back()
    expect(cells(page, 1)).to_have_text(["1", "-99", "3"])
    expect(chosen(page, "Encoding")).to_have_text("Cyrillic, 1251")
    page.get_by_label("Type of x").focus()
    dashboard.choose("Type of x", "Category")
    expect(page.locator("#rows th").first).to_have_text("xcategory")
    expect(page.get_by_label("Type of x")).to_be_focused()
    dashboard.choose("Header row", "No header")
    expect(page.locator("#cards h3")).to_have_text(["column_1", "column_2"])
    dashboard.choose("Header row", "Detect")
    expect(chosen(page, "Header row")).to_have_text("Line 1 (detected)")
    dashboard.press("Detect everything again")
    assert dashboard.setting("data") != first
    assert rest.get(f"datasets/{dashboard.setting('data')}")["options"] == rest.get(f"datasets/{first}")["options"]


def test_a_refusal_is_beside_its_control_and_changes_nothing(dashboard, page, rest, refusals):
    refusals.add(422)
    data = open_table(dashboard, rest, "x,site\n1,Café\n2,Café\n3,Bar\n".encode("cp1252"))
    for label, option, words in ("Encoding", "UTF-8", "Set “Encoding” to"), ("Type of site", "Number", "as numbers"):
        dashboard.choose(label, option)
        expect(page.get_by_label(label).locator("..").get_by_role("alert")).to_contain_text(words)
        expect(page.get_by_role("alert")).to_have_count(1)
        expect(chosen(page, label)).to_contain_text("(detected)")
        assert dashboard.setting("data") == data


def test_each_kind_of_file_has_its_own_controls(dashboard, page, rest, refusals):
    refusals.add(422)  # A reading with nothing to fit has no suggestion.
    open_table(dashboard, rest, workbook({"One": [["x", "y"], [1, 2], [3, 4]], MARKUP: [["x", "z"], [5, 6], [7, 8]]}))
    expect(labels(page)).to_have_text(["Sheet", "Header row", "Decimal mark", "Date order", "Missing values"])
    dashboard.choose("Type of x", "Text")
    dashboard.choose("Sheet", MARKUP)
    expect(page.locator("#rows th")).to_have_text(["xnumber", "znumber"])
    expect(page.locator("main img")).to_have_count(0)
    pl.DataFrame({"x": [1, 2], "y": [3, 4]}).write_parquet(file := io.BytesIO())
    open_table(dashboard, rest, file.getvalue())
    expect(labels(page)).to_have_text(["Missing values"])
    expect(page.locator("#lines")).to_be_hidden()


def test_a_question_comes_before_the_fit_and_is_answered_once(dashboard, page, refusals):
    refusals.add(422)  # A reading with nothing to fit has no suggestion.
    page.set_viewport_size({"width": 390, "height": 800})
    dashboard.start("from,to,y\n" + "".join(f"{i:02}/02/2024,{i:02}/03/2024,{i * i % 7 + i}\n" for i in range(1, 13)))
    expect(page.locator("#verdict")).to_contain_text("2 columns cannot be fitted")
    expect(page.locator(".sides li:first-child")).to_have_text(
        ["01/02/2024 is 1 February 2024", "01/02/2024 is 2 January 2024"]
    )
    assert "date_order" not in page.locator("main").inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    dashboard.press("Month first")
    expect(page.locator("#rows tbody tr").first.locator("td")).to_have_text(["2024-01-02", "2024-01-03", "2"])
    expect(page.locator(".finding")).to_have_count(0)
    expect(chosen(page, "Date order")).to_have_text("Month first")
    page.get_by_role("link", name="Continue to the fit").click()
    expect(page.locator("#primary h2").first).to_contain_text("y against")


def test_an_answer_spares_columns_that_show_their_own_convention(dashboard, page, rest):
    open_table(dashboard, rest, "a;b;c\n1,5;1.5;1,234\n2,5;2.5;2,345\n")
    expect(page.locator(".sides li:first-child")).to_have_text(["1,234 is 1234", "1,234 is 1.234"])
    dashboard.press("Decimal comma")
    expect(page.locator("#rows td")).to_have_text(["1.5", "1.5", "1.234", "2.5", "2.5", "2.345"])
    expect(page.locator(".finding")).to_have_count(0)
    dashboard.choose("Decimal mark", "Detect")
    expect(page.locator(".sides")).to_be_visible()


def test_dirty_cells_are_listed_and_mended_whatever_the_column_is_called(dashboard, page):
    rows = [f"{i},{i * i % 7},{MARKUP if i == 3 else i / 2},{'n.d.' if i == 5 else i * 3}" for i in range(12)]
    dashboard.start("\n".join(["x,y,__proto__,constructor", *rows]))
    expect(page.locator(".cells li")).to_have_text([f"line 5 {MARKUP}", "line 7 n.d."])
    expect(page.locator("main img")).to_have_count(0)
    page.get_by_role("button", name="Treat as missing").first.click()
    expect(page.locator("#rows th").nth(2)).to_have_text("__proto__number, 1 missing")
    dashboard.press("Use as categories")
    expect(page.locator("#rows th").nth(3)).to_have_text("constructorcategory")
    expect(chosen(page, "Type of __proto__")).to_have_text("Number")
    page.evaluate("history.go(-2)")
    dashboard.press("Missing in all 2 such columns")
    expect(page.locator("#rows th small")).to_have_text(["number"] * 2 + ["number, 1 missing"] * 2)


def test_merged_labels_are_reached_from_the_fit_and_kept_apart(dashboard, page):
    dashboard.start(
        "x,y,gene\n" + "".join(f"{i},{i * i % 7 + i},{['AA', 'AA', 'Aa', 'b'][i % 4]}\n" for i in range(40))
    )
    dashboard.choose("Response (y)", "x")
    fit = page.url
    expect(page.locator("#reading")).to_contain_text("Merged labels in “gene”")
    dashboard.unfold(page.locator("#preview")).get_by_role("link", name="Check the reading").click()
    expect(page.locator(".merges li")).to_have_text("AA Aa are read as AA")
    expect(page.locator("#continue")).to_have_js_property("href", fit)
    dashboard.press("Keep them apart")
    expect(page.locator("#cards .range").last).to_have_text("3 labels: AA · Aa · b")
    dashboard.press("Merge labels again")
    expect(page.locator("#cards .range").last).to_have_text("2 labels: AA · b")
    page.get_by_role("link", name="Path").click()
    expect(page.locator("#primary h2").first).to_contain_text("path for x")
