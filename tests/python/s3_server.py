"""A real S3-compatible server, SeaweedFS, on the loopback interface.

Import `s3` and `s3_server` for the tests. `s3` is an empty prefix, and while a test has it,
the environment leads every S3 client to the server, in child processes too. The server holds up
writes for its first 15 seconds.
"""

import json
import os
import shutil
import socket
import subprocess
import time
import uuid
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import pytest
from pyarrow import fs

_KEY, _SECRET = "dummy-key", "dummy-secret"
_BUCKET = "tests"
_INSTALLED = Path.home() / ".cache/parshall/seaweedfs/bin"
_PORTS = [
    f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
]


@dataclass(frozen=True)
class Server:
    system: fs.FileSystem
    environment: dict[str, str]


@dataclass(frozen=True)
class Prefix:
    """`system` is pyarrow's file system, with paths that start below `uri`."""

    uri: str
    system: fs.FileSystem

    def write(self, key, content):
        with self.system.open_output_stream(key, compression=None) as stream:
            stream.write(content if isinstance(content, bytes) else content.encode())
        return f"{self.uri}/{key}"

    def read(self, key):
        with self.system.open_input_file(key) as file:
            return file.read()

    def keys(self):
        entries = self.system.get_file_info(
            fs.FileSelector("", recursive=True, allow_not_found=True)
        )
        return sorted(entry.path for entry in entries if entry.is_file)


def _free_ports():
    with ExitStack() as held:
        probes = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in _PORTS]
        return {name: probe.getsockname()[1] for name, probe in zip(_PORTS, probes, strict=True)}


def _wait_until_it_listens(process, port, log):
    deadline = time.monotonic() + 120
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)
    pytest.fail(f"SeaweedFS did not start: {log.read_text()[-2000:]}")


def _command(home, ports):
    weed = shutil.which("weed", path=f"{_INSTALLED}{os.pathsep}{os.environ['PATH']}")
    assert weed, "SeaweedFS is missing; run tests/install-tools"
    keys = [{"accessKey": _KEY, "secretKey": _SECRET}]
    identity = {"name": "tests", "credentials": keys, "actions": ["Admin"]}
    (home / "s3.json").write_text(json.dumps({"identities": [identity]}))
    flags = {
        **ports,
        "dir": home,
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        "s3": "true",
        "s3.config": home / "s3.json",
        "s3.port.iceberg": 0,
        "master.peers": "none",
        "master.telemetry": "false",
        "master.volumeSizeLimitMB": 1024,
        "volume.max": 100,
        "volume.minFreeSpace": 0,
    }
    return [weed, "server", *(f"-{name}={value}" for name, value in flags.items())]


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    home, ports = tmp_path_factory.mktemp("s3"), _free_ports()
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"
    environment = {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ENDPOINT_URL_S3": endpoint,
        "AWS_ACCESS_KEY_ID": _KEY,
        "AWS_SECRET_ACCESS_KEY": _SECRET,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, value in environment.items():
            patch.setenv(name, value)
        system = fs.S3FileSystem(
            access_key=_KEY,
            secret_key=_SECRET,
            endpoint_override=endpoint,
            allow_bucket_creation=True,
        )
    with (
        (home / "log").open("w") as log,
        subprocess.Popen(_command(home, ports), cwd=home, stdout=log, stderr=log) as process,
    ):
        try:
            _wait_until_it_listens(process, ports["s3.port"], home / "log")
            system.create_dir(_BUCKET)
            yield Server(system, environment)
        finally:
            process.kill()


@pytest.fixture
def s3(s3_server, monkeypatch):
    for name, value in s3_server.environment.items():
        monkeypatch.setenv(name, value)
    name = f"{_BUCKET}/{uuid.uuid4().hex[:12]}"
    return Prefix(f"s3://{name}", fs.SubTreeFileSystem(name, s3_server.system))
