"""Files as people and spreadsheets save them: encodings, headers and stray lines."""

import csv
import gzip
import io
import json
import random
from datetime import date

import pytest

import parshall
from helpers import write
from saved_files import CLEAN, GERMAN, MANY, read, refusal, run

FIGURES = ["count(*)", "sum(preis)", "min(ort)", "max(tag)"]
ANSWERS = [2, 1236.75, "Köln", date(2024, 2, 1)]
ROWS = [
    {"ort": "Köln", "preis": 1234.5, "tag": "2024-01-31"},
    {"ort": "Zürich", "preis": 2.25, "tag": "2024-02-01"},
]
FORMS = {
    "clean": (CLEAN, ""),
    "utf-16": (CLEAN.encode("utf-16"), ""),
    "utf-32": (CLEAN.encode("utf-32"), ""),
    "german": (GERMAN, "decimal comma"),
    "german, all at once": (f"Umsatz;;\r\n;;\r\n{GERMAN};;\r\n".encode("utf-8-sig"), "line 3"),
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
    "units": (CLEAN.replace("tag\n", "tag\n,[EUR],-\n"), "units"),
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


def test_names_in_another_case_beyond_ascii(tmp_path):
    write(tmp_path / "a.csv", "STÜCK\n1\n")
    write(tmp_path / "b.csv", "Stück\n2\n")
    assert read(tmp_path, "sum(`stück`)")[0] == [3]


def test_characters_that_straddle_blocks(tmp_path):
    for encoding in ["utf-8", "utf-16"]:
        path = write(tmp_path / "a.csv", ("s\n" + "😀😀😀\n" * MANY).encode(encoding))
        assert read(path, "sum(length(s))") == ([3 * MANY], "")


def test_damaged_text_is_not_taken_for_another_encoding(tmp_path):
    assert "line 4" in refusal(write(tmp_path / "a.csv", "s\nä\nö\n".encode() + b"\xff\n"))
    assert "line 2" in refusal(write(tmp_path / "b.csv", "s\nab".encode("utf-16")[:-1]))
    assert "binary" in refusal(write(tmp_path / "c.csv", b"\x89PNG\0\0\0\0\0\0\0\0"))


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
