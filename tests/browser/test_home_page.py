from playwright.sync_api import expect
from support.forms import workbook

CELLS = "dose\tresponse\r\n" + "".join(f"{i},5\t{i * i % 7 + i},25\r\n" for i in range(12))


def test_cells_are_pasted_anywhere_or_into_the_text_area(dashboard, page):
    def check():
        expect(page.locator("#fit h2")).to_have_text("response against dose")
        expect(page.locator("h1")).to_have_text("Pasted cells")
        expect(page.locator("#preview tbody tr").nth(1).locator("td")).to_have_text(["1.5", "2.25"])

    def copy():
        page.goto(dashboard.url)
        page.get_by_label("Paste cells", exact=True).fill(CELLS)
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.press("ControlOrMeta+x")

    copy()
    page.locator("h1").click()
    page.keyboard.press("ControlOrMeta+v")
    check()
    copy()
    page.keyboard.press("ControlOrMeta+v")
    expect(page.locator("#cells")).to_have_value(CELLS.replace("\r", ""))
    page.get_by_role("button", name="Read the cells").click()
    check()


def test_one_column_from_a_spreadsheet_is_not_split_at_its_commas(dashboard, page, refusals):
    refusals.add(422)
    page.goto(dashboard.url)
    paste = """(text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      clipboardData.setData("text/html", "<table></table>");
      document.body.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true}));
    }"""
    page.evaluate(paste, "1,5\n2,5\n3,25\n")
    expect(page.locator("#preview td")).to_have_text(["1.5", "2.5", "3.25"])


def test_a_refused_file_is_tried_again_with_an_option(dashboard, page, refusals):
    refusals.add(422)
    page.goto(dashboard.url)
    page.locator("#file").set_input_files({"name": "one.csv", "mimeType": "text/csv", "buffer": b"a,b\n"})
    expect(page.get_by_role("alert")).to_contain_text("set “Header row” to “No header”")
    page.get_by_label("Header row").select_option(label="Line 9")
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_role("alert")).to_contain_text("“Header row” is 9")
    page.get_by_label("Header row").select_option(label="No header")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#preview td")).to_have_text(["a", "b"])


def test_a_refused_workbook_offers_another_sheet_and_a_pdf_nothing(dashboard, page, refusals):
    refusals.add(422)
    dashboard.drop("%PDF-1.7", "report.pdf")
    expect(page.get_by_role("alert")).to_contain_text("a PDF")
    expect(page.get_by_role("button", name="Try again")).to_have_count(0)
    # Left to itself, the reader finds the sheet with data.
    page.route("**/datasets?name=*", lambda route: route.continue_(url=f"{route.request.url}&sheet=Cover"), times=1)
    dashboard.drop(workbook({"Cover": [["a", "b"]], "Data": [["x"], [1], [2]]}), "book.xlsx")
    page.get_by_label("Sheet", exact=True).fill("Data")
    page.keyboard.press("Enter")
    expect(page.locator("#preview td")).to_have_text(["1", "2"])


def test_deleting_says_that_the_file_stays_for_other_readings_and_offers_to_delete_all(dashboard, page, rest):
    first = rest.upload(b"x,y\n1,2\n2,3\n", name="read-thrice.csv")["id"]
    for _ in range(2):
        rest.send(f"datasets/{first}/readings")
    page.goto(dashboard.url)
    dialog, buttons = page.get_by_role("dialog"), page.get_by_role("button", name="Delete read-thrice.csv")
    buttons.first.click()
    expect(dialog).to_contain_text("stays, with every row, for its 2 other readings")
    dialog.get_by_role("button", name="Delete").click()
    expect(page.locator("#datasets summary").first).to_have_text("1 earlier reading")
    buttons.first.click()
    dialog.get_by_label("Delete all readings of this file").check()
    expect(dialog).to_contain_text("goes too, with its 1 other reading")
    dialog.get_by_role("button", name="Delete").click()
    expect(buttons).to_have_count(0)
    assert rest.client.get(f"/api/v1/datasets/{first}").status_code == 404


def test_a_refused_row_is_left_out_and_the_fit_says_so(dashboard, page, refusals):
    refusals.add(422)
    rows = [f"{i},{i * i % 7 + i}{',odd' * (i in (5, 8))}" for i in range(20)]
    dashboard.drop("\n".join(["x,y", *rows]))
    expect(page.get_by_role("alert")).to_contain_text("set “Delimiter” or “Header row”")
    for line in 7, 10:
        page.get_by_role("button", name=f"Leave out line {line}").click()
    expect(page.locator("#reading")).to_contain_text("You left out 2 lines.")
    page.go_back()
    expect(page.locator("#datasets li").first).to_contain_text("table.csv18 rows")
