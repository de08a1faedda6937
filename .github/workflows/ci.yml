name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    name: Tests, without the acceptance cases in ../shared
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    env:
      # Warnings are errors here, so the compiler is the one that the project is tested with.
      CXX: g++-12
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: "21"
      # tests/install-tools takes SeaweedFS from conda-forge.
      - uses: mamba-org/setup-micromamba@v2
      - run: sudo apt-get update -qq && sudo apt-get install -qq -y g++-12
      # That folder is no part of this repository.
      - run: .ci/run --without-shared

  wheel:
    name: Wheel for Python ${{ matrix.python }} and pyarrow ${{ matrix.pyarrow }}
    runs-on: ubuntu-24.04
    # As old a C library as pyarrow's own wheels have.
    container: quay.io/pypa/manylinux_2_28_x86_64
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.12", "3.13"]
        pyarrow: ["15.0", "19.0", "21.0", "27.0"]
        exclude:
          - {python: "3.13", pyarrow: "15.0"} # pyarrow has no such wheel.
    steps:
      - uses: actions/checkout@v5
      - run: .ci/wheel python${{ matrix.python }} ${{ matrix.pyarrow }}
      - uses: actions/upload-artifact@v4
        with:
          name: parshall-python${{ matrix.python }}-pyarrow${{ matrix.pyarrow }}
          path: dist/*.whl
          if-no-files-found: error
