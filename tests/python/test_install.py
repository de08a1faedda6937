"""Each way to install, from nothing, and used far from the checkout."""

import json
import os
import shutil
import subprocess
import sys

import pyarrow as pa
import pytest

from helpers import ROOT

pytestmark = pytest.mark.install

# The routes differ in packaging and not in code, and `make build` is the optimised one.
UNOPTIMISED = "-DCMAKE_CXX_FLAGS_RELEASE=-O0"


def run(*command, cwd, status=0, **variables):
    leaks = ("PYTHONPATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "MAKEFLAGS")
    env = {name: value for name, value in os.environ.items() if name not in leaks} | variables
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def source(tmp_path):
    """A copy of the working tree, which a test deletes so that nothing installed can lean on it."""
    ignored = shutil.ignore_patterns(".git", ".venv", ".*_cache", "__pycache__", "build", "dist")
    return shutil.copytree(ROOT, tmp_path / "source", ignore=ignored)


@pytest.fixture
def examples(tmp_path):
    return shutil.copytree(ROOT / "examples", tmp_path / "examples")


def new_environment(folder):
    run(sys.executable, "-m", "venv", folder, cwd=folder.parent)
    return folder / "bin"


def assert_the_cpp_example_works(prefix, examples):
    run("cmake", "-S", "cpp", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=examples)
    run("cmake", "--build", "build", cwd=examples)
    output = run(examples / "build/check_file", "birdstrikes.csv", cwd=examples, status=1)
    report = json.loads(output)
    assert report["rows"] == 10_000
    assert [check["status"] for check in report["checks"]] == ["passed", "passed", "failed"]
    output = run(examples / "build/group_file", "birdstrikes.csv", cwd=examples)
    assert output.endswith("2836 rows have no speed\n")


def assert_the_package_works(programs, examples):
    arguments = ["check", "birdstrikes.yaml", "birdstrikes.csv"]
    output = run(programs / "parshall", *arguments, "--format=json", cwd=examples, status=1)
    report = json.loads(output)
    assert (report["status"], report["rows"], report["scans"]) == ("failed", 10_000, 1)
    assert "10,000 rows in 1 scan" in run(programs / "parshall", *arguments, cwd=examples, status=1)
    prefix = run(programs / "parshall", "cmake-prefix", cwd=examples).strip()
    assert_the_cpp_example_works(prefix, examples)
    with_plugin = (
        "import parshall; mean = parshall.load_udaf('build/libmean_plugin.so', 'mean'); "
        "print(parshall.Session().read('birdstrikes.csv').agg(mean('Cost Repair')).collect()[0][0])"
    )
    assert float(run(programs / "python", "-c", with_plugin, cwd=examples)) == 3630.2865


def test_pip_installs_a_folder(tmp_path, source, examples):
    programs = new_environment(tmp_path / "venv")
    run(programs / "pip", "install", ".", cwd=source, CMAKE_ARGS=UNOPTIMISED)
    shutil.rmtree(source)
    assert_the_package_works(programs, examples)


def test_pip_installs_from_git_and_from_the_wheel_that_it_built(tmp_path, source, examples):
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for step in [["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Add everything"]]:
        run(*git, *step, cwd=source)
    # Given a commit, pip keeps the wheel in its cache, which saves compiling once more.
    address = f"git+{source.as_uri()}@{run(*git, 'rev-parse', 'HEAD', cwd=source).strip()}"
    cache = tmp_path / "cache"
    programs = new_environment(tmp_path / "venv")
    install = [programs / "pip", "install", "--cache-dir", cache, address]
    run(*install, cwd=tmp_path, CMAKE_ARGS=UNOPTIMISED)
    shutil.rmtree(source)
    assert_the_package_works(programs, examples)

    shutil.rmtree(tmp_path / "venv")
    shutil.rmtree(examples / "build")
    (wheel,) = cache.rglob("parshall-*.whl")
    programs = new_environment(tmp_path / "other")
    run(programs / "pip", "install", wheel, cwd=tmp_path)
    assert_the_package_works(programs, examples)


def test_cmake_installs_the_library_alone(tmp_path, source, examples):
    arrow = f"-DPARSHALL_PYARROW_DIR={pa.__path__[0]}"
    run("cmake", "-B", "build", arrow, UNOPTIMISED, cwd=source)
    run("cmake", "--build", "build", "--parallel", str(os.cpu_count()), cwd=source)
    run("cmake", "--install", "build", "--prefix", tmp_path / "prefix", cwd=source)
    shutil.rmtree(source)
    assert_the_cpp_example_works(tmp_path / "prefix", examples)
