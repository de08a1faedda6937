"""Drift against SciPy, saved profiles and kept state."""

import json
import math
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy.spatial.distance import jensenshannon
from scipy.stats import ks_2samp

import parshall
from helpers import cli, suite_file, write

METHODS = ("ks", "psi", "js")


def drift(column="x", **keys):
    return {"check": "drift", "column": column, "ref": "r", "max": 0.1, **keys}


def table_of(values):
    return pa.table({"x": values}) if isinstance(values, list | np.ndarray | pa.Array) else values


def results(here, there, *checks, **options):
    report = parshall.check(table_of(here), list(checks), refs={"r": table_of(there)}, **options)
    return report.checks


def distance(here, there, **keys):
    (result,) = results(here, there, drift(**keys))
    assert result.status != "error", result.message
    return result.value


def error_of(here, there, **keys):
    (result,) = results(here, there, drift(**keys))
    assert result.status == "error", result.message
    return result.message


def psi(ours, theirs):
    ours, theirs = ours / ours.sum(), theirs / theirs.sum()
    pairs = [
        (a or min(1e-4, b / 10), b or min(1e-4, a / 10))
        for a, b in zip(ours, theirs, strict=True)
        if a + b
    ]
    return sum((a - b) * math.log(a / b) for a, b in pairs)


def exact(here, there, ends=None):
    """KS, PSI and JS, where no value of `there` is two of its deciles."""
    if ends is None:
        ends = np.sort(there)[[-(-len(there) * tenth // 10) - 1 for tenth in range(1, 10)]]
    ours, theirs = (np.bincount(np.searchsorted(ends, v), minlength=10) for v in (here, there))
    ks = ks_2samp(here, there, method="asymp").statistic
    return [ks, psi(ours, theirs), jensenshannon(ours, theirs, base=2)]


@pytest.mark.parametrize("seed", range(6))
def test_few_distinct_values_are_exact_in_any_order(seed):
    random = np.random.default_rng(seed)
    rows = 150_000 if seed < 2 else 300
    here = random.integers(0, 9000, rows) + seed * 400
    there = random.integers(0, 9000, rows + 77) / (1 + seed % 2)
    pieces = pa.Table.from_batches(table_of(here).to_batches(7000))
    found = results(pieces, there, *(drift(method=method) for method in METHODS), threads=3)
    assert [result.value for result in found] == pytest.approx(exact(here, there), rel=1e-9)
    assert {result.value_error for result in found} == {0}


SHAPES = {
    "shifted": lambda random, n, side: random.normal(side / 10, 1, n).round(4),
    "sorted": lambda _, n, side: np.arange(n) + side * n // 50,
    "falling": lambda _, n, side: np.arange(n)[::-1] * (1 + side),
    "long tail": lambda random, n, side: random.lognormal(8, 2 + side, n).astype(np.int64),
}


@pytest.mark.parametrize("rows", [200_000, pytest.param(5_000_000, marks=pytest.mark.release)])
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("is_profile", [False, True])
def test_the_stated_error_holds(shape, rows, is_profile):
    random = np.random.default_rng(1)
    here, there = (SHAPES[shape](random, rows, side) for side in (1, 0))
    ref = parshall.profile(table_of(there)) if is_profile else there
    found = results(here, ref, *(drift(method=method) for method in METHODS))
    ends = [float(each.label.split()[-1].rstrip("]")) for each in found[1].distributions[:9]]
    for result, wanted in zip(found, exact(here, there, ends), strict=True):
        assert abs(result.value - wanted) <= result.value_error
    assert 0 < found[0].value_error < (0.005 if is_profile else 0.001)


def test_a_maximum_within_the_error_is_said():
    close, clear = results(
        np.arange(100_000) + 10_000, np.arange(100_000), drift(max=0.1), drift(max=0.2)
    )
    assert "the maximum is within the error" in close.message
    assert "±" in clear.message
    assert "within" not in clear.message


@pytest.mark.parametrize("categories", [3, 900, 60_000])
def test_categories_are_exact(categories):
    random = np.random.default_rng(2)
    here, there = (random.integers(0, categories, 70_000) + side for side in (1, 0))
    counts = [np.bincount(side, minlength=categories + 1) for side in (here, there)]
    here, there = (pa.array(side).cast(pa.string()) for side in (here, there))
    js, index = results(here.dictionary_encode(), there, drift(), drift(method="psi"))
    assert (js.value, index.value) == pytest.approx((jensenshannon(*counts, base=2), psi(*counts)))
    assert sum(each.here for each in js.distributions) == pytest.approx(1)
    assert len(js.distributions) <= 16


def test_too_many_categories_are_refused():
    many = pa.array(range(100_001)).cast(pa.string())
    assert "over 100,000 different values" in error_of(many, ["a"])
    assert "in the table 'r', " in error_of(["a"], many)
    assert "give the table itself" in error_of(["a"], parshall.profile(table_of(many[:1001])))


def test_a_value_that_fills_the_ref_has_a_bin_of_its_own():
    assert distance(list(range(30)), [50] * 100, method="js") == 1


LONG = "é" * 150
NAN, INF = math.nan, math.inf


@pytest.mark.parametrize("is_profile", [False, True])
@pytest.mark.parametrize(
    ("here", "there", "wanted"),
    [
        ([2**60, 2**60 + 1], [2**60 + 1, 2**60 + 2], 0.5),
        ([1, 2], [Decimal("1.00"), Decimal("2.50")], 0.5),
        ([Decimal("0.1"), Decimal("0.7")], [0.1, 0.7], 0),
        ([Decimal(10**37)], [Decimal("0.001")], 1),
        ([0.1, 0.7], pa.array([0.1, 0.7], pa.float32()), 0),
        ([0.0, NAN, INF, -INF], [-0.0, NAN, INF, -INF], 0),
        ([1.0, NAN], [1.0, INF], 0.5),
        ([1.0, -INF], [1.0, INF], 0.5),
        ([NAN], [NAN], 0),
        (pa.array([1, 2], pa.duration("s")), pa.array([1000, 3000], pa.duration("ms")), 0.5),
        (pa.array([0, 86_400], pa.timestamp("s")), pa.array([0, 1], pa.date32()), 0),
        ([LONG + "a", LONG + "b"], [LONG + "a", LONG + "c"], math.sqrt(0.5)),
        ([b"\xff", b""], [b"\xff", b""], 0),
        (['"\n', "", "null"], ['"\n', "", "null"], 0),
        ([True, None], [False], 1),
        ([1], pa.nulls(2), None),
        (pa.nulls(2), ["a"], None),
    ],
)
def test_types_meet_by_value(here, there, wanted, is_profile):
    ref = parshall.profile(table_of(there)) if is_profile else there
    assert distance(here, ref) == pytest.approx(wanted)
    assert (distance(here, ref, method="js") == 0) == (wanted == 0)


@pytest.mark.parametrize("is_profile", [False, True])
def test_text_files_on_either_side(tmp_path, is_profile):
    rows = "1,,007,true,2025-01-01\n" * 12_000 + "2.5,7,12,FALSE,2025-01-02 10:00:00\n" * 4000
    text = write(tmp_path / "a.csv", "x,late,zip,ok,at\n" + rows)
    typed = pa.table(
        {
            "x": [1.0, 1.0, 1.0, 2.5],
            "late": [7, None, 7, 7],
            "zip": ["007", "007", "007", "12"],
            "ok": [True, True, True, False],
            "at": pa.array(["2025-01-01"] * 3 + ["2025-01-02 10:00:00"]).cast(pa.timestamp("s")),
        }
    )
    for here, there in [(text, typed), (typed, text), (text, text)]:
        ref = parshall.profile(there) if is_profile else there
        found = results(here, ref, *map(drift, typed.column_names))
        assert [result.value for result in found] == [0] * 5, found


def test_times_of_day():
    ours, theirs = (pa.array(at, pa.time32("s")) for at in ([60, 120], [60, 180]))
    assert distance(ours, theirs.cast(pa.time64("ns"))) == 0.5


def text_of(file, cells):
    return write(file, "x,g\n" + "".join(f"{cell},1\n" for cell in cells))


@pytest.mark.parametrize("plain_rows", [0, 12_000])
def test_lost_leading_zeros_show(tmp_path, plain_rows):
    sides = [["10115"] * plain_rows + [code] * 3000 for code in ("1001", "01001")]
    wanted = pytest.approx(jensenshannon([plain_rows, 3000, 0], [plain_rows, 0, 3000], base=2))
    for ours, theirs in (sides, sides[::-1]):
        here, there = text_of(tmp_path / "a.csv", ours), text_of(tmp_path / "b.csv", theirs)
        for ref in (there, parshall.profile(there)):
            assert [distance(here, ref), distance(ours, ref)] == [wanted] * 2
            assert distance(list(map(int, ours)), ref) == 0
            assert "types" in error_of(here, ref, method="ks")
        assert distance(here, there, by=["g"]) == wanted
        assert distance(parshall.source(here, types={"x": "bigint"}), there, method="ks") == 0
        for _ in range(2):
            assert results(here, there, drift(), state=tmp_path / "state")[0].value == wanted


def test_strings_need_the_spelling_of_a_profile(tmp_path):
    dates, reals = ["2024-01-01", "2024-01-02"], ["1.50", "2.5"]
    assert distance(dates, parshall.profile(text_of(tmp_path / "a.csv", dates))) == 0
    assert "{x: string}" in error_of(reals, parshall.profile(text_of(tmp_path / "a.csv", reals)))


@pytest.mark.parametrize("type_", [pa.time32("s"), pa.duration("s")])
@pytest.mark.parametrize("first", ["09:00:00", "9:00:00"])
def test_text_beside_times_is_times(tmp_path, type_, first):
    text = text_of(tmp_path / "a.csv", [first, "11:00:00"])
    typed = pa.array([9 * 3600, 10 * 3600], type_)
    for sides in [(text, typed), (typed, text), (typed, parshall.profile(text))]:
        assert distance(*sides) == 0.5


def test_two_files_of_durations_are_told_a_remedy_that_works(tmp_path):
    text = text_of(tmp_path / "a.csv", ["1:00:00", "2:00:00"])
    assert "types: {x: string}" in error_of(text, text)
    assert distance(*[parshall.source(text, types={"x": "string"})] * 2) == 0


def test_a_ref_without_the_suites_null_values_is_noted(tmp_path):
    text = text_of(tmp_path / "a.csv", [1, -999, -999])
    suite = {"source": {"null_values": ["-999"]}, "checks": [drift()]}
    (note,) = parshall.check(text, suite, refs={"r": text}).notes
    assert "--source r.null_values" in note
    for ref in (parshall.source(text, null_values=["-999"]), table_of([1])):
        report = parshall.check(text, suite, refs={"r": ref})
        assert (report.checks[0].value, report.notes) == (0, ())


def test_dates_that_read_two_ways_are_no_categories(tmp_path):
    text = write(tmp_path / "a.csv", "x\n01/02/2024\n03/04/2024\n")
    for ref in (text, parshall.profile(text)):
        assert "date_format" in error_of(text, ref)


def test_a_cell_that_does_not_fit_is_an_error(tmp_path):
    text = write(tmp_path / "a.csv", "x\n1\n2\n3\nsecret\n")
    assert "line 5" in error_of(text, [1])
    assert "in the table 'r', " in error_of([1], text)
    assert "1 cell that did not fit" in error_of([1], parshall.profile(text))
    assert "secret" not in results([1], text, drift(), samples=0)[0].message


def test_groups_that_spill_match_their_own_tables():
    random = np.random.default_rng(3)
    here, there = (
        pa.table({"g": np.arange(60_000) % 3000, "x": random.normal(size=60_000)}) for _ in "ab"
    )
    ours, theirs = (side["x"].to_numpy().reshape(20, 3000) for side in (here, there))
    wanted = ks_2samp(ours, theirs, method="asymp").statistic
    (result,) = results(here, there, drift(by=["g"], max=0.42), memory_limit="1MB")
    assert (result.judged_groups, result.failed_groups) == (3000, (wanted > 0.42).sum())
    assert result.value == pytest.approx(wanted.max())


@pytest.mark.parametrize(
    ("text", "ours", "theirs"),
    [
        ("1.50 2", None, ["1.50", "2"]),
        ("1.50 NA", None, [1.5, None]),
        ("True False", None, [True, False]),
        (None, pa.array([0, 10**9], pa.timestamp("ns")), pa.array([0, 1], pa.timestamp("s"))),
    ],
)
def test_groups_of_different_types_meet_by_value(tmp_path, text, ours, theirs):
    if text:
        here = write(tmp_path / "a.csv", "x,g\n1,{}\n2,{}\n".format(*text.split()))
    else:
        here = pa.table({"x": [1, 2], "g": ours})
    there = pa.table({"x": [1, 2], "g": theirs})
    for sides in [(here, there), (there, here)]:
        (result,) = results(*sides, drift(by=["g"]))
        assert (result.judged_groups, result.failed_groups) == (2, 0), result.message


def test_a_ref_is_read_once_for_all_its_checks():
    here, there = pa.table({"x": [1, 2], "g": [1, 1]}), pa.table({"x": [2, 3], "g": [1, 1]})
    suite = [drift(), drift(by=["g + 1"]), {"check": "foreign_key", "column": "x", "ref": "r"}]
    report = parshall.check(here.to_reader(), suite, refs={"r": there.to_reader()})
    assert ([c.value for c in report.checks[:2]], report.checks[2].failed_rows) == ([0.5] * 2, 1)
    assert report.scans == 1


def test_a_saved_profile_is_known_by_its_content(tmp_path):
    data = write(tmp_path / "now.csv", "x\n2\n3\n4\n5\n")
    profile = parshall.profile(table_of([1, 2, 3, 4]))
    saved = write(tmp_path / "baseline", profile.to_json())
    done = cli("check", suite_file(tmp_path, drift()), data, f"--ref=r={saved}", "--format=json")
    assert (done.returncode, json.loads(done.stdout)["checks"][0]["value"]) == (1, 0.25)
    fields = profile.to_dict()
    assert distance(data, write(saved, json.dumps(fields, indent=2, sort_keys=True))) == 0.25
    assert distance(data, write(tmp_path / "t.json", '{"rows": 1, "notes": [], "x": 9}\n')) == 1
    assert "no rows to group" in error_of(data, saved, by=["x"])
    assert "in the profile 'r', there is no column 'y'" in error_of(data, saved, ref_column="y")
    assert "damaged" in error_of(data, write(saved, profile.to_json()[:-9]))
    fields["columns"][0]["distribution"]["counts"][0] = 5
    assert "damaged" in error_of(data, write(saved, json.dumps(fields)))
    del fields["columns"][0]["distribution"]
    assert "profile the data again" in error_of(data, write(saved, json.dumps(fields)))


def test_a_state_keeps_the_data_and_never_the_ref(tmp_path):
    (lake := tmp_path / "lake").mkdir()
    for name, values in [("a", [1, 2]), ("b", [3, 4])]:
        pq.write_table(pa.table({"x": values, "g": [1, 1]}), lake / f"{name}.parquet")
    suite, state = [drift(), drift(by=["g"])], tmp_path / "state"
    for there, wanted, scans in [([1, 2, 3, 4], 0, 1), ([2.0, 3.0, 4.0, 5.0], 0.25, 0)]:
        refs = {"r": pa.table({"x": there, "g": [1] * 4})}
        report = parshall.check(lake, suite, refs=refs, state=state)
        assert ([c.value for c in report.checks], report.scans) == ([wanted] * 2, scans)


def test_kept_partitions_are_judged_together(tmp_path):
    def run(values, there, **options):
        data, ref = (
            side and pa.table({"x": side, "g": [1] * len(side)}) for side in (values, there)
        )
        checks = drift(), drift(by=["g"])
        found = results(data, ref.to_reader(), *checks, state=tmp_path, scope="all", **options)
        return [result.value for result in found]

    assert run([1, 2], [9], partition="a") == [1, 1]
    assert run([3, 4], [1, 2, 3, 4], partition="b") == [0, 0]
    assert run(None, [2, 3, 4, 5]) == [0.25, 0.25]


def test_the_page_draws_both_sides_and_escapes_them():
    refs = {"r": table_of(["a", "b"])}
    page = parshall.check(table_of(["a", "</svg><script>"]), [drift()], refs=refs).to_html()
    assert "<script>" not in page
    assert "&lt;/svg&gt;&lt;script&gt;: 50% of the data, 0% of the ref" in page
