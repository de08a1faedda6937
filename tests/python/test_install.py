"""Each way to install, from nothing, and used far from the checkout."""

import json
import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

from helpers import ROOT

pytestmark = [pytest.mark.install, pytest.mark.timeout(3600)]

# The routes differ in packaging and not in code, and `make build` is the optimised one.
UNOPTIMISED = "-DCMAKE_CXX_FLAGS_RELEASE=-O0"
# The first that has wheels for this Python.
OLDEST_PYARROW = {11: "15.0", 12: "15.0", 13: "18.0"}.get(sys.version_info.minor, "22.0")
# Those that lean most on Arrow, and that need nothing of a later pyarrow for their own data.
TESTS_ON_OLDEST = ["test_cases.py", "sources/test_layouts.py"]


def run(*command, cwd, status=0, **variables):
    leaks = ("PYTHONPATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "MAKEFLAGS")
    env = {name: value for name, value in os.environ.items() if name not in leaks} | variables
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def copy_of_source(folder):
    """It is deleted after the build, so that nothing installed can lean on it."""
    ignored = shutil.ignore_patterns(".git", ".venv", ".*_cache", "__pycache__", "build", "dist")
    return shutil.copytree(ROOT, folder / "source", ignore=ignored)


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


def test_pip_installs_from_git_and_from_the_wheel_that_it_built(tmp_path, examples):
    source = copy_of_source(tmp_path)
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


@pytest.fixture(scope="module")
def oldest(tmp_path_factory):
    """The wheel, the library alone and the C++ tests on the oldest pyarrow, compiled only once."""
    folder = tmp_path_factory.mktemp("oldest")
    source, build = copy_of_source(folder), folder / "build"
    settings = {"CMAKE_ARGS": UNOPTIMISED, "SKBUILD_BUILD_DIR": str(build)}
    run("bash", ".ci/wheel", sys.executable, OLDEST_PYARROW, cwd=source, **settings)
    (wheel,) = source.glob("dist/parshall-*manylinux*.whl")

    # CMake forgets pip's settings, and Ninja keeps the objects whose commands stay the same.
    (build / "CMakeCache.txt").unlink()
    (arrow,) = source.glob("build/wheel/tools/lib/*/site-packages/pyarrow")
    options = [f"-DPARSHALL_PYARROW_DIR={arrow}", "-DPARSHALL_TESTS=ON", UNOPTIMISED]
    run("cmake", "-B", build, "-G", "Ninja", *options, cwd=source)
    run("cmake", "--build", build, "--target", "parshall", "parshall_tests", cwd=source)
    run("cmake", "--install", build, "--prefix", folder / "prefix", cwd=source)

    built = SimpleNamespace(
        wheel=shutil.move(wheel, folder),
        prefix=folder / "prefix",
        cpp_tests=shutil.move(build / "tests/cpp/parshall_tests", folder),
    )
    for leftover in (build, source / "src", source / "python", source / "cmake"):
        shutil.rmtree(leftover)
    return built


@pytest.mark.oldest
def test_a_wheel_for_the_oldest_pyarrow(oldest, tmp_path, examples):
    programs = new_environment(tmp_path / "venv")
    tools = ["pytest", "hypothesis", "duckdb", "pandas", "polars", "pyyaml"]
    run(programs / "pip", "install", "--no-compile", oldest.wheel, *tools, cwd=tmp_path)
    assert f"pyarrow=={OLDEST_PYARROW}." in run(programs / "pip", "freeze", cwd=tmp_path)
    assert_the_package_works(programs, examples)
    files = [ROOT / "tests/python" / name for name in TESTS_ON_OLDEST]
    run(programs / "pytest", "-q", "-p", "no:cacheprovider", *files, cwd=tmp_path)


@pytest.mark.oldest
def test_cmake_installs_the_library_alone(oldest, examples):
    assert_the_cpp_example_works(oldest.prefix, examples)


@pytest.mark.oldest
def test_the_cpp_tests_pass_on_the_oldest_pyarrow(oldest, tmp_path):
    assert "[  PASSED  ]" in run(oldest.cpp_tests, "--gtest_brief=1", cwd=tmp_path)
