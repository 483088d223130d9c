import zipfile
from io import BytesIO


def test_a_workbook_holds_a_knot_to_its_last_digit(api):
    """XlsxWriter 3.2.0 rounds it to 0.3."""
    rows = {"x": [k / 10 for k in range(10)], "y": [k * k % 7 for k in range(10)]}
    step = {"kind": "piecewise", "column": "x", "degree": 0, "knots": [0.1 + 0.2]}
    fit = api.fit("regression-spline", rows, x=step, y="y", save_as="digits")
    reply = api.client.get(f"/api/v1/models/{fit['model']['id']}/export", params={"format": "xlsx", "exact": True})
    assert b"<v>0.30000000000000004</v>" in zipfile.ZipFile(BytesIO(reply.content)).read("xl/worksheets/sheet2.xml")
