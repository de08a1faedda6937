"""Folders in which not every file holds rows, or whose names need care."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pyarrow as pa
import pytest
from pyarrow import orc

import parshall
from helpers import Measured, measure, values, write
from refusals import refusal


def part(folder, transaction, n, attempt=0):
    return write(folder / f"part-00000-tid-{transaction}-{attempt}-c000.json", f'{{"n": {n}}}\n')


def commit(folder, transaction, added, removed=()):
    lists = {"added": [path.name for path in added], "removed": [path.name for path in removed]}
    write(folder / f"_committed_{transaction}", json.dumps(lists))


@pytest.fixture
def databricks(tmp_path):
    """Only 1 and 2 are alive."""
    folder = tmp_path / "t/k=a"
    part(folder, 7, 1)
    commit(folder, 11, [old := part(folder, 11, 10)])
    commit(folder, 22, [part(folder, 22, 2)], [old, write(folder / "old.json", '{"n": 20}')])
    part(folder, 22, 100, attempt=1)
    part(folder, 33, 1000)
    write(folder / "_started_22", "")
    write(folder / "_started_33", "")
    write(folder / "_committed_vacuum5", "")
    return folder


@pytest.mark.parametrize("path", ["", "t", "t/k=a", "t/*/*.json", "**/*.json"])
def test_only_committed_files_are_rows(tmp_path, databricks, path):
    assert values(tmp_path / path, "sum(n)") == [3]


def test_a_dead_file_that_is_named_is_refused(databricks):
    assert "never committed" in str(refusal(sorted(databricks.glob("part-*"))))
    assert values(next(databricks.glob("*-22-0-*")), "sum(n)") == [2]


def test_a_damaged_commit_is_refused(databricks):
    write(databricks / "_committed_33", '{"added":["part')
    assert "_committed_33: this commit marker is damaged" in str(refusal(databricks))


def test_commits_on_an_object_store(s3):
    for transaction in (1, 2):
        s3.write(f"t/part-0-tid-{transaction}.json", f'{{"n": {transaction}}}')
        s3.write(f"t/_started_{transaction}", "")
    s3.write("t/_committed_2", '{"added": ["part-0-tid-2.json"], "removed": []}')
    assert values(s3.uri, "sum(n)") == values(f"{s3.uri}/t/*.json", "sum(n)") == [2]


@pytest.mark.parametrize(
    "file",
    [
        "base_0000005/a.csv",
        "base_0000005_v0000012/a.csv",
        "k=1/delta_0000006_0000006_0000/a.csv",
        "delete_delta_6_6/a.csv",
        "delta_6_6/bucket_00000.csv",
    ],
)
def test_a_transactional_hive_table_is_refused(tmp_path, file):
    path = write(tmp_path / "t" / file, "n,b\n1,2\n")
    original = write(path.parent.parent / "000000_0.csv", "n,b\n1,2\n")
    for data in (tmp_path, tmp_path / "t", path.parent, path, tmp_path / "**/*.csv", original):
        assert "transactional (ACID) Hive table" in str(refusal(data))


def test_folders_that_only_resemble_those_of_hive_are_read(tmp_path):
    for name in ("base_2024", "delta_20240101_20240131", "delta_1"):
        write(tmp_path / name / "a.csv", "n,b\n1,2\n")
    assert values(tmp_path, "sum(n)") == [3]


def test_a_file_of_hive_transactions_is_refused_wherever_it_lies(tmp_path):
    names = ["operation", "originalTransaction", "bucket", "rowId", "currentTransaction", "row"]
    orc.write_table(pa.table({name: [1] for name in names}), tmp_path / "a.orc")
    assert "transactional (ACID) Hive table" in str(refusal(tmp_path))


def partitioned(folder, *keys):
    for key in keys:
        write(folder / f"k={key}/data_0.csv", "n,b\n1,2\n")
    return folder


@pytest.mark.parametrize(
    ("keys", "present"),
    [
        (["1", "NULL", ""], 1),
        (["2024-01-31", "NULL"], 1),
        (["true", "NULL"], 1),
        (["a", "", "NULL", "__HIVE_DEFAULT_PARTITION__"], 3),
    ],
)
def test_null_folders_that_have_one_reading(tmp_path, keys, present):
    assert values(partitioned(tmp_path, *keys), "count(k)") == [present]


def test_a_null_folder_among_words_needs_a_setting(tmp_path):
    unknown, other = measure(partitioned(tmp_path, "a", "NULL"), ["count(k)", "sum(n)"])
    assert (unknown.status, "'k=NULL'" in unknown.message, other.value) == ("error", True, 2)
    for source, present in [({"null_values": ["NULL"]}, 1), ({"types": {"k": "string"}}, 2)]:
        suite = {"source": source, "where": "k IS NOT NULL", "checks": [Measured("count(*)")]}
        assert parshall.check(tmp_path, suite).checks[0].value == present


def test_a_data_file_that_is_named_is_read_though_it_starts_with_an_underscore(tmp_path):
    paths = [write(tmp_path / name, "n,b\n1,2\n") for name in ("a.csv", "_b.csv", "_SUCCESS")]
    assert values(paths, "sum(n)") == [2]


@pytest.mark.parametrize("target", ["a.csv", "gone.csv"], ids=["a loop", "a broken link"])
def test_a_failed_look_up_under_a_glob_is_an_error(tmp_path, target):
    write(tmp_path / "x/a.csv", "n,b\n1,2\n")
    (tmp_path / "y").mkdir()
    (tmp_path / "y/a.csv").symlink_to(target)
    error = refusal(tmp_path / "*/a.csv")
    assert (error.kind, "y/a.csv" in str(error)) == ("io", True)


class Store(BaseHTTPRequestHandler):
    """Has x/a.csv and y/a.csv, and answers each key in `server.failing` with its status."""

    def do_HEAD(self):
        url = urlsplit(self.path)
        key, query = url.path.removeprefix("/b").lstrip("/"), parse_qs(url.query)
        status, body = 404, ""
        if key in self.server.failing:
            status = self.server.failing[key]
            self.server.failed.append(key)
        elif key in ("x/a.csv", "y/a.csv"):
            status, body = 200, "n,b\n1,2\n"
        elif not key:
            folders = "" if "prefix" in query else "xy"
            found = "".join(
                f"<CommonPrefixes><Prefix>{f}/</Prefix></CommonPrefixes>" for f in folders
            )
            if query.get("prefix", [""])[0] in ("x/", "y/"):
                found = f"<Contents><Key>{query['prefix'][0]}a.csv</Key><Size>8</Size></Contents>"
            status, body = 200, f"<ListBucketResult>{found}</ListBucketResult>"
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode() if self.command == "GET" else b"")

    do_GET = do_HEAD

    def log_message(self, *_):
        pass


@pytest.fixture
def store(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Store) as server:
        server.failing, server.failed = {}, []
        for name in ("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", "dummy-key")
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "dummy-secret")
        monkeypatch.setenv("AWS_DEFAULT_REGION", "us-east-1")
        monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("key", "status"), [("y/a.csv", 403), ("y/a.csv", 400), ("x/.hoodie", 400)]
)
def test_a_request_that_fails_under_a_glob_is_an_error(store, key, status):
    store.failing[key] = status
    error = refusal("s3://b/*/a.csv")
    assert (error.kind, key in str(error), key in store.failed) == ("io", True, True)


def test_a_table_log_need_not_be_visible(store):
    store.failing["x/_delta_log"] = 403
    assert values("s3://b/*/a.csv", "sum(n)") == [2]
    assert store.failed
