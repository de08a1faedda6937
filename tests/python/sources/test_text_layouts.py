"""Headers, footers, quotes and encodings: each is read for certain, or refused by name."""

import csv
import gzip
import io
import random

import pytest

import parshall
from helpers import values, write
from saved_files import MANY, read, refusal, run

SPARK = "part-0000{}-74faa456-92e0-4e51-b998-7a709c297bf0-c000.csv"


@pytest.mark.parametrize(
    ("content", "line", "rows"),
    [
        ("region,n\nN,100\nS,200\nE,300\nTotal,600\n", 5, 1),
        ("region;n\nN;1.000,5\nS;2.000\n;\nSumme;3.000,5\n;\n", 5, 1),
        ("day,text,n\n2024-01-01,a,1\n2024-01-02,b,2\n2024-01-03,c,4\n,Balance,7\n", 5, 1),
        ("id,n\n1,100\n2,200\nTOTAL,17\n", 4, 1),
        ("a,b,n\nx,y,100\nz,w,200\n,Total,999\n", 4, 1),
        ("region,n\nN,100\nS,200\nE,300\n,600\n", 5, 1),
        ("region,n\nN,0.3\nS,0.3\nE,0.3\nW,99.0\nTotal,100.0\n", 6, 1),
        ("region,n\nN,$1.50\nS,$2.50\nGrand Total,$4.00\n", 4, 1),
        ("region,n\nN,100\nS,200\n" + "Итого" + ",300\n", 4, 1),
        ("region,n\nN,100\nS,200\nTotal,300\nSource: sales,\n", 4, 2),
        ("region,n\nN,100\nS,200\n\nAll figures are net,\n", 5, 1),
    ],
    ids=lambda value: str(value)[-22:],
)
def test_a_footer_is_refused_until_the_settings_say_what_it_is(tmp_path, content, line, rows):
    path = write(tmp_path / "a.csv", content)
    message = refusal(path)
    assert f"line {line}: this looks like" in message
    assert f"footer_rows: {rows}" in message
    lines = [text for text in content.splitlines()[1:] if text.strip(",;")]
    assert read(path, "count(*)", footer_rows=rows)[0] == [len(lines) - rows]
    assert read(path, "count(*)", footer_rows=0)[0][0] >= len(lines)


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz"])
def test_the_end_of_a_long_file(tmp_path, name):
    def saved(end):
        text = ("item,n\n" + "some item,2\n" * MANY + end + ",\n" * 20_000).encode()
        return write(tmp_path / name, gzip.compress(text) if name.endswith("gz") else text)

    assert f"line {MANY + 2}: this looks like a row of totals" in refusal(
        saved(f"Total,{2 * MANY}\n")
    )
    assert read(saved("Total,7\nnet\n"), "sum(n)", footer_rows=2)[0] == [2 * MANY]
    assert read(saved("Total,7\n"), "count(*)", "sum(n)")[0] == [MANY + 1, 2 * MANY + 7]


@pytest.mark.parametrize(
    "content",
    [
        "1,2\n3,4\n",
        "ann,31,2024-01-01\nbob,45,2024-01-02\n",
        "ann,2019\nbob,2021\n",
        "ann,DE\nbob,FR\ncy,DE\n",
        "ann@example.org\nbob@example.org\n",
        "A0017,ann\nB0342,bob\n",
        "1.5\n2.5\n",
        "ann,,Paris\nbob,45,Rome\n",
        "ann,NA,Paris\nbob,45,Rome\n",
    ],
)
def test_a_first_line_that_looks_like_a_row(tmp_path, content):
    path, lines = write(tmp_path / "a.csv", content), content.count("\n")
    assert "line 1: this line looks like a row" in refusal(path)
    for reader in (parshall.profile, parshall.Session().read):
        with pytest.raises(parshall.Error, match="header_row: 0"):
            reader(path)
    assert read(path, "count(*)", header_row=0)[0] == [lines]
    assert read(path, "count(*)", header_row=1)[0] == [lines - 1]


def test_sparks_files_have_a_header_only_if_something_shows_it(tmp_path):
    for i in range(3):
        write(tmp_path / "bare" / SPARK.format(i), f"n{i},x\nm{i},y\n")
        write(tmp_path / "headed" / SPARK.format(i), f"name,town\nm{i},y\n")
    assert "header_row: 0" in refusal(tmp_path / "bare")
    assert read(tmp_path / "bare", "count(*)", header_row=0)[0] == [6]
    assert values(tmp_path / "headed", "count(*)") == [3]
    alone = tmp_path / "headed" / SPARK.format(0)
    assert "header_row: 0" in refusal(alone)
    assert values(alone, "count(*)", "count(town)") == [1, 1]
    write(tmp_path / "headed" / SPARK.format(3), "a,b\nc,d\n")
    with pytest.raises(parshall.Error, match=SPARK.format(3)):
        run(tmp_path / "headed", "count(town)")


@pytest.mark.parametrize(("content", "rows"), [("x,y\n1,a\n2,b\n,\n", 3), ("x\n1\n\n2\n\n", 4)])
def test_empty_rows_at_the_end_of_what_a_program_wrote(tmp_path, content, rows):
    path = write(tmp_path / "a.csv", content)
    assert "may be rows of nulls" in refusal(path)
    assert read(path, "count(*)", footer_rows=0)[0] == [rows]
    assert read(path, "count(*)", footer_rows="empty")[0] == [rows - 1]
    assert read(write(path, content.replace("\n", "\r\n")), "count(*)")[0] == [rows - 1]


TITLES = ["Plain", '"Heroes', "Low", 'Single 12"', '"Odd" songs', 'a "b" c', '"', '""x']


@pytest.mark.parametrize("delimiter", "\t|")
def test_tab_separated_files_with_quotes_and_without(tmp_path, delimiter):
    chance = random.Random(3)
    for _ in range(60):
        titles = chance.choices(TITLES, k=chance.randrange(2, 9))
        rows = [("id", "title", "year"), *((str(i), t, "1977") for i, t in enumerate(titles))]
        quoted = io.StringIO()
        quoting = chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        csv.writer(quoted, delimiter=delimiter, quoting=quoting).writerows(rows)
        for text in (quoted.getvalue(), "".join(delimiter.join(row) + "\n" for row in rows)):
            frame = parshall.Session(threads=1).read(write(tmp_path / "a.txt", text))
            assert frame.toArrow()["title"].to_pylist() == titles, text


@pytest.mark.parametrize(
    ("town", "encoding"),
    [("Москва", "cp1251"), ("Łódź", "cp1250"), ("Köln", "cp1252"), ("Москва", "utf-16-le")],
)
def test_no_encoding_is_guessed(tmp_path, town, encoding):
    path = write(tmp_path / "a.csv", f"town,n\n{town},1\n".encode(encoding))
    line = 1 if "16" in encoding else 2
    assert f"line {line}: " in refusal(path)
    assert "--source encoding=" in refusal(path)
    assert read(path, "max(town)", encoding=encoding)[0] == [town]


def test_a_bad_byte_names_its_line_and_any_mark(tmp_path):
    text = b"k,town\n" + b"123,Bonn\n" * MANY + b"4,K\xf6ln\n"
    assert f"line {MANY + 2}: the text is not UTF-8; name" in refusal(
        write(tmp_path / "a.csv", text)
    )
    assert "byte order mark" in refusal(write(tmp_path / "a.csv", b"\xef\xbb\xbf" + text))
