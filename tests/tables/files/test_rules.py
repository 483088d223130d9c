"""The rules for layout, numbers, dates and labels, one small file at a time."""

import pytest
from support import codes, problem

XY = {"x": [1, 2, 3], "y": [10, 20, 35]}


def column(api, cells, **options):
    dataset = api.upload("n;v\n" + "".join(f"{i};{cell}\n" for i, cell in enumerate(cells)), **options)
    return dataset, dataset["columns"][1], api.values(dataset)["v"]


def skipped(dataset):
    return {entry["reason"]: entry["lines"] for entry in dataset["format"]["lines"]["skipped"]}


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("Trial 7, March\nx,y\n1,10\n2,20\n3,35", {"title": [1]}),
        ("Operator,Ann\nSamples,3\n\nx,y\n1,10\n2,20\n3,35", {"title": [1, 2], "blank": [3]}),
        ("# made by a logger\n# x y\n1 10\n2 20\n3 35\n", {"title": [1]}),
        ("x,y\ns,m/s\n1,10\n2,20\n3,35", {"units": [2]}),
        ("x,y\n-,-\n1,10\n2,20\n3,35", {"units": [2]}),
        ("x,y\n[days],[mg per tree]\n1,10\n2,20\n3,35\nMean,21.7\nTotal,65", {"units": [2], "total": [7, 6]}),
        ("x,y\n1,10\n2,20\n3,35\n,65\n", {"total": [5]}),
        ("x,y\n1,10\n2,20\n3,35\n\nSource: a survey, 2024\n", {"blank": [5], "note": [6]}),
        ("x,y\n1,10\nx,y\n2,20\n# paused\n3,35\n", {"repeated-header": [3], "note": [5]}),
        ("x,y\n1,10,\n2,20,\n3,35,\n", {}),
        ("x,y,\n1,10\n2,20\n3,35\n", {}),
        (",x,,y\n,1,,10\n,2,,20\n,3,,35\n", {}),
        ("sep=|\r\nx|y\r\n1|10\r\r\n2|20\r\n3|35", {"separator-line": [1], "blank": [4]}),
    ],
)
def test_what_is_not_data_is_skipped_and_accounted_for(api, text, lines):
    dataset = api.upload(text)
    assert api.values(dataset) == XY
    assert {reason: sorted(found) for reason, found in skipped(dataset).items()} == {
        k: sorted(v) for k, v in lines.items()
    }
    assert (dataset["format"]["lines"]["total"], dataset["format"]["lines"]["data"]) == (len(text.splitlines()), 3)
    assert codes(dataset) == ["rows-skipped"] * bool(lines.keys() - {"blank", "separator-line"})


@pytest.mark.parametrize(
    ("text", "want"),
    [
        ("x,x,,x_2\n1,2,3,4\n", {"x": [1], "x_3": [2], "column_3": [3], "x_2": [4]}),
        ("BMI,age\n21.5,30\n", {"BMI": [21.5], "age": [30]}),
        ("PAR1,PAR2\n1,2\n", {"PAR1": [1], "PAR2": [2]}),
        ("x\n1,5\n2,5\n", {"x": [1.5, 2.5]}),
        ("city\nNew York\nSan Jose\n", {"city": ["New York", "San Jose"]}),
        ("day\n3 March 2024\n4 March 2024\n", {"day": ["2024-03-03", "2024-03-04"]}),
        ("city      n\nNew York  3\nRome      4\n", {"city": ["New York", "Rome"], "n": [3, 4]}),
        ("x    y\n1,5  2,5\n3,5  4,5\n", {"x": [1.5, 3.5], "y": [2.5, 4.5]}),
        ('"x" "g"\n"1" 0.5 "a b"\n"2" 1.5 "c"\n', {"row_name": ["1", "2"], "x": [0.5, 1.5], "g": ["a b", "c"]}),
        ('"","x"\n"1",5\n"3",6\n', {"row_name": ["1", "3"], "x": [5, 6]}),
        (",x\n2024-01-01,5\n2024-01-02,6\n", {"column_1": ["2024-01-01", "2024-01-02"], "x": [5, 6]}),
        ("land,2020,2021\nPeru,5,4\nChad,7,9\n", {"land": ["Peru", "Chad"], "2020": [5, 7], "2021": [4, 9]}),
        ("nm,400,410\n1,0.5,0.6\n2,0.7,0.8\n", {"nm": [1, 2], "400": [0.5, 0.7], "410": [0.6, 0.8]}),
        (
            '"x" "g"\n"1" 1.5 "5\\" pipe"\n"2" 2.5 "b"\n',
            {"row_name": ["1", "2"], "x": [1.5, 2.5], "g": ['5" pipe', "b"]},
        ),
        ('"g"\t"x"\n"say \\"hi\\""\t1\n"C:\\"\t2\n', {"g": ['say "hi"', "C:\\"], "x": [1, 2]}),
        (
            "t x\n2024-01-01 10:00 3\n2024-01-01 11:00 4\n",
            {"t": ["2024-01-01T10:00:00", "2024-01-01T11:00:00"], "x": [3, 4]},
        ),
        ("Time (s)  Temp (C)\n1  2.5\n2  3.5\n", {"Time (s)": [1, 2], "Temp (C)": [2.5, 3.5]}),
        (
            "City        Pop   Area\nNew York    8.3   302\nBoston            48\nLos Angeles 3.9   469\n",
            {"City": ["New York", "Boston", "Los Angeles"], "Pop": [8.3, None, 3.9], "Area": [302, 48, 469]},
        ),
        ("a,1\nb,2\n", {"column_1": ["a", "b"], "column_2": [1, 2]}),
        ("g,y\nm,NA\nf,2\nm,3\n", {"g": ["m", "f", "m"], "y": [None, 2, 3]}),
        ("g,y\nTotal,1\nPart,2\nTotal,3\n", {"g": ["Total", "Part", "Total"], "y": [1, 2, 3]}),
        ("g,y\nGood,1\nAverage,2\n", {"g": ["Good", "Average"], "y": [1, 2]}),
        ("g,y\na,1\nb,2\nc,\n", {"g": ["a", "b", "c"], "y": [1, 2, None]}),
        ("a,b\nred,big\nblue,small\n", {"a": ["red", "blue"], "b": ["big", "small"]}),
    ],
)
def test_names_and_shapes(api, text, want):
    dataset = api.upload(text)
    assert (api.values(dataset), dataset["warnings"]) == (want, [])


@pytest.mark.parametrize(
    ("cells", "want"),
    [
        (["1.234", "0.5"], [1.234, 0.5]),
        (["1.234", "0,5"], [1234, 0.5]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["1,23,456.5", "1 234.5", "1'234"], [123456.5, 1234.5, 1234]),
        (["$1,234", "($5)", "-$7", "$-8"], [1234, -5, -7, -8]),
        (["12,5 €", "1.000 €", "3"], [12.5, 1000, 3]),
        (['" $1,234.00 "', '" $-   "', '" $   7.00 "'], [1234, 0, 7]),
        (["12.3%", "-4 %", "0"], [0.123, -0.04, 0]),
        (["−1.5", "2.5-", "+3", "１２．５"], [-1.5, -2.5, 3, 12.5]),
        (["1,5E-12", "2e3", "1,2×10^3"], [1.5e-12, 2000, 1200]),
        (["nan", "null", "n/a", "1"], [None, None, None, 1]),
        (["31/12/68", "01/01/69"], ["2068-12-31", "1969-01-01"]),
        (
            ["3rd March 2024", "Sept 4, 2024", "Mon, 05 Feb 2024", "Jan 2024"],
            ["2024-03-03", "2024-09-04", "2024-02-05", "2024-01-01"],
        ),
        (["2024-03-10T01:30:00-05:00", "2024-03-10 07:00Z"], ["2024-03-10T06:30:00", "2024-03-10T07:00:00"]),
        (
            ["1/13/24 12:05 AM", "1/14/24 12:05 PM", "1/15/24"],
            ["2024-01-13T00:05:00", "2024-01-14T12:05:00", "2024-01-15T00:00:00"],
        ),
        (["01/01/2024", "02/02/2024"], ["2024-01-01", "2024-02-02"]),
        (["Na", "K", "None"], ["Na", "K", "None"]),
    ],
)
def test_spellings(api, cells, want):
    dataset, _, values = column(api, cells)
    assert (values, dataset["warnings"]) == (want, [])


@pytest.mark.parametrize(
    ("cells", "odd"),
    [
        (["1.5", "2.5", "3,5"], "3,5"),
        (["1.5", "2.5", "1,23.4"], "1,23.4"),
        (["1", "2", "inf"], "inf"),
        (["1", "2", "(3"], "(3"),
        (["$1", "$2", "€3"], "€3"),
        (["10%", "20%", "30"], "30"),
        (["2024-02-27", "2024-02-28", "2024-02-30"], "2024-02-30"),
        (["2024-01-01", "2024-01-03", "24-01-02"], "24-01-02"),
        (["01/02/2024", "13/02/2024", "02/14/2024"], "02/14/2024"),
        (["13/01/2024", "14/01/2024", "01/15/2024"], "01/15/2024"),
        (["2024-01-01 10:00+02:00", "2024-01-02 10:00+02:00", "2024-01-03 10:00"], "2024-01-03 10:00"),
    ],
)
def test_a_cell_unlike_the_rest_is_named_and_never_guessed(api, cells, odd):
    dataset, described, values = column(api, cells)
    assert (described["type"], values, codes(dataset)) == ("text", cells, ["dirty-cells"])
    assert described["dirty"]["cells"] == [{"line": 4, "text": odd}]


def test_a_type_is_judged_on_every_row(api):
    assert column(api, ["1,234"] * 5000 + ["0,5"])[2][0] == 1.234
    assert column(api, ["01/02/2024"] * 5000 + ["01/13/2024"])[2][0] == "2024-01-02"
    assert column(api, ["1"] * 5000 + ["n.d."])[1]["dirty"]["cells"] == [{"line": 5002, "text": "n.d."}]


def test_an_ambiguous_column_is_a_question(api):
    for cells, option, readings in (
        (["1.234", "5"], "decimal", {".": [1.234], ",": [1234]}),
        (
            ["24/01/15", "24/01/16"],
            "date_order",
            {"dmy": ["2015-01-24", "2016-01-24"], "ymd": ["2024-01-15", "2024-01-16"]},
        ),
        (["01/02/2024"], "date_order", {"dmy": ["2024-02-01"], "mdy": ["2024-01-02"]}),
    ):
        dataset, described, _ = column(api, cells)
        question = described["question"]
        assert (described["type"], question["option"]) == ("text", option) and option in dataset["warnings"][0][
            "message"
        ]
        assert {one["choice"]: one["values"] for one in question["readings"]} == readings
        assert api.refusal("fits/smoothing-spline", data=dataset["id"], x="v", y="n") == described["remark"]
        for choice, want in readings.items():
            assert column(api, cells, **{option: choice})[2][: len(want)] == want


def test_another_column_settles_it(api):
    dataset = api.upload("a;b;c;d\n1,234;0,5;01/02/2024;13/02/2024\n")
    assert api.values(dataset) == {"a": [1.234], "b": [0.5], "c": ["2024-02-01"], "d": ["2024-02-13"]}
    assert (dataset["format"]["decimal"], dataset["format"]["date_order"]) == (",", "dmy")
    assert api.values(api.upload("a,b\n1.234,5\n"))["a"] == [1.234]
    assert codes(api.upload("a;b;c\n1,234;0,5;0.5\n")) == ["ambiguous-number"]


def test_dirty_cells_stop_a_fit_until_they_are_missing(api):
    cells = ["<0.5", *(f"{i}.5" for i in range(300)), "n.d."]
    dataset, described, _ = column(api, cells)
    message = dataset["warnings"][0]["message"]
    assert "'<0.5' on line 2, 'n.d.' on line 303" in message and described["dirty"]["count"] == 2
    for route, body in (
        ("smoothing-spline", {"x": "v", "y": "n"}),
        ("path", {"x": ["v"], "y": "n"}),
        ("path", {"x": ["n"], "y": "v"}),
    ):
        assert api.refusal(f"fits/{route}", data=dataset["id"], **body) == message
    assert column(api, cells, missing=["<0.5", "n.d."])[1]["missing"] == 2


def test_a_default_fit_says_which_columns_it_could_not_use(api):
    dataset = api.upload("a,b,y\n1,<2,3\n2,5,4\n3,6,8\n4,7,9\n5,9,12\n")
    assert codes(api.fit("path", dataset["id"], y="y")) == ["column-left-out"]


def test_missing_replaces_the_default(api):
    assert column(api, ["NA", "ZA", ""], missing="")[2] == ["NA", "ZA", None]
    assert column(api, ["-999", "-999.0", "-99", "1.5"], missing="-999,-99")[2] == [None, None, None, 1.5]


def test_labels_that_differ_in_case_or_spaces_are_one_level(api):
    dataset, described, values = column(api, ["Yes", "yes ", "YES", "Yes", "No", "No"])
    assert (values, codes(dataset)) == (["Yes"] * 4 + ["No"] * 2, ["labels-merged"])
    assert described["merged"] == [{"level": "Yes", "spellings": ["Yes", "yes ", "YES"]}]
    fit = api.fit("regression-spline", dataset["id"], x="v", y="n", at={"v": [" yes"]})
    assert fit["predictions"]["mean"] == [pytest.approx(1.5)]


def test_long_identifiers_keep_their_digits(api):
    cells = ["9007199254740993", "9007199254740992"]
    assert column(api, cells)[2] == cells


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x,y\n1,2\n2,3\n3,4,5\n4,5\n", "3 fields on line 4"),
        ("x,y,z\n1,2,3\n2,3\n3,4,5\n", "2 fields on line 3"),
        ("x,y,z\n1,2,3\n2,3,4\n3,4", "2 fields on line 4"),
        ('x,y\n1,"a\nb"\n2,c\n3,d,e\n4,f\n', "line 5"),
        ('x,y\n1,a\n2,"b\n3,c\n', "line 3 opens a quote"),
        ('x,y\n1,"a\n2,b\n3,"c"\n', "line 2 opens a quote"),
        ("x,y\n1,2,5\n1,3,5\n", "not row names"),
        ("A title\nx,y\n", "no data rows"),
        (",,\n\n", "empty"),
        ('{"x": [1, 2]}', "JSON"),
        ("<html><table>", "HTML"),
    ],
)
def test_refusals_name_the_cause_and_the_line(api, text, words):
    assert words in problem(api.send_file(text))


@pytest.mark.parametrize(
    ("above", "lines"),
    [
        ("a,b,c\ngrams,psig,cells\n", {"units": [2]}),
        ("TOA5,Site,CR1000,Std,Table\na,b,c\nTS,RN,Volts\n,Min,Avg\n", {"title": [1], "units": [3, 4]}),
    ],
)
def test_rows_that_describe_the_columns_do_not_name_them(api, above, lines):
    dataset = api.upload(above + "1,2,3\n2,3,4\n3,4,6\n")
    assert (api.values(dataset)["c"], skipped(dataset)) == ([3, 4, 6], lines)


def test_words_in_the_first_rows_are_dirty_cells_and_not_a_header(api):
    dataset = api.upload("name,score\nAnn,absent\nBob,ill\n" + "".join(f"p{i},{i}\n" for i in range(40)))
    assert (dataset["rows"], [cell["line"] for cell in dataset["columns"][1]["dirty"]["cells"]]) == (42, [2, 3])


def test_a_second_table_does_not_replace_the_first(api):
    assert api.values(api.upload("a,b\n1,2\n3,4\n\nc,d\n5,6\n7,8\n"))["a"][:2] == ["1", "3"]


def test_totals_with_other_labels(api):
    for label in "All", "Total sales":
        dataset = api.upload(f"item,x\nA,1\nB,2\nC,4\n{label},7\n")
        assert (dataset["columns"][0]["levels"], skipped(dataset)) == (["A", "B", "C"], {"total": [5]})
    dataset = api.upload("region,x\nA,1\nB,2\nA Total,9\nC,4\nD,5\n")
    assert codes(dataset) == ["totals-kept"] and "line 4" in dataset["warnings"][0]["message"]


def test_a_stated_decimal_comma_is_not_a_delimiter(api):
    assert api.values(api.upload("1,5\n2,25\n", decimal=",")) == {"column_1": [1.5, 2.25]}
