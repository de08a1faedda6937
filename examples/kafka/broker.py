"""A one-node Kafka on the loopback interface, from Apache's Maven artifacts."""

import base64
import os
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

POM = Path(__file__).with_name("pom.xml")
BUILD_CLASSPATH = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"


def jars(profile: str, *options: str) -> list[str]:
    """Maven downloads them once, into its local repository."""
    if not shutil.which("mvn"):
        raise RuntimeError("this example needs Maven: install it, so that mvn is on the PATH")
    with tempfile.TemporaryDirectory() as folder:
        listing = Path(folder, "classpath")
        maven = ["mvn", "--batch-mode", "--quiet", "-f", str(POM), f"-P{profile}", *options]
        goal = [BUILD_CLASSPATH, "-DincludeScope=runtime", f"-Dmdep.outputFile={listing}"]
        subprocess.run(maven + goal, check=True)
        return listing.read_text().split(os.pathsep)


@contextmanager
def running_broker(folder: Path) -> Iterator[str]:
    """Gives its address. Its settings, data and log go in the folder."""
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        port, controller = a.getsockname()[1], b.getsockname()[1]
    settings = {
        "node.id": 1,
        "process.roles": "broker,controller",
        "listeners": f"PLAINTEXT://127.0.0.1:{port},CONTROLLER://127.0.0.1:{controller}",
        "controller.listener.names": "CONTROLLER",
        "controller.quorum.voters": f"1@127.0.0.1:{controller}",
        "log.dirs": folder / "data",
        "num.partitions": 2,
        "offsets.topic.replication.factor": 1,
        "log.cleaner.dedupe.buffer.size": 1 << 21,
    }
    folder.mkdir(parents=True, exist_ok=True)
    properties, log = folder / "server.properties", folder / "broker.log"
    properties.write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
    java = ["java", "-Xmx512m", "-XX:TieredStopAtLevel=1", "-cp", os.pathsep.join(jars("broker"))]
    cluster = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
    storage = ["kafka.tools.StorageTool", "format", f"--cluster-id={cluster}", "-c", properties]
    with log.open("w") as output:
        subprocess.run([*java, *storage], stdout=output, stderr=output, check=True)
        broker = subprocess.Popen([*java, "kafka.Kafka", properties], stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 120
        while not _is_listening(port):
            if broker.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"the broker did not start:\n{log.read_text()}")
            time.sleep(0.2)
        yield f"127.0.0.1:{port}"
    finally:
        broker.kill()
        broker.wait()


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
