import base64
import re
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect

_RANGE = "(graph) => graph._fullLayout.xaxis.range.map(graph._fullLayout.xaxis.r2l)"


def zoom(dashboard, panel):
    """Drags along the x axis. Gives the range before and after, on its own scale."""
    graph = dashboard.page.locator(f"#{panel} .js-plotly-plot")
    graph.scroll_into_view_if_needed()
    whole, box = graph.evaluate(_RANGE), graph.locator(".nsewdrag").first.bounding_box()
    dashboard.drag(*((box["x"] + share * box["width"], box["y"] + box["height"] / 2) for share in (0.35, 0.75)))
    dashboard.page.wait_for_url(re.compile("zoom="))
    return whole, [whole[0] + share * (whole[1] - whole[0]) for share in (0.35, 0.75)]


def shows(page, panel, wanted):
    page.wait_for_function(
        f"([low, high]) => {{ const [a, b] = ({_RANGE})(document.querySelector('#{panel} .js-plotly-plot'));"
        " return Math.abs(a - low) + Math.abs(b - high) < Math.abs(high - low) / 30; }",
        arg=wanted,
    )


def test_a_zoom_on_dates_is_kept_by_the_address_until_the_axes_change(dashboard, page):
    dashboard.open("/curve?data=example-seattle-weather&x=date&y=temp_max&noise=plain&df=12")
    dashboard.answer()
    whole, part = zoom(dashboard, "fit")
    page.reload()
    dashboard.answer()
    shows(page, "fit", part)
    picture = re.search(' src="data:image/svg.xml(;base64)?,(.*?)"', dashboard.download_report())
    drawn = base64.b64decode(picture[2]).decode() if picture[1] else unquote(picture[2])
    assert "2014<" in drawn and "2012<" not in drawn and "2016<" not in drawn

    fits = []
    page.on("request", lambda request: "/fits/" in request.url and fits.append(request))
    page.mouse.dblclick(*dashboard.spot("fit", "2014-01-01"))
    shows(page, "fit", whole)
    assert dashboard.setting("zoom") is None
    page.go_back()
    shows(page, "fit", part)
    assert fits == []
    dashboard.type("df", "9")
    shows(page, "fit", part)
    dashboard.choose("Response (y)", "temp_min")
    shows(page, "fit", whole)
    assert dashboard.setting("zoom") is None
    page.go_back()
    shows(page, "fit", part)


@pytest.mark.parametrize(
    ("address", "panel"),
    [
        ("path?data=example-diabetes", "paths"),
        ("groups?data=example-penguins&y=body_mass_g&x=bill_depth_mm&by=sex", "multiples"),
    ],
)
def test_a_log_axis_and_small_multiples_keep_their_zoom_and_a_drag_picks_nothing(dashboard, page, address, panel):
    dashboard.open(f"/{address}")
    expect(page.locator(f"#{panel} .nsewdrag").first).to_be_visible()
    whole, part = zoom(dashboard, panel)
    page.reload()
    expect(page.locator(f"#{panel} .nsewdrag").first).to_be_visible()
    shows(page, panel, part)
    page.locator(f"#{panel} .nsewdrag").first.dblclick(position={"x": 20, "y": 20})
    shows(page, panel, whole)
    page.wait_for_timeout(400)
    assert dashboard.setting("value") is None
