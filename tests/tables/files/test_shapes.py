"""Totals, notes, headers and fault codes, and taking lines out or back by hand."""

import numpy as np
import pytest
from support import codes, problem

from batten.data.files.formats import regular
from batten.data.files.options import ReadOptions
from batten.data.files.read import read_file

TOWNS = ["Bonn", "Essen", "Ulm", "Kiel", "Trier", "Jena", "Gera", "Hof", "Celle", "Fulda", "Mainz", "Halle"]
RNG = np.random.default_rng(0)
SALES, PRICES, VISITS = RNG.uniform(100, 1500, 12), RNG.uniform(2, 9, 12), RNG.integers(3, 60, 12)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("files") / "table"

    def read(text, **options):
        path.write_bytes(text.encode())
        reading = read_file(path, ReadOptions(**options), 10**8)
        lines = reading.format.lines
        skipped = {line: one.reason for one in lines.skipped for line in one.lines if one.reason != "blank"}
        assert lines.total == len(text.splitlines())
        columns = {name: reading.table.cells(name) for name in reading.table.types}
        return columns, skipped, [warning.code for warning in reading.warnings]

    return read


def towns(first=0, last=12):
    return [f"{TOWNS[k]},{SALES[k]:.0f},{PRICES[k]:.2f},{VISITS[k]}" for k in range(first, last)]


def total(label, first=0, last=12):
    """Its sum is of the sales before they were rounded, and its price is weighted."""
    part = slice(first, last)
    return f"{label},{SALES[part].sum():.0f},{np.average(PRICES[part], weights=SALES[part]):.2f},{VISITS[part].sum()}"


def figure(label, way):
    return f"{label},{way(SALES.round()):.1f},{way(PRICES.round(2)):.3f},{way(VISITS):.1f}"


STATISTICS = {"Minst": min, "Mest": max, "Snitt": np.mean, "Midt": np.median, "Avvik": np.std}
REGIONS = ("Nord", 0, 3), ("Ost", 3, 8), ("Süd", 8, 12)
SUMMED = {
    "any word": [*towns(), total("Yhteensä")],
    "no word": [*towns(), total("")],
    "first": [total("Deutschland"), *towns()],
    "then a source": [*towns(), total("Razem"), "Źródło: GUS,,,"],
    "an average alone": [*towns(), figure("Medel", np.mean)],
    "statistics": [*towns(), *map(figure, STATISTICS, STATISTICS.values())],
    "subtotals": [*(row for one in REGIONS for row in (*towns(*one[1:]), total(*one))), total("Bund")],
    "subtotals first": [total("Nord", 0, 5), *towns(0, 5), total("Süd", 5), *towns(5)],
    "a group of one": [*towns(0, 1), total("Subtotal", 0, 1), *towns(1), total("Subtotal", 1)],
    "pivoted": [*(row for one in REGIONS for row in (total(*one), *towns(*one[1:]))), total("Grand Total")],
    "then split again": [*towns(), total("Bund"), total("West", 0, 7), total("Ost", 7)],
    "with hidden rows": [*towns(), "Total,99000,,2000"],
}


@pytest.mark.parametrize("kind", SUMMED)
def test_totals_are_known_by_their_arithmetic(read, kind):
    columns, skipped, warnings = read("\n".join(["town,sales,price,visits", *SUMMED[kind]]))
    assert (columns["town"], columns["visits"], warnings) == (TOWNS, VISITS.tolist(), ["rows-skipped"])
    assert sorted(skipped) == [2 + k for k, row in enumerate(SUMMED[kind]) if row not in towns()]


def test_a_total_does_not_make_text_of_its_column(read):
    columns, skipped, _ = read("år;antal\n2019;12\n2020;7\n2021;15\nSumma;34\n")
    assert (columns, skipped) == ({"år": [2019, 2020, 2021], "antal": [12, 7, 15]}, {5: "total"})


def test_small_subtotals_bear_each_other_out(read):
    groups = [[3, 4, 9], [8, 5, 6], [7, 2, 12], [11, 1, 5]]
    rows = [f"{name},{n}" for k, own in enumerate(groups) for name, n in zip([*TOWNS[3 * k :][:3], "Delsum"], [*own, sum(own)], strict=True)]  # fmt: skip # noqa: E501
    assert read("\n".join(["town,n", *rows]))[0] == {"town": TOWNS, "n": np.ravel(groups).tolist()}


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n1,10\n2,20\n3,30\n6,60",
        "town,y\nBonn,10\nUlm,20\nKiel,30\nEssen,60",
        "plot,a,b\nP1,3.51,41\nP2,8.25,95\nP3,4.17,52\nP4,15.93,188",
        "town,n\n" + "\n".join(f"{town},{2 ** max(k - 1, 0) * 37}" for k, town in enumerate(TOWNS)),
        "run,a,b\nlow,-1.414,-1.414\nhigh,1.414,1.414\nmiddle,0,0",
        "firm,sales\nShell,380\nExxon,413\nChevron,246\nTotal,263",
        "rank,suit,face\n8,red,no\n9,red,no\n10,red,no\n7,red,no\nJ,red,yes\nQ,red,yes",
        "dose,name\n1,Ann\n2,Bob\n3,Cy\n4,Di\nnot given,Ed",
        "x,y,site\n" + "".join(f"{x % 30},{x * 7 % 5 + x // 30 * 9},{'ab'[x // 30]}\n" for x in range(60)) + "1,1,lone",
        "name,score\nAnn,1\nBob,2\nCy,4\nDi,",
        "step,n\nUpload: page,9\nSign in: form,7\nSource: search,4",
    ],
)
def test_rows_of_data_stay(read, text):
    assert read(text)[1] == {}


@pytest.mark.parametrize(
    ("text", "names", "rows", "skipped"),
    [
        ("Bericht;Mai;Nord\nOrt;Menge;Wert\nUlm;1;5\nHof;2;7\n", ["Ort", "Menge", "Wert"], 2, {1: "title"}),
        ("Bericht;Mai;Nord\nNr;Ort;Wert\nA1;Ulm;5\nA2;Hof;7\nA3;Hof;8\n", ["Nr", "Ort", "Wert"], 3, {1: "title"}),
        ("Ort;Menge;Wert\n;Stück;Taler\nUlm;1;5\nHof;2;7\n", ["Ort", "Menge", "Wert"], 2, {2: "units"}),
        ("Id,Q1,Q2\nYour number,How old are you,How many rooms\n7,31,2\n8,45,3\n", ["Id", "Q1", "Q2"], 2, {2: "units"}),
        ("#YY WSPD PRES\n#yr m/s x\n23 1.5 9\n23 2.5 8\n", ["#YY", "WSPD", "PRES"], 2, {2: "units"}),
        ("# Made by Ann\n7 1 2.5\n8 3 4.5\n", ["column_1", "column_2", "column_3"], 2, {1: "title"}),
        ("lat,lon\n52.5,13.4\n\nt,v\n1,4.4\n2,8.6\n3,7.7\n", ["t", "v"], 3, {1: "title", 2: "title"}),
        ("t  a    b\n   °C   %\n1  1.5  5\n2  2.5  6\nStopped at noon today\n", ["t", "a", "b"], 2, {2: "units", 5: "note"}),  # noqa: E501
        ("# Weir\n1 2.5\n3 4.5\n", ["column_1", "column_2"], 2, {1: "title"}),
        ("#Weir level\n7 1 2.5\n8 3 4.5\n", ["column_1", "column_2", "column_3"], 2, {1: "title"}),
        ("# Level at the weir\n1 2.5\n3 4.5\n", ["column_1", "column_2"], 2, {1: "title"}),
        ("#  name  n\n1  Ann   5\n2  Bob   7\n", ["#", "name", "n"], 2, {}),
        ("1990\t2005\n1991\t1987\n1992\t2410\n", ["column_1", "column_2"], 3, {}),
        ("Hut\n\nyear  mon  rain\n\n            mm\n\n2019    1   4.5\n\n2019    2   ---\n\n2019    3   5.5\n", ["year", "mon", "rain"], 3, {1: "title", 5: "units"}),  # noqa: E501
        ("t  rain\n1   4.5\n2   5.5  not checked\n3   6.5  Provisional\n4   7.5  Provisional\n", ["t", "rain", "column_3"], 4, {}),  # noqa: E501
        ("x\ty\tnote\n1\t2\tok\n3\t4", ["x", "y", "note"], 2, {}),
        ("Ort;Wert\nUlm;5\nHof;7\nAue;9\n\nStand;\n* geschätzt;\n", ["Ort", "Wert"], 3, {6: "note", 7: "note"}),
        ("x,y\n1,5\n2,7\n3,9\nFigures are not final, and may change\n", ["x", "y"], 3, {5: "note"}),
    ],
)  # fmt: skip
def test_the_header_and_the_last_row_are_found(read, text, names, rows, skipped):
    columns, found, _ = read(text)
    assert (list(columns), len(columns[names[0]]), found) == (names, rows, skipped)


def test_numbers_that_may_be_names_are_never_settled_in_silence(read):
    assert read("1990\t2005\n1991\t1987\n1992\t2410\n")[2] == ["no-header"]
    assert read("1990\t2005\n3.5\t4\n2.5\t7\n")[::2] == ({"1990": [3.5, 2.5], "2005": [4, 7]}, ["header-assumed"])


@pytest.mark.parametrize(
    ("values", "faults"),
    [
        ([12.5, -3, 8, -7999, 9999, -7999], [-7999, 9999]),
        ([0, 640, 1180, 320, -9999], [-9999]),
        ([1013, 1009, 998, -999.9], [-999.9]),
        ([124.47, 21.07, -999, 240.97, 66.54], []),
        ([3.4, -16.8, -99.9, 22.1], [-99.9]),
        ([1500, -999, -2350, 40, 3100], []),
        ([120, 45, -999, 80, -30], []),
        ([1012.1, 1012.9, 1012.4, 999], []),
        ([4500, 2999, 7200, 9999], []),
    ],
)
def test_a_fault_code_is_missing_only_far_from_the_values(read, values, faults):
    text = "t,v\n" + "".join(f"{t},{value}\n" for t, value in enumerate(values))
    columns, _, warnings = read(text)
    assert (columns["v"], warnings) == ([None if v in faults else v for v in values], ["fault-codes"] * bool(faults))
    assert read(text, fault_codes=False)[0]["v"] == read(text, columns={"v": {"fault_codes": False}})[0]["v"] == values


def test_the_quick_route_skips_the_same(read, monkeypatch):
    text = "\n".join(["town,sales,price,visits", *SUMMED["subtotals"]]).replace(f",{VISITS[4]}\n", ",-9999\n")
    want = read(text, skip_lines=[3])
    monkeypatch.setattr(regular, "SMALLEST", 0)
    assert read(text, skip_lines=[3]) == want and len(want[0]["town"]) == 11


def test_any_line_can_be_left_out_or_put_back(api, read):
    first = api.upload("\n".join(["Sales", "town,sales,price,visits", *SUMMED["any word"]]))
    assert [one["rows"][0]["line"] for one in first["format"]["lines"]["skipped"]] == [1, 15]
    route = f"/api/v1/datasets/{first['id']}/readings"
    second = api.client.post(route, json={}, params={"leave_out": [0, 2]}).json()
    assert (second["options"]["skip_lines"], api.values(second)["town"]) == ([3, 5], [TOWNS[1], *TOWNS[3:]])
    third = api.client.post(route, json={"keep_lines": [15]}).json()
    assert (api.values(third)["town"], codes(third)) == ([*TOWNS, "Yhteensä"], ["rows-skipped"])
    assert "0 to 11" in problem(api.client.post(route, json={}, params={"leave_out": 12}))
    assert read("x,y\n1,2\n3,4,5\n6,7\n", skip_lines=[3])[:2] == ({"x": [1, 6], "y": [2, 7]}, {3: "left-out"})


def test_a_long_group_has_its_subtotal_too(read):
    rows = [f"N{k},{k % 97}" for k in range(1500)]
    group = [*rows, f"Zwischensumme,{sum(k % 97 for k in range(1500))}"]
    assert read("\n".join(["order,n", *group, *group]))[1] == {1502: "total", 3003: "total"}


@pytest.mark.parametrize("labels", [["1", "2", "3", "Mean", "SD"], ["M1", "M2", "M3", "M4"]])
def test_each_groups_statistics_go(read, labels):
    groups = (SALES.reshape(4, 3) / 1000).round(3)
    values = [[*own, own.mean(), own.std(ddof=1)] for own in groups]
    rows = [f"{k},{label},{v:.4f}" for k, own in enumerate(values) for label, v in zip(labels, own, strict=False)]
    assert read("\n".join(["dose,well,od", *rows]))[0]["od"] == groups.ravel().tolist()


def test_a_total_may_hold_withheld_cells(read):
    rows = [f"{town},{'NA' if k == 3 else round(SALES[k])},{VISITS[k]}" for k, town in enumerate(TOWNS)]
    assert read("\n".join(["town,a,b", *rows, f"Bund,{SALES.sum():.0f},{VISITS.sum()}"]))[1] == {14: "total"}


def test_a_note_comes_back_without_the_total(read):
    assert read("\n".join(["town,a,b,c", *SUMMED["then a source"]]), keep_lines=[15])[1] == {14: "total"}


def test_other_columns_and_names_bear_on_a_fault_code(read):
    columns = read("t,sun,Amount\n3,0,-48\n-999,800,-70\n4,-999,-999\n5,300,-55\n")[0]
    assert (columns["sun"], columns["Amount"][2]) == ([0, 800, None, 300], -999)


def test_seasons_clock_times_and_births_are_no_wrong_dates(read):
    columns = read("season;klo;DOB\n2004/05;8.10.00;25/12/61\n2005/06;9.10.00;14/07/98\n")[0]
    assert list(columns.values()) == [["2004/05", "2005/06"], ["8.10.00", "9.10.00"], ["1961-12-25", "1998-07-14"]]


def test_months_without_their_zeros_keep_january_from_october(read):
    months = read("t,y\n" + "".join(f"2020.{month},1\n" for month in range(1, 13)))[0]["t"]
    assert months == [f"2020-{month:02}-01" for month in range(1, 13)]
    assert read("t,y\n" + "".join(f"2020.{tenth},1\n" for tenth in range(1, 10)))[0]["t"][-1] == 2020.9


@pytest.mark.parametrize("way", [1, -1])
def test_a_subtotal_leaves_its_name_to_its_rows(read, way):
    groups = [[total(f"{one[0]},", *one[1:]), *(f",{row}" for row in towns(*one[1:]))][::way] for one in REGIONS]
    columns = read("\n".join(["region,town,sales,price,visits", *(row for own in groups for row in own)]))[0]
    assert columns["region"] == ["Nord"] * 3 + ["Ost"] * 5 + ["Süd"] * 4
