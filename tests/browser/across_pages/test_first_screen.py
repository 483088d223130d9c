from playwright.sync_api import expect

_PLOT_TOP = "document.querySelector('#primary .js-plotly-plot').getBoundingClientRect().top + scrollY"


def test_a_newcomer_sees_a_sentence_a_plot_and_a_few_controls_with_the_rest_a_click_away(dashboard, page):
    for address in "/additive?data=example-diabetes", "/curve?data=example-nile":
        dashboard.open(address)
        for width, height in (390, 844), (1440, 900):
            page.set_viewport_size({"width": width, "height": height})
            assert page.evaluate(_PLOT_TOP) + 200 < height
    assert page.locator("#controls :is(select, input):visible").count() <= 5
    for opener, part in ("Caveats", "#caveats"), ("How the curve is made", "#criterion"):
        expect(page.locator(part)).to_be_hidden()
        page.locator("button, summary").filter(has_text=opener).press("Enter")
        expect(page.locator(part)).to_be_visible()

    heading = page.locator("#controls summary").filter(has_text="Smoothness and band")
    dashboard.choose("Smoothness", "GCV")
    heading.press("Enter")
    dashboard.type("df", "5")
    expect(heading.get_by_text("In use")).to_be_visible()
    expect(page.get_by_label("Smoothness", exact=True)).to_be_hidden()

    automatic = page.get_by_role("button", name="Automatic", exact=True)
    automatic.press("Enter")
    expect(automatic).to_be_disabled()
    expect(page.locator("#fit:focus-within")).to_be_visible()
