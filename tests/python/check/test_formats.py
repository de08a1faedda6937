"""Each format against a definition of its own, on texts near those that have it."""

import ipaddress
import json
import random
import re
import uuid

import pyarrow as pa
import pytest

import parshall
from helpers import write

WIDE = "\xa1-\xac\xae-\u167f\u1681-\u1fff\u2010-\u2027\u2030-\u205e\u2070-\u2fff\u3001-\ufefe"
WIDE += "\uff00-\uffef\U00010000-\U0010ffff"


def takes(parse):
    def accepts(text):
        try:
            parse(text)
        except ValueError:
            return False
        return True

    return accepts


is_ipv4 = takes(ipaddress.IPv4Address)


def is_ipv6(text):
    return "%" not in text and takes(ipaddress.IPv6Address)(text)


def is_name(text, more=""):
    label = rf"(?!-)[A-Za-z0-9{more}-]{{1,63}}(?<!-)"
    return len(text) <= 253 and bool(re.fullmatch(rf"({label}\.)*(?![0-9]+\Z){label}", text))


def is_email(text):
    atom = rf"[A-Za-z0-9!#$%&'*+/=?^_`{{|}}~{WIDE}-]+"
    parts = re.fullmatch(rf"({atom}(?:\.{atom})*)@(.*\..*)", text)
    return bool(parts) and len(text) <= 254 and len(parts[1]) <= 64 and is_name(parts[2], WIDE)


def is_url(text):
    plain = rf"[A-Za-z0-9._~!$&'()*+,;=:{WIDE}-]|%[0-9A-Fa-f]{{2}}"
    parts = re.fullmatch(
        rf"[A-Za-z][A-Za-z0-9+.-]*://(?:(?:{plain})*@)?(?:\[([^]]*)\]|([^:/?#]*))(?::([0-9]+))?"
        rf"(?:/(?:{plain}|[@/])*)?(?:\?(?:{plain}|[][@/?])*)?(?:#(?:{plain}|[][@/?])*)?",
        text,
    )
    if not parts or int(parts[3] or 0) > 65535:
        return False
    if parts[1] is not None:
        return is_ipv6(parts[1])
    return is_ipv4(parts[2]) or is_name(parts[2].removesuffix("."), WIDE + "_")


LONGEST = ".".join(["a" * 63] * 3 + ["b" * 61])
FORMATS = {
    "email": (
        is_email,
        ["a.b+c@ex-ample.org", "é@münchen.de", "a@b.c1", "é" * 64 + "@a.b", "ab@" + LONGEST[2:]],
    ),
    "uuid": (
        lambda text: takes(uuid.UUID)(text) and str(uuid.UUID(text)) == text.lower(),
        [str(uuid.UUID(int=0)), "123E4567-e89b-12d3-a456-426614174000"],
    ),
    "url": (
        is_url,
        ["https://u:p@a.b:6553/c%20d?e[]=é#f", "s3://a_b", "ftp://[::1]:21/", "a+b://1.2.3.4?x"],
    ),
    "hostname": (
        lambda text: is_name(text.removesuffix(".")),
        ["a", "a-1.example.org.", "1.2.3.a4", LONGEST],
    ),
    "ipv4": (is_ipv4, ["0.0.0.0", "255.25.2.199", "10.0.20.1"]),
    "ipv6": (
        is_ipv6,
        [
            *["::", "1:2:3:4:5:6:7:8", "fe80::A:1", "::ffff:1.2.3.4", "1:2:3:4:5:6:1.2.3.4", "1::"],
            *["1:2:3:4:5:6:7::", "::2:3:4:5:6:7:8", "1:2:3:4:5::1.2.3.4"],
        ],
    ),
    "json": (
        takes(lambda text: json.loads(text, parse_constant=int)),
        ['{"a": [1, {}], "b":{"c":[[]]}}', "-0.5e+10", '"é\\u00e9\\n"', " [true,null] ", "[NaN]"],
    ),
}
MARKS = '0015699aefEguZ...:::@-_/%?#[]{}",\\+ \t\n\0|<é\xa0\u200b\ufffd٣😀'


def near(seeds, count):
    rng = random.Random(1)
    for _ in range(count):
        text = rng.choice(seeds)
        for _ in range(rng.randrange(4)):
            at = rng.randrange(len(text) + 1)
            new = rng.choice(["", rng.choice(MARKS), rng.choice(MARKS), text[max(at - 2, 0) : at]])
            text = text[:at] + new + text[at + rng.randrange(3) :]
        yield text


@pytest.mark.parametrize("count", [4000, pytest.param(100_000, marks=pytest.mark.release)])
@pytest.mark.parametrize("name", FORMATS)
def test_a_format_agrees_with_an_independent_definition(name, count):
    accepts, seeds = FORMATS[name]
    texts = sorted({"", *near(seeds, count)})
    table = pa.table({"text": texts, "valid": list(map(accepts, texts))})
    check = {"check": "format", "column": "text", "format": name}
    valid, invalid = parshall.check(
        table, [check | {"where": "valid"}, check | {"where": "NOT valid"}]
    ).checks
    assert min(valid.judged_rows, invalid.judged_rows) > 50
    assert (valid.failed_rows, valid.samples) == (0, ())
    assert invalid.failed_rows == invalid.judged_rows


def failed(values, name):
    data = pa.table({"x": values}) if isinstance(values, list | pa.Array) else values
    (result,) = parshall.check(data, [{"check": "format", "column": "x", "format": name}]).checks
    return result.message if result.status == "error" else result.failed_rows


def test_json_may_be_nested_to_any_depth():
    deep = '[{"a":' * 200_000 + "1" + "}]" * 200_000
    assert failed([deep, deep[:-1], deep[:-2] + "]}"], "json") == 2


def test_columns_of_other_types(tmp_path):
    one = uuid.UUID(int=2**127 + 5)
    assert failed(pa.array([one.bytes, None], pa.uuid()), "uuid") == 0
    assert failed(pa.array([one.bytes], pa.uuid()), "email") == 1
    assert failed([one.bytes, str(one).encode(), b"short"], "uuid") == 1
    assert failed([b'"a"', b'"\xff"'], "json") == 1
    assert failed(pa.array(["1.2.3.4", "x", "x", None]).dictionary_encode()[1:], "ipv4") == 2
    assert failed([16909060], "ipv4") == 1
    assert "x is struct" in failed([{"a": 1}], "json")
    assert failed(write(tmp_path / "a.jsonl", '{"x": {"a": 1}}\n{"x": {"a": NaN}}\n'), "json") == 1
