"""Files as people and spreadsheets save them, and the suite's source block."""

import csv
import gzip
import io
import json
import random
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

import parshall
from helpers import Measured, counts, write

# Past the first block.
MANY = 150_000
CLEAN = "ort,preis,tag\nKöln,1234.5,2024-01-31\nZürich,2.25,2024-02-01\n"
GERMAN = "ort;preis;tag\r\nKöln;1.234,5;31.01.2024\r\nZürich;2,25;01.02.2024\r\n"
FIGURES = ["count(*)", "sum(preis)", "min(ort)", "max(tag)"]
ANSWERS = [2, 1236.75, "Köln", date(2024, 2, 1)]
ROWS = [
    {"ort": "Köln", "preis": 1234.5, "tag": "2024-01-31"},
    {"ort": "Zürich", "preis": 2.25, "tag": "2024-02-01"},
]


def run(data, *exprs, **source):
    checks = [Measured(expr, id=str(i)) for i, expr in enumerate(exprs)]
    return parshall.check(data, {"source": source, "checks": checks})


def read(data, *exprs, **source):
    """The figures, and the notes as one text."""
    report = run(data, *exprs, **source)
    assert report.to_dict().get("error") is None
    return [check.value for check in report.checks], "\n".join(report.notes)


def refusal(data, **source):
    with pytest.raises(parshall.Error) as raised:
        run(data, "count(*)", **source)
    return str(raised.value)


FORMS = {
    "clean": (CLEAN, ""),
    "utf-16": (CLEAN.encode("utf-16"), ""),
    "utf-16 without a mark": (CLEAN.encode("utf-16-be"), "utf-16be"),
    "utf-32": (CLEAN.encode("utf-32"), ""),
    "windows": (CLEAN.encode("cp1252"), "windows-1252"),
    "german": (GERMAN, "decimal comma"),
    "german, all at once": (f"Umsatz;;\r\n;;\r\n{GERMAN};;\r\n".encode("cp1252"), "line 3"),
    "unicode text": (gzip.compress(GERMAN.replace(";", "\t").encode("utf-16")), "a tab"),
    "french": (GERMAN.replace("1.234", "1\u202f234").replace(".", "/"), "read as d/M/yyyy"),
    "american": (
        'ort,preis,tag\nKöln,"1,234.5",1/31/2024\nZürich,2.25,2/1/2024\n',
        "marks between thousands",
    ),
    "month names": (
        CLEAN.replace("2024-01-31", "31 Jan 2024").replace("2024-02-01", "1 February 2024"),
        "d MMM yyyy",
    ),
    "ctrl-z": (CLEAN + "\x1a", ""),
    "title": ("Sales\n" + CLEAN, "line 2 is taken as the header"),
    "title with commas": ("Sales, net, by town, 2024\n\n" + CLEAN, "line 3"),
    "comments": ("# Exported: 2024-03-01\n# By: a, b\n" + CLEAN, "line 3"),
    "details": ("Report\nExported,2024-03-01\nBy,Sales\n\n" + CLEAN, "line 5"),
    "two header rows": ("Place,Figures,\n" + CLEAN, "line 2"),
    "sep line": ("sep=;\r\n" + GERMAN, "decimal comma"),
    "empty end": (CLEAN + ",,\n\n , ,\n" * MANY, "empty rows at the end"),
    "padded header": (CLEAN.replace("ort,preis", " ORT\u00a0, Preis "), "spaces around"),
    "padded cells": (CLEAN.replace(",", ", ").replace("2.25", '"2.25"'), "after delimiters"),
    "closing delimiters": (CLEAN.replace("\n", ",\n"), "empty columns"),
    "closing delimiters in rows": (CLEAN.replace("\n", ",\n").replace("g,", "g"), "empty columns"),
    "array": (json.dumps(ROWS), ""),
    "indented array": (json.dumps(ROWS, indent=2).encode("utf-16"), ""),
    "indented objects": ("\n".join(json.dumps(row, indent=2) for row in ROWS), ""),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_result_and_says_what_was_guessed(tmp_path, form):
    content, note = FORMS[form]
    figures, notes = read(write(tmp_path / "data", content), *FIGURES)
    assert figures == ANSWERS
    assert note in notes if note else notes == ""
    assert not any(value in notes for value in ["Köln", "2,25", "2.25", "Sales", "Umsatz"])


@pytest.mark.parametrize("form", ["german, all at once", "american", "padded cells"])
def test_a_frame_gets_the_same_guesses(tmp_path, form):
    frame = parshall.Session().read(write(tmp_path / "a.csv", FORMS[form][0]))
    rows = [{**row, "tag": date.fromisoformat(row["tag"])} for row in ROWS]
    assert frame.toArrow().to_pylist() == rows
    assert FORMS[form][1] in frame._frame.explain()


def test_a_frames_string_is_not_respelled(tmp_path):
    frame = parshall.Session().read(write(tmp_path / "a.csv", "k;v\n1;1,5\n2;2,5\n3;none of it\n"))
    assert frame.toArrow()["v"].to_pylist() == ["1,5", "2,5", "none of it"]


@pytest.mark.parametrize(
    ("content", "rows", "first"),
    [
        (",name\nx,y\nu,v\n", 2, "x"),
        ("a,,c\nx,y,z\nu,v,w\n", 2, "x"),
        ("a,b\n,\n1,2\n", 2, "1"),
        ("a;b\n555 123 456;x\n", 1, "555 123 456"),
        ("a;b\n192.168.100.200;x\n", 1, "192.168.100.200"),
        ("a;b\n1,2,3;x, y\n", 1, "1,2,3"),
        ("a,b\n 1,x\n2, y\n", 2, "2"),
        ("#id,name\nx,y\nu,v\n", 2, "x"),
        ("[id],[name]\nx,y\n", 1, "x"),
        ("ORCID,name\nx,y\n", 1, "x"),
    ],
)
def test_what_only_looks_untidy_is_left_alone(tmp_path, content, rows, first):
    path = write(tmp_path / "data", content)
    name = content.replace(";", ",").partition(",")[0]
    assert read(path, "count(*)", f"max(CAST(`{name}` AS STRING))")[0] == [rows, first]


@pytest.mark.parametrize(
    ("content", "total", "note"),
    [
        ("v\n1,5\n2,25\n3\n", 6.75, "decimal comma"),
        ("v;k, net\n1,5;2\n", 1.5, "decimal comma"),
        ("k;v\na;1,234\n", 1.234, "decimal comma"),
        ('k,v\na,"1,234"\nb,5\n', 1239, "between thousands"),
        ("k;v\n1,5;1.234\n", 1234, "decimal comma"),
        ("k;v\na;1.234\n", 1.234, "taken to mark fractions"),
        ("k|v\na|1.500\nb|2\n", 3.5, "taken to mark fractions"),
        ("k;v\n" + "a;1.234\nb;1\n" * 20, 24_700, "between thousands"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_the_decimal_mark(tmp_path, content, total, note):
    figures, notes = read(write(tmp_path / "a.csv", content), "sum(v)")
    assert (figures, note in notes) == ([total], True)


def test_a_comma_that_reads_both_ways_is_not_guessed(tmp_path):
    path = write(tmp_path / "a.tsv", "k\tv\na\t1,234\n")
    report = run(path, "sum(v)")
    assert (report.status, "fractions or thousands" in report.notes[0]) == ("error", True)
    assert read(path, "sum(v)", decimal=",") == ([1.234], "")
    assert read(path, "sum(v)", decimal=".") == ([1234], "")


def test_an_odd_comma_among_whole_numbers_is_a_misfit(tmp_path):
    path = write(tmp_path / "a.csv", 'k,v\na,1\nb,2\nc,"1,5"\n')
    assert "line 4" in run(path, "sum(v)").checks[0].message


@pytest.mark.parametrize(
    ("cells", "note"),
    [
        (["01/02/2024", "03/04/2024"], "day or the month may come first"),
        (["13/02/2024", "02/14/2024"], "day first in some rows"),
        (["13/02/24", "14/02/24"], "two digits"),
    ],
)
def test_ambiguous_dates_are_never_guessed(tmp_path, cells, note):
    path = write(tmp_path / "a.csv", "d\n" + "\n".join(cells))
    report = parshall.check(path, [{"check": "between", "column": "d", "min": date(2000, 1, 1)}])
    assert counts(report.checks[0]) == (2, 2, 0)
    assert note in report.notes[0]
    assert "date_format" in report.notes[0]


@pytest.mark.parametrize(
    ("cell", "date_format", "meaning"),
    [
        ("01/02/2024", "dd/MM/yyyy", date(2024, 2, 1)),
        ("01/02/2024", {"D": "MM/dd/yyyy"}, date(2024, 1, 2)),
        ("1/2/24 12:05 AM", "M/d/yy", datetime(2024, 1, 2, 0, 5, tzinfo=UTC)),
        ("20240201", "yyyyMMdd", date(2024, 2, 1)),
        ("3.04 pm 1-Feb-2024", "h.mm a d-MMM-yyyy", datetime(2024, 2, 1, 15, 4, tzinfo=UTC)),
        ("01.02.2024 10h+01:00", "dd.MM.yyyy HH'h'X", datetime(2024, 2, 1, 9, tzinfo=UTC)),
    ],
)
def test_date_format(tmp_path, cell, date_format, meaning):
    path = write(tmp_path / "a.csv", f"d,id\n{cell},12345678\n")
    assert read(path, "max(d)", "max(id)", date_format=date_format) == ([meaning, 12345678], "")


def test_other_files_settle_the_order_of_day_and_month(tmp_path):
    write(tmp_path / "a.csv", "d,e\n01/02/2024,03/04/2024\n")
    write(tmp_path / "b.csv", "E,D\n,01/13/2024\n")
    figures, notes = read(tmp_path, "min(d)", "max(e)")
    assert figures == [date(2024, 1, 2), date(2024, 3, 4)]
    assert "the dates in 'd', 'e' are read as M/d/yyyy" in notes
    assert "differ only in case" in notes


def test_names_in_another_case_beyond_ascii(tmp_path):
    write(tmp_path / "a.csv", "STÜCK\n1\n")
    write(tmp_path / "b.csv", "Stück\n2\n")
    assert read(tmp_path, "sum(`stück`)")[0] == [3]


@pytest.mark.parametrize("source", [{}, {"date_format": "dd.MM.yyyy"}])
@pytest.mark.parametrize(
    "check",
    [
        {"check": "parses_as", "column": "tag", "type": "date", "format": "dd.MM.yyyy"},
        {"check": "satisfies", "expr": "year(to_date(tag, 'dd.MM.yyyy')) = 2024"},
        {"check": "matches", "column": "tag", "pattern": r"^\d\d\.\d\d\.\d{4}$"},
        {"check": "in_set", "column": "preis", "values": ["1.234,5", "2,25"]},
        {"check": "satisfies", "expr": "preis LIKE '%,%' AND length(preis) IN (4, 7)"},
    ],
)
def test_a_check_on_text_sees_it_as_written(tmp_path, check, source):
    report = parshall.check(
        write(tmp_path / "a.csv", GERMAN), {"source": source, "checks": [check]}
    )
    assert counts(report.checks[0]) == (2, 0, 0)


def test_a_check_on_text_never_changes_what_values_mean(tmp_path):
    path = write(tmp_path / "a.csv", GERMAN)
    suite = {"where": "tag >= '2024-02-01'", "checks": [Measured("sum(length(tag))")]}
    report = parshall.check(path, suite)
    assert (report.checks[0].value, "see it respelled" in str(report.notes)) == (10, True)
    suite["checks"] = [
        {"check": "parses_as", "column": "tag", "type": "date", "format": "d.M.yyyy"}
    ]
    with pytest.raises(parshall.Error, match="Leave that pattern out"):
        parshall.check(path, suite)


def test_a_late_decimal_comma_is_not_guessed(tmp_path):
    path = write(tmp_path / "a.csv", "id;w\n" + "1;5\n" * 20_000 + "9;1.500\n9;2,5\n")
    assert "line 20003" in run(path, "max(w)").checks[0].message
    assert read(path, "max(w)", decimal=",")[0] == [1500]


@pytest.mark.parametrize("title", ["Export", "Export;"])
def test_one_word_over_two_columns_of_text(tmp_path, title):
    path = write(tmp_path / "a.csv", f"{title}\nname;city\nx;y\nz;w\n")
    assert read(path, "count(city)")[0] == [2]


def test_decimal_commas_in_json_and_long_integers(tmp_path):
    path = write(tmp_path / "a.jsonl", '{"n": "1,5"}\n{"n": "2,5"}\n{"n": 1.125}\n')
    assert read(path, "sum(n)", decimal=",") == ([5.125], "")
    assert read(write(tmp_path / "a.csv", "n\n" + "1" * 40), "count(n)") == ([1], "")


def test_a_late_byte_shows_the_encoding(tmp_path):
    path = write(
        tmp_path / "a.csv", ("k,ort\n" + "123,Bonn\n" * MANY + "4,Köln\n").encode("cp1252")
    )
    figures, notes = read(path, "max(ort)")
    assert (figures, "windows-1252" in notes) == (["Köln"], True)
    assert f"line {MANY + 2}: the text is not UTF-8" in refusal(path, strict=True)


def test_characters_that_straddle_blocks(tmp_path):
    for encoding in ["utf-8", "utf-16"]:
        path = write(tmp_path / "a.csv", ("s\n" + "😀😀😀\n" * MANY).encode(encoding))
        assert read(path, "sum(length(s))") == ([3 * MANY], "")


def test_damaged_text_is_not_taken_for_another_encoding(tmp_path):
    assert "line 4" in refusal(write(tmp_path / "a.csv", "s\nä\nö\n".encode() + b"\xff\n"))
    assert "line 2" in refusal(write(tmp_path / "b.csv", "s\nab".encode("utf-16")[:-1]))
    assert "binary" in refusal(write(tmp_path / "c.csv", b"\x89PNG\0\0\0\0\0\0\0\0"))


def test_each_guess_can_be_overridden(tmp_path):
    text = "a:b\nskipped\nzip:n:price:名\n501:NA:1.10:値\n00502:-999:2.20:\n"
    source = {
        "encoding": "shift_jis",
        "delimiter": ":",
        "header_row": 3,
        "null_values": ["NA", -999],
        "types": {"ZIP": "string", "price": "decimal(9,2)"},
    }
    path = write(tmp_path / "a.csv", text.encode("shift_jis"))
    assert read(path, "min(zip)", "count(n)", "sum(price)", "max(`名`)", **source) == (
        ["00502", 0, Decimal("3.30"), "値"],
        "",
    )
    assert read(write(path, "1,2\n3,4\n"), "sum(_c1)", header_row=0) == ([6], "")


def test_a_declared_type_does_not_widen(tmp_path):
    path = write(tmp_path / "a.csv", "n\n1\n1.5\n")
    suite = {"source": {"types": {"n": "int"}}, "checks": [{"check": "satisfies", "expr": "n > 0"}]}
    assert counts(parshall.check(path, suite).checks[0]) == (2, 1, 0)


def test_null_values_in_json(tmp_path):
    path = write(tmp_path / "a.jsonl", '{"n": "none given"}\n' * 2 + '{"n": 3}\n')
    assert read(path, "count(n)", "max(n)", null_values=["none given"])[0] == [1, 3]


def test_strict_guesses_nothing(tmp_path):
    path = write(tmp_path / "a.csv", 'a ,d\n"1,5",31.01.2024\n,\n')
    assert read(path, "count(*)", "max(`a `)", "max(d)", strict=True) == (
        [2, "1,5", "31.01.2024"],
        "",
    )
    assert "line 2" in refusal(write(path, "Sales\n" + CLEAN), strict=True)
    assert "line 2" in refusal(write(path, GERMAN), strict=True)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"delimeter": ";"}, "did you mean 'delimiter'"),
        ({"delimiter": ";;"}, "one ASCII character"),
        ({"encoding": "klingon"}, "there is no encoding"),
        ({"encoding": "utf-8//IGNORE"}, "there is no encoding"),
        ({"header_row": -1}, "counted from 1"),
        ({"header_row": 9}, "no record starts on it"),
        ({"types": {"preis": "money"}}, "money"),
        ({"types": {"pries": "double"}}, "did you mean 'preis'"),
        ({"date_format": "dd/mm/yyyy"}, "lacks the year, the month or the day"),
        ({"date_format": "%d/%m/%Y"}, "unknown letter"),
        ({"null_values": [None]}, "put NULL in quotes"),
        ({"ragged_lines": "skip"}, "error or fail"),
    ],
)
def test_a_mistake_in_the_source_block(tmp_path, source, message):
    assert message in refusal(write(tmp_path / "a.csv", CLEAN), **source)


@pytest.mark.parametrize("stray", ["Exported by,Sales\n", "a,b,c,d\n" + "x,1,2024-01-01\n" * 9])
def test_a_stray_line_below_the_table_is_no_header(tmp_path, stray):
    assert "line 5: this line has" in refusal(write(tmp_path / "a.csv", f"{CLEAN}\n{stray}"))


def test_any_bytes_are_read_or_refused_by_name(tmp_path):
    chance = random.Random(2)
    parts = [*',;\t"\\ \n\n\r#a1.{}[]:\0é', "sep=", "1,5", "31/1/2024", '{"a":1}']
    messages = []
    for _ in range(1500):
        text = "".join(chance.choices(parts, k=chance.randrange(25)))
        content = text.encode(chance.choice(["utf-8", "cp1252", "utf-16"]))
        path = write(tmp_path / chance.choice(["a.csv", "a.tsv", "a.json"]), content)
        try:
            run(path, "count(*)", ragged_lines=chance.choice(["error", "fail"]))
            parshall.Session(threads=1).read(path).toArrow()
        except parshall.Error as error:
            messages.append(str(error))
    assert 100 < len(messages) < 1400
    assert [message for message in messages if not message.startswith(str(tmp_path))] == []


def test_a_row_of_totals_is_noted(tmp_path):
    figures, notes = read(write(tmp_path / "a.csv", CLEAN + "Total,1236.75,\n"), "count(*)")
    assert (figures, "row of totals" in notes) == ([3], True)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'a,b\n1,2\n3\n4,5\n6,7,8\n"9"x,1\n'),
        ("a.jsonl", '\n{"a": 1}\n{"a": 3\n{"a": 4}\n[6]\n{"a": 9} x\n'),
    ],
)
def test_ragged_lines_can_count_as_failed_rows(tmp_path, name, content):
    path = write(tmp_path / name, content)
    assert "line 3" in refusal(path)
    assert "ragged_lines: fail" in refusal(path)
    report = run(path, "sum(a)", ragged_lines="fail")
    results = {check.id: check for check in report.checks}
    assert (report.status, report.rows, results["0"].value) == ("failed", 5, 5)
    assert counts(results["ragged_lines"]) == (5, 3, 0)
    assert results["ragged_lines"].samples[0][0] == f"{path}, line 3"
    assert run(path, "sum(a)", ragged_lines={"tolerance": 0.6}).status == "passed"
    assert run(path, "sum(a)", ragged_lines={"severity": "warning"}).status == "warned"


def test_the_suites_where_does_not_hide_ragged_lines(tmp_path):
    suite = {"source": {"ragged_lines": "fail"}, "where": "a > 0", "checks": [Measured("sum(a)")]}
    assert parshall.check(write(tmp_path / "a.csv", "a,b\n1,2\n3\n"), suite).status == "failed"


def test_a_late_value_in_a_column_without_a_name_is_not_lost(tmp_path):
    path = write(tmp_path / "a.csv", "a,b,\n" + "1,2,\n" * 2000 + "1,2,3\n")
    assert "line 2002: this line has a value in a column with no name" in refusal(path)


@pytest.mark.parametrize("indent", [None, 1])
def test_a_json_array_of_many_blocks(tmp_path, indent):
    rows = [{"n": n, "s": '},{"\\', "in": {"l": [{}]}} for n in range(40_000)] + [{"n": "x"}]
    text = json.dumps(rows, indent=indent)
    path = write(tmp_path / "a.json", text)
    assert read(path, "count(*)", "max(s)")[0] == [40_001, '},{"\\']
    place = f"line {text.count(chr(10)) - 2}" if indent else "row 40001"
    assert f"{place}: n is 'x'" in run(path, "sum(n)").checks[0].message
    for end in [-1, -5]:
        assert "cut short" in refusal(write(path, text[:end]))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[1, 2]", "expected an object"),
        ('[{"a": 1} {"a": 2}]', "expected a comma"),
        ('[{"a": 1},\n]', "line 2: expected an object"),
        ('[{"a": 1}] [{"a": 2}]', "nothing after the array"),
        ('[{"a": }]', "expected a value, in row 1"),
    ],
)
def test_a_broken_json_array(tmp_path, content, message):
    assert message in refusal(write(tmp_path / "a.json", content))


def test_json_fields_that_appear_late(tmp_path):
    late = '{"a": 1, "n": 2.5, "v": {"w": 3}, "o": {"p": 4}, "d": "31/01/2024"}\n'
    path = write(tmp_path / "a.jsonl", '{"a": 1, "v": {}, "o": null}\n' * 50_000 + late)
    assert read(path, "sum(n)", "sum(v.w)", "sum(o.p)", "max(d)")[0] == [
        2.5,
        3,
        4,
        date(2024, 1, 31),
    ]
    assert "there is no column 'never'" in run(path, "sum(never)").checks[0].message


def test_the_tokenizer_agrees_with_pythons(tmp_path):
    chance = random.Random(1)
    for quoting in [csv.QUOTE_MINIMAL, csv.QUOTE_ALL]:
        cells = [
            "".join(chance.choices('abcdefg,"\n', k=chance.randrange(90))) for _ in range(3000)
        ]
        text = io.StringIO()
        csv.writer(text, quoting=quoting).writerows(zip(["x"] * 3000, cells, strict=True))
        # A quote in mid-cell opens nothing, wherever a block ends.
        path = write(tmp_path / "a.csv", "a,b\n" + (text.getvalue() + '5" nail,\n') * 20)
        found = parshall.Session().read(path).toArrow()["b"].to_pylist()
        assert found == [cell or None for cell in [*cells, ""]] * 20
